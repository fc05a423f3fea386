//! How far each user has got with each problem.

use super::{Store, SubmissionId, Transaction, UserId};
use crate::problem::Verdict;
use crate::server::error::Result;
use crate::server::moment::Moment;

/// The first submission with which a user got some verdict and score on a problem.
///
/// A later one with the same result is never worth more, whatever the late policy, so these decide
/// every grade.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Milestone {
    pub id: SubmissionId,
    pub user_id: UserId,
    pub problem_id: String,
    pub created: Moment,
    /// This is `None` until the submission is judged.
    pub verdict: Option<Verdict>,
    /// The share of the problem's points, from 0 to 1.
    pub credit: f64,
}

/// Recomputes the milestones of a submission's user on its problem. Call it when the submission is
/// new or has a new result.
pub(super) async fn refresh(transaction: &mut Transaction, changed: SubmissionId) -> Result<()> {
    let statements = [
        "DELETE FROM milestones WHERE (user_id, problem_id) = (SELECT user_id, problem_id FROM submissions WHERE id = ?)",
        "INSERT INTO milestones SELECT user_id, problem_id, min(id) FROM submissions INDEXED BY submissions_by_score
         WHERE (user_id, problem_id) = (SELECT user_id, problem_id FROM submissions WHERE id = ?)
         GROUP BY verdict, score, max_score",
    ];
    for statement in statements {
        sqlx::query(statement)
            .bind(changed)
            .execute(&mut **transaction)
            .await?;
    }
    Ok(())
}

impl Store {
    /// Returns the milestones of `users` on `problems`.
    pub async fn milestones(&self, users: &[UserId], problems: &[&str]) -> Result<Vec<Milestone>> {
        let query = sqlx::query_as(
            "SELECT id, own.user_id, own.problem_id, created, verdict,
                    iif(max_score > 0, score / max_score, iif(verdict = 'accepted', 1.0, 0.0)) AS credit
             FROM milestones AS own CROSS JOIN submissions ON id = submission_id
             WHERE own.user_id IN (SELECT value FROM json_each(?)) AND own.problem_id IN (SELECT value FROM json_each(?))",
        );
        let query = query
            .bind(serde_json::to_string(users)?)
            .bind(serde_json::to_string(problems)?);
        Ok(query.fetch_all(&self.readers).await?)
    }
}
