//! The state that all handlers share, and the actions that both the pages and the API offer.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use rjudge_engine::report::Audience;

use super::claims::Claims;
use super::idempotency::Replies;
use super::limits::RateLimits;
use super::messages::Status;
use super::proposals::OpenProposals;
use crate::common::locked::Locked;
use crate::common::secret::Password;
use crate::error::{Error, Result};
use crate::grades::{SlipOffer, Work};
use crate::jobs::engine_thread::EngineThread;
use crate::jobs::job::{Code, Progress};
use crate::jobs::queue::Queue;
use crate::language::say;
use crate::monitoring::health::Health;
use crate::monitoring::metrics::Metrics;
use crate::publish::{Plan, Publisher};
use crate::published::bundle::Unpacked;
use crate::published::bundled_course::BundledCourse;
use crate::remote::connections::Connections;
use crate::store::{
    HandIn, JobState, Judged, Pending, Store, Submission, SubmissionFilter, SubmissionId, Trial,
    TrialId, User, UserId,
};
use crate::term::Term;

pub struct App {
    pub store: Store,
    pub queue: Arc<Queue>,
    pub publisher: Publisher,
    /// This is for a problem's own code. A student's code goes through the queue.
    pub engine: EngineThread,
    pub metrics: Arc<Metrics>,
    pub limits: RateLimits,
    pub replies: Replies,
    pub turns: Turns,
    pub claims: Claims,
    pub bundled_course: BundledCourse,
    pub proposals: OpenProposals,
    pub connections: Connections,
    /// The address at which users reach the site, without a slash at the end.
    pub public_url: Option<String>,
    /// The data folder.
    pub data: PathBuf,
}

/// Lets each user hand in one submission at a time, so that several at once cannot exceed a limit on
/// attempts.
#[derive(Default)]
pub struct Turns(Locked<HashMap<UserId, Arc<tokio::sync::Mutex<()>>>>);

pub type Shared = axum::extract::State<Arc<App>>;

impl App {
    pub fn is_https(&self) -> bool {
        self.public_url
            .as_ref()
            .is_some_and(|url| url.starts_with("https://"))
    }

    pub(super) async fn authenticate(
        &self,
        name: &str,
        password: Password,
        from: IpAddr,
    ) -> Result<User> {
        self.limits.begin_login(name, from)?;
        let user = self
            .store
            .user_named(name)
            .await?
            .filter(|user| !user.is_disabled);
        let is_right = password
            .matches(user.as_ref().and_then(|user| user.password.clone()))
            .await?;
        let user = user
            .filter(|_| is_right)
            .ok_or(Error::Unauthorized(say("error-wrong-login").into()))?;
        self.limits.forgive_login(name, from);
        self.store.check_passwords_allowed(user.role).await?;
        Ok(user)
    }

    pub(super) async fn submit(
        &self,
        user: &User,
        problem: &str,
        code: &Code,
    ) -> Result<SubmissionId> {
        // The time is taken first, so that a busy database makes nobody late.
        let term = self.term_for(user).await?;
        let live = term.find(problem)?;
        let problem = live.problem.id();
        let turn = self.turns.0.lock().entry(user.id).or_default().clone();
        let _turn = turn.lock().await;
        let spent_on = term.admit(problem, &self.store.attempts(&[user.id], &[problem]).await?)?;
        self.limits.begin_submission(user.id)?;
        let work = HandIn {
            user: user.id,
            problem,
            version: &live.version,
            code,
            time: term.now_for(problem),
            spent_on: &spent_on,
        };
        let id = self.store.submit(work).await?;
        tracing::info!(submission = %id, user = %user.id, problem, "submitted");
        self.metrics.submissions.inc();
        self.queue.wake();
        Ok(id)
    }

    /// The problem `name`, if `user` may see it now.
    pub(super) async fn open_problem(&self, user: &User, name: &str) -> Result<Arc<Unpacked>> {
        self.term_for(user).await?.find(name)
    }

    pub(super) async fn term_for(&self, user: &User) -> Result<Term> {
        Term::of(&self.store, self.publisher.catalogue(), user).await
    }

    /// Loads the user's work on all published problems.
    pub(super) async fn work_of(&self, user: &User) -> Result<Work> {
        let term = self.term_for(user).await?;
        let catalogue = term.catalogue.clone();
        let problems: Vec<&str> = catalogue.problems.keys().map(String::as_str).collect();
        Work::of(&self.store, term, &problems).await
    }

    pub(super) async fn start(&self, user: &User, assignment: &str) -> Result<()> {
        let term = self.term_for(user).await?;
        term.start(&self.store, &term.find_sitting(assignment)?)
            .await
    }

    /// Spends slip days of the user's, and as many of each team mate's.
    pub(super) async fn spend_slip_days(
        &self,
        user: &User,
        assignment: &str,
        days: NonZeroU32,
    ) -> Result<()> {
        let held = self.publisher.hold().await?;
        let work = self.work_of(user).await?;
        let sitting = work.term.find_sitting(assignment)?;
        let offer = SlipOffer::of(&self.store, &work, &sitting, days.get()).await?;
        let plan = Plan::Grant(offer.into_grant()?);
        let preview = held.preview(&plan).await?;
        held.carry_out(&plan, preview, Some(user)).await?;
        // The student's next page lists the points that moved, and reads them from the ledger.
        self.publisher.hold().await.map(drop)
    }

    /// Returns a submission without what is withheld from `user`. One that they may not read gives
    /// the same error as one that does not exist.
    pub(super) async fn submission_for(&self, user: &User, id: SubmissionId) -> Result<Submission> {
        let term = self.term_for(user).await?;
        let found = self
            .store
            .submission(id)
            .await?
            .and_then(|it| term.shown(it));
        found.ok_or_else(|| Error::NotFound(say("error-no-submission").with("id", id).into()))
    }

    /// A trial run is for its author alone.
    pub(super) async fn trial_for(&self, user: &User, id: TrialId) -> Result<Trial> {
        let trial = self.store.trial(id).await?;
        let own = trial.filter(|trial| trial.user_id == user.id);
        own.ok_or_else(|| Error::NotFound(say("error-no-trial").into()))
    }

    pub(super) fn health(&self) -> Result<Health> {
        let vitals = *self.queue.vitals.lock();
        Health::of(vitals, &self.data)
    }

    /// Lists submissions as [`Self::submission_for`] returns them, with the newest first.
    pub(super) async fn submissions_for(
        &self,
        term: &Term,
        filter: SubmissionFilter,
        most: u32,
    ) -> Result<Vec<Submission>> {
        let found = self.store.submissions(filter, most).await?;
        Ok(found.into_iter().filter_map(|it| term.shown(it)).collect())
    }

    /// Returns the results, with the one that counts first, and without what is withheld.
    pub(super) async fn results_of(
        &self,
        submission: &Submission,
        audience: Audience,
        most: u32,
    ) -> Result<Vec<Judged>> {
        if !submission.is_withheld {
            return self.store.results(submission.id, audience, most).await;
        }
        // How long judging took would tell how the hidden tests went.
        let withheld = |judged: Judged| Judged {
            version: judged.version,
            created: submission.created,
            report: judged.report.withheld(),
        };
        let newest = self
            .store
            .results(submission.id, Audience::Student, 1)
            .await?;
        Ok(newest.into_iter().map(withheld).collect())
    }

    /// The count of finished tests is left out while results are withheld.
    pub(super) async fn progress_of(
        &self,
        submission: &Submission,
    ) -> Result<(Status, Option<Progress>)> {
        let (status, progress) = self.status_of(self.store.job_of_submission(submission.id).await?);
        Ok((status, progress.filter(|_| !submission.is_withheld)))
    }

    pub(super) fn status_of(&self, job: Option<Pending>) -> (Status, Option<Progress>) {
        match job {
            None => (Status::Done, None),
            Some(Pending {
                state: JobState::Running,
                ticket,
            }) => (Status::Running, Some(self.queue.progress_of(&ticket))),
            Some(_) => (Status::Queued, None),
        }
    }
}
