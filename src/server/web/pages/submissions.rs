//! The history of submissions, one submission, and one trial run.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;

use super::result::Panel;
use super::{encoded, page};
use crate::server::error::{Error, Result};
use crate::server::job::{Code, DEFAULT_FILE_NAME, Outcome};
use crate::server::store::{Judged, Submission, SubmissionFilter, SubmissionId, TrialId, User};
use crate::server::web::Shared;
use crate::server::web::messages::Status;
use crate::server::web::visitor::{Frame, Visitor};

const LISTED: u32 = 50;
const MAX_RESULTS_SHOWN: u32 = 20;

#[derive(Template)]
#[template(path = "server/templates/submissions.html")]
struct ListPage<'a> {
    frame: Frame,
    user: &'a User,
    search: &'a Search,
    rows: Vec<Submission>,
    older: Option<SubmissionId>,
}

#[derive(Template)]
#[template(path = "server/templates/submission.html")]
struct SubmissionPage<'a> {
    frame: Frame,
    user: &'a User,
    submission: Submission,
    panel: Panel<'a>,
    code: &'a Code,
    /// The results, with the newest first.
    results: &'a [Judged],
    shown: usize,
}

#[derive(Template)]
#[template(path = "server/templates/trial.html")]
struct TrialPage<'a> {
    frame: Frame,
    problem: &'a str,
    panel: Panel<'a>,
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    problem: String,
    /// The name of the account to list. Only instructors may choose it.
    #[serde(default)]
    name: String,
    before: Option<SubmissionId>,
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

pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(search): Query<Search>,
) -> Result<Response> {
    let owner = match (user.is_instructor(), search.name.trim()) {
        (false, _) => Some(Some(user.id)),
        (true, "") => Some(None),
        (true, name) => app
            .store
            .user_named(name)
            .await?
            .map(|named| Some(named.id)),
    };
    let problem = Some(search.problem.trim()).filter(|problem| !problem.is_empty());
    let mut rows = match owner {
        Some(user) => {
            app.store
                .submissions(
                    SubmissionFilter {
                        user,
                        problem,
                        before: search.before,
                    },
                    LISTED + 1,
                )
                .await?
        }
        None => Vec::new(),
    };
    let has_more = rows.len() > LISTED as usize;
    rows.truncate(LISTED as usize);
    let older = rows.last().filter(|_| has_more).map(|last| last.id);
    page(&ListPage {
        frame: visitor.frame,
        user: &user,
        search: &search,
        rows,
        older,
    })
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Query(view): Query<View>,
) -> Result<Response> {
    let submission = app.submission_for(&user, id).await?;
    let (status, progress) = app.status_of(app.store.job_of_submission(id).await?);
    let waiting = Panel {
        status,
        progress: progress.unwrap_or_default(),
        report: None,
        attempt: None,
        file_name: "",
    };
    if view.panel.is_some() && status != Status::Done {
        return page(&waiting);
    }
    let code = app.store.code(id).await?;
    let results = app
        .store
        .results(id, user.audience(), MAX_RESULTS_SHOWN)
        .await?;
    let shown = view.earlier.min(results.len().saturating_sub(1));
    let panel = Panel {
        report: results.get(shown).map(|it| &it.report),
        file_name: &code.file_name,
        ..waiting
    };
    match view.panel {
        Some(_) => page(&panel),
        None => page(&SubmissionPage {
            frame: visitor.frame,
            user: &user,
            submission,
            panel,
            code: &code,
            results: &results,
            shown,
        }),
    }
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
    let trial = app
        .store
        .trial(id)
        .await?
        .filter(|trial| trial.user_id == user.id);
    let trial = trial
        .ok_or_else(|| Error::NotFound("you have no such run; runs are kept for an hour".into()))?;
    let (report, attempt) = match &trial.outcome {
        Some(Outcome::Report { redacted, .. }) => (Some(&**redacted), None),
        Some(Outcome::Attempt(attempt)) => (None, Some(&**attempt)),
        None => (None, None),
    };
    let progress = progress.unwrap_or_default();
    let panel = Panel {
        status,
        progress,
        report,
        attempt,
        file_name: DEFAULT_FILE_NAME,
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
