//! The two requests of a launch: the LMS asks for a login, then posts a signed token.

use rjudge_base::shorten;
use serde::Deserialize;

use super::claims::{LaunchClaims, MessageType};
use super::deep_link::Picker;
use super::registration::{LAUNCH_PATH, PICK_PATH};
use super::roles::course_role;
use crate::common::expiring_map::Expiring;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;
use crate::remote::address::Address;
use crate::sign_in::accounts::{Person, one_line};
use crate::sign_in::{Expected, IdTokens};
use crate::store::{AssignmentId, Course, Platform, PlatformId, Role, Store, check_outside_id};

/// Anyone can send this request, so nothing in it is believed.
#[derive(Deserialize)]
pub struct LoginRequest {
    iss: String,
    login_hint: String,
    client_id: Option<String>,
    lti_deployment_id: Option<String>,
    lti_message_hint: Option<String>,
    target_link_uri: Option<String>,
}

pub enum Launched {
    Open {
        person: Person,
        assignment: Option<AssignmentId>,
    },
    Pick(Picker),
}

struct PendingLaunch {
    platform: PlatformId,
    nonce: Secret,
}

#[derive(Default)]
pub struct Launches {
    attempts: Expiring<PendingLaunch>,
    id_tokens: IdTokens,
}

impl LoginRequest {
    /// Tells whether an instructor is about to pick an assignment, which needs no cookie.
    pub fn is_for_picking(&self) -> bool {
        let target = self.target_link_uri.as_ref();
        target.is_some_and(|target| target.ends_with(PICK_PATH))
    }

    /// Returns the query that repeats this request.
    pub fn query(&self) -> String {
        let fields = [
            ("iss", Some(&self.iss)),
            ("login_hint", Some(&self.login_hint)),
            ("client_id", self.client_id.as_ref()),
            ("lti_deployment_id", self.lti_deployment_id.as_ref()),
            ("lti_message_hint", self.lti_message_hint.as_ref()),
            ("target_link_uri", self.target_link_uri.as_ref()),
        ];
        let present = fields
            .iter()
            .filter_map(|(name, value)| Some((name, (*value)?)));
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(present)
            .finish()
    }

    pub async fn platform(&self, store: &Store) -> Result<Platform> {
        let mut fitting = store.platforms().await?;
        fitting.retain(|platform| {
            let known = &platform.registration;
            known.issuer == self.iss && self.client_id.iter().all(|id| *id == known.client_id)
        });
        if fitting.len() > 1 {
            fitting.retain(|it| it.registration.deployment_id == self.lti_deployment_id);
        }
        let only: Result<[Platform; 1], _> = fitting.try_into();
        only.map(|[platform]| platform).map_err(|_| {
            let client = self.client_id.as_deref().unwrap_or_default();
            let message = say("error-unknown-lms")
                .with("issuer", shorten(&self.iss, 100))
                .with("client", shorten(client, 100));
            Error::Invalid(message.into())
        })
    }
}

fn course_of(claims: &LaunchClaims) -> Result<Course> {
    check_outside_id("deployment id", &claims.deployment_id)?;
    let context = claims.context.as_ref();
    if let Some(context) = context {
        check_outside_id("course id", &context.id)?;
    }
    Ok(Course {
        deployment_id: claims.deployment_id.clone(),
        context_id: context.map(|it| it.id.clone()).unwrap_or_default(),
        context_title: one_line(context.and_then(|it| it.title.as_deref()).unwrap_or("")),
    })
}

/// Refuses a launch from any course but the platform's own, and returns the user's role in that.
async fn admit(store: &Store, platform: &Platform, claims: &LaunchClaims) -> Result<Role> {
    let course = course_of(claims)?;
    let known = &platform.registration;
    let foreign = || {
        tracing::warn!(
            deployment = course.deployment_id,
            context = course.context_id,
            "refused a launch from another course"
        );
        Error::Forbidden(say("error-another-course").into())
    };
    let differs = |known: &Option<String>, id: &str| known.as_ref().is_some_and(|it| it != id);
    if differs(&known.deployment_id, &course.deployment_id)
        || differs(&known.context_id, &course.context_id)
    {
        return Err(foreign());
    }
    let role = course_role(&claims.roles)
        .ok_or_else(|| Error::Forbidden(say("error-not-a-member").into()))?;
    let is_instructor = role == Role::Instructor;
    if known.context_id.is_none() && !is_instructor {
        return Err(Error::Forbidden(say("error-no-course").into()));
    }
    if known.context_id.is_none() {
        let name = one_line(&claims.names.full_name());
        store.request_course(platform.id, &course, &name).await?;
        return Err(Error::Forbidden(
            "one step is left: log in to the judge as an instructor, and accept this course on \
             its LMS page; then try again"
                .into(),
        ));
    }
    if is_instructor && !store.bind_course(None, platform.id, &course).await? {
        return Err(foreign());
    }
    Ok(role)
}

fn service_address(text: Option<&String>) -> Option<Address> {
    let parsed = text.filter(|text| !text.is_empty())?.parse::<Address>();
    parsed
        .inspect_err(|error| tracing::warn!(%error, "cannot use a service of the LMS"))
        .ok()
}

impl Launches {
    /// Returns where to send the browser, so that the LMS signs a token for this `state`.
    pub fn begin(
        &self,
        platform: &Platform,
        request: &LoginRequest,
        site: &str,
        state: &Secret,
    ) -> Result<Address> {
        let nonce = Secret::generate()?;
        let mut address = platform.registration.auth_url.with_query(&[
            ("scope", "openid"),
            ("response_type", "id_token"),
            ("response_mode", "form_post"),
            ("prompt", "none"),
            ("client_id", &platform.registration.client_id),
            ("redirect_uri", &format!("{site}{LAUNCH_PATH}")),
            ("state", state.expose()),
            ("nonce", nonce.expose()),
            ("login_hint", &request.login_hint),
        ]);
        if let Some(hint) = &request.lti_message_hint {
            address = address.with_query(&[("lti_message_hint", hint)]);
        }
        let platform = platform.id;
        self.attempts
            .put(state, PendingLaunch { platform, nonce })?;
        Ok(address)
    }

    /// Checks a launch, and keeps what it tells about the course. Each `state` works once.
    pub async fn finish(&self, store: &Store, state: &Secret, token: &Secret) -> Result<Launched> {
        let attempt = self
            .attempts
            .take(state)
            .ok_or_else(|| Error::Unauthorized(say("error-spent-launch").into()))?;
        let platform = store.platform(attempt.platform).await?;
        let expected = Expected {
            issuer: &platform.registration.issuer,
            client_id: &platform.registration.client_id,
            nonce: attempt.nonce.expose(),
            jwks_url: &platform.registration.jwks_url,
        };
        let (identity, claims) = self.id_tokens.verify(token, expected).await?;
        let unusable = |why: &str| Error::Invalid(format!("the LMS sent no LTI 1.3 launch: {why}"));
        let claims: LaunchClaims = serde_json::from_value(claims)
            .map_err(|error| unusable(&shorten(&error.to_string(), 200)))?;
        if claims.version != "1.3.0" {
            return Err(unusable("it has another version"));
        }
        let link = match (&claims.message_type, &claims.resource_link) {
            (MessageType::LtiDeepLinkingRequest, _) => None,
            (MessageType::LtiResourceLinkRequest, Some(link)) => Some(link),
            (MessageType::LtiResourceLinkRequest, None) => {
                return Err(unusable("it names no link"));
            }
        };
        let role = admit(store, &platform, &claims).await?;

        let grades = claims.grades.as_ref();
        let roster = claims.roster.as_ref();
        let members_url =
            service_address(roster.and_then(|it| it.context_memberships_url.as_ref()));
        let columns_url = service_address(grades.and_then(|it| it.lineitems.as_ref()));
        store
            .note_services(platform.id, members_url.as_ref(), columns_url.as_ref())
            .await?;
        let Some(link) = link else {
            return Picker::new(&platform, role, claims).map(Launched::Pick);
        };
        let mut assignment = claims.assignment();
        if let Some(url) = service_address(grades.and_then(|it| it.lineitem.as_ref())) {
            let title = one_line(link.title.as_deref().unwrap_or_default());
            let column = store.note_column(platform.id, &url, &title, assignment.as_ref());
            assignment = column.await?.assignment_id;
        }
        let person = claims.names.person(
            identity,
            claims.sourced_id(),
            platform.id,
            role,
            &claims.roles,
        );
        Ok(Launched::Open { person, assignment })
    }
}
