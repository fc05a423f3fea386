//! One assignment for an instructor: its settings, its extensions, and what can be done to it.

use std::collections::HashMap;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::assignment_form::find;
use super::downloads::attachment;
use super::extensions::{Holders, all_students, grant, holders};
use super::fields::Fields;
use super::{assignment_fields, publishing};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::publish::{Edit, settings};
use crate::published::catalogue::LiveAssignment;
use crate::store::{Arrangement, Origin, User};
use crate::web::pages::{complaint, encoded, page, refused_with};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "teach/settings.html")]
struct SettingsPage<'a> {
    frame: Frame,
    live: &'a LiveAssignment,
    now: Moment,
    settings: Vec<(String, String)>,
    /// The extensions in the file, with the accounts that each one fits.
    listed: Vec<Holders<'a>>,
    /// The extensions that were given on the site.
    granted: Vec<(&'a User, Arrangement)>,
    started: usize,
    fields: &'a Fields,
    complaint: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Release,
    Retire,
    Restore,
    Withdraw,
}

#[derive(Deserialize)]
pub struct Request {
    step: Step,
}

async fn render(
    app: &App,
    frame: Frame,
    id: &str,
    fields: &Fields,
    complaint: Option<String>,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let live = find(&catalogue, id)?;
    let students = all_students(app).await?;
    let arrangements = app.store.arrangements_on(&live.stored.id).await?;
    let started = arrangements
        .iter()
        .filter(|it| it.started.is_some())
        .count();
    let mut by_user: HashMap<_, _> = arrangements
        .into_iter()
        .map(|it| (it.user_id, it))
        .collect();
    let granted = students
        .iter()
        .filter_map(|student| Some((student, by_user.remove(&student.id)?)));
    let mut general = live.assignment.clone();
    if let Some(assignment) = &mut general {
        assignment.schedule.extensions.clear();
    }
    page(&SettingsPage {
        frame,
        live,
        now: Moment::now(),
        settings: general.as_ref().map(settings).unwrap_or_default(),
        listed: live
            .assignment
            .iter()
            .flat_map(|it| holders(it, &students))
            .collect(),
        granted: granted.filter(|(_, it)| it.allows_something()).collect(),
        started,
        fields,
        complaint,
    })
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(id): Path<String>,
) -> Result<Response> {
    render(&app, visitor.frame, &id, &Fields::default(), None).await
}

pub async fn download(State(app): Shared, Path(id): Path<String>) -> Result<Response> {
    let text = find(&app.publisher.catalogue(), &id)?.stored.text.clone();
    Ok(attachment(
        &format!("{id}.toml"),
        "application/toml; charset=utf-8",
        text,
    ))
}

pub async fn propose(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Form(request): Form<Request>,
) -> Result<Redirect> {
    let catalogue = app.publisher.catalogue();
    let live = find(&catalogue, &id)?;
    let mut stored = live.stored.clone();
    let verb = match request.step {
        Step::Release => {
            stored.text = assignment_fields::released_at(live, jiff::Timestamp::now());
            "Release the results of"
        }
        Step::Retire => {
            stored.retired.get_or_insert_with(Moment::now);
            "Retire"
        }
        Step::Restore => {
            stored.retired = None;
            "Bring back"
        }
        Step::Withdraw => "Withdraw",
    };
    let edit = match request.step {
        Step::Withdraw => Edit::RemoveAssignment(stored.id),
        _ => Edit::PutAssignment(stored),
    };
    publishing::propose(
        &app,
        &user,
        format!("{verb} {}", live.title()),
        vec![edit],
        Vec::new(),
    )
}

/// Withdraws an assignment without asking first.
pub async fn withdraw(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    let edit = Edit::RemoveAssignment(find(&held.catalogue, &id)?.stored.id.clone());
    Ok(Redirect::to(&publishing::outcome(
        held.apply(&[edit], Some(&user)).await?,
    )))
}

/// Gives a student an extension or extra time, or takes it back.
pub async fn allow(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    match grant(&app, &user, &id, &fields).await {
        Ok(next) => Ok(next.into_response()),
        Err(error) => {
            let why = complaint(&error);
            let again = render(&app, visitor.frame, &id, &fields, Some(why)).await;
            refused_with(error, again)
        }
    }
}
