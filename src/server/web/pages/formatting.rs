//! The outcome of the Format button.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::Serialize;

use super::editor_files::{EditorFile, editor_files};
use crate::error::Result;
use crate::jobs::job::Outcome;
use crate::language::say;
use crate::store::{TrialId, User};
use crate::web::Shared;

#[derive(Default, Serialize)]
pub struct Formatting {
    is_done: bool,
    files: Vec<EditorFile>,
    /// Why some files, or all, are unchanged.
    complaint: Option<String>,
}

pub async fn outcome(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<TrialId>,
) -> Result<Json<Formatting>> {
    let trial = app.trial_for(&user, id).await?;
    let live = app.open_problem(&user, &trial.problem_id).await?;
    let (files, complaint) = match trial.outcome {
        None => return Ok(Json(Formatting::default())),
        Some(Outcome::Formatted { code, failed }) => {
            let complaint = say("format-failed").with("files", failed.join(", "));
            let files = editor_files(&live.problem, &code.source());
            (files, (!failed.is_empty()).then_some(complaint))
        }
        Some(_) => (Vec::new(), Some(say("format-unavailable"))),
    };
    Ok(Json(Formatting {
        is_done: true,
        files,
        complaint: complaint.map(String::from),
    }))
}
