//! The marks that staff have given on rubrics.

use rjudge_course::grading::ItemMark;
use sqlx::types::Json;

use super::changes::{self, Stale};
use super::{Action, AssignmentId, ChangeId, Store, SubmissionId, User, UserId};
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Marking {
    pub user_id: UserId,
    pub assignment_id: AssignmentId,
    pub problem_id: String,
    /// The submission that the marker saw.
    pub submission_id: SubmissionId,
    #[sqlx(json)]
    pub items: Vec<ItemMark>,
    /// The name by which people know the marker.
    pub author: String,
    pub is_by_instructor: bool,
    pub change_id: ChangeId,
    /// Whether the student has seen these marks.
    pub is_seen: bool,
}

pub struct NewMarking<'a> {
    pub student: &'a User,
    pub assignment: &'a AssignmentId,
    pub problem: &'a str,
    pub submission: SubmissionId,
    pub items: Vec<ItemMark>,
}

impl Store {
    pub async fn markings_of(&self, users: &[UserId], problems: &[&str]) -> Result<Vec<Marking>> {
        let query = sqlx::query_as(
            "SELECT * FROM markings
            WHERE user_id IN (SELECT value FROM json_each(?)) AND +problem_id IN (SELECT value FROM json_each(?))",
        );
        let query = query.bind(Json(users)).bind(Json(problems));
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Replaces a student's marks on one problem.
    pub async fn mark(&self, author: &User, marking: NewMarking<'_>) -> Result<()> {
        let action = Action::Marked {
            student: marking.student.label(),
            assignment: marking.assignment.to_string(),
            problem: marking.problem.to_owned(),
            items: marking.items.clone(),
        };
        let mut transaction = self.begin().await?;
        let change = changes::record(&mut transaction, Some(author), &action).await?;
        sqlx::query("REPLACE INTO markings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
            .bind(marking.student.id)
            .bind(marking.assignment)
            .bind(marking.problem)
            .bind(marking.submission)
            .bind(Json(&marking.items))
            .bind(author.known_as())
            .bind(author.is_instructor())
            .bind(change)
            .bind(marking.items.is_empty())
            .execute(&mut *transaction)
            .await?;
        let stale = Stale::Cell(marking.student.id, marking.problem);
        changes::mark_stale(&mut transaction, change, stale).await?;
        Ok(transaction.commit().await?)
    }

    /// Notes that the student has seen these marks, unless they have changed since.
    pub async fn note_marking_seen(&self, marking: &Marking) -> Result<()> {
        let update =
            sqlx::query("UPDATE markings SET is_seen = true WHERE user_id = ? AND change_id = ?");
        update
            .bind(marking.user_id)
            .bind(marking.change_id)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
