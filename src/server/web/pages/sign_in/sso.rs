//! Signing in through the university's provider, and the page that lists a user's ways in.

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use rjudge_base::shorten;
use serde::Deserialize;

use super::{arrival, browser};
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;
use crate::remote::connections::Arrival;
use crate::store::{Provider, User};
use crate::web::pages::page;
use crate::web::visitor::{Frame, Peer, Visitor};
use crate::web::{App, Shared};

const MAX_NEXT_BYTES: usize = 1000;

#[derive(Template)]
#[template(path = "connections.html")]
struct ConnectionsPage {
    frame: Frame,
    /// The provider's label, and whether the user is connected to it.
    provider: Option<(String, bool)>,
    /// The name of each LMS's course, and whether the user is connected to it.
    courses: Vec<(String, bool)>,
}

#[derive(Deserialize)]
pub struct Departure {
    #[serde(default)]
    next: String,
}

#[derive(Deserialize)]
pub struct Answer {
    state: Secret,
    code: Option<Secret>,
    error: Option<String>,
    iss: Option<String>,
}

async fn provider(app: &App) -> Result<Provider> {
    let provider = app.store.provider().await?;
    provider.ok_or_else(|| Error::NotFound(say("error-no-provider").into()))
}

pub async fn begin(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(peer): Extension<Peer>,
    Query(Departure { next }): Query<Departure>,
) -> Result<Response> {
    let provider = provider(&app).await?;
    app.limits.begin_outside_login(peer.address)?;
    let (state, cookie) = browser::begin(&app)?;
    let next = if next.len() > MAX_NEXT_BYTES {
        "/"
    } else {
        &next
    };
    let flow = &app.connections.single_sign_on;
    let address = flow.begin(&provider, &visitor.site, &state, next).await?;
    Ok((cookie, Redirect::to(&address)).into_response())
}

pub async fn callback(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Query(answer): Query<Answer>,
) -> Result<Response> {
    let provider = provider(&app).await?;
    let state = answer.state;
    let is_foreign = answer.iss.is_some_and(|issuer| issuer != provider.issuer);
    if is_foreign || !browser::has_begun(&app, &headers, &state) {
        return Err(arrival::another_browser());
    }
    let code = answer.code.ok_or_else(|| {
        let why = shorten(answer.error.as_deref().unwrap_or_default(), 40);
        Error::Unauthorized(say("error-provider-refused").with("code", why).into())
    })?;
    let flow = &app.connections.single_sign_on;
    let (person, next) = flow.finish(&provider, &visitor.site, &state, &code).await?;
    let arrival = Arrival {
        person,
        state,
        next,
    };
    arrival::receive(&app, &visitor, &headers, arrival).await
}

pub async fn connections(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
) -> Result<Response> {
    let issuers = app.store.issuers_of(user.id).await?;
    let provider = app.store.provider().await?;
    let courses = app.store.platforms().await?.into_iter().map(|platform| {
        let is_connected = issuers.contains(&platform.registration.issuer);
        (platform.name().to_owned(), is_connected)
    });
    page(&ConnectionsPage {
        frame: visitor.frame,
        provider: provider.map(|it| (it.label, issuers.contains(&it.issuer))),
        courses: courses.collect(),
    })
}
