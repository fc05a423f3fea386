//! Each student's own times on an assignment: when they started, and what staff allowed them.

use jiff::SignedDuration;

use super::action::Action;
use super::changes::{self, Stale};
use super::{AssignmentId, ChangeId, Consequence, Store, User, UserId};
use crate::common::moment::Moment;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Arrangement {
    pub user_id: UserId,
    pub assignment_id: AssignmentId,
    pub started: Option<Moment>,
    #[sqlx(flatten)]
    pub allowance: Allowance,
}

/// What one student is allowed on the site.
#[derive(Clone, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Allowance {
    /// The student's own due time.
    pub extension: Option<Moment>,
    /// An extension that follows the due time, such as "2d".
    pub extension_length: Option<String>,
    pub extra_seconds: i64,
    pub extra_attempts: u32,
    /// The student spends these, and staff can return them.
    pub slip_days: u32,
    /// When more time was last given, if the extra time alone would not have given all of it.
    pub resumed: Option<Moment>,
    /// The student may then work at least until this time.
    pub resumed_until: Option<Moment>,
    /// Only staff read this.
    pub reason: String,
}

impl Allowance {
    pub fn extra_time(&self) -> SignedDuration {
        SignedDuration::from_secs(self.extra_seconds)
    }

    /// Whether an instructor has given anything.
    pub fn allows_something(&self) -> bool {
        *self
            != Self {
                reason: self.reason.clone(),
                slip_days: self.slip_days,
                ..Self::default()
            }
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

    /// Replaces what each of the students was allowed before.
    pub async fn allow(
        &self,
        author: Option<&User>,
        assignment: &AssignmentId,
        allowances: &[(UserId, Allowance)],
        action: &Action,
        consequences: &[Consequence],
    ) -> Result<ChangeId> {
        let mut transaction = self.begin().await?;
        let change = changes::record_with(&mut transaction, author, action, consequences).await?;
        for (student, allowance) in allowances {
            sqlx::query(
"INSERT INTO arrangements (user_id, assignment_id, extension, extension_length, extra_seconds,
                    extra_attempts, resumed, resumed_until, reason, slip_days)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
                ON CONFLICT DO UPDATE SET extension = ?3, extension_length = ?4, extra_seconds = ?5,
                    extra_attempts = ?6, resumed = ?7, resumed_until = ?8, reason = ?9, slip_days = ?10",
)
.bind(student)
.bind(assignment)
.bind(allowance.extension)
.bind(&allowance.extension_length)
.bind(allowance.extra_seconds)
.bind(allowance.extra_attempts)
.bind(allowance.resumed)
.bind(allowance.resumed_until)
.bind(&allowance.reason).bind(allowance.slip_days)
.execute(&mut *transaction)
.await?;
            changes::mark_stale(&mut transaction, change, Stale::User(*student)).await?;
        }
        transaction.commit().await?;
        Ok(change)
    }
}
