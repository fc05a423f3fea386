//! Signing in from an LMS and a provider, against Open edX's LTI code and `oidc-provider`.
//! `.ci/lms` installs both.

mod grades;
mod launching;
pub mod peers;
mod setup;
mod single_sign_on;
pub mod surfer;
