//! The last step of a launch or a sign-in: finding the account, and starting the session.

use askama::Template;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::browser;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;
use crate::remote::connections::Arrival;
use crate::sign_in::accounts::{self, Admission, one_line};
use crate::store::{CredentialKind, User};
use crate::web::pages::login::start_session;
use crate::web::pages::page;
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "connect.html")]
struct ConnectPage<'a> {
    frame: &'a Frame,
    account: &'a str,
    person: String,
}

#[derive(Deserialize)]
pub struct Choice {
    #[serde(default)]
    connect: bool,
}

pub(super) fn another_browser() -> Error {
    Error::Unauthorized(say("error-another-browser").into())
}

/// Returns the account that the person should be offered to join, if there is one.
async fn joinable(app: &App, visitor: &Visitor, arrival: &Arrival) -> Result<Option<User>> {
    let session = app.store.bearer(&visitor.cookie, CredentialKind::Session);
    let Some(current) = session.await? else {
        return Ok(None);
    };
    let may_join = accounts::may_join(&app.store, &arrival.person, &current).await?;
    Ok(may_join.then_some(current))
}

async fn enter(app: &App, visitor: &Visitor, arrival: &Arrival) -> Result<Response> {
    let user = accounts::account_for(&app.store, &arrival.person).await?;
    if user.is_disabled {
        return Err(Error::Forbidden(say("error-disabled").into()));
    }
    accounts::follow_course(&app.store, &arrival.person, &user).await?;
    if let Admission::Course(platform, _) = arrival.person.admission {
        // The LMS may have refused a grade only because the student could not reach the link yet.
        app.store.retry_grades(platform, Some(user.id)).await?;
        app.connections.outbox.compare_soon();
    }
    let session = start_session(app, visitor, &user, &arrival.next).await?;
    Ok((browser::end(app, &arrival.state), session).into_response())
}

/// Starts the session if it can. A browser sends no cookies with a form from another site, so
/// after a launch it is first led to [`show`].
pub(super) async fn receive(
    app: &App,
    visitor: &Visitor,
    headers: &HeaderMap,
    arrival: Arrival,
) -> Result<Response> {
    if browser::has_begun(app, headers, &arrival.state)
        && joinable(app, visitor, &arrival).await?.is_none()
    {
        return enter(app, visitor, &arrival).await;
    }
    // The ticket is new, because whoever began the sign-in knows its state, and may have tricked
    // another person into finishing it.
    let ticket = Secret::generate()?;
    app.connections.arrivals.put(&ticket, arrival)?;
    Ok(Redirect::to(&format!("/login/finish/{}", ticket.expose())).into_response())
}

fn claim(app: &App, headers: &HeaderMap, ticket: &Secret) -> Result<Arrival> {
    let arrival = app
        .connections
        .arrivals
        .take(ticket)
        .ok_or_else(|| Error::NotFound(say("error-spent-sign-in").into()))?;
    if !browser::has_begun(app, headers, &arrival.state) {
        return Err(another_browser());
    }
    Ok(arrival)
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(ticket): Path<Secret>,
    headers: HeaderMap,
) -> Result<Response> {
    let arrival = claim(&app, &headers, &ticket)?;
    let Some(current) = joinable(&app, &visitor, &arrival).await? else {
        return enter(&app, &visitor, &arrival).await;
    };
    let person = &arrival.person;
    let name = Some(&person.full_name).filter(|name| !name.is_empty());
    let name = name.or(person.verified_email.as_ref());
    let question = ConnectPage {
        frame: &visitor.frame,
        account: &current.name,
        person: one_line(name.unwrap_or(&person.identity.subject)),
    };
    app.connections.arrivals.put(&ticket, arrival)?;
    page(&question)
}

pub async fn choose(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(ticket): Path<Secret>,
    headers: HeaderMap,
    Form(choice): Form<Choice>,
) -> Result<Response> {
    let arrival = claim(&app, &headers, &ticket)?;
    if choice.connect {
        let identity = &arrival.person.identity;
        let is_joined = match joinable(&app, &visitor, &arrival).await? {
            Some(current) => app.store.connect(identity, current.id).await?,
            None => false,
        };
        if !is_joined {
            return Err(Error::Invalid(say("error-accounts-changed").into()));
        }
    }
    enter(&app, &visitor, &arrival).await
}
