//! The judge as an LTI 1.3 tool: launches, deep linking, the roster, and grades going back.

mod claims;
pub mod deep_link;
mod launch;
mod outbox;
pub mod registration;
mod roles;
mod roster;
mod scores;
mod services;

pub use launch::{Launched, Launches, LoginRequest};
pub use outbox::Outbox;
pub use roster::sync_roster;
pub use scores::create_column;
pub use services::Services;
