//! Extensions, extra time and extra attempts: whom those in a file fit, and giving them on the site.

use std::collections::HashMap;

use axum::response::Redirect;
use jiff::SignedDuration;
use rjudge_base::counted;
use rjudge_course::grading::{Assignment, Extension, Fit, folded, loose};
use rjudge_course::times::{is_length, parse_extension, parse_length};

use super::fields::{Fields, prose};
use super::previews::{propose, propose_if_needed};
use crate::error::{Error, Result};
use crate::publish::Plan;
use crate::published::catalogue::LiveAssignment;
use crate::store::{ClassList, Role, User, UserFilter, UserId};
use crate::term::Grant;
use crate::web::App;

const MAX_NAMES: usize = 500;
const MAX_EXTRA_ATTEMPTS: u32 = 1000;
const MAX_EXTRA_TIME: SignedDuration = SignedDuration::from_hours(366 * 24);

pub struct Holders<'a> {
    pub extension: &'a Extension,
    pub accounts: Vec<&'a User>,
    /// An account that has the name, but only because its owner picked it.
    pub claimant: Option<&'a User>,
}

/// Finds the accounts that each extension in the assignment's file fits.
pub fn holders<'a>(
    assignment: &'a Assignment,
    class: &ClassList,
    students: &'a [User],
) -> Vec<Holders<'a>> {
    let by_id: HashMap<UserId, &User> = students.iter().map(|it| (it.id, it)).collect();
    let chosen = students.iter().filter(|it| it.is_name_chosen);
    let claimants: HashMap<String, &User> = chosen.map(|it| (loose(&it.name), it)).collect();
    let holders = |extension: &'a Extension| {
        let found = class
            .find(&extension.student)
            .into_iter()
            .flat_map(|(_, ids)| ids);
        Holders {
            extension,
            accounts: found.filter_map(|id| by_id.get(&id).copied()).collect(),
            claimant: claimants.get(&loose(&extension.student)).copied(),
        }
    };
    assignment.schedule.extensions.iter().map(holders).collect()
}

pub async fn all_students(app: &App) -> Result<Vec<User>> {
    let filter = UserFilter {
        role: Some(Role::Student),
        ..UserFilter::default()
    };
    app.store.users(&filter, None).await
}

/// Finds the student or the group that an instructor means, by any name or by part of one.
async fn students_named(app: &App, words: &str) -> Result<Vec<User>> {
    let filter = UserFilter {
        role: Some(Role::Student),
        words,
        ..UserFilter::default()
    };
    let mut found = app.store.users(&filter, None).await?;
    if let Some(exact) = found
        .iter()
        .position(|it| folded(&it.name) == folded(words))
    {
        return Ok(vec![found.swap_remove(exact)]);
    }
    if let Some((fit, ids)) = app.store.class_list().await?.find(words) {
        found = app.store.users_with_ids(&ids).await?;
        if fit == Fit::Group {
            return Ok(found);
        }
    }
    let names = Vec::from_iter(found.iter().take(5).map(|user| user.name.as_str()));
    match &found[..] {
        // Anyone can pick a classmate's full name, so such an account must be named exactly.
        [only] if !only.is_name_chosen => Ok(found),
        [] => Err(Error::Invalid(format!(
            "no student matches `{words}`; look the account up under People"
        ))),
        _ => Err(Error::Invalid(format!(
            "it is not clear who `{words}` is; write the name of the account, such as {}",
            names.join(" or ")
        ))),
    }
}

/// Reads a list of names. A comma separates two only if it is not part of one, as in "Lee, Ann".
async fn students_listed(app: &App, list: &str) -> Result<Vec<User>> {
    if list.split(['\n', ';', ',']).count() > MAX_NAMES {
        return Err(Error::TooLarge(format!(
            "a list may have {MAX_NAMES} names; choose a section, or everyone"
        )));
    }
    let mut students = Vec::new();
    for line in list
        .split(['\n', ';'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
    {
        match students_named(app, line).await {
            Err(Error::Invalid(_)) if line.contains(',') => {
                for name in line.split(',').map(str::trim).filter(|it| !it.is_empty()) {
                    students.extend(students_named(app, name).await?);
                }
            }
            found => students.extend(found?),
        }
    }
    Ok(students)
}

/// The field `who` holds `everyone`, `started`, or `section:` and a section's name.
async fn students_chosen(
    app: &App,
    author: &User,
    live: &LiveAssignment,
    fields: &Fields,
) -> Result<Vec<User>> {
    let who = fields.get("who");
    if !who.is_empty() && fields.has("student") {
        return Err(Error::Invalid(
            "either name the students or choose many of them, but not both".into(),
        ));
    }
    let mut students = students_listed(app, fields.get("student")).await?;
    if !who.is_empty() {
        let mut filter = UserFilter::class_of(author);
        filter.sections = who.strip_prefix("section:").map(|it| vec![it.to_owned()]);
        students = app.store.users(&filter, None).await?;
    }
    if who == "started" {
        let arrangements = app
            .store
            .arrangements_on(&live.stored.id)
            .await?
            .into_iter();
        let starts: HashMap<UserId, _> = arrangements
            .filter_map(|it| Some((it.user_id, it.started?)))
            .collect();
        students.retain(|student| starts.contains_key(&student.id));
    }
    students.sort_by(|one, other| one.name.cmp(&other.name));
    students.dedup_by_key(|student| student.id);
    if students.is_empty() {
        return Err(Error::Invalid(
            "this is for no student; name at least one".into(),
        ));
    }
    Ok(students)
}

fn read_grant(live: &LiveAssignment, students: Vec<User>, fields: &Fields) -> Result<Grant> {
    let invalid = |why: &str| Err(Error::Invalid(why.to_owned()));
    let Some(assignment) = &live.assignment else {
        return invalid("the assignment cannot be read; publish it again");
    };
    let mut grant = Grant::of_nothing(&live.stored.id, students);
    grant.reason = prose("a reason", fields.get("reason"))?;
    if fields.has("remove") {
        return Ok(grant);
    }
    if fields.has("extension") {
        let written = fields.get("extension");
        let due = parse_extension(written, &assignment.schedule)?;
        if is_length(written) {
            grant.extension_length = Some(written.to_owned());
        } else {
            grant.extension = Some(due);
        }
    }
    if fields.has("extra-time") {
        if assignment.schedule.due.is_none() && assignment.conditions.duration.is_none() {
            return invalid("the assignment has neither a clock nor a due time to add time to");
        }
        grant.extra_time = parse_length(fields.get("extra-time"))?;
        if grant.extra_time > MAX_EXTRA_TIME {
            return invalid("extra time may be up to a year; correct the length");
        }
    }
    if fields.has("attempts") {
        if assignment.conditions.attempts.is_none() {
            return invalid("the assignment has no limit on attempts to raise");
        }
        match fields.get("attempts").parse() {
            Ok(count @ ..=MAX_EXTRA_ATTEMPTS) => grant.extra_attempts = count,
            _ => {
                return invalid(&format!(
                    "more attempts are a whole number up to {MAX_EXTRA_ATTEMPTS}"
                ));
            }
        }
    }
    if grant.gives_nothing() {
        return invalid("give a new due time, extra time or more attempts");
    }
    Ok(grant)
}

/// Does what the form for extensions asks for, or leads to its preview.
pub async fn grant(app: &App, author: &User, id: &str, fields: &Fields) -> Result<Redirect> {
    let held = app.publisher.hold().await?;
    let live = held.catalogue.find(id)?;
    let grant = read_grant(
        live,
        students_chosen(app, author, live, fields).await?,
        fields,
    )?;
    let who = match &grant.students[..] {
        [only] => only.label(),
        many => counted(many.len(), "student"),
    };
    if grant.gives_nothing() {
        let title = format!("Take back what {who} was given on {}", live.title());
        return propose(app, author, title, Plan::Grant(grant));
    }
    let title = format!("Give {who} more on {}", live.title());
    propose_if_needed(app, held, author, title, Plan::Grant(grant)).await
}
