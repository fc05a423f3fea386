//! Assignments, LMS archives, gradebooks.

pub mod assignment;
pub mod gradebook;
mod points;
pub mod results;
pub mod roster;
pub mod schedule;
mod student;

pub use assignment::{Assignment, Task};
pub use points::{Percent, Points};
pub use student::{Student, StudentId};

/// A file or folder from the instructor that cannot be used. The text names it, and the cure.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);
