//! For instructors: each LMS's course, its roster, and the grades on their way to it.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use rjudge_base::counted;
use rjudge_course::grading::Assignment;
use serde::Deserialize;

use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::lms;
use crate::published::catalogue::Catalogue;
use crate::store::{
    AssignmentId, Column, ColumnId, CourseRequest, CourseRequestId, Delivery, DeliveryCounts,
    OutboxEntry, Platform, PlatformId, Store, User,
};
use crate::web::Shared;
use crate::web::pages::{encoded, page};
use crate::web::visitor::{Frame, Visitor};

const HOME: &str = "/teach/lms";
const MAX_LISTED_GRADES: u32 = 100;
const MAX_LISTED_NAMES: usize = 30;

#[derive(Template)]
#[template(path = "teach/lms.html")]
struct LmsPage<'a> {
    frame: Frame,
    assignments: &'a [(&'a str, &'a Assignment)],
    cards: Vec<Card<'a>>,
}

struct Card<'a> {
    platform: Platform,
    requests: Vec<CourseRequest>,
    columns: Vec<(Column, DeliveryCounts)>,
    /// The id and the title of each assignment whose grades go nowhere.
    unlinked: Vec<(&'a str, &'a str)>,
    undelivered: Vec<Undelivered>,
    outsiders: Vec<String>,
}

struct Undelivered {
    student: User,
    column: String,
    entry: OutboxEntry,
}

#[derive(Deserialize)]
pub struct Acceptance {
    request: CourseRequestId,
}

#[derive(Deserialize)]
pub struct Addresses {
    #[serde(default)]
    service_urls: String,
}

#[derive(Deserialize)]
pub struct Target {
    #[serde(default)]
    assignment: AssignmentId,
}

impl LmsPage<'_> {
    fn is_withdrawn(&self, column: &Column) -> bool {
        column.assignment_id.is_some() && !self.assignments.iter().any(|(id, _)| column.is_for(id))
    }
}

fn assignments(catalogue: &Catalogue) -> Vec<(&str, &Assignment)> {
    let live = catalogue.assignments.iter();
    live.filter_map(|it| Some((&*it.stored.id, it.assignment.as_ref()?)))
        .collect()
}

fn assignment_named<'a>(catalogue: &'a Catalogue, id: &str) -> Result<&'a Assignment> {
    let found = catalogue
        .assignment(id)
        .and_then(|it| it.assignment.as_ref());
    found.ok_or_else(|| Error::NotFound("there is no such assignment; reload the page".into()))
}

fn some_of(names: &[String]) -> String {
    let shown = names[..names.len().min(MAX_LISTED_NAMES)].join(", ");
    match names.len().saturating_sub(MAX_LISTED_NAMES) {
        0 => shown,
        others => format!("{shown} and {others} more"),
    }
}

async fn card<'a>(
    store: &Store,
    platform: Platform,
    assignments: &[(&'a str, &'a Assignment)],
) -> Result<Card<'a>> {
    let mut columns = Vec::new();
    for column in store.columns(platform.id).await? {
        let counts = store.delivery_counts(column.id).await?;
        columns.push((column, counts));
    }
    let mut undelivered = Vec::new();
    for entry in store.undelivered(platform.id, MAX_LISTED_GRADES).await? {
        undelivered.push(Undelivered {
            student: store.user(entry.user_id).await?,
            column: store.column(entry.column_id).await?.name(),
            entry,
        });
    }
    let is_linked = |id| columns.iter().any(|(column, _)| column.is_for(id));
    let unlinked = assignments
        .iter()
        .filter(|(id, _)| !is_linked(id))
        .map(|(id, assignment)| (*id, assignment.title.as_str()))
        .collect();
    Ok(Card {
        requests: store.course_requests(platform.id).await?,
        outsiders: store.students_outside(platform.id).await?,
        platform,
        columns,
        unlinked,
        undelivered,
    })
}

pub async fn show(State(app): Shared, Extension(visitor): Extension<Visitor>) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let assignments = assignments(&catalogue);
    let mut cards = Vec::new();
    for platform in app.store.platforms().await? {
        cards.push(card(&app.store, platform, &assignments).await?);
    }
    page(&LmsPage {
        frame: visitor.frame,
        assignments: &assignments,
        cards,
    })
}

pub async fn remove(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<PlatformId>,
) -> Result<Redirect> {
    app.store.remove_platform(Some(&user), id).await?;
    Ok(Redirect::to(HOME))
}

pub async fn accept_course(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<PlatformId>,
    Form(form): Form<Acceptance>,
) -> Result<Redirect> {
    let requests = app.store.course_requests(id).await?;
    let request = requests.iter().find(|it| it.id == form.request);
    let request = request.ok_or_else(|| {
        Error::NotFound("that course no longer waits; open the judge from it again".into())
    })?;
    if !app
        .store
        .bind_course(Some(&user), id, &request.course)
        .await?
    {
        return Err(Error::Invalid(
            "another course has been accepted; to change it, remove the LMS and add it again"
                .into(),
        ));
    }
    Ok(Redirect::to(HOME))
}

pub async fn set_addresses(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<PlatformId>,
    Form(form): Form<Addresses>,
) -> Result<Redirect> {
    let sites = form.service_urls.parse()?;
    app.store.set_service_urls(&user, id, &sites).await?;
    retry(State(app), Path(id)).await
}

pub async fn sync(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<PlatformId>,
) -> Result<Redirect> {
    let platform = app.store.platform(id).await?;
    let services = &app.connections.services;
    lms::sync_roster(&app.store, services, &platform, Some(user.id)).await?;
    app.connections.outbox.compare_soon();
    Ok(Redirect::to(HOME))
}

pub async fn retry(State(app): Shared, Path(id): Path<PlatformId>) -> Result<Redirect> {
    app.store.retry_grades(id, None).await?;
    app.connections.outbox.send_now();
    Ok(Redirect::to(HOME))
}

pub async fn create_column(
    State(app): Shared,
    Path(id): Path<PlatformId>,
    Form(form): Form<Target>,
) -> Result<Redirect> {
    let platform = app.store.platform(id).await?;
    let catalogue = app.publisher.catalogue();
    let assignment = assignment_named(&catalogue, &form.assignment)?;
    let services = &app.connections.services;
    lms::create_column(
        &app.store,
        services,
        &platform,
        &form.assignment,
        assignment,
    )
    .await?;
    app.connections.outbox.compare_soon();
    Ok(Redirect::to(HOME))
}

pub async fn set_column(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<ColumnId>,
    Form(form): Form<Target>,
) -> Result<Redirect> {
    let assignment = Some(&form.assignment).filter(|id| !id.is_empty());
    if let Some(assignment) = assignment {
        assignment_named(&app.publisher.catalogue(), assignment)?;
    }
    let column = app.store.column(id).await?;
    app.store.set_column_assignment(id, assignment).await?;
    let [before, after] = [column.assignment_id.as_ref(), assignment].map(|id| {
        vec![(
            "assignment",
            id.map(ToString::to_string).unwrap_or_default(),
        )]
    });
    let subject = format!("the LMS's column “{}”", column.name());
    app.store
        .log_settings(Some(&user), &subject, before, after)
        .await?;
    app.connections.outbox.compare_soon();
    Ok(Redirect::to(HOME))
}

pub async fn resend_column(State(app): Shared, Path(id): Path<ColumnId>) -> Result<Redirect> {
    app.store.resend_column(id).await?;
    app.connections.outbox.send_now();
    Ok(Redirect::to(HOME))
}
