//! The bar above the workbench, which says where a user stands on the problem.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use rjudge_course::grading::Points;
use rjudge_problem::Problem;
use serde::Deserialize;

use super::{encoded, page, wording};
use crate::common::moment::{DAY, Elapsed, HOUR, Moment};
use crate::error::Result;
use crate::grades::Work;
use crate::language::say;
use crate::published::bundle::Version;
use crate::store::{Announcement, AssignmentId, Submission, SubmissionFilter, SubmissionId, User};
use crate::term::{Phase, Sitting, Term};
use crate::web::{App, Shared};

const RECENT_SUBMISSIONS: u32 = 3;

#[derive(Template)]
#[template(path = "standing.html")]
pub struct StandingBar {
    problem_id: String,
    terms: Vec<Terms>,
    /// A student in an exam stays on this page, so they must come here. The newest comes first.
    announcements: Vec<Announcement>,
    /// Whether the page shows another version of the problem than the published one.
    is_outdated: bool,
    /// The newest comes first.
    recent: Vec<Submission>,
    pub submit_terms: SubmitTerms,
}

/// What the user must know before they press Submit. The page shows it beside that button.
#[derive(Template)]
#[template(path = "submit_terms.html")]
pub struct SubmitTerms {
    pub refusal: Option<String>,
    late: Vec<LateWarning>,
}

impl askama::filters::HtmlSafe for SubmitTerms {}

struct LateWarning {
    words: String,
    /// The assignment, if the user may spend a slip day on it.
    slip_days_on: Option<AssignmentId>,
}

impl SubmitTerms {
    /// `slip_days` is what each student has for the term.
    fn of(work: &Work, running: &[&Sitting], problem: &str, slip_days: u32) -> Self {
        let term = &work.term;
        let attempts = work.attempts(problem);
        let refusal = term.admit(problem, attempts).is_err().then(|| {
            if running.is_empty() {
                say("submit-over")
            } else {
                say("submit-no-attempts")
            }
        });
        let warning = |sitting: &&Sitting| {
            let late = sitting.window.place(term.now_for(problem)).ok()??;
            let worth = sitting.task(problem)?.worth();
            let words = say("submit-late")
                .with("title", &sitting.assignment.title)
                .with("lateness", wording::lateness(&late))
                .with("points", worth.less(late.penalty))
                .with("worth", worth);
            let may_slip = term.slip_days_spent() < slip_days
                && sitting.window.slip_days < sitting.assignment.schedule.late.slip_days;
            Some(LateWarning {
                words: words.into(),
                slip_days_on: may_slip.then(|| sitting.id().clone()),
            })
        };
        let counted = running.iter().filter(|_| !term.user.is_staff());
        Self {
            refusal: refusal.map(String::from),
            late: counted.filter_map(warning).collect(),
        }
    }
}

/// What one assignment asks and gives for the problem.
struct Terms {
    id: AssignmentId,
    title: String,
    phase: Phase,
    due: Option<Moment>,
    /// The time that is left in an exam, and when it ends.
    clock: Option<(Elapsed, Moment)>,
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
        let is_last_day = window.ends().is_some_and(|end| end < work.term.now + DAY);
        let has_clock = window.started.is_some()
            || (sitting.assignment.is_exam() && is_last_day && window.due() == window.ends());
        let is_timed = has_clock && sitting.phase() == Phase::Running;
        let end = window.ends().filter(|_| is_timed);
        Some(Self {
            id: sitting.id().clone(),
            title: sitting.assignment.title.clone(),
            phase: sitting.phase(),
            due: window.due(),
            clock: end.map(|end| (Elapsed::between(work.term.now, end), end)),
            points: work.shown_standing(&sitting, task).map(|it| it.points),
            worth: task.worth(),
            attempts_left: sitting.usable_attempts(work.attempts(problem)),
        })
    }
}

/// Whether an announcement is recent, or belongs to one of the `running` assignments. One to the
/// whole course belongs to an exam if it was made since that began.
fn is_news(announcement: &Announcement, term: &Term, running: &[&Sitting]) -> bool {
    let belongs_to = |sitting: &&Sitting| match &announcement.assignment_id {
        Some(id) => id == sitting.id(),
        None => {
            let began = sitting.window.started.or(sitting.window.opens());
            sitting.assignment.is_exam() && began.is_some_and(|began| began <= announcement.created)
        }
    };
    let is_recent = term.now < announcement.created + HOUR;
    (is_recent && announcement.is_for(term)) || running.iter().any(belongs_to)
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
        let running = Vec::from_iter(known.iter().filter(|it| it.phase() == Phase::Running));
        let mut announcements = app.store.announcements().await?;
        announcements.retain(|it| is_news(it, term, &running));
        let filter = SubmissionFilter {
            users: Some(vec![user.id]),
            problems: Some(vec![id.to_owned()]),
            before: None,
        };
        Ok(Self {
            problem_id: id.to_owned(),
            terms,
            announcements,
            is_outdated: false,
            submit_terms: SubmitTerms::of(&work, &running, id, app.store.slip_days().await?),
            recent: app
                .submissions_for(term, filter, RECENT_SUBMISSIONS)
                .await?,
        })
    }

    pub fn latest(&self) -> Option<SubmissionId> {
        self.recent.first().map(|it| it.id)
    }
}

#[derive(Deserialize)]
pub struct Shown {
    version: Option<Version>,
}

/// The page asks for the bar again after a submission, and every few seconds.
pub async fn show(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Query(shown): Query<Shown>,
) -> Result<Response> {
    let live = app.open_problem(&user, &name).await?;
    page(&StandingBar {
        is_outdated: shown.version.is_some_and(|shown| shown != live.version),
        ..StandingBar::of(&app, &user, &live.problem).await?
    })
}
