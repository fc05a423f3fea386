//! Each student's own times on an assignment: when they started, and what staff allowed them.

use jiff::SignedDuration;

use super::action::Action;
use super::changes::{self, Stale};
use super::{AssignmentId, ChangeId, Store, User, UserId};
use crate::common::moment::Moment;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Arrangement {
    pub user_id: UserId,
    pub assignment_id: AssignmentId,
    pub started: Option<Moment>,
    /// The student's own due time.
    pub extension: Option<Moment>,
    extra_seconds: i64,
    /// Only staff read this.
    pub reason: String,
}

/// What an instructor allows one student on the site.
pub struct Allowance {
    pub extension: Option<Moment>,
    pub extra_time: SignedDuration,
    pub reason: String,
}

impl Arrangement {
    pub fn extra_time(&self) -> SignedDuration {
        SignedDuration::from_secs(self.extra_seconds)
    }

    pub fn allows_something(&self) -> bool {
        self.extension.is_some() || self.extra_seconds > 0
    }
}

impl Store {
    pub async fn arrangements_of(&self, users: &[UserId]) -> Result<Vec<Arrangement>> {
        let query = sqlx::query_as(
            "SELECT * FROM arrangements WHERE user_id IN (SELECT value FROM json_each(?))",
        );
        let query = query.bind(serde_json::to_string(users)?);
        Ok(query.fetch_all(&self.readers).await?)
    }

    pub async fn arrangements_on(&self, assignment: &AssignmentId) -> Result<Vec<Arrangement>> {
        let query = sqlx::query_as("SELECT * FROM arrangements WHERE assignment_id = ?");
        Ok(query.bind(assignment).fetch_all(&self.readers).await?)
    }

    /// Starts a student's clock, unless it has been started since the assignment `opened`.
    pub async fn start_clock(
        &self,
        user: UserId,
        assignment: &AssignmentId,
        opened: Option<Moment>,
    ) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO arrangements (user_id, assignment_id, started) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET started = ?3 WHERE started IS NULL OR started < ?4",
        );
        let upsert = upsert.bind(user).bind(assignment).bind(Moment::now());
        upsert.bind(opened).execute(&self.writer).await?;
        Ok(())
    }

    /// Replaces what was allowed before. Returns `None` if that was the same.
    pub async fn allow(
        &self,
        author: &User,
        student: &User,
        assignment: &AssignmentId,
        allowance: Allowance,
    ) -> Result<Option<ChangeId>> {
        let mut transaction = self.begin().await?;
        let upsert = sqlx::query(
            "INSERT INTO arrangements (user_id, assignment_id, extension, extra_seconds, reason)
             VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET extension = ?3, extra_seconds = ?4, reason = ?5
             WHERE (extension, extra_seconds, reason) IS NOT (?3, ?4, ?5)",
        );
        let upsert = upsert
            .bind(student.id)
            .bind(assignment)
            .bind(allowance.extension)
            .bind(allowance.extra_time.as_secs())
            .bind(&allowance.reason);
        if upsert.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(None);
        }
        let action = Action::Allowed {
            student: student.name.clone(),
            assignment: assignment.to_string(),
            extension: allowance.extension.map(Moment::timestamp),
            extra_time: allowance.extra_time,
            reason: allowance.reason,
        };
        let change = changes::record(&mut transaction, Some(author), &action).await?;
        changes::mark_stale(&mut transaction, change, Stale::User(student.id)).await?;
        transaction.commit().await?;
        Ok(Some(change))
    }
}
