//! The messages of the grade service, and what each refusal of a grade means.

use std::time::Duration;

use jiff::Timestamp;
use rjudge_course::grading::Assignment;
use serde::Deserialize;
use serde_json::json;
use ureq::http::StatusCode;

use super::services::{Scope, ServiceError, Services};
use crate::error::{Error, Result};
use crate::remote::address::Address;
use crate::remote::http_client::{self, Call, Failure};
use crate::store::{AssignmentId, Column, Grade, Platform, Store};

const SCORE: &str = "application/vnd.ims.lis.v1.score+json";
const LINE_ITEM: &str = "application/vnd.ims.lis.v2.lineitem+json";
const LINE_ITEMS: &str = "application/vnd.ims.lis.v2.lineitemcontainer+json";

pub struct Score<'a> {
    pub subject: &'a str,
    pub grade: Grade,
    pub submitted: Option<Timestamp>,
}

/// What to do after a grade has failed to arrive.
pub enum Remedy {
    /// The LMS is down or busy. Send it nothing for a while, and never give up.
    Wait(Option<Duration>),
    /// It may be a matter of the two clocks, so try a few more times.
    TryAgain,
    /// A person must change something first.
    GiveUp,
}

pub fn remedy(error: &ServiceError) -> Remedy {
    let (status, reason, retry_after) = match error {
        ServiceError::NoToken(_) | ServiceError::Call(Failure::Unreachable { .. }) => {
            return Remedy::Wait(None);
        }
        ServiceError::Call(Failure::Unregistered { .. } | Failure::Malformed { .. }) => {
            return Remedy::GiveUp;
        }
        ServiceError::Call(Failure::Refused {
            status,
            reason,
            retry_after,
            ..
        }) => (*status, reason, *retry_after),
    };
    match status {
        _ if status.is_server_error() => Remedy::Wait(retry_after),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => Remedy::Wait(retry_after),
        // Canvas has throttled with this status too.
        StatusCode::FORBIDDEN if reason.contains("Rate Limit") => Remedy::Wait(retry_after),
        // Canvas and Moodle answer these if the grade has changed after the score's timestamp.
        StatusCode::BAD_REQUEST | StatusCode::CONFLICT => Remedy::TryAgain,
        StatusCode::UNAUTHORIZED => Remedy::TryAgain,
        _ => Remedy::GiveUp,
    }
}

/// Sends a final grade. Its timestamp is the time of sending, because both Canvas and Moodle refuse
/// one from before their own last change.
pub async fn send(
    services: &Services,
    platform: &Platform,
    column: &Column,
    score: Score<'_>,
) -> Result<(), ServiceError> {
    let address = column.url.with_segments(&["scores"]);
    let make = || {
        let now = Timestamp::now();
        let mut body = json!({
            "userId": score.subject,
            "scoreGiven": score.grade.points,
            "scoreMaximum": score.grade.maximum,
            "timestamp": format!("{now:.3}"),
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
            // Without this, Canvas would count each rejudge as another attempt.
            "https://canvas.instructure.com/lti/submission": { "new_submission": false },
        });
        // Without this, Canvas would call work late that was regraded after the due date.
        if let Some(submitted) = score.submitted {
            body["submission"] = json!({ "submittedAt": format!("{:.3}", submitted.min(now)) });
        }
        Call::post(&address, SCORE, body.to_string())
    };
    services.call(platform, Scope::Scores, make).await.map(drop)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineItem {
    id: Address,
    resource_id: Option<String>,
}

/// Adds a column for an assignment to the LMS's gradebook, or finds the one that it has already.
pub async fn create_column(
    store: &Store,
    services: &Services,
    platform: &Platform,
    id: &AssignmentId,
    assignment: &Assignment,
) -> Result<()> {
    let columns_url = platform.columns_url.as_ref().ok_or_else(|| {
        Error::Invalid(
            "the LMS has not offered its gradebook; open the judge from the course".into(),
        )
    })?;
    let search = columns_url.with_query(&[("resource_id", id)]);
    let list = || Call::get(&search).accepting(LINE_ITEMS);
    let listed = services.call(platform, Scope::Columns, list).await?;
    let mut items: Vec<LineItem> = http_client::parse(columns_url, listed.body())?;
    items.retain(|item| item.resource_id.as_deref() == Some(&**id));
    if items.is_empty() {
        let body = json!({
            "label": assignment.title,
            "scoreMaximum": assignment.points(),
            "resourceId": id,
        });
        let create = || Call::post(columns_url, LINE_ITEM, body.to_string()).accepting(LINE_ITEM);
        let created = services.call(platform, Scope::Columns, create).await?;
        items.push(http_client::parse(columns_url, created.body())?);
    }
    for item in items {
        store
            .note_column(platform.id, &item.id, &assignment.title, Some(id))
            .await?;
    }
    Ok(())
}
