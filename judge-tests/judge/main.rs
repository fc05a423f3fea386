//! Tests of the built `rjudge`, through the real compiler and sandbox.

mod cases;
mod games;
#[path = "../support.rs"]
mod support;
