//! Deep linking, by which an instructor puts an assignment into the LMS's course.

use std::time::Duration;

use rjudge_course::grading::Assignment;
use serde_json::{Value, json};

use super::claims::LaunchClaims;
use super::registration::LAUNCH_PATH;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::remote::address::Address;
use crate::sign_in::ToolKey;
use crate::store::{Platform, Role};

/// How long an instructor has to choose.
const ANSWER_LIFETIME: Duration = Duration::from_secs(1800);

/// An LMS's question: which assignment should this link open?
pub struct Picker {
    pub return_url: Address,
    /// The claims that every answer has.
    envelope: Value,
}

impl Picker {
    pub(super) fn new(platform: &Platform, role: Role, claims: LaunchClaims) -> Result<Self> {
        if role != Role::Instructor {
            return Err(Error::Forbidden(
                "only an instructor of the course can choose an assignment".into(),
            ));
        }
        let settings = claims
            .deep_linking
            .filter(|it| it.accept_types.iter().any(|kind| kind == "ltiResourceLink"))
            .ok_or_else(|| {
                Error::Invalid(
                    "the LMS takes no link to a tool here; add the judge as an assignment".into(),
                )
            })?;
        let mut envelope = json!({
            "iss": platform.registration.client_id,
            "aud": platform.registration.issuer,
            "https://purl.imsglobal.org/spec/lti/claim/message_type": "LtiDeepLinkingResponse",
            "https://purl.imsglobal.org/spec/lti/claim/version": "1.3.0",
            "https://purl.imsglobal.org/spec/lti/claim/deployment_id": claims.deployment_id,
        });
        if let Some(data) = settings.data {
            envelope["https://purl.imsglobal.org/spec/lti-dl/claim/data"] = data;
        }
        Ok(Self {
            return_url: settings.deep_link_return_url,
            envelope,
        })
    }

    /// Signs the answer that names `items`, which is empty if the instructor cancels.
    pub fn answer(&self, key: &ToolKey, items: &[Value]) -> Result<String> {
        let mut claims = self.envelope.clone();
        claims["nonce"] = Secret::generate()?.expose().into();
        claims["https://purl.imsglobal.org/spec/lti-dl/claim/content_items"] = items.into();
        key.sign(claims, ANSWER_LIFETIME)
    }
}

/// Describes a link that opens the assignment in a new window, with a column for its grades.
pub fn item(site: &str, id: &str, assignment: &Assignment) -> Value {
    let escaped: String = url::form_urlencoded::byte_serialize(id.as_bytes()).collect();
    let mut item = json!({
        "type": "ltiResourceLink",
        "title": assignment.title,
        // The id is given twice, so that the link still works if an LMS keeps only one of them.
        "url": format!("{site}{LAUNCH_PATH}?assignment={escaped}"),
        "custom": { "assignment": id },
        "window": { "targetName": "_blank" },
    });
    let points = f64::from(assignment.points());
    if points > 0.0 {
        item["lineItem"] =
            json!({ "scoreMaximum": points, "label": assignment.title, "resourceId": id });
    }
    item
}
