//! Random secrets and passwords. The database holds only their hashes.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::error::{Context, Error, Result, blocking};
use crate::language::say;

pub const MIN_PASSWORD_CHARS: usize = 8;
const MAX_PASSWORD_CHARS: usize = 256;

/// Each hash takes 19 MiB and a processor, so only a few may run at once.
static HASHING: Semaphore = Semaphore::const_new(2);

/// The secret in a cookie, an API token or a link. It has no `Debug` or `Display`, so that it
/// cannot reach a log.
#[derive(Clone, serde::Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).doing("get random numbers")?;
        Ok(Self(blake3::Hash::from_bytes(bytes).to_string()))
    }

    pub fn presented(text: &str) -> Self {
        Self(text.trim().to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A fast hash is enough, because a secret of 256 random bits cannot be guessed.
    pub fn hash(&self) -> String {
        self.derive("rjudge stored secret").to_string()
    }

    /// Returns the token that a form must send along with this cookie. Comparing two tokens takes
    /// constant time.
    pub fn form_token(&self) -> blake3::Hash {
        self.derive("rjudge form token")
    }

    fn derive(&self, purpose: &str) -> blake3::Hash {
        blake3::derive_key(purpose, self.0.as_bytes()).into()
    }
}

#[derive(Clone, serde::Deserialize)]
pub struct Password(String);

#[derive(Clone, sqlx::Type)]
#[sqlx(transparent)]
pub struct HashedPassword(String);

impl Password {
    /// Checks a newly chosen password, and hashes it.
    pub async fn hash(self) -> Result<HashedPassword> {
        if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&self.0.chars().count()) {
            return Err(Error::Invalid(
                say("error-password-length")
                    .with("least", MIN_PASSWORD_CHARS)
                    .with("most", MAX_PASSWORD_CHARS)
                    .into(),
            ));
        }
        let _turn = HASHING.acquire().await;
        let hash = move || {
            Argon2::default()
                .hash_password(self.0.as_bytes())
                .doing("hash a password")
        };
        Ok(HashedPassword(blocking(hash).await?.to_string()))
    }

    /// Takes as long without a hash as with one, so that the time does not tell which accounts
    /// exist.
    pub async fn matches(self, stored: Option<HashedPassword>) -> Result<bool> {
        let _turn = HASHING.acquire().await;
        blocking(move || {
            let argon2 = Argon2::default();
            let password = self.0.as_bytes();
            let Some(stored) = stored else {
                return argon2
                    .hash_password(password)
                    .map(|_| false)
                    .doing("hash a password");
            };
            let stored = PasswordHash::new(&stored.0).doing("read a password's hash")?;
            Ok(argon2.verify_password(password, &stored).is_ok())
        })
        .await
    }
}

impl From<String> for Password {
    fn from(text: String) -> Self {
        Self(text)
    }
}
