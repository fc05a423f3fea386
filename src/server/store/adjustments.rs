//! The points that staff have changed by hand.

use rjudge_course::grading::Adjustment;

use super::action::Action;
use super::changes::{self, Stale};
use super::{AssignmentId, Store, User, UserId};
use crate::common::moment::Moment;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct StoredAdjustment {
    pub user_id: UserId,
    pub assignment_id: AssignmentId,
    pub problem_id: String,
    #[sqlx(json)]
    pub adjustment: Adjustment,
    /// The name by which people know the author.
    pub author: String,
    pub created: Moment,
    pub is_by_instructor: bool,
}

impl Store {
    pub async fn adjustments_of(&self, users: &[UserId]) -> Result<Vec<StoredAdjustment>> {
        let query = sqlx::query_as(
            "SELECT * FROM adjustments WHERE user_id IN (SELECT value FROM json_each(?))",
        );
        let query = query.bind(serde_json::to_string(users)?);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Replaces the adjustment of one grade, or removes it. Doing the same again changes nothing.
    pub async fn adjust(
        &self,
        author: &User,
        student: &User,
        assignment: &AssignmentId,
        problem: &str,
        adjustment: Option<Adjustment>,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let statement = match &adjustment {
            Some(adjustment) => sqlx::query(
                "INSERT INTO adjustments VALUES (?5, ?6, ?7, ?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET adjustment = ?1, author = ?2, created = ?3, is_by_instructor = ?4
                WHERE adjustment <> ?1",
            )
            .bind(sqlx::types::Json(adjustment))
            .bind(author.known_as())
            .bind(Moment::now())
.bind(author.is_instructor()),
            None => sqlx::query(
                "DELETE FROM adjustments WHERE (user_id, assignment_id, problem_id) = (?, ?, ?)",
            ),
        };
        let statement = statement.bind(student.id).bind(assignment).bind(problem);
        if statement.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        let action = Action::Adjusted {
            student: student.label(),
            assignment: assignment.to_string(),
            problem: problem.to_owned(),
            adjustment,
        };
        let change = changes::record(&mut transaction, Some(author), &action).await?;
        changes::mark_stale(&mut transaction, change, Stale::Cell(student.id, problem)).await?;
        Ok(transaction.commit().await?)
    }
}
