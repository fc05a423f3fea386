//! Tests of `grade`, `check` and `pack`, through the real compiler and sandbox.

mod action;
mod adjustments;
mod browser;
mod check;
mod class;
mod crate_exercises;
mod gradebooks;
mod groups;
mod hand_ins;
mod lateness;
mod layouts;
mod limits;
mod matching;
mod pack;
mod projects;
mod regrading;
mod rubrics;
mod secrecy;
mod similarity;
mod sources;
mod stored;
mod stored_term;
#[path = "../support.rs"]
mod support;
