//! The published problems and assignments, and every bundle that was ever published.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::changes::{self, Stale};
use super::{
    Action, AssignmentId, ChangeId, Consequence, Effect, Outage, Store, Transaction, User,
};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::bundle::Version;

/// Where a problem or an assignment came from. If two have the same id, the one whose origin is
/// listed later here is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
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

#[derive(Clone, sqlx::FromRow)]
pub struct StoredProblem {
    pub id: String,
    pub origin: Origin,
    pub version: Version,
}

#[derive(Clone, PartialEq)]
pub struct StoredAssignment {
    pub id: AssignmentId,
    pub origin: Origin,
    pub text: String,
    /// The id of the problem that each name in the text stands for.
    pub problem_ids: BTreeMap<String, String>,
    /// When it was retired. Later work does not count for it, even if another assignment takes it.
    pub retired: Option<Moment>,
    /// Since when its file has been broken or missing. Until that ends, it does not open and is not
    /// released.
    pub held_since: Option<Moment>,
    /// If it was put off while it withheld results, this is when it had opened.
    pub withheld_since: Option<Moment>,
    /// The outages whose time it gives back, with the oldest first.
    pub outages: Vec<Outage>,
    /// Whether the marks on its rubrics, and the comments that go with them, are published.
    pub shows_marks: bool,
}

impl StoredAssignment {
    pub fn new(id: AssignmentId, origin: Origin, text: String) -> Self {
        Self {
            id,
            origin,
            text,
            problem_ids: BTreeMap::new(),
            retired: None,
            held_since: None,
            withheld_since: None,
            outages: Vec::new(),
            shows_marks: false,
        }
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.text == other.text && self.problem_ids == other.problem_ids
    }

    pub fn is_retired(&self) -> bool {
        self.retired.is_some()
    }

    pub fn lists(&self, problem: &str) -> bool {
        self.problem_ids.values().any(|id| id == problem)
    }
}

pub enum Change {
    PutProblem(StoredProblem),
    PutAssignment(StoredAssignment),
    ShowMarks {
        id: AssignmentId,
        are_shown: bool,
    },
    RemoveProblem(String),
    /// Opens or closes a problem that no assignment lists. `None` leaves that to the default.
    SetPractice {
        problem: String,
        is_open: Option<bool>,
    },
    RemoveAssignment(AssignmentId),
    /// Hands the clocks, extensions, adjustments and history of one id over to another.
    RenameAssignment {
        from: AssignmentId,
        to: AssignmentId,
    },
}

impl Change {
    async fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let statements = match self {
            Self::PutProblem(problem) => vec![
                sqlx::query("REPLACE INTO problems VALUES (?, ?, ?)")
                    .bind(&problem.id)
                    .bind(problem.origin)
                    .bind(&problem.version),
            ],
            Self::SetPractice {
                problem,
                is_open: None,
            } => {
                vec![sqlx::query("DELETE FROM practice_choices WHERE problem_id = ?").bind(problem)]
            }
            Self::SetPractice { problem, is_open } => vec![
                sqlx::query("REPLACE INTO practice_choices VALUES (?, ?)")
                    .bind(problem)
                    .bind(is_open),
            ],
            Self::PutAssignment(assignment) => vec![
                sqlx::query("REPLACE INTO assignments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
                    .bind(&assignment.id)
                    .bind(assignment.origin)
                    .bind(&assignment.text)
                    .bind(serde_json::to_string(&assignment.problem_ids)?)
                    .bind(assignment.retired)
                    .bind(assignment.held_since)
                    .bind(assignment.withheld_since)
                    .bind(serde_json::to_string(&assignment.outages)?)
                    .bind(assignment.shows_marks),
                sqlx::query("UPDATE course SET has_had_assignment = true"),
            ],
            Self::ShowMarks { id, are_shown } => vec![
                sqlx::query("UPDATE assignments SET shows_marks = ? WHERE id = ?")
                    .bind(are_shown)
                    .bind(id),
            ],
            Self::RemoveProblem(id) => {
                vec![sqlx::query("DELETE FROM problems WHERE id = ?").bind(id)]
            }
            Self::RemoveAssignment(id) => {
                vec![sqlx::query("DELETE FROM assignments WHERE id = ?").bind(id)]
            }
            Self::RenameAssignment { from, to } => [
                "UPDATE OR REPLACE arrangements SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE OR REPLACE adjustments SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE OR REPLACE markings SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE OR REPLACE grades SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE grade_moves SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE grade_columns SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE announcements SET assignment_id = ?2 WHERE assignment_id = ?1",
                "UPDATE submissions SET spent_on = (
                    SELECT json_group_array(iif(value = ?1, ?2, value)) FROM json_each(spent_on)
                ) WHERE ?1 IN (SELECT value FROM json_each(spent_on))",
            ]
            .map(|update| sqlx::query(update).bind(from).bind(to))
            .into(),
        };
        for statement in statements {
            statement.execute(&mut **transaction).await?;
        }
        Ok(())
    }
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

    pub async fn problems(&self) -> Result<Vec<StoredProblem>> {
        let query = sqlx::query_as("SELECT * FROM problems");
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Tells which problems an instructor has opened or closed, also if they are not published now.
    pub async fn practice_choices(&self) -> Result<BTreeMap<String, bool>> {
        let query = sqlx::query_as("SELECT * FROM practice_choices");
        Ok(query.fetch_all(&self.readers).await?.into_iter().collect())
    }

    pub async fn has_had_assignment(&self) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT has_had_assignment FROM course");
        Ok(query.fetch_one(&self.readers).await?)
    }

    pub async fn assignments(&self) -> Result<Vec<StoredAssignment>> {
        let stored = |row: SqliteRow| {
            Ok(StoredAssignment {
                id: row.try_get("id")?,
                origin: row.try_get("origin")?,
                text: row.try_get("text")?,
                problem_ids: serde_json::from_str(row.try_get("problem_ids")?)?,
                retired: row.try_get("retired")?,
                held_since: row.try_get("held_since")?,
                withheld_since: row.try_get("withheld_since")?,
                outages: serde_json::from_str(row.try_get("outages")?)?,
                shows_marks: row.try_get("shows_marks")?,
            })
        };
        let rows = sqlx::query("SELECT * FROM assignments")
            .fetch_all(&self.readers)
            .await?;
        rows.into_iter().map(stored).collect()
    }

    /// Applies all of the changes or none, so that a problem never appears without the assignment
    /// that keeps it closed.
    ///
    /// If there are `effects`, they are logged, and the grades on `regraded` are worked out again.
    pub async fn apply(
        &self,
        changes: &[Change],
        author: Option<&User>,
        effects: Vec<Effect>,
        consequences: &[Consequence],
        regraded: &BTreeSet<String>,
    ) -> Result<Option<ChangeId>> {
        let mut transaction = self.begin().await?;
        for change in changes {
            change.apply(&mut transaction).await?;
        }
        // A problem that was open once must not open again by itself when it leaves an exam.
        sqlx::query(
            "DELETE FROM practice_choices WHERE is_open AND (
                problem_id NOT IN (SELECT id FROM problems)
                OR problem_id IN (SELECT value FROM assignments, json_each(problem_ids))
            )",
        )
        .execute(&mut *transaction)
        .await?;
        let mut logged = None;
        if !effects.is_empty() {
            let action = Action::Published { effects };
            let id = changes::record_with(&mut transaction, author, &action, consequences).await?;
            for problem in regraded {
                changes::mark_stale(&mut transaction, id, Stale::Problem(problem)).await?;
            }
            logged = Some(id);
        }
        transaction.commit().await?;
        Ok(logged)
    }
}
