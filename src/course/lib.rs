//! Grading from files: assignment files, LMS downloads, rosters, gradebooks and pages.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

pub mod adjustments;
pub mod assignment;
pub mod checking;
pub mod class;
pub mod enrolment;
mod error;
pub mod exhibits;
pub mod exports;
mod git;
pub mod gradebook;
pub mod grading;
pub mod insight;
pub mod intake;
mod judging;
pub mod listing;
mod matching;
mod names;
pub mod outputs;
pub mod pack;
pub mod pages;
pub mod roster;
mod sole_match;
pub(crate) mod source_export;
pub mod spreadsheet;
pub mod times;
mod timing;
mod worded_dates;

pub use assignment::LoadedAssignment;
pub use error::InputError;
