//! The columns of an LMS's gradebook, and the grades on their way to them.

use std::collections::HashMap;

use rjudge_base::shorten;
use rjudge_course::grading::Points;

use super::columns::PointsColumn;
use super::{AssignmentId, ColumnId, PlatformId, Store, UserId};
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::remote::address::Address;

const MAX_COLUMNS: u32 = 1000;

#[derive(Clone, sqlx::FromRow)]
pub struct Column {
    pub id: ColumnId,
    pub url: Address,
    pub title: String,
    /// Nothing is sent to a column without an assignment.
    pub assignment_id: Option<AssignmentId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum Delivery {
    Waiting,
    /// The grade was waiting when it became pending, or its student left. It is queued again
    /// afterwards.
    Held,
    Sent,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Grade {
    /// `None` takes back what the LMS has.
    #[sqlx(try_from = "PointsColumn")]
    pub points: Option<Points>,
    #[sqlx(try_from = "PointsColumn")]
    pub maximum: Points,
}

#[derive(sqlx::FromRow)]
pub struct OutboxEntry {
    pub column_id: ColumnId,
    pub user_id: UserId,
    #[sqlx(flatten)]
    pub grade: Grade,
    pub state: Delivery,
    pub tries: u32,
    pub refusals: u32,
    pub next_try: Moment,
    pub failure: Option<String>,
    /// Whether any grade may have reached the LMS.
    pub was_tried: bool,
    /// Whether the LMS has been told of a submission.
    pub has_submission: bool,
}

#[derive(Clone, Copy, Default, sqlx::FromRow)]
pub struct DeliveryCounts {
    pub sent: u32,
    pub waiting: u32,
    pub refused: u32,
}

impl Column {
    /// Returns the title, or the address if the LMS gives none.
    pub fn name(&self) -> String {
        if self.title.is_empty() {
            shorten(self.url.url().path(), 60)
        } else {
            self.title.clone()
        }
    }

    /// Only Moodle puts the tool's type in the address of a column.
    pub fn is_moodles(&self) -> bool {
        self.url
            .url()
            .query_pairs()
            .any(|(name, _)| name == "type_id")
    }

    pub fn is_for(&self, assignment: &str) -> bool {
        self.assignment_id.as_deref() == Some(assignment)
    }
}

impl Store {
    /// Keeps a column that an LMS has named. Without an `assignment`, a known column keeps its own.
    pub async fn note_column(
        &self,
        platform: PlatformId,
        url: &Address,
        title: &str,
        assignment: Option<&AssignmentId>,
    ) -> Result<Column> {
        let mut transaction = self.begin().await?;
        sqlx::query(
            "INSERT INTO grade_columns (platform_id, url, title) SELECT ?1, ?2, ?3
             WHERE NOT EXISTS (SELECT 1 FROM grade_columns WHERE platform_id = ?1 AND url = ?2)
               AND (SELECT count(*) FROM grade_columns WHERE platform_id = ?1) < ?4",
        )
        .bind(platform)
        .bind(url)
        .bind(title)
        .bind(MAX_COLUMNS)
        .execute(&mut *transaction)
        .await?;
        let column: Option<Column> = sqlx::query_as(
            "UPDATE grade_columns SET title = iif(?3 = '', title, ?3)
             WHERE platform_id = ?1 AND url = ?2 RETURNING *",
        )
        .bind(platform)
        .bind(url)
        .bind(title)
        .fetch_optional(&mut *transaction)
        .await?;
        // A link keeps the id that it was made with, which a renamed assignment no longer has.
        let published = sqlx::query("SELECT 1 FROM assignments WHERE id = ?").bind(assignment);
        let is_published = published.fetch_optional(&mut *transaction).await?.is_some();
        transaction.commit().await?;
        let mut column = column.ok_or_else(|| {
            Error::TooLarge(format!("a course may have {MAX_COLUMNS} graded links"))
        })?;
        let is_better = is_published || (assignment.is_some() && column.assignment_id.is_none());
        if is_better && assignment != column.assignment_id.as_ref() {
            self.set_column_assignment(column.id, assignment).await?;
            column.assignment_id = assignment.cloned();
        }
        Ok(column)
    }

    /// Also drops the column's grades for another assignment, so that none of them is sent later.
    pub async fn set_column_assignment(
        &self,
        id: ColumnId,
        assignment: Option<&AssignmentId>,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE grade_columns SET assignment_id = ?1 WHERE id = ?2 AND assignment_id IS NOT ?1",
        );
        let update = update.bind(assignment).bind(id);
        if update.execute(&mut *transaction).await?.rows_affected() > 0 {
            sqlx::query("DELETE FROM outbox WHERE column_id = ?")
                .bind(id)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn columns(&self, platform: PlatformId) -> Result<Vec<Column>> {
        let query = sqlx::query_as("SELECT * FROM grade_columns WHERE platform_id = ? ORDER BY id");
        Ok(query.bind(platform).fetch_all(&self.readers).await?)
    }

    pub async fn column(&self, id: ColumnId) -> Result<Column> {
        sqlx::query_as("SELECT * FROM grade_columns WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.readers)
            .await?
            .ok_or_else(|| Error::NotFound(format!("there is no column {id}")))
    }

    pub async fn outbox_of(&self, id: ColumnId) -> Result<Vec<OutboxEntry>> {
        let query = sqlx::query_as("SELECT * FROM outbox WHERE column_id = ?");
        Ok(query.bind(id).fetch_all(&self.readers).await?)
    }

    /// Brings the `entries` of a column in line with `grades`, which are all that may be sent now.
    pub async fn queue_grades(
        &self,
        id: ColumnId,
        entries: &[OutboxEntry],
        grades: &HashMap<UserId, Grade>,
    ) -> Result<()> {
        let mut changed = grades.clone();
        let mut held = Vec::new();
        for entry in entries {
            match (grades.get(&entry.user_id), entry.state) {
                (None, Delivery::Waiting | Delivery::Refused) => held.push(entry.user_id),
                (Some(grade), state) if *grade == entry.grade && state != Delivery::Held => {
                    changed.remove(&entry.user_id);
                }
                _ => {}
            }
        }
        if changed.is_empty() && held.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        for user in held {
            sqlx::query("UPDATE outbox SET state = 'held' WHERE column_id = ? AND user_id = ?")
                .bind(id)
                .bind(user)
                .execute(&mut *transaction)
                .await?;
        }
        for (user, grade) in changed {
            sqlx::query(
                "INSERT INTO outbox (column_id, user_id, points, maximum, state, next_try)
                 VALUES (?1, ?2, ?3, ?4, 'waiting', ?5)
                 ON CONFLICT DO UPDATE SET points = ?3, maximum = ?4, state = 'waiting', tries = 0,
                     refusals = 0, failure = NULL, next_try = min(next_try, ?5 + 1000)",
            )
            .bind(id)
            .bind(user)
            .bind(PointsColumn::of(grade.points))
            .bind(PointsColumn::of(grade.maximum))
            .bind(Moment::now())
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Returns a grade that is ready to send. Those with the fewest tries go first, so that a column
    /// which keeps failing does not hold up the others.
    pub async fn next_grade(&self, platform: PlatformId) -> Result<Option<OutboxEntry>> {
        let query = sqlx::query_as(
            "SELECT outbox.* FROM outbox CROSS JOIN grade_columns ON id = column_id
             WHERE state = 'waiting' AND next_try <= ? AND platform_id = ?
             ORDER BY tries, next_try LIMIT 1",
        );
        let query = query.bind(Moment::now()).bind(platform);
        Ok(query.fetch_optional(&self.readers).await?)
    }

    /// Notes that a grade is about to be sent, because the LMS may take it although no answer comes.
    pub async fn note_try(&self, entry: &OutboxEntry) -> Result<()> {
        let update =
            sqlx::query("UPDATE outbox SET was_tried = true WHERE column_id = ? AND user_id = ?");
        update
            .bind(entry.column_id)
            .bind(entry.user_id)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn update_outbox(&self, entry: &OutboxEntry) -> Result<()> {
        sqlx::query(
            "UPDATE outbox SET state = ?, tries = ?, refusals = ?, next_try = ?, failure = ?,
                has_submission = ?
             WHERE column_id = ? AND user_id = ?",
        )
        .bind(entry.state)
        .bind(entry.tries)
        .bind(entry.refusals)
        .bind(entry.next_try)
        .bind(&entry.failure)
        .bind(entry.has_submission)
        .bind(entry.column_id)
        .bind(entry.user_id)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    /// Queues the platform's undelivered grades again, or only those of `user`.
    pub async fn retry_grades(&self, platform: PlatformId, user: Option<UserId>) -> Result<()> {
        sqlx::query(
            "UPDATE outbox SET state = 'waiting', tries = 0, refusals = 0,
                 next_try = min(next_try, ?1 + 1000)
             WHERE state IN ('waiting', 'refused') AND (?2 IS NULL OR user_id = ?2)
               AND column_id IN (SELECT id FROM grade_columns WHERE platform_id = ?3)",
        )
        .bind(Moment::now())
        .bind(user)
        .bind(platform)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    /// Queues every grade of a column again, even those that have arrived.
    pub async fn resend_column(&self, id: ColumnId) -> Result<()> {
        sqlx::query(
            "UPDATE outbox SET state = 'waiting', tries = 0, refusals = 0,
                 next_try = min(next_try, ? + 1000)
             WHERE column_id = ? AND state <> 'held'",
        )
        .bind(Moment::now())
        .bind(id)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    pub async fn delivery_counts(&self, id: ColumnId) -> Result<DeliveryCounts> {
        let query = sqlx::query_as(
            "SELECT count(*) FILTER (WHERE state = 'sent') AS sent,
                    count(*) FILTER (WHERE state = 'waiting') AS waiting,
                    count(*) FILTER (WHERE state = 'refused') AS refused
             FROM outbox WHERE column_id = ?",
        );
        Ok(query.bind(id).fetch_one(&self.readers).await?)
    }

    /// Returns up to `limit` grades that have not arrived, with the refused ones first.
    pub async fn undelivered(&self, platform: PlatformId, limit: u32) -> Result<Vec<OutboxEntry>> {
        let query = sqlx::query_as(
            "SELECT outbox.* FROM outbox JOIN grade_columns ON id = column_id
             WHERE state IN ('refused', 'waiting') AND platform_id = ?
             ORDER BY state, failure IS NULL, column_id, user_id LIMIT ?",
        );
        let query = query.bind(platform).bind(limit);
        Ok(query.fetch_all(&self.readers).await?)
    }
}
