//! One submission, and one trial run.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::{Html, IntoResponse, Response};
use rjudge_problem::Verdict;
use serde::Deserialize;

use super::listing::{CommentForm, Listing, listed_files};
use super::marks::Marks;
use super::practice::NextStep;
use super::result::Panel;
use super::{encoded, page, wording};
use crate::error::Result;
use crate::grades::{self, Credit, CreditStatus, Work};
use crate::jobs::job::Outcome;
use crate::jobs::judging::without_answers;
use crate::language::say;
use crate::store::{Judged, Submission, SubmissionId, TrialId, User};
use crate::term::Outside;
use crate::web::Shared;
use crate::web::messages::Status;
use crate::web::visitor::{Frame, Visitor};

const MAX_RESULTS_SHOWN: u32 = 20;

/// What a submission is worth. It stands above the result, wherever that is shown.
#[derive(Template)]
#[template(path = "credits.html")]
struct Credits {
    credits: Vec<Credit>,
    /// This is there if the reader's own submission is accepted.
    next_step: Option<NextStep>,
}

impl askama::filters::HtmlSafe for Credits {}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    frame: &'a Frame,
    user: &'a User,
    submission: &'a Submission,
    panel: Panel<'a>,
    listing: Listing<'a>,
    marks: Vec<Marks<'a>>,
    /// The results, with the newest first.
    results: &'a [Judged],
    shown: usize,
    title: &'a str,
    credits: Credits,

    /// Whether the problem has changed since the newest result.
    is_outdated: bool,
}

#[derive(Template)]
#[template(path = "trial.html")]
struct TrialPage<'a> {
    frame: Frame,
    problem: &'a str,
    panel: Panel<'a>,
}

#[derive(Deserialize)]
pub struct View {
    /// If it is set, only the result panel is sent. A page that is waiting for a result asks for
    /// this.
    panel: Option<String>,
    /// Which result to show, where 0 is the newest.
    #[serde(default)]
    earlier: usize,
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Query(view): Query<View>,
) -> Result<Response> {
    let submission = app.submission_for(&user, id).await?;
    let (status, progress) = app.progress_of(&submission).await?;
    let waiting = Panel {
        status,
        progress,
        report: None,
        attempt: None,
    };
    if view.panel.is_some() && status != Status::Done {
        return page(&waiting);
    }
    let code = app.store.code(id).await?;
    let results = app
        .results_of(&submission, user.audience(), MAX_RESULTS_SHOWN)
        .await?;
    let shown = view.earlier.min(results.len().saturating_sub(1));
    let panel = Panel {
        report: results.get(shown).map(|it| &it.report),
        ..waiting
    };
    let term = app.term_for(&user).await?;
    let credits = grades::credits(&app.store, &term, std::slice::from_ref(&submission)).await?;
    let language = &visitor.frame.locale.tag;
    let is_own = submission.user_id == user.id;
    let mut next_step = None;
    if is_own && submission.verdict == Some(Verdict::Accepted) {
        let work = app.work_of(&user).await?;
        next_step = Some(NextStep::after(
            &work,
            &app.bundled_course,
            &submission.problem_id,
            language,
        ));
    }
    let credits = Credits {
        credits: credits.concat(),
        next_step,
    };
    if view.panel.is_some() {
        return Ok(Html(format!("{credits}{panel}")).into_response());
    }
    let comments = if submission.hides_comments {
        Vec::new()
    } else {
        app.store.comments(id).await?
    };
    let problem = submission.problem_id.clone();
    let current = term.catalogue.problems.get(&problem);
    let versions = current.zip(results.first());
    let owner = app
        .term_for(&app.store.user(submission.user_id).await?)
        .await?;
    let work = Work::of(&app.store, owner, &[&problem]).await?;
    let marks = Marks::on(&work, &submission);
    if is_own {
        app.store.note_comments_seen(&comments).await?;
        for marks in marks.iter().filter(|it| !it.marking.is_seen) {
            app.store.note_marking_seen(marks.marking).await?;
        }
    }
    let mut form = None;
    if user.oversees(submission.user_role, &submission.user_section) {
        form = Some(CommentForm {
            saved: app.store.saved_comments(&problem).await?,
            alike: 0,
            back: String::new(),
            assignment: String::new(),
        });
    }
    let advice = panel.report.map_or(&[][..], |report| &report.advice);
    let listing = Listing {
        frame: &visitor.frame,
        reader: &user,
        submission: id,
        files: listed_files(&code, None, advice, &comments),
        comments: &comments,
        form,
    };
    page(&SubmissionPage {
        frame: &visitor.frame,
        listing,
        marks,
        user: &user,
        panel,
        results: &results,
        shown,
        title: term.catalogue.title_of(&problem, language),
        credits,
        is_outdated: versions.is_some_and(|(live, newest)| live.unpacked.version != newest.version),
        submission: &submission,
    })
}

pub async fn trial(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<TrialId>,
    Query(view): Query<View>,
) -> Result<Response> {
    // Read the job before the outcome. If the job is gone by then, its outcome has been stored.
    let (status, progress) = app.status_of(app.store.job_of_trial(id).await?);
    let mut trial = app.trial_for(&user, id).await?;
    if app.term_for(&user).await?.withholds(&trial.problem_id) {
        trial.outcome = trial.outcome.map(without_answers);
    }
    let (report, attempt) = match &trial.outcome {
        Some(Outcome::Report(reports)) => (Some(&*reports.redacted), None),
        Some(Outcome::Attempt(attempt)) => (None, Some(&**attempt)),
        Some(Outcome::Formatted { .. }) | None => (None, None),
    };
    let panel = Panel {
        status,
        progress,
        report,
        attempt,
    };
    match view.panel {
        Some(_) => page(&panel),
        None => page(&TrialPage {
            frame: visitor.frame,
            problem: &trial.problem_id,
            panel,
        }),
    }
}
