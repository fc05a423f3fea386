//! Saves what is in the editor, and gives back its versions.

use axum::extract::{Path, Query, State};
use axum::{Extension, Form, Json};
use rjudge_problem::Problem;
use serde::{Deserialize, Serialize};

use super::editor_files::{EditorFile, SolutionFields, editor_files};
use crate::error::{Error, Result};
use crate::language::say;
use crate::store::{Desk, DraftChange, DraftId, DraftVersion, SavedDraft, User, UserId};
use crate::web::Shared;
use crate::web::visitor::Visitor;

const MAX_WRITER_BYTES: usize = 64;

#[derive(Deserialize)]
pub struct Wanted {
    /// Without it, the current draft is meant.
    version: Option<DraftId>,
}

#[derive(Serialize)]
pub struct DraftReply {
    id: Option<DraftId>,
    files: Option<Vec<EditorFile>>,
    /// With these two, an open page goes on working after its user has logged in again.
    user: UserId,
    csrf: String,
}

/// The rest of a save is in the address, because the form's fields are the files.
#[derive(Deserialize)]
pub struct Save {
    base: Option<DraftId>,
    writer: String,
    sequence: u32,
    #[serde(default)]
    is_replacement: bool,
}

pub(super) fn desk<'a>(user: &User, problem: &'a Problem) -> Desk<'a> {
    Desk {
        user: user.id,
        problem: problem.id(),
    }
}

pub async fn read(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Result<Json<DraftReply>> {
    let live = app.open_problem(&user, &name).await?;
    let desk = desk(&user, &live.problem);
    let draft = app.store.draft(desk, wanted.version).await?;
    if draft.is_none() && wanted.version.is_some() {
        return Err(Error::NotFound(say("error-no-version").into()));
    }
    let (id, code) = draft.unzip();
    Ok(Json(DraftReply {
        id,
        files: code.map(|code| editor_files(&live.problem, &code.source())),
        user: user.id,
        csrf: visitor.frame.form_token,
    }))
}

pub async fn save(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Query(save): Query<Save>,
    Form(fields): Form<SolutionFields>,
) -> Result<Json<SavedDraft>> {
    let term = app.term_for(&user).await?;
    let live = term.find(&name)?;
    if save.writer.len() > MAX_WRITER_BYTES {
        return Err(Error::Invalid(say("error-malformed").into()));
    }
    app.limits.begin_draft(user.id)?;
    let change = DraftChange {
        code: &fields.code(&live.problem)?,
        base: save.base,
        writer: &save.writer,
        sequence: save.sequence,
        is_replacement: save.is_replacement,
        ends: &term.ends_of(live.problem.id()),
    };
    let desk = desk(&user, &live.problem);
    Ok(Json(app.store.save_draft(desk, change).await?))
}

pub async fn versions(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
) -> Result<Json<Vec<DraftVersion>>> {
    let live = app.open_problem(&user, &name).await?;
    let desk = desk(&user, &live.problem);
    Ok(Json(app.store.draft_versions(desk).await?))
}
