//! The first page: announcements, assignments, and problems for practice.

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;

use super::overview::{Overview, length};
use super::{encoded, is_problem_named, page, wording};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::catalogue::LiveAssignment;
use crate::store::{Announcement, GradeState, Role, User};
use crate::term::Phase;
use crate::web::Shared;
use crate::web::visitor::{Frame, Visitor};

const MAX_ANNOUNCEMENTS_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    frame: Frame,
    find: &'a str,
    /// Each comes with the title of its assignment, if it has one.
    announcements: Vec<(Announcement, Option<&'a str>)>,
    overviews: Vec<Overview<'a>>,
    /// The title and the opening time of each assignment that is still to come.
    upcoming: Vec<(&'a str, Moment)>,
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    find: String,
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(search): Query<Search>,
) -> Result<Response> {
    let work = app.work_of(&user).await?;
    let term = &work.term;
    let catalogue = &term.catalogue;
    let unassigned = term
        .problems()
        .filter(|it| !catalogue.is_assigned(it.problem.id()));
    let practice = LiveAssignment::unscheduled("Practice", unassigned);
    let sittings = term.sittings().chain(term.sitting(&practice));
    let mut overviews: Vec<Overview> = sittings.map(|it| Overview::of(&work, it)).collect();
    overviews.retain(|it| !it.sitting.assignment.tasks.is_empty());
    let find = search.find.trim();
    if !find.is_empty() {
        for overview in &mut overviews {
            overview
                .rows
                .retain(|row| is_problem_named(&row.task.problem, find));
        }
        overviews.retain(|it| !it.rows.is_empty());
    }
    let all = catalogue
        .assignments
        .iter()
        .filter_map(|live| term.sitting(live));
    let upcoming = all
        .filter(|it| {
            user.role == Role::Student
                && find.is_empty()
                && !it.has_opened()
                && !it.live.stored.is_retired()
        })
        .filter_map(|it| Some((it.live.title(), it.window.opens()?)));
    let titled = |it: Announcement| {
        let about = it
            .assignment_id
            .as_ref()
            .and_then(|id| catalogue.assignment(id));
        (it, about.map(|live| live.title()))
    };
    let announcements = app.store.announcements().await?.into_iter();
    let announcements = announcements
        .filter(|it| it.is_for(term))
        .take(MAX_ANNOUNCEMENTS_SHOWN);
    page(&HomePage {
        frame: visitor.frame,
        find,
        announcements: announcements.map(titled).collect(),
        overviews,
        upcoming: upcoming.collect(),
    })
}
