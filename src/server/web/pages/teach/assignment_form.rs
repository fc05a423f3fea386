//! The form that creates, edits or copies an assignment.

use std::time::Duration;

use askama::Template;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::assignment_fields::{
    TIMES, as_field, count_extensions, fields_of, file_from, problem_rows, without_the_file,
};
use super::fields::Fields;
use super::previews::{propose, propose_if_needed};
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::publish::{Edit, Plan, fresh_id, is_same_title};
use crate::published::catalogue::{Catalogue, LiveAssignment, LiveProblem, parse_assignment};
use crate::store::{Origin, StoredAssignment, User};
use crate::web::pages::{page, refused};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

/// The form has this many empty rows for problems.
const SPARE_ROWS: usize = 4;

#[derive(Template)]
#[template(path = "teach/assignment_form.html")]
struct FormPage<'a> {
    frame: Frame,
    fields: &'a Fields,
    /// The id, the points and the rubric of each row's problem.
    rows: Vec<[&'a str; 3]>,
    problems: Vec<&'a LiveProblem>,
    zones: Vec<String>,
    complaint: Option<String>,
}

#[derive(Deserialize)]
pub struct Purpose {
    edit: Option<String>,
    copy: Option<String>,
}

fn render(
    frame: Frame,
    catalogue: &Catalogue,
    fields: &Fields,
    complaint: Option<String>,
) -> Result<Response> {
    let mut rows = problem_rows(fields);
    rows.extend([["", "10", ""]; SPARE_ROWS]);
    let mut problems: Vec<&LiveProblem> = catalogue.problems.values().collect();
    problems.sort_by_key(|live| {
        (
            live.origin == Origin::Bundled,
            catalogue.title_of(live.id(), ""),
        )
    });
    page(&FormPage {
        frame,
        fields,
        rows,
        problems,
        zones: jiff::tz::db()
            .available()
            .map(|zone| zone.to_string())
            .collect(),
        complaint,
    })
}

/// Tells one version of an assignment from another, so that an old form cannot undo a newer edit.
fn version_of(live: &LiveAssignment) -> String {
    blake3::hash(live.stored.text.as_bytes()).to_string()
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(purpose): Query<Purpose>,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let mut fields = Fields::default();
    if let Some(id) = &purpose.edit {
        let live = catalogue.find(id)?;
        fields = fields_of(live);
        fields.set("id", id);
        fields.set("version", version_of(live));
    } else if let Some(id) = &purpose.copy {
        let live = catalogue.find(id)?;
        fields = fields_of(live);
        fields.set("title", format!("{} (copy)", live.title()));
        for name in TIMES {
            fields.set(name, "");
        }
        // Without an opening time, the copy would at once award points for the old work.
        let zone = TimeZone::get(fields.get("time-zone")).unwrap_or(TimeZone::UTC);
        // The field holds whole minutes, and work from earlier in this minute is old work too.
        let next_minute = Moment::now() + Duration::from_secs(60);
        fields.set("opens", as_field(next_minute.timestamp(), &zone));
    } else {
        let schedules = catalogue
            .assignments
            .iter()
            .filter_map(|live| Some(&live.assignment.as_ref()?.schedule));
        let zone = schedules
            .filter_map(|it| it.zone.as_ref()?.iana_name())
            .next_back();
        fields.set("time-zone", zone.unwrap_or_default());
    }
    render(visitor.frame, &catalogue, &fields, None)
}

fn stored_from(catalogue: &Catalogue, fields: &Fields) -> Result<StoredAssignment> {
    let old = fields
        .has("id")
        .then(|| catalogue.find(fields.get("id")))
        .transpose()?;
    let (text, problem_ids) = file_from(fields, old)?;
    let title = fields.get("title");
    if old.is_some_and(|old| version_of(old) != fields.get("version") && old.stored.text != text) {
        return Err(Error::Invalid(
            "the assignment has changed since this form was opened; open it again in another tab, and repeat your edits there".into(),
        ));
    }
    let is_twin = |other: &LiveAssignment| is_same_title(other.title(), title);
    if !old.is_some_and(is_twin) && catalogue.assignments.iter().any(|other| is_twin(other)) {
        return Err(Error::Invalid(
            "another assignment has this title; choose a new one".into(),
        ));
    }
    let id = old.map_or_else(|| fresh_id(title, catalogue), |old| old.stored.id.clone());
    let stored = StoredAssignment {
        problem_ids,
        retired: old.and_then(|old| old.stored.retired),
        ..StoredAssignment::new(id, Origin::Upload, text)
    };
    parse_assignment(&stored, &catalogue.problems)
        .map_err(|error| without_the_file(&stored.text, error))?;
    Ok(stored)
}

async fn publish(app: &App, author: &User, fields: &Fields) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    let stored = stored_from(&held.catalogue, fields)?;
    let old = held.catalogue.assignment(&stored.id);
    let drops_extensions =
        old.is_some_and(|old| count_extensions(&old.stored) > count_extensions(&stored));
    let title = format!("Save {}", fields.get("title"));
    let plan = Plan::Publish(vec![Edit::PutAssignment(stored)]);
    if drops_extensions {
        held.preview(&plan).await?;
        return propose(app, author, title, plan);
    }
    propose_if_needed(app, held, author, title, plan).await
}

pub async fn save(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    if fields.has("more-rows") {
        return render(visitor.frame, &catalogue, &fields, None);
    }
    match publish(&app, &user, &fields).await {
        Ok(next) => Ok(next.into_response()),
        Err(error) => refused(error, |why| {
            render(visitor.frame, &catalogue, &fields, Some(why))
        }),
    }
}
