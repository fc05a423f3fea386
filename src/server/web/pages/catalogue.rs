//! For instructors: what is published, uploads, and rejudging.

use askama::Template;
use axum::Extension;
use axum::extract::{Multipart, Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{encoded, page, uploaded_file};
use crate::base::counted;
use crate::grading::Assignment;
use crate::server::catalogue::Catalogue;
use crate::server::error::{Error, Result};
use crate::server::moment::Moment;
use crate::server::publish::{MAX_UPLOAD, Notice};
use crate::server::store::{JobState, Origin, Rejudging, SubmissionId, User};
use crate::server::web::visitor::{Frame, Visitor};
use crate::server::web::{App, Shared};

const HOME: &str = "/teach/catalogue";

#[derive(Template)]
#[template(path = "server/templates/catalogue.html")]
struct CataloguePage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    notices: Vec<Notice>,
    /// This field and the next each hold a number with its noun, ready to be shown.
    rejudged: Option<String>,
    waiting: String,
}

#[derive(Deserialize)]
pub struct CatalogueQuery {
    rejudged: Option<u64>,
}

fn opens_and_due(assignment: &Assignment) -> [Option<Moment>; 2] {
    [assignment.schedule.opens, assignment.schedule.due].map(|time| time.map(Moment::from))
}

async fn render(
    app: &App,
    frame: Frame,
    mut notices: Vec<Notice>,
    rejudged: Option<u64>,
) -> Result<Response> {
    notices.extend(
        app.publisher
            .folder_notices
            .lock()
            .iter()
            .filter(|notice| !notice.text.is_empty())
            .cloned(),
    );
    notices.sort_by_key(|notice| !notice.is_refused);
    let waiting = app.store.count_jobs(JobState::Waiting).await?
        + app.store.count_jobs(JobState::Offered).await?;
    let waiting = counted(waiting as usize, "job");
    let rejudged = rejudged.map(|it| counted(it as usize, "submission"));
    page(&CataloguePage {
        frame,
        catalogue: &app.publisher.catalogue(),
        notices,
        rejudged,
        waiting,
    })
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(query): Query<CatalogueQuery>,
) -> Result<Response> {
    render(&app, visitor.frame, Vec::new(), query.rejudged).await
}

pub async fn upload(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    form: Multipart,
) -> Result<Response> {
    let (name, contents) = uploaded_file(form).await?;
    let notices = app.publisher.upload(name, contents).await?;
    let status = if notices.iter().any(|notice| notice.is_refused) {
        StatusCode::BAD_REQUEST
    } else {
        StatusCode::OK
    };
    Ok((status, render(&app, visitor.frame, notices, None).await?).into_response())
}

async fn rejudge(app: &App, by: &User, problem: &str, which: Rejudging) -> Result<u64> {
    let version = app
        .publisher
        .catalogue()
        .problems
        .get(problem)
        .map(|live| live.unpacked.version.clone());
    let version = version.ok_or_else(|| {
        Error::NotFound("this problem is not published; add it again first".into())
    })?;
    let count = app.store.rejudge(problem, &version, which).await?;
    tracing::info!(user = %by.id, problem, count, "rejudging");
    app.queue.wake();
    Ok(count)
}

pub async fn rejudge_problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    Ok(Redirect::to(&format!(
        "{HOME}?rejudged={}",
        rejudge(&app, &user, &id, Rejudging::All).await?
    )))
}

pub async fn rejudge_submission(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
) -> Result<Redirect> {
    rejudge(
        &app,
        &user,
        &app.submission_for(&user, id).await?.problem_id,
        Rejudging::One(id),
    )
    .await?;
    Ok(Redirect::to(&format!("/submissions/{id}")))
}

pub async fn withdraw_problem(State(app): Shared, Path(id): Path<String>) -> Result<Redirect> {
    app.publisher
        .withdraw_problem(&id)
        .await
        .map(|()| Redirect::to(HOME))
}

pub async fn withdraw_assignment(State(app): Shared, Path(id): Path<String>) -> Result<Redirect> {
    app.publisher
        .withdraw_assignment(&id)
        .await
        .map(|()| Redirect::to(HOME))
}
