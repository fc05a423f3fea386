//! Stores enums in text columns.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Encode, Sqlite, Type};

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
    super::JobState,
    super::Origin
);
