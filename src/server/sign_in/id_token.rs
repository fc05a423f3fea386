//! Checks the signed token in which an LMS or a provider says who a user is.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::signatures;
use crate::server::common::locked::Locked;
use crate::server::common::secret::Secret;
use crate::server::error::{Error, Result};
use crate::server::language::{Phrase, say};
use crate::server::remote::address::{Address, Sites};
use crate::server::remote::http_client::{Call, Failure};
use crate::server::store::{Identity, check_outside_id};

/// A key that its owner has withdrawn is trusted for at most this long.
const KEY_LIFETIME: Duration = Duration::from_secs(300);
/// Forged tokens can make the server fetch one set of keys only this often.
const FETCH_INTERVAL: Duration = Duration::from_secs(1);
const MAX_KEYS: usize = 100;
const CLOCK_TOLERANCE: Duration = Duration::from_secs(30);

pub struct Expected<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
    pub jwks_url: &'a Address,
}

/// Why a token is not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    Malformed,
    Signature,
    Time,
    Issuer,
    Audience,
    Nonce,
}

impl Flaw {
    fn words(self) -> Phrase {
        match self {
            Self::Malformed => say("token-flaw-malformed"),
            Self::Signature => say("token-flaw-signature"),
            Self::Time => say("token-flaw-time"),
            Self::Issuer => say("token-flaw-issuer"),
            Self::Audience => say("token-flaw-audience"),
            Self::Nonce => say("token-flaw-nonce"),
        }
    }
}

#[derive(Clone)]
struct Fetched {
    at: Instant,
    keys: Result<Arc<[Jwk]>, Failure>,
}

#[derive(Default)]
struct KeySet {
    /// The keys that were last fetched with success. Reading them never waits for a fetch.
    known: Locked<Option<(Instant, Arc<[Jwk]>)>>,
    last_fetch: Mutex<Option<Fetched>>,
}

async fn fetch(address: &Address) -> Result<Arc<[Jwk]>, Failure> {
    #[derive(Deserialize)]
    struct Published {
        keys: Vec<Value>,
    }
    let published: Published = Call::get(address).json(&Sites::of([address])).await?;
    // A key of a kind that is not known here must not spoil the others.
    let keys = published.keys.into_iter().take(MAX_KEYS);
    Ok(keys.flat_map(serde_json::from_value).collect())
}

impl KeySet {
    fn recent(&self) -> Option<Arc<[Jwk]>> {
        let (at, keys) = self.known.lock().clone()?;
        (at.elapsed() < KEY_LIFETIME).then_some(keys)
    }

    /// Fetches the keys. Callers that wait at the same time share one fetch.
    async fn refreshed(&self, address: &Address) -> Result<Arc<[Jwk]>, Failure> {
        let asked = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        if let Some(last) = &*last_fetch {
            if last.at > asked {
                return last.keys.clone();
            }
            tokio::time::sleep_until(last.at + FETCH_INTERVAL).await;
        }
        let keys = fetch(address).await;
        let at = Instant::now();
        if let Ok(keys) = &keys {
            *self.known.lock() = Some((at, keys.clone()));
        }
        last_fetch.insert(Fetched { at, keys }).keys.clone()
    }
}

fn decode(token: &str, header: &Header, keys: &[Jwk], expected: &Expected) -> Result<Value, Flaw> {
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[expected.issuer]);
    validation.set_audience(&[expected.client_id]);
    validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
    validation.validate_nbf = true;
    validation.leeway = CLOCK_TOLERANCE.as_secs();
    let candidates = keys
        .iter()
        .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
        .filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))
        .flat_map(DecodingKey::from_jwk);
    for key in candidates {
        let error = match jsonwebtoken::decode(token, &key, &validation) {
            Ok(decoded) => return Ok(decoded.claims),
            Err(error) => error,
        };
        return Err(match error.kind() {
            ErrorKind::InvalidSignature | ErrorKind::InvalidKeyFormat => continue,
            ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => Flaw::Time,
            ErrorKind::InvalidIssuer => Flaw::Issuer,
            ErrorKind::InvalidAudience => Flaw::Audience,
            _ => Flaw::Malformed,
        });
    }
    Err(Flaw::Signature)
}

/// Makes the checks that OpenID Connect adds to those of any signed token.
fn check_claims(claims: &Value, expected: &Expected) -> Result<(), Flaw> {
    let has_other_audiences = claims["aud"].as_array().is_some_and(|all| all.len() > 1);
    if (has_other_audiences || !claims["azp"].is_null()) && claims["azp"] != expected.client_id {
        return Err(Flaw::Audience);
    }
    if claims["nonce"] != expected.nonce {
        return Err(Flaw::Nonce);
    }
    Ok(())
}

/// Keeps each issuer's public keys, and follows their rotation.
#[derive(Default)]
pub struct IdTokens {
    key_sets: Locked<HashMap<String, Arc<KeySet>>>,
}

impl IdTokens {
    /// Returns the identity in `token`, and all of its claims.
    pub async fn verify(
        &self,
        token: &Secret,
        expected: Expected<'_>,
    ) -> Result<(Identity, Value)> {
        signatures::install();
        let refused = |flaw: Flaw| {
            tracing::warn!(issuer = expected.issuer, ?flaw, "refused an ID token");
            Error::Unauthorized(say("error-token").with("flaw", flaw.words()).into())
        };
        let token = token.expose();
        let header = jsonwebtoken::decode_header(token).map_err(|_| refused(Flaw::Malformed))?;
        if !signatures::ALGORITHMS.contains(&header.alg) {
            return Err(refused(Flaw::Signature));
        }
        let key_set = self
            .key_sets
            .lock()
            .entry(expected.jwks_url.to_string())
            .or_default()
            .clone();
        let known = key_set.recent().unwrap_or_default();
        let mut claims = decode(token, &header, &known, &expected);
        if claims == Err(Flaw::Signature) {
            let keys = key_set.refreshed(expected.jwks_url).await?;
            claims = decode(token, &header, &keys, &expected);
        }
        let claims = claims.map_err(refused)?;
        check_claims(&claims, &expected).map_err(refused)?;
        let subject = claims["sub"].as_str().unwrap_or_default().to_owned();
        check_outside_id("user's id", &subject)?;
        let issuer = expected.issuer.to_owned();
        Ok((Identity { issuer, subject }, claims))
    }
}
