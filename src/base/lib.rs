//! What every other crate needs: sizes, text, suggestions and errors of the host.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

mod bytes;
mod host_error;
mod location;
mod mistake;
pub mod text;
mod words;

pub use bytes::Bytes;
pub use host_error::{Context, HostError};
pub use location::Location;
pub use mistake::Mistake;
pub use words::{counted, nearest, shorten, suggest};
