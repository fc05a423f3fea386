//! What is published, and what can be done to one problem.

use std::collections::HashMap;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use rjudge_base::counted;
use rjudge_course::grading::Assignment;
use serde::Deserialize;

use super::fields::Fields;
use super::previews::propose;
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::publish::{Access, Edit, MAX_UPLOAD, Notice, Plan};
use crate::published::catalogue::{Catalogue, LiveProblem};
use crate::store::{Amends, JobState, Origin, Rejudge, SubmissionId, User};
use crate::web::Shared;
use crate::web::pages::{count_of, encoded, is_problem_named, page};
use crate::web::visitor::{Frame, Visitor};

#[derive(Template)]
#[template(path = "teach/catalogue.html")]
struct CataloguePage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    now: Moment,
    notices: Vec<Notice>,
    waiting: usize,
    slip_days: u32,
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
    let mut problems: Vec<&LiveProblem> = catalogue.problems.values().filter(is_listed).collect();
    problems.sort_by_key(|live| live.origin == Origin::Bundled);
    page(&CataloguePage {
        frame: visitor.frame,
        catalogue: &catalogue,
        now: Moment::now(),
        notices,
        waiting: waiting as usize,
        slip_days: app.store.slip_days().await?,
        find: &find,
        problems,
        outdated: app.store.outdated_results().await?,
    })
}

pub async fn rejudge_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    app.publisher.catalogue().published(&id)?;
    let title = format!("Rejudge {id}");
    let rejudge = Rejudge {
        problem: id,
        only: None,
        amends: Amends::default(),
    };
    propose(&app, &user, title, Plan::Rejudge(rejudge))
}

pub async fn rejudge_submission(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
) -> Result<Redirect> {
    let submission = app.submission_for(&user, id).await?;
    let rejudge = Rejudge {
        problem: submission.problem_id,
        only: Some((id, submission.user_id)),
        amends: Amends::default(),
    };
    propose(
        &app,
        &user,
        format!("Rejudge submission {id}"),
        Plan::Rejudge(rejudge),
    )
}

/// Closes a problem that is in no assignment, or opens it for practice.
pub async fn reserve_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Form(form): Form<Reservation>,
) -> Result<Redirect> {
    app.publisher.catalogue().published(&id)?;
    let verb = if form.reserved { "Close" } else { "Open" };
    let title = format!("{verb} {id}");
    let edit = Edit::SetPractice {
        problem: id,
        is_open: Some(!form.reserved),
    };
    propose(&app, &user, title, Plan::Publish(vec![edit]))
}

pub async fn withdraw_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    let found = held.catalogue.problems.get(&id);
    if found.is_none_or(|live| live.origin == Origin::Bundled) {
        return Err(Error::NotFound("nothing was uploaded under this id".into()));
    }
    let title = format!("Withdraw {id}");
    let plan = Plan::Publish(vec![Edit::RemoveProblem(id)]);
    held.preview(&plan).await?;
    propose(&app, &user, title, plan)
}

pub async fn set_slip_days(
    State(app): Shared,
    Extension(user): Extension<User>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let days = fields
        .get("days")
        .parse()
        .map_err(|_| Error::Invalid("slip days are a whole number; correct it".into()))?;
    app.store.set_slip_days(Some(&user), days).await?;
    Ok(Redirect::to("/teach/catalogue"))
}
