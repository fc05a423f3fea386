//! The page on which a user approves `rjudge login`.

use askama::Template;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::language::say;
use crate::store::User;
use crate::web::Shared;
use crate::web::pages::{page, refused};
use crate::web::visitor::{Frame, Visitor};

#[derive(Template)]
#[template(path = "terminal.html")]
struct TerminalPage<'a> {
    frame: &'a Frame,
    is_done: bool,
    complaint: Option<String>,
}

#[derive(Deserialize)]
pub struct Progress {
    done: Option<String>,
}

#[derive(Deserialize)]
pub struct Approval {
    #[serde(default)]
    code: String,
}

/// The code is never taken from the address, so that a link from a stranger cannot approve theirs.
pub async fn show(
    Extension(visitor): Extension<Visitor>,
    Query(progress): Query<Progress>,
) -> Result<Response> {
    page(&TerminalPage {
        frame: &visitor.frame,
        is_done: progress.done.is_some(),
        complaint: None,
    })
}

pub async fn approve(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Form(Approval { code }): Form<Approval>,
) -> Result<Response> {
    if app.connections.terminal_logins.approve(&code, user.id) {
        return Ok(Redirect::to("/terminal?done").into_response());
    }
    let error = Error::Invalid(say("error-terminal-code").into());
    refused(error, |why| {
        page(&TerminalPage {
            frame: &visitor.frame,
            is_done: false,
            complaint: Some(why),
        })
    })
}
