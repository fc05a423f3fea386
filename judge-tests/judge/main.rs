//! Tests of the built `rjudge`, through the real compiler and sandbox.

mod agreement;
mod authoring;
mod cases;
mod catalogue;
mod docs;
mod fuzz_targets;
mod handouts;
mod host;
mod import;
mod import_courses;
mod library;
mod oversize;
mod portable;
mod projects;
mod rules;
mod shortcuts;
mod student;
#[path = "../support.rs"]
mod support;
mod terminal;
mod workbook;
