//! The messages of the grade service, and what each refusal of a grade means.

use std::time::Duration;

use jiff::Timestamp;
use rjudge_course::grading::{Assignment, Points};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::StatusCode;

use super::services::{Scope, ServiceError, Services};
use crate::error::{Error, Result};
use crate::remote::address::Address;
use crate::remote::http_client::{self, Call, Failure};
use crate::store::{AssignmentId, Column, Grade, Platform, Store};

const SCORE: &str = "application/vnd.ims.lis.v1.score+json";
const RESULTS: &str = "application/vnd.ims.lis.v2.resultcontainer+json";
const LINE_ITEM: &str = "application/vnd.ims.lis.v2.lineitem+json";
const LINE_ITEMS: &str = "application/vnd.ims.lis.v2.lineitemcontainer+json";

pub struct Score<'a> {
    pub subject: &'a str,
    pub grade: Grade,
    pub submitted: Option<Timestamp>,
    /// Whether the LMS has not been told of any submission yet.
    pub is_first: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ScoreError {
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error("Moodle fails on this grade alone, as it does when a grade is locked; unlock it there")]
    Locked,
    #[error(
        "Moodle keeps {0} instead, as it does when a grade is overridden; remove the override there"
    )]
    Overridden(Points),
}

impl ScoreError {
    pub fn remedy(&self) -> Remedy {
        match self {
            Self::Service(error) => remedy(error),
            Self::Locked => Remedy::TryAgain,
            Self::Overridden(_) => Remedy::GiveUp,
        }
    }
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

fn remedy(error: &ServiceError) -> Remedy {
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

/// Sends a final grade, or takes one back.
pub async fn send(
    services: &Services,
    platform: &Platform,
    column: &Column,
    score: Score<'_>,
) -> Result<(), ScoreError> {
    let address = column.url.with_segments(&["scores"]);
    let make = || Call::post(&address, SCORE, score.message().to_string());
    let sent = services.call(platform, Scope::Scores, make).await.map(drop);
    if !column.is_moodles() {
        return Ok(sent?);
    }
    // Moodle's answer does not tell whether it has taken the grade, so the grade is read back.
    match sent {
        Ok(()) => match read_back(services, platform, column, &score).await {
            Ok(Some(kept)) if Some(kept) != score.grade.points => Err(ScoreError::Overridden(kept)),
            _ => Ok(()),
        },
        Err(ServiceError::Call(Failure::Refused { status, .. }))
            if status == StatusCode::INTERNAL_SERVER_ERROR
                && read_back(services, platform, column, &score).await.is_ok() =>
        {
            Err(ScoreError::Locked)
        }
        Err(error) => Err(error.into()),
    }
}

impl Score<'_> {
    /// The timestamp is the time of sending, because both Canvas and Moodle refuse one from before
    /// their own last change.
    fn message(&self) -> Value {
        let now = Timestamp::now();
        let mut body = json!({
        "userId": self.subject,
        "timestamp": format!("{now:.3}"),
        "activityProgress": "Completed",
        "gradingProgress": "Pending",
        // Canvas needs one submission for a module's "must submit", and would count each
        // further one as another attempt.
        "https://canvas.instructure.com/lti/submission": { "new_submission": self.is_first },
        });
        if let Some(points) = self.grade.points {
            body["scoreGiven"] = json!(points);
            body["scoreMaximum"] = json!(self.grade.maximum);
            body["gradingProgress"] = json!("FullyGraded");
        }
        // Without this, Canvas would call work late that was regraded after the due date.
        if let Some(submitted) = self.submitted {
            body["submission"] = json!({ "submittedAt": format!("{:.3}", submitted.min(now)) });
        }
        body
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredResult {
    result_score: Option<f64>,
    result_maximum: Option<f64>,
}

/// Returns the grade that the LMS holds for the student, on the judge's scale.
async fn read_back(
    services: &Services,
    platform: &Platform,
    column: &Column,
    score: &Score<'_>,
) -> Result<Option<Points>> {
    let address = column
        .url
        .with_segments(&["results"])
        .with_query(&[("user_id", score.subject)]);
    let call = || Call::get(&address).accepting(RESULTS);
    let answer = services.call(platform, Scope::Results, call).await?;
    let results: Vec<StoredResult> = http_client::parse(&address, answer.body())?;
    let share = results
        .first()
        .and_then(|it| Some(it.result_score? / it.result_maximum.filter(|most| *most > 0.0)?));
    Ok(share.map(|share| Points::from(share * f64::from(score.grade.maximum))))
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
