//! The JSON API, its OpenAPI description, and the routes for monitoring.

use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::{Extension, Json, body};
use rjudge_engine::report::Audience;
use rjudge_problem::submission::EntryPoint;
use serde::Deserialize;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use super::json_body::parse;
use super::messages::{
    Account, NewSubmission, NewToken, ProblemSummary, Receipt, Refusal, Status, SubmissionState,
    Token,
};
use super::visitor::{Peer, token_in};
use super::{Shared, assignments_api, handouts_api};
use crate::error::{Error, Result};
use crate::grades;
use crate::jobs::job::Code;
use crate::published::bundle::Unpacked;
use crate::store::{CredentialKind, SubmissionId, User};

#[derive(OpenApi)]
#[openapi(
    info(title = "rjudge", description = "Submit Rust solutions and read their reports."),
    paths(
        submit, submission, problems, problem,
        handouts_api::statement, handouts_api::handout,
        assignments_api::assignments, assignments_api::start, assignments_api::grades,
        assignments_api::spend_slip_days,
        me, create_token, revoke_token, health, super::readiness::readiness,
        super::terminal_api::begin_login, super::terminal_api::finish_login,
    ),
    security(("token" = []))
)]
struct Description;

pub async fn description() -> impl IntoResponse {
    let mut description = Description::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description
        .components
        .get_or_insert_default()
        .add_security_scheme("token", bearer);
    Json(description)
}

/// Hand in a solution
#[utoipa::path(post, path = "/api/v1/submissions", request_body = NewSubmission, responses(
    (status = 202, body = Receipt, description = "It is on disk, and will be judged"),
    (status = "4XX", body = Refusal, description = "400 malformed, 401 no token, 403 closed or out of attempts or time, 404 no such problem, 413 too large, 429 too often"),
))]
pub async fn submit(
    State(app): Shared,
    Extension(user): Extension<User>,
    body: body::Bytes,
) -> Result<impl IntoResponse> {
    let new: NewSubmission = parse(&body, r#"{"problem": "stone-game", "source": "fn …"}"#)?;
    let code = Code {
        is_lossy: new.lossy,
        ..Code::new(new.file_name, &new.source, new.modules)?
    };
    let id = app.submit(&user, &new.problem, &code).await?;
    Ok((
        StatusCode::ACCEPTED,
        [(LOCATION, format!("/api/v1/submissions/{id}"))],
        Json(Receipt { id }),
    ))
}

#[derive(Deserialize)]
pub struct SubmissionQuery {
    #[serde(default)]
    redacted: bool,
}

/// Read a submission's state and report
#[utoipa::path(get, path = "/api/v1/submissions/{id}", params(
    ("id" = i64, Path),
    ("redacted" = Option<bool>, Query, description = "Gives an instructor the student's report, without hidden tests"),
), responses(
    (status = 200, body = SubmissionState, description = "Your own submission, or for an instructor anyone's"),
    (status = "4XX", body = Refusal, description = "401 no token, 404 not yours or not there"),
))]
pub async fn submission(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    Query(query): Query<SubmissionQuery>,
) -> Result<Json<SubmissionState>> {
    let id: SubmissionId = serde_json::from_str(&id)
        .map_err(|_| Error::NotFound("a submission's id is a number".into()))?;
    let submission = app.submission_for(&user, id).await?;
    let (status, progress) = app.progress_of(&submission).await?;
    let audience = if query.redacted {
        Audience::Student
    } else {
        user.audience()
    };
    let judged = if status == Status::Done {
        app.results_of(&submission, audience, 1).await?.pop()
    } else {
        None
    };
    let (problem_version, report) = judged
        .map(|judged| (judged.version.to_string(), judged.report))
        .unzip();
    let mut credits = Vec::new();
    if status == Status::Done {
        let term = app.term_for(&user).await?;
        credits = grades::credits(&app.store, &term, std::slice::from_ref(&submission))
            .await?
            .concat();
    }
    Ok(Json(SubmissionState {
        assignments: credits.into_iter().map(Into::into).collect(),
        id,
        status,
        problem: submission.problem_id,
        progress,
        problem_version,
        report,
    }))
}

#[derive(Deserialize)]
pub struct ProblemsQuery {
    #[serde(default)]
    lang: String,
}

fn summary(live: &Unpacked, language: &str) -> ProblemSummary {
    let about = &live.problem.about;
    let only_main = |names: Vec<String>| names.into_iter().filter(|it| it == "main").collect();
    ProblemSummary {
        id: live.problem.id().to_owned(),
        title: about.title.in_language(language).to_owned(),
        aliases: about.aliases.clone(),
        tags: about.tags.clone(),
        difficulty: about.difficulty,
        kind: live.problem.kind.name().to_owned(),
        entry_point: match live.problem.kind.entry_point() {
            // A crate's names may come from its reference, which is secret.
            EntryPoint::Crate(names) => EntryPoint::Crate(only_main(names)),
            EntryPoint::Package(names, files) => EntryPoint::Package(only_main(names), files),
            other => other,
        },
        signature: live.problem.codec().signature().map(ToString::to_string),
        version: live.version.to_string(),
    }
}

/// List the open problems
#[utoipa::path(get, path = "/api/v1/problems", params(
    ("lang" = Option<String>, Query, description = "The language of the titles, such as zh"),
), responses(
    (status = 200, body = Vec<ProblemSummary>, description = "By id"),
    (status = "4XX", body = Refusal, description = "401 no token"),
))]
pub async fn problems(
    State(app): Shared,
    Extension(user): Extension<User>,
    Query(query): Query<ProblemsQuery>,
) -> Result<Json<Vec<ProblemSummary>>> {
    let term = app.term_for(&user).await?;
    Ok(Json(
        term.problems()
            .map(|live| summary(live, &query.lang))
            .collect(),
    ))
}

/// Look up a problem by its id or an alias
#[utoipa::path(get, path = "/api/v1/problems/{id}", params(("id" = String, Path)), responses(
    (status = 200, body = ProblemSummary, description = "The problem"),
    (status = "4XX", body = Refusal, description = "401 no token, 404 not open or not there"),
))]
pub async fn problem(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Json<ProblemSummary>> {
    let live = app.open_problem(&user, &id).await?;
    Ok(Json(summary(&live, "")))
}

/// See whose token this is
#[utoipa::path(get, path = "/api/v1/me", responses(
    (status = 200, body = Account, description = "The account"),
    (status = "4XX", body = Refusal, description = "401 no token"),
))]
pub async fn me(Extension(user): Extension<User>) -> Json<Account> {
    Json(Account {
        name: user.name,
        role: user.role,
    })
}

/// Get a token for a name and a password
#[utoipa::path(post, path = "/api/v1/tokens", request_body = NewToken, security(()), responses(
    (status = 201, body = Token, description = "A token that lasts until it is revoked"),
    (status = "4XX", body = Refusal, description = "400 malformed, 401 wrong password, 429 too many tries"),
))]
pub async fn create_token(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    body: body::Bytes,
) -> Result<impl IntoResponse> {
    let new: NewToken = parse(&body, r#"{"name": "…", "password": "…"}"#)?;
    let user = app
        .authenticate(&new.name, new.password.into(), peer.address)
        .await?;
    let secret = app
        .store
        .issue(user.id, CredentialKind::Token, &new.label)
        .await?;
    Ok((
        StatusCode::CREATED,
        Json(Token {
            token: secret.expose().to_owned(),
        }),
    ))
}

/// Revoke the token of this request
#[utoipa::path(delete, path = "/api/v1/tokens/current", responses(
    (status = 204, description = "It is revoked"),
    (status = "4XX", body = Refusal, description = "401 no token"),
))]
pub async fn revoke_token(State(app): Shared, headers: HeaderMap) -> Result<StatusCode> {
    if let Some(token) = token_in(&headers) {
        app.store.revoke(&token).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// See that the server and its database answer
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "They do")))]
pub async fn health(State(app): Shared) -> Result<&'static str> {
    app.store.check().await.map(|()| "ok\n")
}

/// Serves the metrics to a client on this machine, or to one with an instructor's token.
pub async fn metrics(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let needs_token = !peer.is_local || token_in(&headers).is_some();
    if needs_token && !app.token_holder(&headers).await?.is_instructor() {
        return Err(Error::Forbidden("this is for instructors".into()));
    }
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok((
        [(CONTENT_TYPE, kind)],
        app.metrics.render(&app.store, &app.health()?).await?,
    ))
}
