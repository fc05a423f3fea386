//! The queue's record of unfinished work. Whatever a broker or a worker loses is still here.

use std::time::Duration;

use rjudge_engine::run::Party;

use super::finished_job::FinishedJob;
use super::{
    Action, AssignmentId, Store, SubmissionId, Transaction, TrialId, User, UserId, changes,
};
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::jobs::job::{Code, Job, Outcome, Task, Ticket, Tries};
use crate::jobs::worker_pool::Places;
use crate::language::say;
use crate::published::bundle::Version;

/// The most unfinished jobs of one user.
const MAX_BACKLOG: u32 = 500;
const BACKLOG_RETRY: Duration = Duration::from_secs(30);

/// How many of one lane's jobs may wait at the broker, which does not make users take turns.
/// Rejudging gets more, so that it can keep many workers busy.
const OFFERS_PER_LANE: u32 = 2;
const OFFERS_FOR_REJUDGING: u32 = 8;

/// The SQL for the turn of a new job in lane `?1`. It comes after the lane's last job, or, if the
/// lane is empty, right after the job that is next.
macro_rules! next_turn {
    () => {
        "1 + max(coalesce((SELECT max(turn) FROM jobs WHERE lane = ?1), 0),
                 coalesce((SELECT min(turn) FROM jobs WHERE state = 'waiting'), (SELECT max(turn) FROM jobs), 0))"
    };
}

pub(super) use next_turn;

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum JobState {
    Waiting,
    /// The job is at the broker, and no worker has taken it yet.
    Offered,
    Running,
}

#[derive(sqlx::FromRow)]
pub struct Pending {
    pub ticket: Ticket,
    pub state: JobState,
}

pub struct Claimed {
    pub job: Job,
    /// The number of attempts, including this one.
    pub tries: Tries,
}

pub struct HandIn<'a> {
    pub user: UserId,
    pub problem: &'a str,
    pub version: &'a Version,
    pub code: &'a Code,
    pub time: Moment,
    /// The assignments on which it uses an attempt.
    pub spent_on: &'a [AssignmentId],
}

/// A job is for either a `submission` or a `trial`.
async fn enqueue(
    transaction: &mut Transaction,
    user: UserId,
    submission: Option<SubmissionId>,
    trial: Option<TrialId>,
    version: &Version,
) -> Result<()> {
    let backlog =
        sqlx::query_scalar::<_, u32>("SELECT count(*) FROM jobs WHERE lane = ?").bind(user);
    if backlog.fetch_one(&mut **transaction).await? >= MAX_BACKLOG {
        let message = say("error-backlog").with("most", MAX_BACKLOG).into();
        return Err(Error::TooOften(message, BACKLOG_RETRY));
    }
    let insert = sqlx::query(concat!(
        "INSERT INTO jobs (lane, submission_id, trial_id, version, turn) VALUES (?1, ?2, ?3, ?4, ",
        next_turn!(),
        ")"
    ));
    insert
        .bind(user)
        .bind(submission)
        .bind(trial)
        .bind(version)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

impl Store {
    /// Returns once the submission and its job are on disk.
    pub async fn submit(&self, work: HandIn<'_>) -> Result<SubmissionId> {
        let mut transaction = self.begin().await?;
        let id = self.add_submission(&mut transaction, work).await?;
        transaction.commit().await?;
        Ok(id)
    }

    /// Hands in work for a student. The log lists the grades that it moves under `action`.
    pub async fn submit_for(
        &self,
        work: HandIn<'_>,
        author: &User,
        action: &Action,
    ) -> Result<SubmissionId> {
        let mut transaction = self.begin().await?;
        let id = self.add_submission(&mut transaction, work).await?;
        let change = changes::record(&mut transaction, Some(author), action).await?;
        let update = sqlx::query("UPDATE jobs SET change_id = ? WHERE submission_id = ?");
        update
            .bind(change)
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(id)
    }

    async fn add_submission(
        &self,
        transaction: &mut Transaction,
        work: HandIn<'_>,
    ) -> Result<SubmissionId> {
        let code = serde_json::to_string(work.code)?;
        let insert = sqlx::query_scalar(
            "INSERT INTO submissions (user_id, problem_id, created, spent_on) VALUES (?, ?, ?, ?) RETURNING id",
        );
        let id: SubmissionId = insert
            .bind(work.user)
            .bind(work.problem)
            .bind(work.time)
            .bind(serde_json::to_string(work.spent_on)?)
            .fetch_one(&mut **transaction)
            .await?;
        self.quota
            .charge_source(transaction, work.user, &code)
            .await?;
        sqlx::query("INSERT INTO sources VALUES (?, ?)")
            .bind(id)
            .bind(code)
            .execute(&mut **transaction)
            .await?;
        enqueue(transaction, work.user, Some(id), None, work.version).await?;
        Ok(id)
    }

    pub async fn add_trial(
        &self,
        user: UserId,
        problem: &str,
        version: &Version,
        task: &Task,
    ) -> Result<TrialId> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query_scalar(
            "INSERT INTO trials (user_id, problem_id, created, task) VALUES (?, ?, ?, ?) RETURNING id",
        );
        let insert = insert
            .bind(user)
            .bind(problem)
            .bind(Moment::now())
            .bind(serde_json::to_string(task)?);
        let id: TrialId = insert.fetch_one(&mut *transaction).await?;
        self.quota.check_trials(&mut transaction, user).await?;
        enqueue(&mut transaction, user, None, Some(id), version).await?;
        transaction.commit().await?;
        Ok(id)
    }

    /// Moves the next job to `state`. This counts an attempt only for a job that runs in this
    /// process, because a broker counts attempts itself.
    ///
    /// Once the jobs that are handed out fill the workers' `places`, only a lane with none of them
    /// gets one. So a backlog cannot take the room that long jobs make for newcomers.
    pub async fn claim(&self, state: JobState, places: Places) -> Result<Option<Claimed>> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query_as(
            "UPDATE jobs SET state = ?1, tries = tries + (?1 = 'running') WHERE id = (
                 SELECT id FROM jobs WHERE state = 'waiting' AND lane NOT IN (
                     SELECT lane FROM jobs WHERE state = 'offered' GROUP BY lane HAVING count(*) >= iif(lane = 0, ?2, ?3)
                 ) AND (
                     (SELECT count(*) FROM jobs WHERE state IN ('offered', 'running')) < ?4
                     OR lane NOT IN (SELECT lane FROM jobs WHERE state IN ('offered', 'running'))
                 ) ORDER BY turn, id LIMIT 1
             ) RETURNING ticket, version, tries, lane, submission_id, trial_id",
        );
        let update = update
            .bind(state)
            .bind(OFFERS_FOR_REJUDGING)
            .bind(OFFERS_PER_LANE)
            .bind(places.0);
        let row: Option<(_, _, _, _, Option<SubmissionId>, Option<TrialId>)> =
            update.fetch_optional(&mut *transaction).await?;
        let Some((ticket, version, tries, lane, submission, trial)) = row else {
            return Ok(None);
        };
        let query = sqlx::query_as(
            "SELECT problem_id, code FROM submissions JOIN sources ON submission_id = id WHERE id = ?
             UNION ALL SELECT problem_id, task FROM trials WHERE id = ?",
        );
        let (problem, text): (String, String) = query
            .bind(submission)
            .bind(trial)
            .fetch_one(&mut *transaction)
            .await?;
        let task = match submission {
            Some(_) => Task::Judge(serde_json::from_str(&text)?),
            None => serde_json::from_str(&text)?,
        };
        transaction.commit().await?;
        Ok(Some(Claimed {
            job: Job {
                ticket,
                problem,
                version,
                task,
                party: Party::numbered(lane),
            },
            tries,
        }))
    }

    pub async fn set_job_state(&self, ticket: &Ticket, state: JobState) -> Result<()> {
        sqlx::query("UPDATE jobs SET state = ? WHERE ticket = ?")
            .bind(state)
            .bind(ticket)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Queues again every job that has been handed out. After an orderly shutdown, pass
    /// `is_forgiven` so that the attempt is not counted.
    pub async fn recall_jobs(&self, is_forgiven: bool) -> Result<()> {
        let update = sqlx::query(
            "UPDATE jobs SET state = 'waiting', tries = max(0, tries - ?) WHERE state <> 'waiting'",
        );
        update.bind(is_forgiven).execute(&self.writer).await?;
        Ok(())
    }

    /// Stores a job's outcome and ends the job. If the job already has an outcome, it stores
    /// nothing and returns `false`.
    pub async fn finish(&self, ticket: &Ticket, outcome: &Outcome) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let delete = sqlx::query_as(
            "DELETE FROM jobs WHERE ticket = ? RETURNING id, version, keeps_better, submission_id, trial_id",
        );
        let row: Option<(_, _, _, Option<SubmissionId>, Option<TrialId>)> = delete
            .bind(ticket)
            .fetch_optional(&mut *transaction)
            .await?;
        let Some((id, version, keeps_better, submission, trial)) = row else {
            return Ok(false);
        };
        match (submission, outcome) {
            (Some(submission), Outcome::Report(reports)) => {
                let job = FinishedJob {
                    id,
                    version,
                    keeps_better,
                    submission,
                };
                job.store(&mut transaction, reports).await?;
            }
            (Some(_), Outcome::Attempt(_) | Outcome::Formatted { .. }) => {
                return Err(Error::Invalid("a submission needs a report".into()));
            }
            (None, _) => {
                let update = sqlx::query("UPDATE trials SET outcome = ?, task = '' WHERE id = ?");
                update
                    .bind(serde_json::to_string(outcome)?)
                    .bind(trial)
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        transaction.commit().await?;
        Ok(true)
    }

    pub async fn job_of_submission(&self, id: SubmissionId) -> Result<Option<Pending>> {
        let query = sqlx::query_as(
            "SELECT ticket, state FROM jobs WHERE submission_id = ? ORDER BY id LIMIT 1",
        );
        Ok(query.bind(id).fetch_optional(&self.readers).await?)
    }

    pub async fn job_of_trial(&self, id: TrialId) -> Result<Option<Pending>> {
        let query = sqlx::query_as("SELECT ticket, state FROM jobs WHERE trial_id = ?");
        Ok(query.bind(id).fetch_optional(&self.readers).await?)
    }

    /// The jobs that are at the broker or with a worker.
    pub async fn jobs_handed_out(&self) -> Result<Vec<Pending>> {
        let query =
            sqlx::query_as("SELECT ticket, state FROM jobs WHERE state IN ('offered', 'running')");
        Ok(query.fetch_all(&self.readers).await?)
    }

    pub async fn has_jobs(&self) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM jobs)");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// When the oldest submission or trial run that is unfinished came in. Rejudging is left out.
    pub async fn oldest_job(&self) -> Result<Option<Moment>> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(submissions.created, trials.created) FROM jobs
             LEFT JOIN submissions ON submissions.id = submission_id
             LEFT JOIN trials ON trials.id = trial_id
             WHERE jobs.id = (SELECT min(id) FROM jobs WHERE lane > 0)",
        );
        Ok(query.fetch_optional(&self.readers).await?)
    }

    pub async fn count_jobs(&self, state: JobState) -> Result<u32> {
        let query = sqlx::query_scalar("SELECT count(*) FROM jobs WHERE state = ?");
        Ok(query.bind(state).fetch_one(&self.readers).await?)
    }
}
