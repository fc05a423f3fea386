//! The pages for signing in without a password.

pub mod arrival;
mod browser;
pub mod lti;
pub mod sso;
pub mod terminal;
