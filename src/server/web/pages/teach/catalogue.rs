//! What is published, and what can be done to one problem.

use std::collections::HashMap;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use rjudge_base::counted;
use rjudge_course::grading::Assignment;
use serde::Deserialize;

use super::changes;
use super::publishing::propose;
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::publish::{Access, Edit, MAX_UPLOAD, Notice};
use crate::published::catalogue::{Catalogue, LiveProblem};
use crate::store::{Action, ChangeId, JobState, Origin, Rejudging, Stale, SubmissionId, User};
use crate::web::pages::{count_of, encoded, is_problem_named, page};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

const HOME: &str = "/teach/catalogue";

#[derive(Template)]
#[template(path = "teach/catalogue.html")]
struct CataloguePage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    now: Moment,
    notices: Vec<Notice>,
    waiting: usize,
    find: &'a str,
    problems: Vec<&'a LiveProblem>,
    /// For each problem, how many results come from another version of it.
    outdated: HashMap<String, u32>,
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    find: String,
}

#[derive(Deserialize)]
pub struct Reservation {
    reserved: bool,
}

fn opens_and_due(assignment: &Assignment) -> [Option<Moment>; 2] {
    [assignment.schedule.opens, assignment.schedule.due].map(|time| time.map(Moment::from))
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(Search { find }): Query<Search>,
) -> Result<Response> {
    let mut notices = app.publisher.folder_notices.lock().clone();
    notices.retain(|notice| !notice.text.is_empty());
    notices.sort_by_key(|notice| !notice.is_refused);
    let waiting = app.store.count_jobs(JobState::Waiting).await?
        + app.store.count_jobs(JobState::Offered).await?;
    let catalogue = app.publisher.catalogue();
    let is_listed = |live: &&LiveProblem| {
        catalogue.is_in_use(live.id()) && is_problem_named(&live.unpacked.problem, &find)
    };
    page(&CataloguePage {
        frame: visitor.frame,
        catalogue: &catalogue,
        now: Moment::now(),
        notices,
        waiting: waiting as usize,
        find: &find,
        problems: catalogue.problems.values().filter(is_listed).collect(),
        outdated: app.store.outdated_results().await?,
    })
}

fn published(catalogue: &Catalogue, problem: &str) -> Result<LiveProblem> {
    let live = catalogue.problems.get(problem).cloned();
    live.ok_or_else(|| Error::NotFound("this problem is not published; add it again first".into()))
}

/// Returns the entry in the log that lists the grades that move.
async fn rejudge(
    app: &App,
    author: &User,
    problem: &str,
    which: Rejudging,
    stale: Stale<'_>,
) -> Result<ChangeId> {
    let held = app.publisher.hold().await?;
    let version = &published(&held.catalogue, problem)?.unpacked.version;
    let action = Action::Rejudged {
        problem: problem.to_owned(),
        submission: match which {
            Rejudging::One(id) => Some(id),
            Rejudging::All => None,
        },
    };
    // The entry comes first, so that no crash leaves a rejudge running that the log knows nothing of.
    let change = app.store.log(author, &action, Some(stale)).await?;
    let count = app.store.rejudge(problem, version, which).await?;
    tracing::info!(user = %author.id, problem, count, "rejudging");
    app.queue.wake();
    Ok(change)
}

pub async fn rejudge_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    let change = rejudge(&app, &user, &id, Rejudging::All, Stale::Problem(&id)).await?;
    Ok(Redirect::to(&changes::address(change)))
}

pub async fn rejudge_submission(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
) -> Result<Redirect> {
    let submission = app.submission_for(&user, id).await?;
    let problem = &submission.problem_id;
    let stale = Stale::Cell(submission.user_id, problem);
    let change = rejudge(&app, &user, problem, Rejudging::One(id), stale).await?;
    Ok(Redirect::to(&changes::address(change)))
}

/// Closes a problem that is in no assignment, or opens it for practice.
pub async fn reserve_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Form(form): Form<Reservation>,
) -> Result<Redirect> {
    let live = LiveProblem {
        is_reserved: form.reserved,
        ..published(&app.publisher.catalogue(), &id)?
    };
    let verb = if form.reserved { "Close" } else { "Open" };
    propose(
        &app,
        &user,
        format!("{verb} {id}"),
        vec![Edit::PutProblem(live)],
        Vec::new(),
    )
}

pub async fn withdraw_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    if held
        .catalogue
        .problems
        .get(&id)
        .is_none_or(|live| live.origin == Origin::Bundled)
    {
        return Err(Error::NotFound("nothing was uploaded under this id".into()));
    }
    held.apply(&[Edit::RemoveProblem(id)], Some(&user)).await?;
    Ok(Redirect::to(HOME))
}
