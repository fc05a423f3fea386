//! Ties a sign-in to the browser that began it, so that nobody can log another person in to an
//! account of their own choosing. Each sign-in has its own cookie, so several can run at once.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::SET_COOKIE;
use axum::response::{AppendHeaders, IntoResponseParts};

use crate::common::expiring_map::LIFETIME;
use crate::common::secret::Secret;
use crate::error::Result;
use crate::web::App;
use crate::web::headers::{cookie_in, site_cookie};

fn cookie_name(app: &App, state: &Secret) -> String {
    format!("{}-{}", app.cookie_name(), &state.hash()[..12])
}

fn set(
    app: &App,
    state: &Secret,
    value: &str,
    lifetime: Duration,
) -> impl IntoResponseParts + use<> {
    let cookie = site_cookie(&cookie_name(app, state), value, lifetime, app.is_https());
    AppendHeaders([(SET_COOKIE, cookie)])
}

/// Returns a new `state`, and the cookie that proves it. The state is the cookie's hash, so the
/// cookie cannot be made from an address that holds the state.
pub fn begin(app: &App) -> Result<(Secret, impl IntoResponseParts + use<>)> {
    let proof = Secret::generate()?;
    let state = Secret::presented(&proof.hash());
    let cookie = set(app, &state, proof.expose(), LIFETIME);
    Ok((state, cookie))
}

pub fn has_begun(app: &App, headers: &HeaderMap, state: &Secret) -> bool {
    let proof = cookie_in(headers, &cookie_name(app, state));
    proof.is_some_and(|it| Secret::presented(&it).hash() == state.expose())
}

pub fn end(app: &App, state: &Secret) -> impl IntoResponseParts + use<> {
    set(app, state, "", Duration::ZERO)
}
