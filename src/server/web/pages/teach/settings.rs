//! One assignment for an instructor: its settings, its extensions, and what can be done to it.

use std::collections::HashMap;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use jiff::SignedDuration;
use serde::Deserialize;

use super::assignment_form::find;
use super::exports::attachment;
use super::fields::{Fields, prose};
use super::{changes, publishing, writing};
use crate::course::times::{parse_extension, parse_length};
use crate::grading::{Assignment, Extension as FileExtension, folded, unpadded};
use crate::server::catalogue::LiveAssignment;
use crate::server::error::{Error, Result};
use crate::server::moment::Moment;
use crate::server::publish::{Edit, settings};
use crate::server::store::{Allowance, Arrangement, Origin, Role, User, UserFilter};
use crate::server::web::pages::{encoded, page, refused};
use crate::server::web::visitor::{Frame, Visitor};
use crate::server::web::{App, Shared};

#[derive(Template)]
#[template(path = "server/templates/teach/settings.html")]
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

struct Holders<'a> {
    extension: &'a FileExtension,
    accounts: Vec<&'a User>,
    /// An account that has the name, but only because its owner picked it.
    claimant: Option<&'a User>,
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

/// Finds the accounts that each extension in the assignment's file fits.
fn holders<'a>(assignment: &'a Assignment, students: &'a [User]) -> Vec<Holders<'a>> {
    let extensions = &assignment.schedule.extensions;
    let mut by_name = HashMap::<String, Vec<&User>>::new();
    let mut claimants = HashMap::new();
    for student in students.iter().filter(|_| !extensions.is_empty()) {
        for name in student.trusted_names() {
            let known = by_name.entry(name).or_default();
            if known.last().is_none_or(|last| last.id != student.id) {
                known.push(student);
            }
        }
        claimants.extend(
            student
                .is_name_chosen
                .then(|| (unpadded(&student.name), student)),
        );
    }
    let holders = |extension: &'a FileExtension| {
        let name = unpadded(&extension.student);
        Holders {
            extension,
            accounts: by_name.get(&name).cloned().unwrap_or_default(),
            claimant: claimants.get(&name).copied(),
        }
    };
    extensions.iter().map(holders).collect()
}

pub(super) async fn all_students(app: &App) -> Result<Vec<User>> {
    let filter = UserFilter {
        role: Some(Role::Student),
        ..UserFilter::default()
    };
    app.store.users(&filter, None).await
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
    general
        .iter_mut()
        .for_each(|it| it.schedule.extensions.clear());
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
            stored.text = writing::released_at(live, jiff::Timestamp::now());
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

/// Finds the one student whom an instructor means by an account's name, or by part of any name.
async fn student_named(app: &App, words: &str) -> Result<User> {
    let filter = UserFilter {
        role: Some(Role::Student),
        words,
        ..UserFilter::default()
    };
    let mut found = app.store.users(&filter, None).await?;
    if let Some(exact) = found
        .iter()
        .position(|user| folded(&user.name) == folded(words))
    {
        return Ok(found.swap_remove(exact));
    }
    // Anyone can pick a classmate's full name, so such an account must be named exactly.
    let names: Vec<&str> = found
        .iter()
        .take(5)
        .map(|user| user.name.as_str())
        .collect();
    match &found[..] {
        [only] if !only.is_name_chosen && !words.is_empty() => Ok(only.clone()),
        [] => Err(Error::Invalid(format!(
            "no student matches `{words}`; look the account up under People"
        ))),
        _ => Err(Error::Invalid(format!(
            "it is not clear who `{words}` is; write the name of the account, such as {}",
            names.join(" or ")
        ))),
    }
}

fn allowance(assignment: &Assignment, fields: &Fields) -> Result<Allowance> {
    let schedule = &assignment.schedule;
    let mut allowance = Allowance {
        extension: None,
        extra_time: SignedDuration::ZERO,
        reason: prose("a reason", fields.get("reason"))?,
    };
    if fields.has("extension") {
        let due = parse_extension(fields.get("extension"), schedule).map_err(Error::Invalid)?;
        allowance.extension = Some(due.into());
    }
    if fields.has("extra-time") {
        if schedule.due.is_none() && assignment.conditions.duration.is_none() {
            return Err(Error::Invalid(
                "the assignment has neither a clock nor a due time to add time to".into(),
            ));
        }
        allowance.extra_time = parse_length(fields.get("extra-time")).map_err(Error::Invalid)?;
    }
    if allowance.extension.is_none() && allowance.extra_time.is_zero() && !fields.has("remove") {
        return Err(Error::Invalid(
            "give a new due time, extra time, or both".into(),
        ));
    }
    Ok(allowance)
}

async fn grant(app: &App, author: &User, id: &str, fields: &Fields) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    let live = find(&held.catalogue, id)?;
    let assignment = live.assignment.as_ref();
    let assignment = assignment.ok_or(Error::Invalid(
        "the assignment cannot be read; publish it again".into(),
    ))?;
    let student = student_named(app, fields.get("student")).await?;
    let allowed = app.store.allow(
        author,
        &student,
        &live.stored.id,
        allowance(assignment, fields)?,
    );
    let here = format!("/teach/assignments/{}", encoded(id));
    Ok(Redirect::to(&allowed.await?.map_or(here, changes::address)))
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
            let why = crate::server::web::pages::sentence(&error.to_string());
            let again = render(&app, visitor.frame, &id, &fields, Some(why)).await;
            refused(error, |_| again)
        }
    }
}
