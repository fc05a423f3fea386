//! The keys, tokens and unfinished sign-ins that a running server keeps for its LMSs and its provider.

use crate::common::expiring_map::Expiring;
use crate::common::secret::Secret;
use crate::lms::{Launches, Outbox, Services};
use crate::sign_in::accounts::Person;
use crate::sign_in::oidc::SingleSignOn;
use crate::sign_in::terminal::TerminalLogins;
use crate::store::Store;

/// A person whom an LMS or a provider has vouched for, and who has no session yet.
#[derive(Clone)]
pub struct Arrival {
    pub person: Person,
    /// The `state` of their sign-in, which ties it to the browser that began it.
    pub state: Secret,
    /// The page to open.
    pub next: String,
}

pub struct Connections {
    pub launches: Launches,
    pub services: Services,
    pub outbox: Outbox,
    pub single_sign_on: SingleSignOn,
    pub terminal_logins: TerminalLogins,
    pub arrivals: Expiring<Arrival>,
}

impl Connections {
    pub fn new(store: Store) -> Self {
        Self {
            launches: Launches::default(),
            services: Services::new(store),
            outbox: Outbox::default(),
            single_sign_on: SingleSignOn::default(),
            terminal_logins: TerminalLogins::default(),
            arrivals: Expiring::default(),
        }
    }
}
