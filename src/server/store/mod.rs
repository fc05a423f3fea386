//! The database: one SQLite file that holds everything, problems included.

mod action;
mod adjustments;
mod announcements;
mod arrangements;
mod attempts;
mod catalogue;
mod changes;
mod class_list;
mod columns;
mod comments;
mod compressed_report;
mod consequence;
mod credentials;
mod drafts;
mod finished_job;
mod heartbeat;
mod identities;
mod ids;
mod invitations;
mod jobs;
mod ledger;
mod markings;
mod migrations;
mod outbox;
mod people;
mod platforms;
mod quota;
mod rejudging;
mod sign_in;
mod slip_days;
mod submissions;
#[cfg(test)]
mod tests;
mod users;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rjudge_base::Bytes;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool};

use super::common::locked::Locked;
use super::error::{Context, Result};

pub use action::{Action, Amends, Difference, Effect, Setting};
pub use adjustments::StoredAdjustment;
pub use announcements::Announcement;
pub use arrangements::{Allowance, Arrangement};
pub use attempts::Attempt;
pub use catalogue::{Change, Origin, StoredAssignment, StoredProblem};
pub use changes::{GradeMove, LoggedChange};
pub use class_list::ClassList;
pub use comments::{Comment, Lines, SavedComment};
pub use consequence::{Case, Consequence, ConsequenceKind, Quantity};
pub use credentials::{Credential, CredentialKind};
pub use drafts::{Desk, DraftChange, DraftVersion, SavedDraft};
pub use heartbeat::Outage;
pub use identities::Identity;
pub use ids::{
    AnnouncementId, AssignmentId, ChangeId, ColumnId, CommentId, CourseRequestId, CredentialId,
    DraftId, InvitationId, PlatformId, SavedCommentId, SubmissionId, TrialId, UserId,
};
pub use invitations::Invitation;
pub use jobs::{Claimed, HandIn, JobState, Pending};
pub use ledger::{GradeState, LedgerEntry, NewMove, Settlement, StaleGrade};
pub use markings::{Marking, NewMarking};
pub use outbox::{Column, Delivery, DeliveryCounts, Grade, OutboxEntry};
pub use people::{Enrolment, Profile};
pub use platforms::{
    Course, CourseRequest, Platform, Registration, RosterChanges, check_outside_id,
};
pub use rejudging::Rejudge;
pub use sign_in::{Provider, WaysIn};
pub use submissions::{Judged, Submission, SubmissionFilter, Trial};
pub use users::{Role, User, UserFilter, UserName};

const READERS: u32 = 8;
/// How long a write waits for another process, such as `rjudge admin`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

type Transaction = sqlx::Transaction<'static, Sqlite>;

/// The most bytes of one user's submissions, and apart from them of their trial runs.
#[derive(Clone, Copy)]
pub struct Quota(pub Bytes);

#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    /// Writes share one connection, because SQLite allows one writer at a time and a pool's queue
    /// is fairer than SQLite's own retries.
    writer: SqlitePool,
    quota: Quota,
    class_list: Arc<Locked<Option<Arc<ClassList>>>>,
}

impl Store {
    /// Opens a database file that exists, and brings it up to date.
    pub async fn open(file: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .journal_mode(SqliteJournalMode::Wal)
            // An acknowledged submission must survive a power cut.
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT);
        let pool = |size: u32| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
        };
        let writer = pool(1)
            .connect_with(options.clone())
            .await
            .doing(format!("open {}", file.display()))?;
        migrations::run(&writer, file).await?;
        Ok(Self {
            readers: pool(READERS).connect_lazy_with(options),
            writer,
            quota: Quota::DEFAULT,
            class_list: Arc::default(),
        })
    }

    pub fn with_quota(self, quota: Quota) -> Self {
        Self { quota, ..self }
    }

    async fn begin(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    pub async fn check(&self) -> Result<()> {
        sqlx::query("SELECT 1 FROM users LIMIT 1")
            .fetch_optional(&self.readers)
            .await?;
        Ok(())
    }

    /// Returns what SQLite's integrity check finds wrong with the file, if anything.
    pub async fn damage(&self) -> Result<Option<String>> {
        let finding: String = sqlx::query_scalar("PRAGMA integrity_check(1)")
            .fetch_one(&self.readers)
            .await?;
        Ok(Some(finding).filter(|finding| finding != "ok"))
    }

    /// Writes a consistent copy into an empty file, without stopping writers.
    pub async fn copy_into(&self, file: &Path) -> Result<()> {
        sqlx::query("VACUUM INTO ?")
            .bind(file.to_string_lossy().as_ref())
            .execute(&self.readers)
            .await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
