//! Extensions and extra time: whom those in a file fit, and giving one on the site.

use std::collections::HashMap;

use axum::response::Redirect;
use jiff::SignedDuration;
use rjudge_course::grading::{Assignment, Extension, folded, unpadded};
use rjudge_course::times::{parse_extension, parse_length};

use super::assignment_form::find;
use super::changes;
use super::fields::{Fields, prose};
use crate::error::{Error, Result};
use crate::store::{Allowance, Role, User, UserFilter};
use crate::web::App;
use crate::web::pages::encoded;

pub struct Holders<'a> {
    pub extension: &'a Extension,
    pub accounts: Vec<&'a User>,
    /// An account that has the name, but only because its owner picked it.
    pub claimant: Option<&'a User>,
}

/// Finds the accounts that each extension in the assignment's file fits.
pub fn holders<'a>(assignment: &'a Assignment, students: &'a [User]) -> Vec<Holders<'a>> {
    let extensions = &assignment.schedule.extensions;
    if extensions.is_empty() {
        return Vec::new();
    }
    let mut by_name = HashMap::<String, Vec<&User>>::new();
    let mut claimants = HashMap::new();
    for student in students {
        for name in student.trusted_names() {
            let known = by_name.entry(name).or_default();
            if known.last().is_none_or(|last| last.id != student.id) {
                known.push(student);
            }
        }
        if student.is_name_chosen {
            claimants.insert(unpadded(&student.name), student);
        }
    }
    let holders = |extension: &'a Extension| {
        let name = unpadded(&extension.student);
        Holders {
            extension,
            accounts: by_name.get(&name).cloned().unwrap_or_default(),
            claimant: claimants.get(&name).copied(),
        }
    };
    extensions.iter().map(holders).collect()
}

pub async fn all_students(app: &App) -> Result<Vec<User>> {
    let filter = UserFilter {
        role: Some(Role::Student),
        ..UserFilter::default()
    };
    app.store.users(&filter, None).await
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
    let names: Vec<&str> = found
        .iter()
        .take(5)
        .map(|user| user.name.as_str())
        .collect();
    match &found[..] {
        // Anyone can pick a classmate's full name, so such an account must be named exactly.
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
        let due = parse_extension(fields.get("extension"), schedule)?;
        allowance.extension = Some(due.into());
    }
    if fields.has("extra-time") {
        if schedule.due.is_none() && assignment.conditions.duration.is_none() {
            return Err(Error::Invalid(
                "the assignment has neither a clock nor a due time to add time to".into(),
            ));
        }
        allowance.extra_time = parse_length(fields.get("extra-time"))?;
    }
    if allowance.extension.is_none() && allowance.extra_time.is_zero() && !fields.has("remove") {
        return Err(Error::Invalid(
            "give a new due time, extra time, or both".into(),
        ));
    }
    Ok(allowance)
}

/// Stores what the form for extensions asks for, and leads to the page that shows the effect.
pub async fn grant(app: &App, author: &User, id: &str, fields: &Fields) -> Result<Redirect> {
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
