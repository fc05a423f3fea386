//! What an LMS must know about the judge, and dynamic registration, which tells it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::services::Scope;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::remote::address::{Address, Sites};
use crate::remote::http_client::{Call, Failure, JSON};
use crate::store::{Registration, Store};

pub const LOGIN_PATH: &str = "/lti/login";
pub const LAUNCH_PATH: &str = "/lti/launch";
pub const JWKS_PATH: &str = "/lti/jwks";
/// The target of a deep link. By it the login knows that it may stay in the LMS's frame.
pub const PICK_PATH: &str = "/lti/launch?pick=1";

const TOOL_CONFIGURATION: &str = "https://purl.imsglobal.org/spec/lti-tool-configuration";
const DESCRIPTION: &str = "Rust exercises, judged and graded";
const CANVAS_PLACEMENTS: [&str; 2] = ["assignment_selection", "link_selection"];

fn domain(site: &str) -> &str {
    site.split_once("://").map_or(site, |(_, domain)| domain)
}

/// Returns what to paste into Canvas's form for a developer key.
pub fn canvas_key(site: &str) -> Value {
    let placements = CANVAS_PLACEMENTS.map(|placement| {
        json!({
            "placement": placement,
            "message_type": "LtiDeepLinkingRequest",
            "target_link_uri": format!("{site}{PICK_PATH}"),
        })
    });
    json!({
        "title": "rjudge",
        "description": DESCRIPTION,
        "oidc_initiation_url": format!("{site}{LOGIN_PATH}"),
        "target_link_uri": format!("{site}{LAUNCH_PATH}"),
        "public_jwk_url": format!("{site}{JWKS_PATH}"),
        "scopes": Scope::ALL.map(Scope::uri),
        "extensions": [{
            "platform": "canvas.instructure.com",
            "domain": domain(site),
            // The judge needs names and the institution's ids, and no emails.
            "privacy_level": "name_only",
            "settings": { "text": "rjudge", "placements": placements },
        }],
    })
}

#[derive(Deserialize)]
struct Configuration {
    issuer: String,
    authorization_endpoint: Address,
    token_endpoint: Address,
    jwks_uri: Address,
    registration_endpoint: Address,
    #[serde(
        rename = "https://purl.imsglobal.org/spec/lti-platform-configuration",
        default
    )]
    lti: Value,
}

fn description_for(configuration: &Configuration, site: &str) -> Value {
    let mut picking = json!({
        "type": "LtiDeepLinkingRequest",
        "label": "rjudge",
        "target_link_uri": format!("{site}{PICK_PATH}"),
    });
    if configuration.lti["product_family_code"] == "canvas" {
        let long = CANVAS_PLACEMENTS.map(|it| format!("https://canvas.instructure.com/lti/{it}"));
        picking["placements"] = json!(long);
    }
    json!({
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "client_name": "rjudge",
        "initiate_login_uri": format!("{site}{LOGIN_PATH}"),
        "redirect_uris": [format!("{site}{LAUNCH_PATH}")],
        "jwks_uri": format!("{site}{JWKS_PATH}"),
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": Scope::ALL.map(Scope::uri).join(" "),
        TOOL_CONFIGURATION: {
            "domain": domain(site),
            "description": DESCRIPTION,
            "target_link_uri": format!("{site}{LAUNCH_PATH}"),
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            "messages": [picking],
            "https://canvas.instructure.com/lti/privacy_level": "name_only",
        },
    })
}

/// What an LMS adds to the one-time link when it opens it.
#[derive(Deserialize)]
pub struct Offer {
    pub openid_configuration: Option<String>,
    registration_token: Option<Secret>,
}

impl Offer {
    fn authorised(&self, call: Call) -> Call {
        match &self.registration_token {
            Some(token) => call.bearing(token),
            None => call,
        }
    }

    /// Registers the judge with the LMS, and the LMS with the judge. A failure leaves `link` usable.
    pub async fn accept(&self, store: &Store, link: &Secret, site: &str) -> Result<()> {
        let lms = store.site_of_registration_link(link).await?;
        let address = self.openid_configuration.as_ref().ok_or_else(|| {
            Error::Invalid("paste this link into your LMS's form for dynamic registration".into())
        })?;
        let address: Address = address.parse()?;
        let own_site = Sites::of([&lms]);
        let foreign = || {
            Error::Forbidden(format!(
                "this link is for {}, but the request names {}; make a link for that address",
                lms.site(),
                address.site()
            ))
        };
        // Hosted Canvas keeps the configuration on its issuer's site, and not on the school's.
        let is_own = own_site.contains(&address);
        if !is_own && address.is_loopback() != lms.is_loopback() {
            return Err(foreign());
        }
        let found = self
            .authorised(Call::get(&address))
            .json(&Sites::of([&address]))
            .await;
        let found: Configuration =
            found.map_err(|failure| if is_own { failure.into() } else { foreign() })?;
        let issuer: Address = found.issuer.parse()?;
        let is_issuers = Sites::of([&issuer]).contains(&address)
            && own_site.contains(&found.registration_endpoint);
        if !is_own && !is_issuers {
            return Err(foreign());
        }
        let endpoints = [
            &issuer,
            &found.authorization_endpoint,
            &found.token_endpoint,
            &found.jwks_uri,
        ];
        if !lms.is_loopback() && endpoints.iter().any(|it| it.is_loopback()) {
            return Err(Failure::malformed(&lms, "it names an address on this machine").into());
        }
        let description = description_for(&found, site).to_string();
        let answer: Value = self
            .authorised(Call::post(&found.registration_endpoint, JSON, description))
            .json(&own_site.clone().with(endpoints))
            .await?;
        let client_id = answer["client_id"].as_str();
        let client_id = client_id.ok_or_else(|| Failure::malformed(&lms, "it has no client id"))?;
        let registration = Registration {
            issuer: found.issuer,
            client_id: client_id.to_owned(),
            auth_url: found.authorization_endpoint,
            token_url: found.token_endpoint,
            jwks_url: found.jwks_uri,
            service_urls: own_site,
            // An LMS may deploy the tool again for the course, so the accepted launch names both.
            deployment_id: None,
            context_id: None,
        };
        store.spend_registration_link(link).await?;
        store.register_platform(None, &registration).await.map(drop)
    }
}
