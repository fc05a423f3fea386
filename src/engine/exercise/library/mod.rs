//! A crate that is judged by `#[test]` functions, and by a driver if the problem has one.
//!
//! Hidden tests run in the same process as the student's code, which no other kind does. So the
//! student's crate is first compiled where no test is, public and hidden tests go in separate
//! executables, and a hidden test's output and compile errors reach only instructors.

mod batching;
mod building;
mod catching;
mod editor;
mod entries;
mod fixed_files;
mod hosts;
mod inner_driver;
mod interference;
mod judging;
mod listing;
mod meaning;
mod new_test;
mod outcome;
mod package;
mod preparing;
mod probing;
mod project;
mod project_files;
mod proving;
mod running;
mod student_tests;
mod subject;
pub mod survey;
mod test_building;
mod trimming;

pub use building::{build, compile};
pub use catching::UNCOUNTED_TEST;
pub use editor::{PublicFile, public_files, root_file};
pub use hosts::hosts;
pub use judging::trial;
pub use new_test::run_new_test;
pub use outcome::{detail, hint};
pub use package::right_crate;
pub use preparing::suite;
pub use probing::{Observations, Observed, Probe};
pub use project::{counterexample, public_tests, starter, task};
pub use subject::subject;
