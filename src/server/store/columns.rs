//! The forms in which columns hold the values that sqlx cannot derive a form for.

use rjudge_course::grading::Points;
use rjudge_problem::Verdict;
use sqlx::encode::IsNull;
use sqlx::error::{BoxDynError, UnexpectedNullError};
use sqlx::sqlite::{SqliteTypeInfo, SqliteValueRef};
use sqlx::{Database, Decode, Encode, Sqlite, Type};

use super::users::Names;
use crate::remote::address::{Address, Sites};

/// Points as a number of hundredths, or null for a grade that is ungraded.
#[derive(Type)]
#[sqlx(transparent)]
pub struct PointsColumn(Option<i64>);

impl PointsColumn {
    pub fn of(points: impl Into<Option<Points>>) -> Self {
        let hundredths = |points: Points| (f64::from(points) * 100.0).round() as i64;
        Self(points.into().map(hundredths))
    }
}

impl From<PointsColumn> for Option<Points> {
    fn from(column: PointsColumn) -> Self {
        column.0.map(|it| Points::from(it as f64 / 100.0))
    }
}

impl TryFrom<PointsColumn> for Points {
    type Error = UnexpectedNullError;

    fn try_from(column: PointsColumn) -> Result<Self, Self::Error> {
        Option::from(column).ok_or(UnexpectedNullError)
    }
}

/// A verdict by the name that it has in JSON, or null for a submission that is not judged yet.
#[derive(Type)]
#[sqlx(transparent)]
pub struct VerdictColumn(Option<String>);

impl VerdictColumn {
    pub fn of(verdict: Verdict) -> serde_json::Result<Self> {
        serde_json::from_value(serde_json::to_value(verdict)?).map(Self)
    }
}

impl TryFrom<VerdictColumn> for Option<Verdict> {
    type Error = serde_json::Error;

    fn try_from(column: VerdictColumn) -> serde_json::Result<Self> {
        serde_json::from_value(column.0.into())
    }
}

/// Keeps a type in a text column. `$store` and `$load` convert it, and may fail.
macro_rules! text_column {
    ($name:ty, $store:expr, $load:expr) => {
        impl Type<Sqlite> for $name {
            fn type_info() -> SqliteTypeInfo {
                <String as Type<Sqlite>>::type_info()
            }
        }

        impl Encode<'_, Sqlite> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <Sqlite as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                let store: fn(&Self) -> serde_json::Result<String> = $store;
                Encode::<Sqlite>::encode(store(self)?, buffer)
            }
        }

        impl Decode<'_, Sqlite> for $name {
            fn decode(value: SqliteValueRef<'_>) -> Result<Self, BoxDynError> {
                Ok($load(<&str as Decode<Sqlite>>::decode(value)?)?)
            }
        }
    };
}

text_column!(Address, |it| Ok(it.clone().into()), str::parse);
text_column!(Sites, |it| Ok(it.clone().into()), str::parse);
text_column!(Names, serde_json::to_string, serde_json::from_str);
