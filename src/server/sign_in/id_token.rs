//! Checks the signed token in which an LMS or a provider says who a user is.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind, Header, Validation};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::common::locked::Locked;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::{Phrase, say};
use crate::remote::address::{Address, Sites};
use crate::remote::http_client::{Call, Failure};
use crate::store::{Identity, check_outside_id};

/// What another server may sign with. None has a shared secret, so a public key cannot sign.
const ALGORITHMS: [Algorithm; 5] = [
    Algorithm::RS256,
    Algorithm::RS384,
    Algorithm::RS512,
    Algorithm::PS256,
    Algorithm::ES256,
];
/// A shorter RSA key could be broken, so nothing that it signs is trusted.
const MIN_MODULUS_BYTES: usize = 2048 / 8;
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

fn is_strong(key: &DecodingKey) -> bool {
    !matches!(key.kind(), DecodingKeyKind::RsaModulusExponent { n, .. } if n.len() < MIN_MODULUS_BYTES)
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
        .flat_map(DecodingKey::from_jwk)
        .filter(is_strong);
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
        let refused = |flaw: Flaw| {
            tracing::warn!(issuer = expected.issuer, ?flaw, "refused an ID token");
            Error::Unauthorized(say("error-token").with("flaw", flaw.words()).into())
        };
        let token = token.expose();
        let header = jsonwebtoken::decode_header(token).map_err(|_| refused(Flaw::Malformed))?;
        if !ALGORITHMS.contains(&header.alg) {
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

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
    use jsonwebtoken::EncodingKey;
    use jsonwebtoken::jwk::AlgorithmParameters;
    use rsa::pkcs1::EncodeRsaPrivateKey;

    use super::*;

    /// Signs a token with a new key, and checks it with `padding` before the key's modulus.
    fn check(bits: usize, padding: &[u8]) -> Result<Value, Flaw> {
        let key = rsa::PrivateKey::new(&mut getrandom::SysRng, bits).unwrap();
        let key = EncodingKey::from_rsa_der(key.to_pkcs1_der().unwrap().as_bytes());
        let header = Header::new(Algorithm::RS256);
        let claims = serde_json::json!({ "iss": "i", "aud": "c", "sub": "s", "exp": 1_u64 << 40 });
        let token = jsonwebtoken::encode(&header, &claims, &key).unwrap();
        let mut public = Jwk::from_encoding_key(&key, Algorithm::RS256).unwrap();
        if let AlgorithmParameters::RSA(parts) = &mut public.algorithm {
            let modulus = BASE64_URL_SAFE_NO_PAD.decode(&parts.n).unwrap();
            parts.n = BASE64_URL_SAFE_NO_PAD.encode([padding, &modulus].concat());
        }
        let expected = Expected {
            issuer: "i",
            client_id: "c",
            jwks_url: &"https://lms.example.edu/keys".parse().unwrap(),
            nonce: "",
        };
        decode(&token, &header, &[public], &expected)
    }

    /// Some Java libraries put a zero byte before the modulus.
    #[test]
    fn a_padded_key_is_read_and_a_short_one_is_refused() {
        assert_eq!(check(2048, &[0]).unwrap()["sub"], "s");
        assert_eq!(check(1024, &[]), Err(Flaw::Signature));
    }
}
