//! Assignments, LMS archives, gradebooks.

pub mod assignment;
pub mod changes;
pub mod checking;
mod crates;
mod enrolment;
pub mod gradebook;
pub mod grading;
pub mod insight;
pub mod intake;
mod judging;
mod matching;
mod names;
pub mod outputs;
pub mod pack;
pub mod pages;
mod points;
pub mod results;
pub mod roster;
pub mod schedule;
mod spool;
mod student;
mod timing;

pub use assignment::{Assignment, Task};
pub use points::{Percent, Points};
pub use student::{Student, StudentId};

/// A file or folder from the instructor that cannot be used. The text names it, and the cure.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);
