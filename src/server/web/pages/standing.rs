//! The bar above the workbench, which says where a user stands on the problem.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use rjudge_course::grading::Points;
use rjudge_problem::Problem;

use super::{encoded, page, wording};
use crate::common::moment::{Elapsed, Moment};
use crate::error::Result;
use crate::grades::Work;
use crate::language::say;
use crate::store::{Announcement, AssignmentId, Submission, SubmissionFilter, SubmissionId, User};
use crate::term::{Phase, Sitting};
use crate::web::{App, Shared};

const RECENT_SUBMISSIONS: u32 = 3;

#[derive(Template)]
#[template(path = "standing.html")]
pub struct StandingBar {
    problem_id: String,
    terms: Vec<Terms>,
    /// The newest one about the work at hand, because a student in an exam stays on this page.
    announcement: Option<Announcement>,
    /// The newest comes first.
    recent: Vec<Submission>,
}

/// What one assignment asks and gives for the problem.
struct Terms {
    id: AssignmentId,
    title: String,
    phase: Phase,
    due: Option<Moment>,
    /// The time that is left on the user's clock, if that is running.
    clock: Option<Elapsed>,
    /// This is `None` while results are withheld.
    points: Option<Points>,
    worth: Points,
    attempts_left: Option<u32>,
}

impl askama::filters::HtmlSafe for StandingBar {}

impl Terms {
    fn of(work: &Work, sitting: Sitting, problem: &str) -> Option<Self> {
        let task = sitting.task(problem)?;
        let window = &sitting.window;
        let is_timed = window.started.is_some() && sitting.phase() == Phase::Running;
        let end = window.ends().filter(|_| is_timed);
        Some(Self {
            id: sitting.id().clone(),
            title: sitting.assignment.title.clone(),
            phase: sitting.phase(),
            due: window.due(),
            clock: end.map(|end| Elapsed::between(work.term.now, end)),
            points: work.shown_standing(&sitting, task).map(|it| it.points),
            worth: task.points,
            attempts_left: sitting.usable_attempts(work.attempts(problem)),
        })
    }
}

/// An announcement to the whole course belongs to an exam if it was made while the user's clock ran.
async fn newest_announcement(app: &App, sittings: &[Sitting<'_>]) -> Result<Option<Announcement>> {
    let mut found = Vec::new();
    for sitting in sittings {
        if sitting.phase() == Phase::Running {
            let started = sitting.window.started;
            found.extend(app.store.newest_announcement(sitting.id(), started).await?);
        }
    }
    Ok(found.into_iter().max_by_key(|it| it.id))
}

impl StandingBar {
    pub async fn of(app: &App, user: &User, problem: &Problem) -> Result<Self> {
        let id = problem.id();
        let work = Work::of(&app.store, app.term_for(user).await?, &[id]).await?;
        let term = &work.term;
        // A student must not learn that an exam which they have not begun has this problem.
        let known = term.sittings_on(id).filter(|it| term.may_list(it));
        let known: Vec<Sitting> = known.collect();
        let terms = known
            .iter()
            .filter_map(|it| Terms::of(&work, *it, id))
            .collect();
        let announcement = newest_announcement(app, &known).await?;
        let filter = SubmissionFilter {
            users: Some(vec![user.id]),
            problems: Some(vec![id.to_owned()]),
            before: None,
        };
        Ok(Self {
            problem_id: id.to_owned(),
            terms,
            announcement,
            recent: app
                .submissions_for(term, filter, RECENT_SUBMISSIONS)
                .await?,
        })
    }

    pub fn latest(&self) -> Option<SubmissionId> {
        self.recent.first().map(|it| it.id)
    }
}

/// The page asks for the bar again after a submission.
pub async fn show(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
) -> Result<Response> {
    let live = app.open_problem(&user, &name).await?;
    page(&StandingBar::of(&app, &user, &live.problem).await?)
}
