//! The routes through which the command line shows and starts a problem.

use std::path::PathBuf;

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use rjudge_base::Bytes;
use rjudge_course::pack::Handout;
use rjudge_engine::judge::Engine;
use rjudge_engine::report::statement;
use rjudge_problem::Problem;
use serde::Deserialize;

use super::Shared;
use super::messages::{Files, ProblemHandout, ProblemStatement, Refusal};
use crate::error::{Context, Error, Result, blocking};
use crate::store::User;

const MAX_HANDOUT: Bytes = Bytes::mib(32);

#[derive(Deserialize)]
pub struct HandoutQuery {
    #[serde(default)]
    lang: String,
    copy: Option<String>,
}

fn statement_of(problem: &Problem, language: &str) -> ProblemStatement {
    let about = &problem.about;
    let hints = about.hints.iter();
    ProblemStatement {
        id: problem.id().to_owned(),
        title: about.title.in_language(language).to_owned(),
        signature: problem.codec().signature().map(ToString::to_string),
        markdown: statement::markdown(problem, language),
        hints: hints
            .map(|it| it.in_language(language).to_owned())
            .collect(),
    }
}

/// Read a problem's statement and hints
#[utoipa::path(get, path = "/api/v1/problems/{id}/statement", tag = "handouts", params(
    ("id" = String, Path),
    ("lang" = Option<String>, Query, description = "A language, such as zh"),
), responses(
    (status = 200, body = ProblemStatement, description = "What the problem's page shows"),
    (status = "4XX", body = Refusal, description = "401 no token, 404 not open or not there"),
))]
pub async fn statement(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Query(choices): Query<HandoutQuery>,
) -> Result<Json<ProblemStatement>> {
    let live = app.open_problem(&user, &id).await?;
    blocking(move || Ok(Json(statement_of(&live.problem, &choices.lang)))).await
}

fn encoded(files: Vec<(PathBuf, Vec<u8>)>) -> Files {
    let encode =
        |(path, bytes): (PathBuf, _)| (path.display().to_string(), BASE64_STANDARD.encode(bytes));
    files.into_iter().map(encode).collect()
}

/// Get a Cargo project in which to solve a problem
#[utoipa::path(get, path = "/api/v1/problems/{id}/handout", tag = "handouts", params(
    ("id" = String, Path),
    ("lang" = Option<String>, Query, description = "A language, such as zh"),
    ("copy" = Option<String>, Query, description = "Where you will keep the copy's problem.toml, as a path from the project"),
), responses(
    (status = 200, body = ProblemHandout, description = "Files that hold nothing hidden, even for an instructor"),
    (status = "4XX", body = Refusal, description = "401 no token, 404 not open or not there, 413 too large"),
))]
pub async fn handout(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Query(HandoutQuery { lang, copy }): Query<HandoutQuery>,
) -> Result<Json<ProblemHandout>> {
    let live = app.open_problem(&user, &id).await?;
    let name = copy.unwrap_or_else(|| live.problem.id().to_owned());
    let language = lang.clone();
    let unpacked = live.clone();
    let make = async move |engine: &Engine| {
        Handout::of(engine.exercise(&unpacked.prepared), &name, &language).await
    };
    // A fault may quote a hidden test, so it goes only to the log.
    let handout = app.engine.call(make).await?.doing("make a handout")?;
    blocking(move || {
        let copy = handout.copy.map(|bundle| bundle.contents());
        let copy = copy.transpose().doing("read a problem's examples")?;
        let files = handout.project.iter().chain(copy.iter().flatten());
        if files.map(|(_, bytes)| bytes.len() as u64).sum::<u64>() > MAX_HANDOUT.0 {
            return Err(Error::TooLarge(format!(
                "this problem's public files are over the limit of {MAX_HANDOUT}; \
                 ask your instructor for a copy from `rjudge pack`"
            )));
        }
        Ok(Json(ProblemHandout {
            statement: statement_of(&live.problem, &lang),
            main_file: handout.main_file,
            project: encoded(handout.project),
            copy: copy.map(encoded),
        }))
    })
    .await
}
