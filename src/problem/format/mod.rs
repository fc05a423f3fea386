//! The TOML of a problem file, and the errors that point into it.

pub mod error;
pub mod place;
pub mod secrecy;
pub mod spec;
pub mod versioned;
