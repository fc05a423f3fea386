//! What happens around every request: the log, the metrics, the security headers, and the form of
//! an error.

use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERER, REFERRER_POLICY,
    RETRY_AFTER, SET_COOKIE, STRICT_TRANSPORT_SECURITY, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
    X_FRAME_OPTIONS,
};
use axum::http::{HeaderValue, Method, StatusCode, Uri, request};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use rjudge_base::shorten;

use super::headers::header;
use super::locale::Locale;
use super::messages::Refusal;
use super::visitor::{FormTarget, Frame};
use super::{App, Shared, pages};
use crate::error::Error;
use crate::language::say;

const MAX_MESSAGE_CHARS: usize = 4000;

/// Marks a refusal whose text is written for people.
#[derive(Clone)]
struct OwnWords;

impl Error {
    pub(super) fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooOften(..) => StatusCode::TOO_MANY_REQUESTS,
            Self::Outside(_) => StatusCode::BAD_GATEWAY,
            Self::Host(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

/// An error starts as plain text, like axum's own refusals. [`wrap`] turns both into a page or
/// JSON.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = self.status();
        let mut response = match self {
            Self::Host(_) => {
                tracing::error!(error = ?self, "a request failed");
                (status, say("error-host").to_string()).into_response()
            }
            Self::TooOften(text, wait) => {
                (status, [(RETRY_AFTER, wait.as_secs().to_string())], text).into_response()
            }
            other => (status, other.to_string()).into_response(),
        };
        response.extensions_mut().insert(OwnWords);
        response
    }
}

/// The page that holds the form which is sent to `path`.
fn page_of_form(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').skip(1).collect();
    match parts[..] {
        ["account", ..] => "/account".to_owned(),
        ["teach", "people" | "invitations" | "roster" | "rosters", ..] => {
            "/teach/people".to_owned()
        }
        ["teach", "submissions", id, ..] => format!("/submissions/{id}"),
        ["teach", part @ ("lms" | "sign-in"), ..] => format!("/teach/{part}"),
        ["teach", ..] => "/teach/catalogue".to_owned(),
        [
            kind @ ("problems" | "submissions" | "assignments"),
            id,
            _,
            ..,
        ] => format!("/{kind}/{id}"),
        _ => "/".to_owned(),
    }
}

fn wants_json(request: &request::Parts) -> bool {
    request.uri.path().starts_with("/api/")
        || header(&request.headers, "accept")
            .is_some_and(|accepted| accepted.starts_with("application/json"))
}

/// Only the path and the query are kept, so that the link cannot lead to another site.
fn referring_page(request: &request::Parts) -> Option<String> {
    let address: Uri = request.headers.get(REFERER)?.to_str().ok()?.parse().ok()?;
    let is_own = request
        .headers
        .get("sec-fetch-site")
        .is_none_or(|site| site == "same-origin");
    let page = address.path_and_query()?.as_str();
    let is_local = is_own && !page.starts_with("//") && !page.contains('\\');
    is_local.then(|| page.to_owned())
}

async fn render_error(app: &App, request: &request::Parts, response: Response) -> Response {
    let is_plain =
        header(response.headers(), CONTENT_TYPE).is_none_or(|kind| kind.starts_with("text/plain"));
    if response.status().as_u16() < 400 || !is_plain {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let is_visit = request.method == Method::GET && !wants_json(request);
    // A browser keeps the address of a form's result, and may open it again as a page.
    if is_visit && parts.status == StatusCode::METHOD_NOT_ALLOWED {
        return Redirect::to(&page_of_form(request.uri.path())).into_response();
    }
    let text = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let text = shorten(&String::from_utf8_lossy(&text), MAX_MESSAGE_CHARS);
    // What the web framework said becomes the details, as only a programmer can use it.
    let (message, details) = if parts.extensions.get::<OwnWords>().is_some() {
        (text, String::new())
    } else if parts.status == StatusCode::NOT_FOUND {
        (say("error-no-page").into(), text)
    } else {
        (say("error-malformed").into(), text)
    };
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    if !wants_json(request) {
        let frame = match parts.extensions.get::<Frame>() {
            Some(frame) => Some(frame.clone()),
            None => app.visitor(request).await.ok().map(|it| it.frame),
        };
        let page = pages::error_page(
            frame,
            parts.status,
            &message,
            &details,
            referring_page(request),
        );
        return (parts, page).into_response();
    }
    if parts.status == StatusCode::UNAUTHORIZED {
        parts
            .headers
            .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    let error = match parts.status {
        StatusCode::METHOD_NOT_ALLOWED => "method not allowed".to_owned(),
        _ if details.is_empty() => message,
        _ => details,
    };
    (parts, Json(Refusal { error })).into_response()
}

fn secure(response: &mut Response, is_https: bool) {
    let frame = response.extensions().get::<Frame>();
    let nonce = frame.map(|frame| format!(" 'nonce-{}'", frame.style_nonce));
    let is_embeddable = frame.is_some_and(|frame| frame.is_embeddable);
    let ancestors = if is_embeddable { "*" } else { "'none'" };
    let form_target = response
        .extensions()
        .get::<FormTarget>()
        .map(|FormTarget(site)| format!(" {site}"));
    // Formulas are aligned by style attributes, of which the sanitiser lets only a few through.
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'{}; style-src-attr 'unsafe-inline'; \
         img-src 'self' data:; connect-src 'self'; form-action 'self'{}; base-uri 'none'; frame-ancestors {ancestors}",
        nonce.unwrap_or_default(),
        form_target.unwrap_or_default()
    );
    let defaults = [
        (CONTENT_SECURITY_POLICY, policy.as_str()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in defaults
        .into_iter()
        .chain((!is_embeddable).then_some((X_FRAME_OPTIONS, "DENY")))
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
    let (head, body) = request.into_parts();
    let locale = Locale::of(&head);
    let handle = next.run(Request::from_parts(head.clone(), body));
    let respond = async {
        // The handler runs as its own task, so that it finishes even if the client leaves, and so
        // that a panic becomes an error response.
        let response = tokio::spawn(locale.language.during(handle)).await;
        let response =
            response.unwrap_or_else(|panic| Error::Host(panic.to_string()).into_response());
        render_error(&app, &head, response).await
    };
    let mut response = locale.language.during(respond).await;
    if let Some(cookie) = locale.cookie(app.is_https()) {
        response.headers_mut().append(SET_COOKIE, cookie);
    }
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
