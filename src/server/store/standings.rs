//! How far each user has got with each problem.

use super::{Store, SubmissionId, UserId};
use crate::problem::Verdict;
use crate::server::error::Result;
use crate::server::moment::Moment;

/// The first submission with which a user got some verdict and score on a problem.
///
/// A later one with the same result is never worth more, whatever the late policy, so these decide every grade.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Milestone {
    pub id: SubmissionId,
    pub user_id: UserId,
    pub problem_id: String,
    pub created: Moment,
    /// Absent until it is judged.
    pub verdict: Option<Verdict>,
    /// The share of the problem's points, from 0 to 1.
    pub credit: f64,
}

impl Store {
    /// Those of `users` on `problems`, oldest first.
    pub async fn milestones(&self, users: &[UserId], problems: &[&str]) -> Result<Vec<Milestone>> {
        let query = sqlx::query_as(
            "SELECT id, user_id, problem_id, created, verdict,
                    CASE WHEN max_score > 0 THEN score / max_score WHEN verdict = 'accepted' THEN 1.0 ELSE 0.0 END AS credit
             FROM submissions WHERE id IN (
                 SELECT min(id) FROM submissions INDEXED BY submissions_by_score
                 WHERE user_id IN (SELECT value FROM json_each(?)) AND problem_id IN (SELECT value FROM json_each(?))
                 GROUP BY user_id, problem_id, verdict, score, max_score
             ) ORDER BY id",
        );
        let query = query.bind(serde_json::to_string(users)?).bind(serde_json::to_string(problems)?);
        Ok(query.fetch_all(&self.readers).await?)
    }
}
