//! The pages and the JSON API. A route's place in [`router`] decides who may use it.

mod api;
mod assets;
mod envelope;
mod guard;
mod limits;
mod listen;
mod markdown;
pub mod messages;
mod pages;
mod visitor;

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};

use super::error::{Error, Result};
use super::job::{Code, Progress};
use super::metrics::Metrics;
use super::publish::{MAX_UPLOAD, Publisher};
use super::queue::Queue;
use super::secret::Password;
use super::store::{JobState, Pending, Store, Submission, SubmissionId, User};
use crate::base::Bytes;
use guard::{Gate, Who};
use messages::Status;
use pages::{account, catalogue, entry, gradebook, people, problems, submissions};

pub use limits::RateLimits;
pub use listen::listen;

const MAX_FORM: Bytes = Bytes::kib(16);
/// Room for the largest source and input once they are escaped.
const MAX_SOLUTION: Bytes = Bytes::mib(4);

pub struct App {
    pub store: Store,
    pub queue: Arc<Queue>,
    pub publisher: Publisher,
    pub metrics: Arc<Metrics>,
    pub limits: RateLimits,
    /// Without a slash at the end.
    pub public_url: Option<String>,
}

type Shared = axum::extract::State<Arc<App>>;

fn router(app: Arc<App>) -> Router {
    let gated = |who: Who, max_body: Bytes, routes: Router<Arc<App>>| {
        routes.route_layer(from_fn_with_state(
            Gate {
                app: app.clone(),
                who,
                max_body,
            },
            guard::admit,
        ))
    };
    let open = Router::new()
        .route("/healthz", get(api::health))
        .route("/metrics", get(api::metrics))
        .route("/assets/{name}", get(assets::asset))
        .route("/api/v1/openapi.json", get(api::description))
        .route("/api/v1/tokens", post(api::create_token));
    let api = Router::new()
        .route("/api/v1/me", get(api::me))
        .route("/api/v1/tokens/current", delete(api::revoke_token))
        .route("/api/v1/problems", get(api::problems))
        .route("/api/v1/problems/{id}", get(api::problem))
        .route("/api/v1/submissions", post(api::submit))
        .route("/api/v1/submissions/{id}", get(api::submission));
    let entry = Router::new()
        .route("/login", get(entry::login_form).post(entry::log_in))
        .route("/logout", post(entry::log_out))
        .route("/join/{secret}", get(entry::join_form).post(entry::join))
        .route("/reset/{secret}", get(entry::reset_form).post(entry::reset));
    let members = Router::new()
        .route("/", get(problems::list))
        .route(
            "/problems/{id}",
            get(problems::show).post(problems::hand_in),
        )
        .route("/submissions", get(submissions::list))
        .route("/submissions/{id}", get(submissions::show))
        .route("/trials/{id}", get(submissions::trial))
        .route("/account", get(account::show))
        .route("/account/password", post(account::change_password))
        .route("/account/tokens", post(account::create_token))
        .route("/account/tokens/{id}/revoke", post(account::revoke_token));
    let instructors = Router::new()
        .route("/teach/catalogue", get(catalogue::show))
        .route(
            "/teach/problems/{id}/rejudge",
            post(catalogue::rejudge_problem),
        )
        .route(
            "/teach/problems/{id}/withdraw",
            post(catalogue::withdraw_problem),
        )
        .route(
            "/teach/assignments/{id}/withdraw",
            post(catalogue::withdraw_assignment),
        )
        .route(
            "/teach/submissions/{id}/rejudge",
            post(catalogue::rejudge_submission),
        )
        .route("/teach/people", get(people::show))
        .route("/teach/people/{id}/reset", post(people::reset))
        .route("/teach/people/{id}/access", post(people::set_access))
        .route("/teach/invitations", post(people::invite))
        .route(
            "/teach/invitations/{id}/revoke",
            post(people::revoke_invitation),
        )
        .route("/teach/gradebook", get(gradebook::show))
        .route("/teach/gradebook/{file}", get(gradebook::export));
    let uploads = Router::new()
        .route("/teach/upload", post(catalogue::upload))
        .route("/teach/roster", post(people::enrol));
    gated(Who::Anyone, MAX_FORM, open)
        .merge(gated(Who::TokenHolder, MAX_SOLUTION, api))
        .merge(gated(Who::Visitor, MAX_FORM, entry))
        .merge(gated(Who::Member, MAX_SOLUTION, members))
        .merge(gated(Who::Instructor, MAX_FORM, instructors))
        .merge(gated(Who::Instructor, MAX_UPLOAD, uploads))
        // The gates have limits of their own.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), envelope::wrap))
        .with_state(app)
}

/// What pages and the API do alike.
impl App {
    pub fn is_https(&self) -> bool {
        self.public_url
            .as_ref()
            .is_some_and(|url| url.starts_with("https://"))
    }

    async fn authenticate(&self, name: &str, password: Password, from: IpAddr) -> Result<User> {
        self.limits.begin_login(name, from)?;
        let user = self
            .store
            .user_named(name)
            .await?
            .filter(|user| !user.is_disabled);
        let is_right = password
            .matches(user.as_ref().and_then(|user| user.password.clone()))
            .await?;
        let user = user.filter(|_| is_right).ok_or(Error::Unauthorized(
            "the name or the password is wrong".into(),
        ))?;
        self.limits.forgive_login(name, from);
        Ok(user)
    }

    async fn submit(&self, user: &User, problem: &str, code: &Code) -> Result<SubmissionId> {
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

    /// Another student's submission looks like one that does not exist.
    async fn submission_for(&self, user: &User, id: SubmissionId) -> Result<Submission> {
        let found = self
            .store
            .submission(id)
            .await?
            .filter(|it| user.may_see_work_of(it.user_id));
        found.ok_or_else(|| Error::NotFound(format!("you have no submission {id}")))
    }

    fn status_of(&self, job: Option<Pending>) -> (Status, Option<Progress>) {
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
