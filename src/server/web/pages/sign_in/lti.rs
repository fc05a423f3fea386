//! The routes that an LMS sends a browser to. Their pages may be shown in the LMS's frame, so none
//! of them acts with a session.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form, Json};
use rjudge_base::shorten;
use rjudge_course::grading::Assignment;
use serde::Deserialize;

use super::{arrival, browser};
use crate::common::moment::Moment;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;
use crate::lms::deep_link::{self, Picker};
use crate::lms::registration::Offer;
use crate::lms::{Launched, LoginRequest};
use crate::remote::connections::Arrival;
use crate::web::headers::header;
use crate::web::pages::{assignment, page};
use crate::web::visitor::{FormTarget, Frame, Peer, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "lti_window.html")]
struct WindowPage {
    frame: Frame,
    query: String,
}

#[derive(Template)]
#[template(path = "lti_pick.html")]
struct PickPage<'a> {
    frame: &'a Frame,
    return_url: String,
    options: Vec<PickOption<'a>>,
    cancel: String,
}

struct PickOption<'a> {
    assignment: &'a Assignment,
    opens: Option<Moment>,
    /// The signed answer that picks this assignment.
    answer: String,
}

#[derive(Template)]
#[template(path = "lti_registered.html")]
struct RegisteredPage {
    frame: Frame,
}

#[derive(Deserialize)]
pub struct LaunchForm {
    state: Option<Secret>,
    id_token: Option<Secret>,
    error: Option<String>,
}

pub async fn key_set(State(app): Shared) -> Result<impl IntoResponse> {
    Ok(Json(app.connections.services.key().await?.key_set()))
}

pub async fn login(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
    Form(request): Form<LoginRequest>,
) -> Result<Response> {
    let platform = request.platform(&app.store).await?;
    let is_framed = matches!(header(&headers, "sec-fetch-dest"), Some("iframe" | "frame"));
    // A frame may get no cookies, so the launch starts again in a window of its own. Picking stays,
    // because the LMS expects the answer in its frame.
    if is_framed && !request.is_for_picking() {
        return page(&WindowPage {
            frame: visitor.frame,
            query: request.query(),
        });
    }
    app.limits.begin_outside_login(peer.address)?;
    let (state, cookie) = browser::begin(&app)?;
    let launches = &app.connections.launches;
    let address = launches.begin(&platform, &request, &visitor.site, &state)?;
    Ok((cookie, Redirect::to(address.url().as_str())).into_response())
}

/// Each button holds its own signed answer, so choosing needs neither a cookie nor a script.
async fn offer_assignments(app: &App, visitor: &Visitor, picker: &Picker) -> Result<Response> {
    let key = app.connections.services.key().await?;
    let catalogue = app.publisher.catalogue();
    let mut options = Vec::new();
    for live in &catalogue.assignments {
        let Some(assignment) = live
            .assignment
            .as_ref()
            .filter(|_| !live.stored.is_retired())
        else {
            continue;
        };
        let item = deep_link::item(&visitor.site, &live.stored.id, assignment);
        options.push(PickOption {
            assignment,
            opens: assignment.schedule.opens.map(Moment::from),
            answer: picker.answer(key, &[item])?,
        });
    }
    let choices = page(&PickPage {
        frame: &visitor.frame,
        return_url: picker.return_url.to_string(),
        options,
        cancel: picker.answer(key, &[])?,
    })?;
    Ok((Extension(FormTarget(picker.return_url.site())), choices).into_response())
}

pub async fn launch(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Form(form): Form<LaunchForm>,
) -> Result<Response> {
    let (Some(state), Some(token)) = (form.state, form.id_token) else {
        let code = shorten(form.error.as_deref().unwrap_or("id_token"), 40);
        return Err(Error::Invalid(
            say("error-no-launch").with("code", code).into(),
        ));
    };
    let launches = &app.connections.launches;
    let (person, assignment) = match launches.finish(&app.store, &state, &token).await? {
        Launched::Pick(picker) => return offer_assignments(&app, &visitor, &picker).await,
        Launched::Open { person, assignment } => (person, assignment),
    };
    let catalogue = app.publisher.catalogue();
    let next = assignment
        .and_then(|id| catalogue.assignment(&id))
        .map(|live| {
            let ending = if live.has_opened(Moment::now()) {
                ""
            } else {
                "/opening"
            };
            assignment::address(&live.stored.id) + ending
        });
    let arrival = Arrival {
        person,
        state,
        next: next.unwrap_or("/".to_owned()),
    };
    arrival::receive(&app, &visitor, &headers, arrival).await
}

pub async fn register(
    State(app): Shared,
    Extension(Visitor { frame, site, .. }): Extension<Visitor>,
    Path(link): Path<Secret>,
    Query(offer): Query<Offer>,
) -> Result<Response> {
    offer.accept(&app.store, &link, &site).await?;
    page(&RegisteredPage { frame })
}
