//! The API with which `rjudge login` gets a token through a browser.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use super::Shared;
use super::messages::{BrowserLogin, Refusal, Token};
use super::visitor::{Peer, token_in};
use crate::error::{Error, Result};
use crate::store::CredentialKind;

/// Begin a login that the user approves in a browser
#[utoipa::path(post, path = "/api/v1/logins", tag = "logins", security(()), responses(
    (status = 201, body = BrowserLogin, description = "The user has ten minutes to type the code at /terminal"),
    (status = "4XX", body = Refusal, description = "429 too often"),
))]
pub async fn begin_login(State(app): Shared, Extension(peer): Extension<Peer>) -> Result<Response> {
    app.limits.begin_outside_login(peer.address)?;
    let (secret, code) = app.connections.terminal_logins.begin()?;
    let secret = secret.expose().to_owned();
    Ok((StatusCode::CREATED, Json(BrowserLogin { code, secret })).into_response())
}

/// Trade a login's secret, sent as the bearer token, for an API token
#[utoipa::path(post, path = "/api/v1/logins/token", tag = "logins", responses(
    (status = 201, body = Token, description = "The user has approved it. This is answered once."),
    (status = 204, description = "Not yet; ask again in a second"),
    (status = "4XX", body = Refusal, description = "401 no secret, 404 expired or used"),
))]
pub async fn finish_login(State(app): Shared, headers: HeaderMap) -> Result<Response> {
    let secret = token_in(&headers)
        .ok_or_else(|| Error::Unauthorized("this needs `Authorization: Bearer SECRET`".into()))?;
    let Some(user) = app.connections.terminal_logins.collect(&secret)? else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let token = app.store.issue(user, CredentialKind::Token, "rjudge login");
    let token = token.await?.expose().to_owned();
    Ok((StatusCode::CREATED, Json(Token { token })).into_response())
}
