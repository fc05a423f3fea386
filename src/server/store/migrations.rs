//! Brings the tables of a database up to date.

use std::path::Path;

use sqlx::SqlitePool;
use sqlx::migrate::{MigrateError, Migrator};

use crate::error::{Context, Error, Result};

/// Every database holds the checksums of the migrations that it has run, so a released one never
/// changes.
static MIGRATOR: Migrator = sqlx::migrate!();

/// `file` names the database in an error.
pub async fn run(writer: &SqlitePool, file: &Path) -> Result<()> {
    // Two processes may migrate a new database at once. The one that fails tries again and
    // finds the work done.
    if MIGRATOR.run(writer).await.is_ok() {
        return Ok(());
    }
    match MIGRATOR.run(writer).await {
        Err(MigrateError::VersionMissing(_)) => Err(Error::Invalid(format!(
            "{} is from a newer rjudge; upgrade",
            file.display()
        ))),
        other => other.doing(format!("open {}", file.display())),
    }
}
