//! Signing in without a password: what LTI and OpenID Connect share, and OpenID Connect itself.

pub mod accounts;
mod id_token;
pub mod oidc;
pub mod terminal;
mod tool_key;

pub use id_token::{Expected, IdTokens};
pub use tool_key::ToolKey;
