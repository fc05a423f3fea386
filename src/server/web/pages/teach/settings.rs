//! One assignment for an instructor: its settings, its extensions, and what can be done to it.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::downloads::attachment;
use super::extensions::{Holders, all_students, grant, holders};
use super::fields::Fields;
use super::{assignment_fields, previews};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::publish::{Edit, Plan, settings};
use crate::published::catalogue::LiveAssignment;
use crate::store::{Allowance, Origin, Setting, User};
use crate::term::{Term, Window};
use crate::web::pages::{complaint, encoded, page, refused_with};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "teach/settings.html")]
struct SettingsPage<'a> {
    frame: Frame,
    live: &'a LiveAssignment,
    now: Moment,
    settings: Vec<Setting>,
    /// The extensions in the file, with the accounts that each one fits.
    listed: Vec<Holders<'a>>,
    /// The extensions that were given on the site.
    granted: Vec<(&'a User, Allowance, Window<'a>)>,
    /// The closing time with what outages have added, if they have added anything.
    made_up_closing: Option<Moment>,
    sections: Vec<String>,
    /// Those who have spent slip days, and how many.
    slipped: Vec<(&'a User, u32)>,
    slip_days: u32,
    started: usize,
    fields: &'a Fields,
    complaint: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Release,
    Retire,
    Restore,
    Withdraw,
    /// Removes an extension from the assignment's file.
    TakeBack,
    ShowMarks,
    HideMarks,
}

#[derive(Deserialize)]
pub struct Request {
    step: Step,
    #[serde(default)]
    student: String,
}

async fn render(
    app: &App,
    frame: Frame,
    id: &str,
    fields: &Fields,
    complaint: Option<String>,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let live = catalogue.find(id)?;
    let students = all_students(app).await?;
    let terms = Term::of_each(&app.store, &catalogue, &students).await?;
    let windows = terms
        .iter()
        .filter_map(|term| Some((term, term.sitting(live)?.window)));
    let started = windows
        .clone()
        .filter(|(_, it)| it.started.is_some())
        .count();
    let slipped = windows
        .clone()
        .map(|(term, it)| (&term.user, it.slip_days))
        .filter(|(_, days)| *days > 0)
        .collect();
    let granted =
        windows.map(|(term, window)| (&term.user, term.allowance(&live.stored.id), window));
    let class = app.store.class_list().await?;
    let made_up_closing = live.assignment.as_ref().and_then(|assignment| {
        let closes = Window::new(assignment, &live.stored, [].into_iter(), None).closes();
        closes.filter(|_| {
            closes > assignment.schedule.closes.map(Moment::from) && !live.stored.is_retired()
        })
    });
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
            .flat_map(|it| holders(it, &class, &students))
            .collect(),
        granted: granted.filter(|(_, it, _)| it.allows_something()).collect(),
        made_up_closing,
        slipped,
        slip_days: app.store.slip_days().await?,
        sections: app.store.sections().await?,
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
    let text = app.publisher.catalogue().find(&id)?.stored.text.clone();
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
    let live = catalogue.find(&id)?;
    let mut stored = live.stored.clone();
    let verb = match request.step {
        Step::Release => {
            stored.text = assignment_fields::released_at(live, Moment::now().timestamp());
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
        Step::ShowMarks => "Publish the marks of",
        Step::HideMarks => "Hide the marks of",
        Step::TakeBack => {
            stored.text = assignment_fields::without_extension(live, &request.student);
            "Take back an extension on"
        }
    };
    let edit = match request.step {
        Step::Withdraw => Edit::RemoveAssignment(stored.id),
        Step::ShowMarks => Edit::ShowMarks {
            id: stored.id,
            are_shown: true,
        },
        Step::HideMarks => Edit::ShowMarks {
            id: stored.id,
            are_shown: false,
        },
        _ => Edit::PutAssignment(stored),
    };
    previews::propose(
        &app,
        &user,
        format!("{verb} {}", live.title()),
        Plan::Publish(vec![edit]),
    )
}

/// Gives students an extension, extra time or more attempts, or takes them back.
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
