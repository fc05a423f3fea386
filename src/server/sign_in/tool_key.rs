//! The judge's own key, with which it signs what it sends to an LMS.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, JwkSet, PublicKeyUse};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde_json::Value;

use crate::common::moment::Moment;
use crate::error::{Context, Result, blocking};
use crate::store::Store;

const KEY_BITS: usize = 2048;
/// A token is dated this much earlier, because an LMS whose clock is behind refuses it otherwise.
const BACKDATING: Duration = Duration::from_secs(5);

pub struct ToolKey {
    private: EncodingKey,
    public: Jwk,
}

fn generate() -> Result<Vec<u8>> {
    let key = rsa::PrivateKey::new(&mut getrandom::SysRng, KEY_BITS).doing("make a key")?;
    let der = key.to_pkcs1_der().doing("encode a key")?;
    Ok(der.as_bytes().to_vec())
}

impl ToolKey {
    /// Reads the key from the database, or makes it if there is none yet.
    pub async fn load(store: &Store) -> Result<Self> {
        let der = match store.tool_key().await? {
            Some(der) => der,
            None => store.keep_tool_key(&blocking(generate).await?).await?,
        };
        let private = EncodingKey::from_rsa_der(&der);
        let mut public = Jwk::from_encoding_key(&private, Algorithm::RS256).doing("read a key")?;
        let fingerprint = blake3::hash(&serde_json::to_vec(&public.algorithm)?);
        public.common.key_id = Some(fingerprint.to_hex()[..16].to_owned());
        public.common.public_key_use = Some(PublicKeyUse::Signature);
        Ok(Self { private, public })
    }

    pub fn key_set(&self) -> JwkSet {
        JwkSet {
            keys: vec![self.public.clone()],
        }
    }

    /// Adds `iat` and `exp` to the object `claims`, and signs it.
    pub fn sign(&self, mut claims: Value, lifetime: Duration) -> Result<String> {
        // Another machine checks these times, so they never come from a clock that a test has set.
        let now = Moment::from(jiff::Timestamp::now());
        claims["iat"] = (now - BACKDATING).timestamp().as_second().into();
        claims["exp"] = (now + lifetime).timestamp().as_second().into();
        let mut header = Header::new(Algorithm::RS256);
        header.kid = self.public.common.key_id.clone();
        jsonwebtoken::encode(&header, &claims, &self.private).doing("sign a token")
    }
}
