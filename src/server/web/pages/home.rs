//! The first page: what is due next, news, assignments, and problems for practice.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::response::Response;

use super::overview::{Overview, length};
use super::practice::{Filter, Practice};
use super::{encoded, page, wording};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::grades::Work;
use crate::language::say;
use crate::store::{Announcement, GradeState, Role, SubmissionId, User};
use crate::term::{Phase, Term};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

const MAX_ANNOUNCEMENTS_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    frame: &'a Frame,
    filter: &'a Filter,
    /// The submissions with marks or comments that the user has not seen, and their problems' titles.
    feedback: BTreeMap<SubmissionId, String>,
    /// Each comes with the title of its assignment, if it has one.
    announcements: Vec<(Announcement, Option<&'a str>)>,
    /// Those that take work, with the one that is due next first.
    open: Vec<Overview<'a>>,
    /// Those that are done or over, with the latest first.
    past: Vec<Overview<'a>>,
    /// The title and the opening time of each assignment that is still to come.
    upcoming: Vec<(&'a str, Moment)>,
    /// Each comes with its heading, and with whether it is meant to be worked in order.
    practice: Vec<(String, bool, Overview<'a>)>,
    has_practice: bool,
    tags: BTreeSet<&'a str>,
    /// This is `None` in a course without slip days.
    slip_days_left: Option<u32>,
}

async fn new_feedback(
    app: &App,
    work: &Work,
    assignments: &[Overview<'_>],
    language: &str,
) -> Result<BTreeMap<SubmissionId, String>> {
    let term = &work.term;
    let title = |problem: &str| term.catalogue.title_of(problem, language).to_owned();
    let rows = assignments.iter().flat_map(|it| &it.rows);
    let unseen = rows.filter_map(|row| {
        row.standing?
            .marking
            .filter(|it| !it.is_seen && !row.task.rubric.is_empty())
    });
    let mut found: BTreeMap<_, _> = unseen
        .map(|it| (it.submission_id, title(&it.problem_id)))
        .collect();
    for id in app.store.with_unseen_comments(term.user.id).await? {
        let shown = app
            .store
            .submission(id)
            .await?
            .and_then(|it| term.shown(it));
        found.extend(
            shown
                .filter(|it| !it.hides_comments)
                .map(|it| (id, title(&it.problem_id))),
        );
    }
    Ok(found)
}

fn upcoming(term: &Term) -> Vec<(&str, Moment)> {
    let all = term
        .catalogue
        .assignments
        .iter()
        .filter_map(|live| term.sitting(live));
    let waiting = all.filter(|it| !it.has_opened() && !it.live.stored.is_retired());
    let mut upcoming: Vec<_> = waiting
        .filter_map(|it| Some((it.live.title(), it.window.opens()?)))
        .collect();
    upcoming.sort_by_key(|(_, opens)| *opens);
    upcoming
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    let work = app.work_of(&user).await?;
    let term = &work.term;
    let mut assignments: Vec<Overview> =
        term.sittings().map(|it| Overview::of(&work, it)).collect();
    let feedback = new_feedback(&app, &work, &assignments, &visitor.frame.locale.tag).await?;
    let apply_filter = |overview: &mut Overview| {
        let title = &overview.sitting.assignment.title;
        overview.rows.retain(|row| filter.keeps(row, title));
        !overview.rows.is_empty()
    };
    if !filter.is_empty() {
        assignments.retain_mut(|it| !filter.is_for_practice() && apply_filter(it));
    }
    let (mut open, mut past): (Vec<_>, Vec<_>) = assignments
        .into_iter()
        .partition(|it| it.can_start || it.next_task().is_some());
    // Work that is late already must not hide what is due tomorrow.
    open.sort_by_key(|it| {
        let window = &it.sitting.window;
        let due = window.started.and(window.ends()).or(window.due());
        (
            window.started.is_none(),
            due.is_none_or(|due| due < term.now),
            due.is_none(),
            due,
        )
    });
    past.sort_by_key(|it| Reverse(it.sitting.window.due()));

    let lists = Practice::of(term, &app.bundled_course);
    let headings = [
        (say("practice").into(), false),
        (app.bundled_course.title.clone(), true),
        (say("more-practice").into(), false),
    ];
    let overviews = lists
        .all()
        .into_iter()
        .filter_map(|live| Some(Overview::of(&work, term.sitting(live)?)));
    let mut practice: Vec<_> = headings
        .into_iter()
        .zip(overviews)
        .map(|((heading, is_course), it)| (heading, is_course, it))
        .collect();
    let has_practice = practice.iter().any(|(.., it)| !it.rows.is_empty());
    practice.retain_mut(|(.., it)| apply_filter(it));

    let titled = |it: Announcement| {
        let about = it
            .assignment_id
            .as_ref()
            .and_then(|id| term.catalogue.assignment(id));
        (it, about.map(|live| live.title()))
    };
    let announcements = app.store.announcements().await?.into_iter();
    let announcements = announcements
        .filter(|it| it.is_for(term))
        .take(MAX_ANNOUNCEMENTS_SHOWN);
    let is_student = user.role == Role::Student;
    let slip_days = Some(app.store.slip_days().await?).filter(|days| is_student && *days > 0);
    page(&HomePage {
        frame: &visitor.frame,
        filter: &filter,
        feedback,
        announcements: announcements.map(titled).collect(),
        open,
        past,
        upcoming: if is_student && filter.is_empty() {
            upcoming(term)
        } else {
            Vec::new()
        },
        practice,
        has_practice,
        tags: lists.tags(),
        slip_days_left: slip_days.map(|days| days.saturating_sub(term.slip_days_spent())),
    })
}
