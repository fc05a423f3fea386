//! The few facts about submissions that decide grades.

use std::collections::HashMap;

use rjudge_course::grading::{Obstacle, Outcome};
use rjudge_problem::Verdict;

use super::columns::VerdictColumn;
use super::{AssignmentId, Store, SubmissionId, UserId};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::bundle::Version;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Attempt {
    pub id: SubmissionId,
    pub user_id: UserId,
    pub problem_id: String,
    pub created: Moment,
    /// This is `None` until the submission is first judged.
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
    /// The share of the problem's points, from 0 to 1.
    pub credit: f64,
    /// The version of the problem that judged it last.
    pub version: Option<Version>,
    /// Whether it did not compile, or the judge failed on it.
    pub is_untested: bool,
    /// Whether it is waiting for a result, be it the first or a later one.
    pub is_queued: bool,
    /// The assignments on which it used an attempt. This is emptied if it turns out untested.
    #[sqlx(json)]
    pub spent_on: Vec<AssignmentId>,
    #[sqlx(json(nullable))]
    pub obstacle: Option<Obstacle>,
}

impl Attempt {
    /// Returns `None` if it is not judged yet, or if the judge failed on it.
    pub fn outcome(&self) -> Option<Outcome> {
        Outcome::new(self.verdict?, self.credit)
    }
}

impl Store {
    /// Returns the submissions of `users` to `problems`, in no particular order.
    pub async fn attempts(&self, users: &[UserId], problems: &[&str]) -> Result<Vec<Attempt>> {
        let query = sqlx::query_as(
            "SELECT id, user_id, problem_id, created, verdict, version, is_untested, spent_on, obstacle,
                    iif(max_score > 0, score / max_score, iif(verdict = 'accepted', 1.0, 0.0)) AS credit,
                    EXISTS (SELECT 1 FROM jobs WHERE submission_id = submissions.id) AS is_queued
             FROM submissions INDEXED BY submissions_by_cell
             WHERE user_id IN (SELECT value FROM json_each(?)) AND problem_id IN (SELECT value FROM json_each(?))",
        );
        let query = query
            .bind(serde_json::to_string(users)?)
            .bind(serde_json::to_string(problems)?);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// For each published problem, counts the submissions that another version of it judged.
    pub async fn outdated_results(&self) -> Result<HashMap<String, u32>> {
        // Two ranges of the index leave out the current results, which are nearly all.
        let query = sqlx::query_as(
            "SELECT id, (SELECT count(*) FROM submissions WHERE problem_id = problems.id AND version < problems.version)
                      + (SELECT count(*) FROM submissions WHERE problem_id = problems.id AND version > problems.version)
             FROM problems",
        );
        let counts: Vec<(String, u32)> = query.fetch_all(&self.readers).await?;
        Ok(counts.into_iter().filter(|(_, count)| *count > 0).collect())
    }
}
