//! Lets `rjudge login` get a token through a browser, for someone who has no password.
//!
//! The terminal shows a short code and keeps a long secret. The user types the code on the site,
//! and the terminal then trades the secret for a token.

use crate::common::expiring_map::Expiring;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::store::UserId;

/// There are 16 letters, so each stands for one hexadecimal digit. None is easy to misread.
const LETTERS: &[u8; 16] = b"BCDFGHJKLMNPRSTX";
const CODE_LETTERS: usize = 10;

struct Request {
    secret_hash: String,
    approved_by: Option<UserId>,
}

#[derive(Default)]
pub struct TerminalLogins(Expiring<Request>);

/// The code follows from the secret, and says nothing about it.
fn code_of(secret: &Secret) -> String {
    let digest = blake3::hash(secret.hash().as_bytes());
    let bytes = digest.as_bytes().iter().take(CODE_LETTERS);
    bytes
        .map(|byte| char::from(LETTERS[usize::from(byte % 16)]))
        .collect()
}

fn key_of(typed_code: &str) -> Secret {
    let letters = typed_code.replace(|letter: char| !letter.is_alphanumeric(), "");
    Secret::presented(&letters.to_uppercase())
}

impl TerminalLogins {
    /// Returns the terminal's secret, and the code to show.
    pub fn begin(&self) -> Result<(Secret, String)> {
        let secret = Secret::generate()?;
        let mut code = code_of(&secret);
        let request = Request {
            secret_hash: secret.hash(),
            approved_by: None,
        };
        self.0.put(&key_of(&code), request)?;
        code.insert(CODE_LETTERS / 2, '-');
        Ok((secret, code))
    }

    /// Returns false if no terminal waits with this code, or someone else has approved it.
    pub fn approve(&self, typed_code: &str, user: UserId) -> bool {
        let approve = |request: &mut Request| *request.approved_by.get_or_insert(user) == user;
        self.0.with(&key_of(typed_code), approve) == Some(true)
    }

    /// Returns who has approved the login, once. Until then it returns `None`.
    pub fn collect(&self, secret: &Secret) -> Result<Option<UserId>> {
        let key = key_of(&code_of(secret));
        let check = |request: &mut Request| {
            let is_owner = request.secret_hash == secret.hash();
            is_owner.then(|| {
                // Clearing the hash spends the secret, while a second click on Approve still works.
                request.approved_by.inspect(|_| request.secret_hash.clear())
            })
        };
        self.0
            .with(&key, check)
            .flatten()
            .ok_or_else(|| Error::NotFound("the code has expired; run `rjudge login` again".into()))
    }
}
