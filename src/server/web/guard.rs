//! The checks before every route: first the role, then the size of the body, then the form's token.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Multipart, Request, State};
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::http::{Method, Uri, request};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Form, body};
use futures_util::StreamExt;
use rjudge_base::Bytes;
use serde::Deserialize;

use super::App;
use super::headers::header;
use super::idempotency::FormKey;
use super::pages::encoded;
use super::visitor::{Peer, Visitor};
use crate::error::{Error, Result};
use crate::language::say;

/// A body may take this long to arrive, plus the same again for each MiB of the route's limit.
const BODY_TIME: Duration = Duration::from_secs(15);
const DRAIN_TIME: Duration = Duration::from_secs(5);
const MAX_REFUSED_FORM: Bytes = Bytes::kib(16);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// Anyone may call the route, and no cookie is read or set.
    Anyone,
    /// The caller needs an API token, and handlers get the `User`. Cookies are ignored, so no other
    /// site can make a browser call these routes.
    TokenHolder,
    /// An LMS sends a browser here, perhaps with a form or in a frame. Handlers get a `Visitor`
    /// without a user, and must check a signature or a secret themselves.
    Platform,
    /// Handlers get the `Visitor`, who need not be logged in.
    Visitor,
    /// Handlers get the `Visitor` and the `User`.
    Member,
    /// The same, for an instructor or an assistant.
    Staff,
    Instructor,
}

#[derive(Clone)]
pub struct Gate {
    pub app: Arc<App>,
    pub caller: Caller,
    pub max_body: Bytes,
}

pub async fn admit(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let peer = Peer::of(&parts);
    parts.extensions.insert(peer);
    let visitor = match gate.caller {
        Caller::Anyone | Caller::TokenHolder => None,
        _ => match gate.app.visitor(&parts).await {
            Ok(visitor) if gate.caller == Caller::Platform => Some(visitor.embedded()),
            Ok(visitor) => Some(visitor),
            Err(error) => return error.into_response(),
        },
    };
    let method = parts.method.clone();
    let uri = parts.uri.clone();
    let mut response = match gate.pass(parts, body, visitor.as_ref(), next).await {
        Ok(response) => response,
        Err(Error::Unauthorized(_)) if visitor.is_some() && method == Method::GET => {
            login_redirect(&uri).into_response()
        }
        Err(error) => error.into_response(),
    };
    if let Some(visitor) = visitor {
        if visitor.has_new_cookie
            && gate.caller == Caller::Visitor
            && !response.headers().contains_key(SET_COOKIE)
        {
            response = (gate.app.set_cookie(&visitor.cookie), response).into_response();
        }
        response.extensions_mut().insert(visitor.frame);
    }
    response
}

/// Leads to the login page, and from there back to `uri`.
fn login_redirect(uri: &Uri) -> Redirect {
    match uri.path_and_query().map(|it| it.as_str()) {
        None | Some("/") => Redirect::to("/login"),
        Some(here) => Redirect::to(&format!("/login?next={}", encoded(here))),
    }
}

impl Gate {
    async fn pass(
        &self,
        mut request: request::Parts,
        body: Body,
        visitor: Option<&Visitor>,
        next: Next,
    ) -> Result<Response> {
        let role = self.check_role(&mut request, visitor).await;
        let form_sender =
            visitor.filter(|_| !request.method.is_safe() && self.caller != Caller::Platform);
        // A form may have ended the session that now sends it again, as a new password does. So a
        // small one is read even from a caller who is refused.
        let limit = match (&role, form_sender) {
            (Ok(()), _) => self.max_body,
            (Err(_), Some(_)) => MAX_REFUSED_FORM,
            (Err(_), None) => Bytes(0),
        };
        let bytes = read_body(body, limit).await;
        let bytes = bytes.map_err(|error| role.clone().err().unwrap_or(error))?;
        if let Some(visitor) = visitor {
            request.extensions.insert(visitor.clone());
        }
        let Some(sender) = form_sender else {
            role?;
            return Ok(next.run(Request::from_parts(request, bytes.into())).await);
        };
        let key = FormKey::of(&request, &bytes).await;
        let act = async {
            match role.and(check_form_token(&request, &bytes, sender).await) {
                Ok(()) => next.run(Request::from_parts(request, bytes.into())).await,
                Err(error) => error.into_response(),
            }
        };
        let Some(key) = key else {
            return Ok(act.await);
        };
        let reply = self.app.replies.act_once(key, &sender.cookie, act).await;
        reply.ok_or_else(stale_form)
    }

    async fn check_role(
        &self,
        request: &mut request::Parts,
        visitor: Option<&Visitor>,
    ) -> Result<()> {
        let user = match self.caller {
            Caller::Anyone | Caller::Platform | Caller::Visitor => return Ok(()),
            Caller::TokenHolder => self.app.token_holder(&request.headers).await?,
            Caller::Member | Caller::Staff | Caller::Instructor => visitor
                .and_then(|visitor| visitor.frame.user.clone())
                .ok_or(Error::Unauthorized(say("error-logged-out").into()))?,
        };
        if self.caller == Caller::Instructor && !user.is_instructor() {
            return Err(Error::Forbidden(say("error-for-instructors").into()));
        }
        if self.caller == Caller::Staff && !user.is_staff() {
            return Err(Error::Forbidden(
                "this is for instructors and assistants".into(),
            ));
        }
        request.extensions.insert(user);
        Ok(())
    }
}

async fn read_body(body: Body, limit: Bytes) -> Result<body::Bytes> {
    let mut chunks = body.into_data_stream();
    let mebibytes = limit.0 / Bytes::mib(1).0;
    let time = BODY_TIME * (1 + mebibytes as u32);
    let read = tokio::time::timeout(time, read_limited(&mut chunks, limit)).await;
    read.unwrap_or_else(|_| Err(Error::Invalid(say("error-slow-request").into())))
        .inspect_err(|_| {
            // Read the rest of the body, because a client that is cut off while sending cannot read
            // the refusal.
            tokio::spawn(tokio::time::timeout(DRAIN_TIME, chunks.count()));
        })
}

async fn read_limited(chunks: &mut body::BodyDataStream, limit: Bytes) -> Result<body::Bytes> {
    let mut bytes = Vec::new();
    // The size hint is the rest of the stated length, so most bodies that are too large are refused
    // before any byte is read.
    while bytes.len() as u64 + HttpBody::size_hint(chunks).lower() <= limit.0 {
        let Some(chunk) = chunks.next().await else {
            return Ok(bytes.into());
        };
        bytes.extend_from_slice(
            &chunk.map_err(|error| Error::Invalid(format!("the request broke off: {error}")))?,
        );
    }
    Err(Error::TooLarge(
        say("error-large-request").with("limit", limit).into(),
    ))
}

async fn form_token(request: &request::Parts, bytes: &body::Bytes) -> Option<String> {
    #[derive(Deserialize)]
    struct TokenField {
        csrf: String,
    }
    let copy = Request::from_parts(request.clone(), Body::from(bytes.clone()));
    if !header(&request.headers, CONTENT_TYPE)?.starts_with("multipart/") {
        return Form::<TokenField>::from_request(copy, &())
            .await
            .ok()
            .map(|form| form.0.csrf);
    }
    let mut fields = Multipart::from_request(copy, &()).await.ok()?;
    let first = fields.next_field().await.ok()??;
    if first.name() != Some("csrf") {
        return None;
    }
    first.text().await.ok()
}

async fn check_form_token(
    request: &request::Parts,
    bytes: &body::Bytes,
    visitor: &Visitor,
) -> Result<()> {
    let is_foreign = header(&request.headers, "sec-fetch-site")
        .is_some_and(|it| !matches!(it, "same-origin" | "none"));
    let token = form_token(request, bytes)
        .await
        .and_then(|token| blake3::Hash::from_hex(token).ok());
    if !is_foreign && token == Some(visitor.cookie.form_token()) {
        Ok(())
    } else {
        Err(stale_form())
    }
}

fn stale_form() -> Error {
    Error::Forbidden(say("error-stale-form").into())
}
