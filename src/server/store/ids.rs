//! The types of columns: a type for each table's ids, and enums kept as text.

use serde::{Deserialize, Serialize};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Encode, Sqlite, Type};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
        #[sqlx(transparent)]
        pub struct $name(i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids!(UserId, CredentialId, InvitationId, SubmissionId, TrialId);

/// Keeps enums under the names that they have in JSON.
macro_rules! kept_as_text {
    ($($name:ty),*) => {$(
        impl Type<Sqlite> for $name {
            fn type_info() -> <Sqlite as Database>::TypeInfo {
                <str as Type<Sqlite>>::type_info()
            }
        }

        impl Encode<'_, Sqlite> for $name {
            fn encode_by_ref(&self, buffer: &mut <Sqlite as Database>::ArgumentBuffer) -> Result<IsNull, BoxDynError> {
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
