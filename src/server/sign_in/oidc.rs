//! OpenID Connect: discovery, and the code flow with PKCE.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
    BasicTokenType,
};
use oauth2::{
    AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointNotSet, EndpointSet, ExtraTokenFields, HttpRequest, HttpResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, StandardRevocableToken,
    StandardTokenResponse, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Mutex;

use super::accounts::{Admission, Person, one_line};
use super::id_token::{Expected, IdTokens};
use crate::common::expiring_map::Expiring;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;
use crate::remote::address::{Address, Sites};
use crate::remote::http_client::{self, Call, Failure};
use crate::store::{Identity, Provider, Store, User, check_outside_id};

pub const CALLBACK_PATH: &str = "/login/sso/callback";
const DISCOVERY_LIFETIME: Duration = Duration::from_secs(3600);
/// A provider that is down is asked again only this often.
const DISCOVERY_RETRY: Duration = Duration::from_secs(2);
const GOOGLE: &str = "https://accounts.google.com";
const MAX_DOMAINS: usize = 20;

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: Address,
    token_endpoint: Address,
    jwks_uri: Address,
    userinfo_endpoint: Option<Address>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize)]
struct IdTokenField {
    id_token: String,
}

/// `oauth2` demands this trait, and the token must not reach a log.
impl std::fmt::Debug for IdTokenField {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IdTokenField").finish_non_exhaustive()
    }
}

impl ExtraTokenFields for IdTokenField {}

type Client<HasUrls = EndpointSet> = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdTokenField, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    HasUrls,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    HasUrls,
>;

/// Lets `oauth2` make its one request within the limits of every outside call.
struct TokenEndpoint(Address);

impl<'c> AsyncHttpClient<'c> for TokenEndpoint {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async {
            let mut answer = http_client::exchange(&self.0, request, &Sites::of([&self.0])).await?;
            // Entra writes the lifetime as a string, which `oauth2` refuses. The token is used at once.
            if let Ok(Value::Object(mut fields)) = serde_json::from_slice(answer.body()) {
                fields.remove("expires_in");
                *answer.body_mut() = Value::Object(fields).to_string().into_bytes();
            }
            Ok(answer)
        })
    }
}

impl Discovery {
    async fn fetch(issuer: &str) -> Result<Self> {
        let home: Address = issuer.parse()?;
        let address = home.with_segments(&[".well-known", "openid-configuration"]);
        let found: Self = Call::get(&address).json(&Sites::of([&home])).await?;
        if found.issuer.trim_end_matches('/') != issuer.trim_end_matches('/') {
            let why = format!("it names another issuer, {}", found.issuer);
            return Err(Failure::malformed(&home, why).into());
        }
        if !home.is_loopback() && found.called_endpoints().any(Address::is_loopback) {
            return Err(Failure::malformed(&home, "it names an address on this machine").into());
        }
        Ok(found)
    }

    fn called_endpoints(&self) -> impl Iterator<Item = &Address> {
        [&self.token_endpoint, &self.jwks_uri]
            .into_iter()
            .chain(&self.userinfo_endpoint)
    }

    fn client(&self, provider: &Provider, site: &str) -> Result<Client> {
        let callback = RedirectUrl::new(format!("{site}{CALLBACK_PATH}"))
            .map_err(|error| Error::Invalid(format!("the judge's address is wrong: {error}")))?;
        let mut client = Client::<EndpointNotSet>::new(ClientId::new(provider.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(self.authorization_endpoint.url().clone()))
            .set_token_uri(TokenUrl::from_url(self.token_endpoint.url().clone()))
            .set_redirect_uri(callback);
        if let Some(secret) = &provider.client_secret {
            client = client.set_client_secret(ClientSecret::new(secret.clone()));
        }
        let methods = self.token_endpoint_auth_methods_supported.as_ref();
        if methods.is_some_and(|all| !all.iter().any(|it| it == "client_secret_basic")) {
            client = client.set_auth_type(AuthType::RequestBody);
        }
        Ok(client)
    }
}

/// Reads domains with spaces or commas between them, each with or without an `@`.
pub fn parse_domains(text: &str) -> Result<Vec<String>> {
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
    let mut domains = Vec::new();
    for word in words.filter(|word| !word.is_empty()) {
        let domain = word.trim_start_matches('@').to_lowercase();
        let is_plain = |letter: char| letter.is_alphanumeric() || ".-".contains(letter);
        if !domain.contains('.') || !domain.chars().all(is_plain) || domains.len() == MAX_DOMAINS {
            return Err(Error::Invalid(format!(
                "cannot use the domain `{}`; write up to {MAX_DOMAINS} domains like example.edu",
                one_line(word)
            )));
        }
        domains.push(domain);
    }
    Ok(domains)
}

/// Stores `provider`, after checking that it answers as one.
pub async fn register(store: &Store, author: Option<&User>, provider: Provider) -> Result<()> {
    check_outside_id("client id", &provider.client_id)?;
    if let Some(claim) = &provider.id_claim {
        check_outside_id("id claim", claim)?;
    }
    check_outside_id("name on the login page", &provider.label)?;
    let issuer = provider
        .issuer
        .trim()
        .trim_end_matches("/.well-known/openid-configuration");
    let issuer = Discovery::fetch(issuer).await?.issuer;
    store
        .set_provider(author, Some(&Provider { issuer, ..provider }))
        .await
}

/// Google calls an address verified if its owner once had it, so it vouches only for Gmail and for
/// the domain that it hosts.
fn vouches_for(issuer: &str, email: &str, hosted_domain: Option<&str>) -> bool {
    let domain = email.rsplit('@').next().unwrap_or_default();
    let mut own = ["gmail.com", "googlemail.com"]
        .into_iter()
        .chain(hosted_domain);
    issuer != GOOGLE || own.any(|it| it.eq_ignore_ascii_case(domain))
}

fn person(provider: &Provider, identity: Identity, claims: &Value) -> Person {
    let text = |claim: &str| {
        claims[claim]
            .as_str()
            .filter(|text| !text.trim().is_empty())
    };
    // Some providers write the flag as a string.
    let is_verified = claims["email_verified"] == true || claims["email_verified"] == "true";
    let verified_email = text("email")
        .filter(|email| is_verified && vouches_for(&provider.issuer, email, text("hd")));
    let domain = verified_email.and_then(|email| email.rsplit_once('@'));
    let is_in_domain =
        domain.is_some_and(|(_, domain)| provider.domains.contains(&domain.to_lowercase()));
    let roster_id = provider
        .id_claim
        .as_ref()
        .and_then(|claim| match &claims[claim] {
            Value::Number(number) => Some(number.to_string()),
            _ if claim == "email" => verified_email.map(str::to_owned),
            _ => text(claim).map(str::to_owned),
        });
    Person {
        identity,
        full_name: text("name").unwrap_or_default().to_owned(),
        roster_id,
        verified_email: verified_email.map(str::to_owned),
        admission: if is_in_domain {
            Admission::Domain
        } else {
            Admission::RosterOnly
        },
        is_test_student: false,
    }
}

/// A browser that has been sent to the provider.
struct PendingSignIn {
    discovery: Arc<Discovery>,
    nonce: Secret,
    verifier: PkceCodeVerifier,
    next: String,
}

struct Discovered {
    issuer: String,
    until: Instant,
    outcome: Result<Arc<Discovery>>,
}

#[derive(Default)]
pub struct SingleSignOn {
    discovered: Mutex<Option<Discovered>>,
    attempts: Expiring<PendingSignIn>,
    id_tokens: IdTokens,
}

impl SingleSignOn {
    async fn discovery(&self, issuer: &str) -> Result<Arc<Discovery>> {
        let mut discovered = self.discovered.lock().await;
        let is_current =
            |known: &&Discovered| known.issuer == issuer && Instant::now() < known.until;
        if let Some(known) = discovered.as_ref().filter(is_current) {
            return known.outcome.clone();
        }
        let outcome = Discovery::fetch(issuer).await.map(Arc::new);
        let lifetime = if outcome.is_ok() {
            DISCOVERY_LIFETIME
        } else {
            DISCOVERY_RETRY
        };
        *discovered = Some(Discovered {
            issuer: issuer.to_owned(),
            until: Instant::now() + lifetime,
            outcome: outcome.clone(),
        });
        outcome
    }

    /// Returns where to send the browser. `next` is the page to open afterwards.
    pub async fn begin(
        &self,
        provider: &Provider,
        site: &str,
        state: &Secret,
        next: &str,
    ) -> Result<String> {
        let discovery = self.discovery(&provider.issuer).await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let nonce = Secret::generate()?;
        let (url, _) = discovery
            .client(provider, site)?
            .authorize_url(|| CsrfToken::new(state.expose().to_owned()))
            .add_scopes(["openid", "profile", "email"].map(|scope| Scope::new(scope.into())))
            .add_extra_param("nonce", nonce.expose())
            .set_pkce_challenge(challenge)
            .url();
        let attempt = PendingSignIn {
            discovery,
            nonce,
            verifier,
            next: next.to_owned(),
        };
        self.attempts.put(state, attempt)?;
        Ok(url.into())
    }

    /// Trades the provider's `code` for the person. Also returns the page to open.
    pub async fn finish(
        &self,
        provider: &Provider,
        site: &str,
        state: &Secret,
        code: &Secret,
    ) -> Result<(Person, String)> {
        let attempt = self.attempts.take(state);
        // The secret of a provider that has just been set must not go to the one before it.
        let attempt = attempt.filter(|attempt| attempt.discovery.issuer == provider.issuer);
        let attempt =
            attempt.ok_or_else(|| Error::Unauthorized(say("error-spent-sign-in").into()))?;
        let discovery = &attempt.discovery;
        let sites = Sites::of(discovery.called_endpoints());
        let token_url = &discovery.token_endpoint;
        let tokens = discovery
            .client(provider, site)?
            .exchange_code(AuthorizationCode::new(code.expose().to_owned()))
            .set_pkce_verifier(attempt.verifier)
            .request_async(&TokenEndpoint(token_url.clone()))
            .await
            .map_err(|error| match error {
                RequestTokenError::Request(failure) => failure,
                RequestTokenError::ServerResponse(refusal) => {
                    let why = format!("it refuses to give a token ({})", refusal.error());
                    Failure::malformed(token_url, why)
                }
                _ => Failure::malformed(token_url, "it holds no ID token"),
            })?;
        let expected = Expected {
            issuer: &provider.issuer,
            client_id: &provider.client_id,
            nonce: attempt.nonce.expose(),
            jwks_url: &discovery.jwks_uri,
        };
        let id_token = Secret::presented(&tokens.extra_fields().id_token);
        let (identity, mut claims) = self.id_tokens.verify(&id_token, expected).await?;

        // A provider may leave everything but the subject out of the token.
        let id_claim = provider.id_claim.as_deref();
        let mut wanted = ["name", "email", "email_verified"]
            .into_iter()
            .chain(id_claim);
        let is_complete = wanted.all(|claim| !claims[claim].is_null());
        if !is_complete && let Some(address) = &discovery.userinfo_endpoint {
            let access_token = Secret::presented(tokens.access_token().secret());
            let details: Value = Call::get(address)
                .bearing(&access_token)
                .json(&sites)
                .await?;
            if details["sub"] != claims["sub"] {
                return Err(Failure::malformed(address, "it describes another user").into());
            }
            // An email and the flag that it is verified must come from the same answer.
            if !details["email"].is_null() {
                claims["email"] = details["email"].clone();
                claims["email_verified"] = details["email_verified"].clone();
            }
            for claim in id_claim.into_iter().chain(["name"]) {
                if claims[claim].is_null() {
                    claims[claim] = details[claim].clone();
                }
            }
        }
        Ok((person(provider, identity, &claims), attempt.next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn google_vouches_only_for_gmail_and_the_domain_that_it_hosts() {
        assert!(vouches_for(GOOGLE, "a@Gmail.com", None));
        assert!(vouches_for(GOOGLE, "a@example.edu", Some("example.edu")));
        assert!(!vouches_for(GOOGLE, "a@example.edu", None));
        assert!(!vouches_for(GOOGLE, "a@example.edu", Some("example.com")));
        assert!(vouches_for(
            "https://login.example.edu",
            "a@example.edu",
            None
        ));
    }
}
