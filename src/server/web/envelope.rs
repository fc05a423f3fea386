//! What happens around every request: the log, the metrics, the security headers, and the form of
//! an error.

use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
    RETRY_AFTER, STRICT_TRANSPORT_SECURITY, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
    X_FRAME_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::messages::Refusal;
use super::visitor::{Frame, header};
use super::{Shared, pages};
use crate::base::shorten;
use crate::server::error::Error;

const MAX_MESSAGE_CHARS: usize = 4000;

impl Error {
    pub(super) fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooOften(..) => StatusCode::TOO_MANY_REQUESTS,
            Self::Host(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

/// An error starts as plain text, like axum's own refusals. [`wrap`] turns both into a page or
/// JSON.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = self.status();
        match self {
            Self::Host(_) => {
                tracing::error!(error = ?self, "a request failed");
                (
                    status,
                    "the server failed, and its log says why; try again in a moment",
                )
                    .into_response()
            }
            Self::TooOften(text, wait) => {
                (status, [(RETRY_AFTER, wait.as_secs().to_string())], text).into_response()
            }
            other => (status, other.to_string()).into_response(),
        }
    }
}

async fn render_error(response: Response, wants_json: bool) -> Response {
    let is_plain =
        header(response.headers(), CONTENT_TYPE).is_none_or(|kind| kind.starts_with("text/plain"));
    if response.status().as_u16() < 400 || !is_plain {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let text = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let error = match (
        shorten(&String::from_utf8_lossy(&text), MAX_MESSAGE_CHARS),
        parts.status,
    ) {
        (text, StatusCode::NOT_FOUND) if text.is_empty() => {
            "there is nothing at this address".to_owned()
        }
        (text, status) if text.is_empty() => {
            status.canonical_reason().unwrap_or_default().to_lowercase()
        }
        (text, _) => text,
    };
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    if !wants_json {
        let page = pages::error_page(
            parts.extensions.get::<Frame>().cloned(),
            parts.status,
            &error,
        );
        return (parts, page).into_response();
    }
    if parts.status == StatusCode::UNAUTHORIZED {
        parts
            .headers
            .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    (parts, Json(Refusal { error })).into_response()
}

fn secure(response: &mut Response, is_https: bool) {
    let nonce = response
        .extensions()
        .get::<Frame>()
        .map(|frame| format!(" 'nonce-{}'", frame.style_nonce));
    // Formulas are aligned by style attributes, of which the sanitiser lets only a few through.
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'{}; style-src-attr 'unsafe-inline'; \
         img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
        nonce.unwrap_or_default()
    );
    let defaults = [
        (CONTENT_SECURITY_POLICY, policy.as_str()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (X_FRAME_OPTIONS, "DENY"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in defaults
        .into_iter()
        .chain(is_https.then_some((STRICT_TRANSPORT_SECURITY, "max-age=31536000")))
    {
        if let Ok(value) = HeaderValue::from_str(value) {
            response.headers_mut().entry(name).or_insert(value);
        }
    }
}

pub async fn wrap(State(app): Shared, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    // The route's pattern is logged, never the path, which may hold a secret.
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("unknown", MatchedPath::as_str)
        .to_owned();
    let wants_json = request.uri().path().starts_with("/api/")
        || header(request.headers(), "accept")
            .is_some_and(|accepted| accepted.starts_with("application/json"));
    // The handler runs as its own task, so that it finishes even if the client leaves, and so that
    // a panic becomes an error response.
    let response = tokio::spawn(next.run(request)).await;
    let response = response.unwrap_or_else(|panic| Error::Host(panic.to_string()).into_response());
    let mut response = render_error(response, wants_json).await;
    secure(&mut response, app.is_https());
    let status = response.status().as_u16();
    let took = started.elapsed();
    app.metrics.count_request(&route, status, took);
    if method.is_safe() && status < 400 {
        tracing::debug!(%method, route, status, ms = took.as_millis() as u64, "request")
    } else {
        tracing::info!(%method, route, status, ms = took.as_millis() as u64, "request")
    }
    response
}
