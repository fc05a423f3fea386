//! The published problems and assignments, and every bundle that was ever published.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Store;
use crate::server::bundle::Version;
use crate::server::error::Result;

/// Where a problem or an assignment came from. If two have the same id, the one whose origin is
/// listed later here is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Bundled,
    Upload,
    Folder,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, PartialEq)]
pub struct StoredAssignment {
    pub id: String,
    pub origin: Origin,
    pub text: String,
    /// The id of the problem that each name in the text stands for.
    pub problem_ids: BTreeMap<String, String>,
}

pub enum Change {
    PutProblem {
        id: String,
        origin: Origin,
        version: Version,
    },
    PutAssignment(StoredAssignment),
    RemoveProblem(String),
    RemoveAssignment(String),
}

impl Store {
    pub async fn has_bundle(&self, version: &Version) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM bundles WHERE version = ?").bind(version);
        Ok(query.fetch_optional(&self.readers).await?.is_some())
    }

    pub async fn add_bundle(&self, version: &Version, archive: Vec<u8>) -> Result<()> {
        let insert = sqlx::query("INSERT INTO bundles VALUES (?, ?) ON CONFLICT DO NOTHING");
        insert
            .bind(version)
            .bind(archive)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn bundle(&self, version: &Version) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT archive FROM bundles WHERE version = ?");
        Ok(query.bind(version).fetch_one(&self.readers).await?)
    }

    pub async fn problems(&self) -> Result<Vec<(String, Origin, Version)>> {
        Ok(sqlx::query_as("SELECT id, origin, version FROM problems")
            .fetch_all(&self.readers)
            .await?)
    }

    pub async fn assignments(&self) -> Result<Vec<StoredAssignment>> {
        let query = sqlx::query_as("SELECT id, origin, text, problem_ids FROM assignments");
        let stored = |(id, origin, text, ids): (_, _, _, String)| {
            Ok(StoredAssignment {
                id,
                origin,
                text,
                problem_ids: serde_json::from_str(&ids)?,
            })
        };
        query
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(stored)
            .collect()
    }

    /// Applies all of the changes or none, so that a problem never appears without the assignment
    /// that keeps it closed.
    pub async fn apply(&self, changes: &[Change]) -> Result<()> {
        let mut transaction = self.begin().await?;
        for change in changes {
            let statement = match change {
                Change::PutProblem {
                    id,
                    origin,
                    version,
                } => sqlx::query("REPLACE INTO problems VALUES (?, ?, ?)")
                    .bind(id)
                    .bind(origin)
                    .bind(version),
                Change::PutAssignment(StoredAssignment {
                    id,
                    origin,
                    text,
                    problem_ids,
                }) => {
                    let replace = sqlx::query("REPLACE INTO assignments VALUES (?, ?, ?, ?)")
                        .bind(id)
                        .bind(origin);
                    replace.bind(text).bind(serde_json::to_string(problem_ids)?)
                }
                Change::RemoveProblem(id) => {
                    sqlx::query("DELETE FROM problems WHERE id = ?").bind(id)
                }
                Change::RemoveAssignment(id) => {
                    sqlx::query("DELETE FROM assignments WHERE id = ?").bind(id)
                }
            };
            statement.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
