//! Tests of the built `rjudge`, through the real compiler and sandbox.

mod games;
#[path = "../support.rs"]
mod support;
