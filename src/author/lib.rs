//! Tools for those who write and hand out problems.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

mod coverage;
mod flaws;
mod guess;
mod idle;
pub mod import;
mod margins;
pub mod mutate;
pub mod summary;
pub mod template;
pub mod verify;
