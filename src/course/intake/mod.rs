//! Works out whose files are whose, in a folder or an LMS's download, and reads them.

mod archive;
#[cfg(test)]
mod archive_tests;
mod class;
mod collector;
mod context;
mod downloads;
pub mod files;
pub mod gradescope;
mod listing;
mod lms;
mod node;
mod pasted;
mod read_error;
mod streams;
mod submission;
mod walk;
mod wrappers;
mod zips;

pub use context::Intake;
pub use submission::{Attempt, Class, Submission};
pub use {lms::Lms, lms::receipt, node::Node, pasted::rust_in};
