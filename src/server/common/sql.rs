//! Macros that fit our types to SQLite's columns and rows.
//!
//! They take the place of sqlx's derives, which would have sqlx and tokio compiled a second time.

/// Keeps a type in a column of type `$stored`. `$store` and `$load` convert it, and may fail.
macro_rules! kept_as {
    ($name:ty, $stored:ty, $store:expr, $load:expr) => {
        impl sqlx::Type<sqlx::Sqlite> for $name {
            fn type_info() -> sqlx::sqlite::SqliteTypeInfo {
                <$stored as sqlx::Type<sqlx::Sqlite>>::type_info()
            }

            fn compatible(found: &sqlx::sqlite::SqliteTypeInfo) -> bool {
                <$stored as sqlx::Type<sqlx::Sqlite>>::compatible(found)
            }
        }

        impl sqlx::Encode<'_, sqlx::Sqlite> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Sqlite as sqlx::Database>::ArgumentBuffer,
            ) -> std::result::Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                let store: fn(&Self) -> std::result::Result<$stored, sqlx::error::BoxDynError> =
                    $store;
                sqlx::Encode::<sqlx::Sqlite>::encode(store(self)?, buffer)
            }
        }

        impl sqlx::Decode<'_, sqlx::Sqlite> for $name {
            fn decode(
                value: sqlx::sqlite::SqliteValueRef<'_>,
            ) -> std::result::Result<Self, sqlx::error::BoxDynError> {
                let load: fn($stored) -> std::result::Result<Self, sqlx::error::BoxDynError> =
                    $load;
                load(sqlx::Decode::<sqlx::Sqlite>::decode(value)?)
            }
        }
    };
}

/// Keeps a struct with one unnamed field as that field.
macro_rules! kept_as_inner {
    ($name:ident($inner:ty)) => {
        $crate::server::common::sql::kept_as!(
            $name,
            $inner,
            |value| Ok(<$inner>::clone(&value.0)),
            |inner| Ok($name(inner))
        );
    };
}

/// Reads each field of a struct from the column with its name. A `nested` field is a struct whose
/// own fields are in the same row.
macro_rules! from_row {
    ($name:ident: $($field:ident),+ $(; nested: $nested:ident)?) => {
        impl sqlx::FromRow<'_, sqlx::sqlite::SqliteRow> for $name {
            fn from_row(row: &sqlx::sqlite::SqliteRow) -> sqlx::Result<Self> {
                Ok(Self {
                    $($field: sqlx::Row::try_get(row, stringify!($field))?,)+
                    $($nested: sqlx::FromRow::from_row(row)?,)?
                })
            }
        }
    };
}

pub(crate) use {from_row, kept_as, kept_as_inner};
