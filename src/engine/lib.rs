//! The engine of rjudge, which builds a solution, runs its tests in the sandbox, and reports on it.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

pub mod build;
pub mod cache;
pub mod exercise;
pub mod judge;
pub mod report;
pub mod rules;
pub mod run;
pub mod search;
pub mod suite;
