//! One submission, and one trial run.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;

use super::result::Panel;
use super::{MAX_TEXT_CHARS, encoded, page, wording};
use crate::error::Result;
use crate::grades::{self, Credit, CreditStatus};
use crate::jobs::job::{Code, Outcome};
use crate::jobs::judging::without_answers;
use crate::language::say;
use crate::store::{Comment, Judged, Submission, SubmissionId, TrialId, User};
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
}

impl askama::filters::HtmlSafe for Credits {}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    frame: Frame,
    user: &'a User,
    submission: Submission,
    panel: Panel<'a>,
    code: &'a Code,
    /// The results, with the newest first.
    results: &'a [Judged],
    shown: usize,
    title: &'a str,
    credits: Credits,
    comments: Vec<Comment>,
    may_comment: bool,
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
    let credits = Credits {
        credits: credits.concat(),
    };
    if view.panel.is_some() {
        return Ok(Html(format!("{credits}{panel}")).into_response());
    }
    let comments = if submission.is_withheld {
        Vec::new()
    } else {
        app.store.comments(id).await?
    };
    let problem = submission.problem_id.clone();
    let current = term.catalogue.problems.get(&problem);
    let versions = current.zip(results.first());
    page(&SubmissionPage {
        frame: visitor.frame.clone(),
        user: &user,
        panel,
        code: &code,
        results: &results,
        shown,
        title: term.catalogue.title_of(&problem, &visitor.frame.locale.tag),
        credits,
        comments,
        may_comment: user.oversees(submission.user_role, &submission.user_section),
        is_outdated: versions.is_some_and(|(live, newest)| live.unpacked.version != newest.version),
        submission,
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
