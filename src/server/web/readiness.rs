//! The readiness check.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::Shared;
use super::messages::Refusal;
use crate::error::Result;

/// See that submissions can be stored, and are being judged
#[utoipa::path(get, path = "/readyz", tag = "readiness", security(()), responses(
    (status = 200, description = "They can, and they are"),
    (status = 503, body = Refusal, description = "A full disk, a broken toolchain, a lost broker or a stalled queue"),
))]
pub async fn readiness(State(app): Shared) -> Result<Response> {
    app.store.check().await?;
    let troubles = app.health()?.troubles();
    if troubles.is_empty() {
        return Ok("ready\n".into_response());
    }
    let sentences: Vec<String> = troubles.iter().map(ToString::to_string).collect();
    let error = sentences.join("; ");
    Ok((StatusCode::SERVICE_UNAVAILABLE, Json(Refusal { error })).into_response())
}
