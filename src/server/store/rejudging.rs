//! Queues submissions to be judged again.

use std::collections::HashSet;

use super::changes::{self, Stale};
use super::jobs::next_turn;
use super::{Action, Amends, ChangeId, Consequence, Store, SubmissionId, User, UserId};
use crate::error::Result;
use crate::published::bundle::Version;

/// Each other lane has the id of its user.
const REJUDGING_LANE: u32 = 0;

#[derive(Clone)]
pub struct Rejudge {
    pub problem: String,
    /// One submission and its author. Without it, all submissions to the problem are meant.
    pub only: Option<(SubmissionId, UserId)>,
    pub amends: Amends,
}

impl Rejudge {
    pub fn submission(&self) -> Option<SubmissionId> {
        self.only.map(|(submission, _)| submission)
    }
}

impl Store {
    /// Lists the submissions of a rejudge that were handed in for another version than `version`.
    pub async fn made_on_other_versions(
        &self,
        rejudge: &Rejudge,
        version: &Version,
    ) -> Result<HashSet<SubmissionId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM submissions WHERE problem_id = ?1 AND (?2 IS NULL OR id = ?2) AND ?3 <> (
                SELECT version FROM (
                    SELECT id, version FROM results WHERE submission_id = submissions.id
                    UNION ALL SELECT id, version FROM jobs WHERE submission_id = submissions.id
                ) ORDER BY id LIMIT 1
            )",
        );
        let query = query
            .bind(&rejudge.problem)
            .bind(rejudge.submission())
            .bind(version);
        Ok(query.fetch_all(&self.readers).await?.into_iter().collect())
    }

    /// Queues the submissions that are not already queued for `version`, and gives back the
    /// attempts that the `returned` ones used.
    pub async fn rejudge(
        &self,
        author: Option<&User>,
        rejudge: &Rejudge,
        version: &Version,
        returned: &HashSet<SubmissionId>,
        consequences: &[Consequence],
    ) -> Result<ChangeId> {
        let problem = &rejudge.problem;
        let action = Action::Rejudged {
            problem: problem.clone(),
            submission: rejudge.submission(),
            amends: rejudge.amends,
        };
        let stale = match rejudge.only {
            Some((_, user)) => Stale::Cell(user, problem),
            None => Stale::Problem(problem),
        };
        let mut transaction = self.begin().await?;
        let change = changes::record_with(&mut transaction, author, &action, consequences).await?;
        changes::mark_stale(&mut transaction, change, stale).await?;
        sqlx::query(
            "UPDATE submissions SET spent_on = '[]' WHERE id IN (SELECT value FROM json_each(?))",
        )
        .bind(serde_json::to_string(returned)?)
        .execute(&mut *transaction)
        .await?;
        sqlx::query(concat!(
            "INSERT INTO jobs (lane, submission_id, version, keeps_better, turn)
            SELECT ?1, id, ?2, ?5, row_number() OVER (ORDER BY id DESC) - 1 + ",
            next_turn!(),
            " FROM submissions WHERE problem_id = ?3 AND (?4 IS NULL OR id = ?4)
            AND ?2 IS NOT (SELECT version FROM jobs WHERE submission_id = submissions.id ORDER BY jobs.id DESC LIMIT 1)"
        ))
        .bind(REJUDGING_LANE)
        .bind(version)
        .bind(problem)
        .bind(rejudge.submission())
        .bind(rejudge.amends.keeps_better)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(change)
    }

    pub async fn has_work_awaiting_repair(&self) -> Result<bool> {
        let query =
            sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM submissions WHERE awaits_repair)");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Queues the work that failed on a broken toolchain. Tries that follow each other share one
    /// entry in the log.
    pub async fn retry_after_repair(&self) -> Result<()> {
        let last = self.changes(None, 1).await?.pop();
        let mut transaction = self.begin().await?;
        let change = match last {
            Some(last) if matches!(last.action, Action::Retried) => last.id,
            _ => changes::record(&mut transaction, None, &Action::Retried).await?,
        };
        sqlx::query(concat!(
            "INSERT INTO jobs (lane, submission_id, version, change_id, turn)
            SELECT ?1, id, version, ?2, row_number() OVER (ORDER BY id DESC) - 1 + ",
            next_turn!(),
            " FROM submissions WHERE awaits_repair
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE submission_id = submissions.id)"
        ))
        .bind(REJUDGING_LANE)
        .bind(change)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }
}
