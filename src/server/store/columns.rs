//! Stores enums, records and points in columns.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Encode, Sqlite, Type};

use crate::grading::Points;

/// Keeps enums under the names that they have in JSON.
macro_rules! kept_as_text {
    ($($name:ty),*) => {$(
        impl Type<Sqlite> for $name {
            fn type_info() -> <Sqlite as Database>::TypeInfo {
                <str as Type<Sqlite>>::type_info()
            }
        }

        impl Encode<'_, Sqlite> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <Sqlite as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                let name: String = serde_json::from_value(serde_json::to_value(self)?)?;
                Encode::<Sqlite>::encode(name, buffer)
            }
        }

        impl<'r> Decode<'r, Sqlite> for $name {
            fn decode(value: <Sqlite as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(serde_json::from_value(<&str as Decode<Sqlite>>::decode(value)?.into())?)
            }
        }
    )*};
}

kept_as_text!(
    crate::problem::Verdict,
    super::Role,
    super::CredentialKind,
    super::GradeState,
    super::JobState,
    super::Origin
);

/// Keeps records as JSON.
macro_rules! kept_as_json {
    ($($name:ty),*) => {$(
        impl Type<Sqlite> for $name {
            fn type_info() -> <Sqlite as Database>::TypeInfo {
                <str as Type<Sqlite>>::type_info()
            }
        }

        impl Encode<'_, Sqlite> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <Sqlite as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                Encode::<Sqlite>::encode(serde_json::to_string(self)?, buffer)
            }
        }

        impl<'r> Decode<'r, Sqlite> for $name {
            fn decode(value: <Sqlite as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(serde_json::from_str(<&str as Decode<Sqlite>>::decode(value)?)?)
            }
        }
    )*};
}

kept_as_text!(
    super::Delivery,
    crate::server::address::Address,
    crate::server::address::Sites
);
kept_as_json!(
    crate::grading::Adjustment,
    super::Action,
    super::users::Names
);

impl Type<Sqlite> for Points {
    fn type_info() -> <Sqlite as Database>::TypeInfo {
        <i64 as Type<Sqlite>>::type_info()
    }
}

/// Points are kept in hundredths.
impl Encode<'_, Sqlite> for Points {
    fn encode_by_ref(
        &self,
        buffer: &mut <Sqlite as Database>::ArgumentBuffer,
    ) -> Result<IsNull, BoxDynError> {
        Encode::<Sqlite>::encode((f64::from(*self) * 100.0).round() as i64, buffer)
    }
}

impl<'r> Decode<'r, Sqlite> for Points {
    fn decode(value: <Sqlite as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self::from(
            <i64 as Decode<Sqlite>>::decode(value)? as f64 / 100.0,
        ))
    }
}
