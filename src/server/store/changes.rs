//! The log of who changed what, and the grades that each change moved.

use std::ops::Range;

use rjudge_course::grading::Points;

use super::action::{Action, Difference};
use super::columns::PointsColumn;
use super::{AssignmentId, ChangeId, Consequence, Store, SubmissionId, Transaction, User, UserId};
use crate::common::moment::Moment;
use crate::error::Result;

macro_rules! select_changes {
    () => {
        "SELECT *,
             (SELECT count(*) FROM grade_moves WHERE change_id = changes.id AND NOT is_pending) AS moved,
             (SELECT count(*) FROM grade_moves WHERE change_id = changes.id AND is_pending) AS pending
         FROM changes"
    };
}

macro_rules! select_moves {
    () => {
        "SELECT grade_moves.*, users.name, users.full_name, changes.created, changes.action
         FROM grade_moves JOIN users ON users.id = user_id JOIN changes ON changes.id = change_id
         WHERE NOT is_pending"
    };
}

#[derive(sqlx::FromRow)]
pub struct LoggedChange {
    pub id: ChangeId,
    /// This is `None` for the folder and the server.
    pub author: Option<String>,
    #[sqlx(json)]
    pub action: Action,
    #[sqlx(json)]
    pub consequences: Vec<Consequence>,
    pub created: Moment,
    /// How many grades it has moved so far.
    pub moved: u32,
    /// How many grades are still being judged again for it.
    pub pending: u32,
}

#[derive(sqlx::FromRow)]
pub struct GradeMove {
    pub user_id: UserId,
    pub name: String,
    pub full_name: String,
    pub assignment_id: AssignmentId,
    pub problem_id: String,
    /// This field and the next are `None` for a grade that is ungraded.
    #[sqlx(try_from = "PointsColumn")]
    pub before: Option<Points>,
    #[sqlx(try_from = "PointsColumn")]
    pub after: Option<Points>,
    pub created: Moment,
    /// It may name other students, so a student must be told only its kind.
    #[sqlx(json)]
    pub action: Action,
}

/// The grades that a change may move.
#[derive(Clone, Copy)]
pub enum Stale<'a> {
    User(UserId),
    Problem(&'a str),
    Cell(UserId, &'a str),
    /// The grades on assignments whose files may have extensions. A new student's name can take one
    /// from a student whom it fitted only loosely.
    Extended,
}

pub(super) async fn record(
    transaction: &mut Transaction,
    author: Option<&User>,
    action: &Action,
) -> Result<ChangeId> {
    record_with(transaction, author, action, &[]).await
}

pub(super) async fn record_with(
    transaction: &mut Transaction,
    author: Option<&User>,
    action: &Action,
    consequences: &[Consequence],
) -> Result<ChangeId> {
    let kept = Vec::from_iter(consequences.iter().filter(|it| !it.kind.is_forecast()));
    let insert = sqlx::query_scalar(
        "INSERT INTO changes (author, action, consequences, created) VALUES (?, ?, ?, ?) RETURNING id",
    );
    let insert = insert
        .bind(author.map(User::label))
        .bind(sqlx::types::Json(action))
        .bind(sqlx::types::Json(kept))
        .bind(Moment::now());
    Ok(insert.fetch_one(&mut **transaction).await?)
}

pub(super) async fn mark_stale(
    transaction: &mut Transaction,
    change: ChangeId,
    stale: Stale<'_>,
) -> Result<()> {
    let insert = match stale {
        Stale::User(user) => sqlx::query(
            "INSERT INTO stale_grades (user_id, problem_id, change_id)
             SELECT DISTINCT user_id, problem_id, ?2 FROM submissions WHERE user_id = ?1",
        )
        .bind(user),
        Stale::Problem(problem) => sqlx::query(
            "INSERT INTO stale_grades (user_id, problem_id, change_id)
             SELECT user_id, problem_id, ?2 FROM submissions WHERE problem_id = ?1
             UNION SELECT user_id, problem_id, ?2 FROM adjustments WHERE problem_id = ?1",
        )
        .bind(problem),
        Stale::Extended => sqlx::query(
"INSERT INTO stale_grades (user_id, problem_id, change_id)
            SELECT DISTINCT user_id, problem_id, ? FROM grades JOIN assignments ON assignments.id = assignment_id
            WHERE instr(text, 'extensions') OR instr(text, 'extra-time')",
),
Stale::Cell(user, problem) => sqlx::query(
            "INSERT INTO stale_grades (user_id, problem_id, change_id) VALUES (?, ?, ?)",
        )
        .bind(user)
        .bind(problem),
    };
    insert.bind(change).execute(&mut **transaction).await?;
    Ok(())
}

impl Store {
    /// Logs an action whose own writes need not be in the same transaction.
    pub async fn log(&self, author: Option<&User>, action: &Action) -> Result<()> {
        let mut transaction = self.begin().await?;
        record(&mut transaction, author, action).await?;
        Ok(transaction.commit().await?)
    }

    /// Logs a change of the settings of `subject`, if there is any.
    pub async fn log_settings(
        &self,
        author: Option<&User>,
        subject: &str,
        before: Vec<(&str, String)>,
        after: Vec<(&str, String)>,
    ) -> Result<()> {
        let differences = Difference::between(before, after);
        if differences.is_empty() {
            return Ok(());
        }
        let subject = subject.to_owned();
        self.log(
            author,
            &Action::Configured {
                subject,
                differences,
            },
        )
        .await
    }

    /// Returns the changes that came `before` another, with the newest first.
    pub async fn changes(&self, before: Option<ChangeId>, most: u32) -> Result<Vec<LoggedChange>> {
        let query = sqlx::query_as(concat!(
            select_changes!(),
            " WHERE ?1 IS NULL OR id < ?1 ORDER BY id DESC LIMIT ?2"
        ));
        Ok(query
            .bind(before)
            .bind(most)
            .fetch_all(&self.readers)
            .await?)
    }

    pub async fn change(&self, id: ChangeId) -> Result<Option<LoggedChange>> {
        let query = sqlx::query_as(concat!(select_changes!(), " WHERE id = ?"));
        Ok(query.bind(id).fetch_optional(&self.readers).await?)
    }

    /// Counts the submissions to `problem`, or `only` one of them, that are waiting to be judged again.
    pub async fn count_rejudging(&self, problem: &str, only: Option<SubmissionId>) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(DISTINCT submission_id) FROM jobs JOIN submissions ON submissions.id = submission_id
             WHERE problem_id = ?1 AND result_id IS NOT NULL AND (?2 IS NULL OR submission_id = ?2)",
        );
        Ok(query
            .bind(problem)
            .bind(only)
            .fetch_one(&self.readers)
            .await?)
    }

    pub async fn moves_by(&self, change: ChangeId, rows: Range<u32>) -> Result<Vec<GradeMove>> {
        let query = sqlx::query_as(concat!(
            select_moves!(),
            // The page is chosen first, because each whole row has a copy of the action, which may be large.
            " AND grade_moves.rowid IN (
                 SELECT grade_moves.rowid FROM grade_moves JOIN users ON users.id = user_id
                 WHERE change_id = ? AND NOT is_pending
                 ORDER BY name_key, assignment_id, problem_id LIMIT ? OFFSET ?)
             ORDER BY name_key, assignment_id, problem_id"
        ));
        Ok(query
            .bind(change)
            .bind(rows.end - rows.start)
            .bind(rows.start)
            .fetch_all(&self.readers)
            .await?)
    }

    /// Returns the moves that one student could see on an assignment, with the newest first.
    pub async fn moves_of(
        &self,
        user: UserId,
        assignment: &AssignmentId,
    ) -> Result<Vec<GradeMove>> {
        let query = sqlx::query_as(concat!(
            select_moves!(),
            " AND NOT is_hidden AND user_id = ? AND assignment_id = ? ORDER BY change_id DESC, problem_id"
        ));
        Ok(query
            .bind(user)
            .bind(assignment)
            .fetch_all(&self.readers)
            .await?)
    }

    /// Returns a number that rises whenever anything that can move a grade is stored.
    pub async fn grades_revision(&self) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(sum(seq), 0) FROM sqlite_sequence WHERE name IN ('stale_grades', 'changes')",
        );
        Ok(query.fetch_one(&self.readers).await?)
    }
}
