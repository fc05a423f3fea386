//! The state that all handlers share, and the actions that both the pages and the API offer.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use super::limits::RateLimits;
use super::messages::Status;
use super::once::Replies;
use crate::server::error::{Error, Result};
use crate::server::health::Health;
use crate::server::job::{Code, Progress};
use crate::server::language::say;
use crate::server::metrics::Metrics;
use crate::server::publish::Publisher;
use crate::server::queue::Queue;
use crate::server::secret::Password;
use crate::server::store::{JobState, Pending, Store, Submission, SubmissionId, User};

pub struct App {
    pub store: Store,
    pub queue: Arc<Queue>,
    pub publisher: Publisher,
    pub metrics: Arc<Metrics>,
    pub limits: RateLimits,
    pub replies: Replies,
    /// The address at which users reach the site, without a slash at the end.
    pub public_url: Option<String>,
    /// The data folder.
    pub data: PathBuf,
}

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
        Ok(user)
    }

    pub(super) async fn submit(
        &self,
        user: &User,
        problem: &str,
        code: &Code,
    ) -> Result<SubmissionId> {
        let live = self.publisher.catalogue().find(problem, user)?;
        self.limits.begin_submission(user.id)?;
        let id = self
            .store
            .submit(user.id, live.problem.id(), &live.version, code)
            .await?;
        tracing::info!(submission = %id, user = %user.id, problem = live.problem.id(), "submitted");
        self.metrics.submissions.inc();
        self.queue.wake();
        Ok(id)
    }

    /// Another student's submission gives the same error as one that does not exist.
    pub(super) async fn submission_for(&self, user: &User, id: SubmissionId) -> Result<Submission> {
        let found = self
            .store
            .submission(id)
            .await?
            .filter(|it| user.may_see_work_of(it.user_id));
        found.ok_or_else(|| Error::NotFound(say("error-no-submission").with("id", id).into()))
    }

    pub(super) fn health(&self) -> Result<Health> {
        let vitals = *self.queue.vitals.lock();
        Health::of(vitals, &self.data)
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
