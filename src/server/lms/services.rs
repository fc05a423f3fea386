//! Calls to an LMS's services, with the access tokens that they need.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use ureq::http::{Response, StatusCode};

use crate::common::locked::Locked;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::remote::http_client::{Call, Failure};
use crate::sign_in::ToolKey;
use crate::store::{Platform, PlatformId, Store};

const ASSERTION_LIFETIME: Duration = Duration::from_secs(300);
const MAX_TOKEN_LIFETIME: Duration = Duration::from_secs(3600);
/// A token is replaced this long before it expires.
const TOKEN_MARGIN: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Scores,
    Results,
    Columns,
    Roster,
}

impl Scope {
    pub const ALL: [Self; 4] = [Self::Scores, Self::Results, Self::Columns, Self::Roster];

    pub fn uri(self) -> &'static str {
        match self {
            Self::Scores => "https://purl.imsglobal.org/spec/lti-ags/scope/score",
            Self::Results => "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly",
            Self::Columns => "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem",
            Self::Roster => {
                "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    /// No call to this service can succeed at present.
    #[error("cannot get access to the LMS: {0}")]
    NoToken(Error),
    #[error("{0}")]
    Call(Failure),
}

impl From<ServiceError> for Error {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::NoToken(fault @ Self::Host(_)) => fault,
            other => Self::Outside(other.to_string()),
        }
    }
}

#[derive(Deserialize)]
struct Granted {
    access_token: Secret,
    /// Some servers write this number as a string.
    #[serde(default)]
    expires_in: Value,
    scope: Option<String>,
}

pub struct Services {
    store: Store,
    key: OnceCell<ToolKey>,
    tokens: Locked<HashMap<(PlatformId, Scope), (Secret, Instant)>>,
}

impl Services {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            key: OnceCell::new(),
            tokens: Locked::default(),
        }
    }

    pub async fn key(&self) -> Result<&ToolKey> {
        let load = || ToolKey::load(&self.store);
        self.key.get_or_try_init(load).await
    }

    async fn new_token(&self, platform: &Platform, scope: Scope) -> Result<Secret> {
        let known = &platform.registration;
        let claims = json!({
            "iss": known.client_id,
            "sub": known.client_id,
            "aud": known.token_url,
            "jti": Secret::generate()?.expose(),
        });
        let assertion = self.key().await?.sign(claims, ASSERTION_LIFETIME)?;
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair(
                "client_assertion_type",
                "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            )
            .append_pair("client_assertion", &assertion)
            .append_pair("scope", scope.uri())
            .finish();
        let granted: Granted =
            Call::post(&known.token_url, "application/x-www-form-urlencoded", form)
                .hiding(&assertion)
                .json(&known.sites())
                .await?;
        // Moodle gives a token for whichever of the scopes it allows, even if that is none.
        if let Some(all) = &granted.scope
            && !all.split(' ').any(|it| it == scope.uri())
        {
            return Err(Error::Outside(format!(
                "it does not grant {}; allow that service in the tool's settings",
                scope.uri()
            )));
        }
        let seconds = granted
            .expires_in
            .as_u64()
            .or_else(|| granted.expires_in.as_str()?.parse().ok());
        let lifetime = seconds.map_or(MAX_TOKEN_LIFETIME, Duration::from_secs);
        let usable = lifetime
            .min(MAX_TOKEN_LIFETIME)
            .saturating_sub(TOKEN_MARGIN);
        let entry = (granted.access_token.clone(), Instant::now() + usable);
        self.tokens.lock().insert((platform.id, scope), entry);
        Ok(granted.access_token)
    }

    /// Sends the call that `make` returns. If the LMS has revoked the token that was kept, it sends
    /// the call once more with a new token.
    pub async fn call(
        &self,
        platform: &Platform,
        scope: Scope,
        make: impl Fn() -> Call,
    ) -> Result<Response<Vec<u8>>, ServiceError> {
        let sites = platform.registration.sites();
        let kept = self.tokens.lock().get(&(platform.id, scope)).cloned();
        if let Some((token, _)) = kept.filter(|(_, until)| Instant::now() < *until) {
            match make().bearing(&token).send(&sites).await {
                Err(Failure::Refused { status, .. }) if status == StatusCode::UNAUTHORIZED => {}
                other => return other.map_err(ServiceError::Call),
            }
        }
        let token = self
            .new_token(platform, scope)
            .await
            .map_err(ServiceError::NoToken)?;
        let answer = make().bearing(&token).send(&sites).await;
        answer.map_err(ServiceError::Call)
    }
}
