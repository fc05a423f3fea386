//! What a student reads beside a statement: pictures, public tests, and the compiler's explanations.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use askama::Template;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use rjudge_engine::build::ErrorCode;
use rjudge_engine::exercise::{PublicFile, kinds, public_files};
use rjudge_engine::judge::Engine;
use rjudge_problem::{Fault, Picture};

use super::{page, problems};
use crate::common::locked::Locked;
use crate::error::{Context, Error, Result};
use crate::language::say;
use crate::store::User;
use crate::web::visitor::{Frame, Visitor};
use crate::web::{Shared, markdown};

/// An SVG file may hold scripts, which must not run if it is opened as a page.
const PICTURE_POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The HTML of each explanation that has been asked for. There are fewer than a thousand.
static EXPLANATIONS: LazyLock<Locked<BTreeMap<ErrorCode, String>>> = LazyLock::new(Locked::default);

#[derive(Template)]
#[template(path = "explanation.html")]
struct ExplanationPage {
    frame: Frame,
    code: ErrorCode,
    html: String,
}

pub async fn picture(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path((name, position)): Path<(String, usize)>,
) -> Result<Response> {
    let live = app.open_problem(&user, &name).await?;
    let missing = || Error::NotFound(say("error-no-page").into());
    let picture = live
        .problem
        .about
        .pictures
        .get(position)
        .ok_or_else(missing)?;
    if !picture.is_public && !problems::shows_editorial(&app, &user, live.problem.id()).await? {
        return Err(missing());
    }
    let headers = [
        (
            CONTENT_TYPE,
            Picture::media_type(&picture.path).ok_or_else(missing)?,
        ),
        (CONTENT_SECURITY_POLICY, PICTURE_POLICY),
    ];
    Ok((headers, picture.bytes.to_vec()).into_response())
}

/// The page asks for these later, because the first call may have to compile the reference.
pub async fn public_tests(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
) -> Result<Json<Vec<PublicFile>>> {
    let live = app.open_problem(&user, &name).await?;
    let list = async move |engine: &Engine| {
        let suite = kinds::rust_suite(engine.exercise(&live.prepared)).await?;
        Ok(public_files(&live.problem, suite))
    };
    // The text of a fault may quote a hidden test, so it goes only to the log.
    let files = app.engine.call(list).await?.map_err(|fault| match fault {
        Fault::Problem(error) => error.to_string(),
        Fault::Host(error) => error.0,
    });
    files.doing("list the public tests").map(Json)
}

pub async fn explanation(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(code): Path<String>,
) -> Result<Response> {
    let missing = || Error::NotFound(say("error-no-explanation").into());
    let code = ErrorCode::parse(&code).ok_or_else(missing)?;
    let known = EXPLANATIONS.lock().get(&code).cloned();
    let html = match known {
        Some(html) => html,
        None => {
            app.limits.begin_trial(user.id)?;
            let ask = async move |engine: &Engine| code.explain(engine.builder()).await;
            let text = app.engine.call(ask).await?.doing("explain an error")?;
            let html = markdown::to_html(&text.ok_or_else(missing)?);
            EXPLANATIONS.lock().insert(code, html.clone());
            html
        }
    };
    page(&ExplanationPage {
        frame: visitor.frame,
        code,
        html,
    })
}
