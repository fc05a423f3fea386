//! What an LMS says in a launch, and about each member of its course.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::remote::address::Address;
use crate::sign_in::accounts::{Admission, Person};
use crate::store::{AssignmentId, Identity, PlatformId, Role};

const TEST_USER: &str = "/system/person#TestUser";

/// Reads an id that an LMS may write as a string or as a number.
fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(serde::de::Error::custom("an id must be a string")),
    }
}

#[derive(Deserialize)]
pub struct LaunchClaims {
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/message_type")]
    pub message_type: MessageType,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/version")]
    pub version: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/deployment_id")]
    #[serde(deserialize_with = "id")]
    pub deployment_id: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/roles")]
    pub roles: Vec<String>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/context")]
    pub context: Option<Titled>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/resource_link")]
    pub resource_link: Option<Titled>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/target_link_uri")]
    target_link_uri: Option<String>,
    /// This and `lis` are untyped, because PHP writes an empty object as an empty list.
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/custom", default)]
    custom: Value,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/lis", default)]
    lis: Value,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")]
    pub grades: Option<GradeService>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice")]
    pub roster: Option<RosterService>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings")]
    pub deep_linking: Option<DeepLinking>,
    #[serde(flatten)]
    pub names: Names,
}

#[derive(Deserialize)]
pub enum MessageType {
    LtiResourceLinkRequest,
    LtiDeepLinkingRequest,
}

#[derive(Deserialize)]
pub struct Titled {
    #[serde(deserialize_with = "id")]
    pub id: String,
    pub title: Option<String>,
}

/// The addresses are text here, so that a bad one costs the grades but not the launch.
#[derive(Deserialize)]
pub struct GradeService {
    pub lineitem: Option<String>,
    pub lineitems: Option<String>,
}

#[derive(Deserialize)]
pub struct RosterService {
    pub context_memberships_url: Option<String>,
}

#[derive(Deserialize)]
pub struct DeepLinking {
    pub deep_link_return_url: Address,
    pub accept_types: Vec<String>,
    pub data: Option<Value>,
}

#[derive(Deserialize)]
pub struct Names {
    name: Option<String>,
    given_name: Option<String>,
    family_name: Option<String>,
}

#[derive(Deserialize)]
pub struct RosterPage {
    pub members: Vec<ListedMember>,
}

#[derive(Deserialize)]
pub struct ListedMember {
    #[serde(deserialize_with = "id")]
    pub user_id: String,
    pub roles: Vec<String>,
    pub status: Option<String>,
    pub lis_person_sourcedid: Option<String>,
    #[serde(flatten)]
    pub names: Names,
}

impl Names {
    pub fn full_name(&self) -> String {
        let parts = [&self.given_name, &self.family_name].map(|part| part.as_deref());
        let joined = || parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        self.name.clone().unwrap_or_else(joined)
    }

    /// An LMS does not say whether it has verified an email, so the email is not used.
    pub fn person(
        &self,
        identity: Identity,
        sourced_id: Option<&str>,
        platform: PlatformId,
        role: Role,
        roles: &[String],
    ) -> Person {
        // Where a person has no such id, Canvas sends the name of its variable and Moodle nothing.
        let roster_id = sourced_id
            .map(str::trim)
            .filter(|id| !id.is_empty() && !id.starts_with('$'));
        Person {
            identity,
            full_name: self.full_name(),
            roster_id: roster_id.map(str::to_owned),
            verified_email: None,
            admission: Admission::Course(platform, role),
            is_test_student: roles.iter().any(|it| it.ends_with(TEST_USER)),
        }
    }
}

impl LaunchClaims {
    pub fn sourced_id(&self) -> Option<&str> {
        self.lis["person_sourcedid"].as_str()
    }

    /// Returns the assignment that the link names, in a custom parameter or in its address.
    pub fn assignment(&self) -> Option<AssignmentId> {
        let in_address = || {
            let target = url::Url::parse(self.target_link_uri.as_ref()?).ok()?;
            let in_query = target.query_pairs().find(|(name, _)| name == "assignment");
            let id = in_query.map(|(_, id)| id).or_else(|| {
                let escaped = target.path().strip_prefix("/assignments/")?;
                percent_encoding::percent_decode_str(escaped)
                    .decode_utf8()
                    .ok()
            });
            Some(id?.into_owned())
        };
        let custom = self.custom["assignment"].as_str().map(str::to_owned);
        custom
            .or_else(in_address)
            .filter(|id| !id.is_empty())
            .map(AssignmentId)
    }
}
