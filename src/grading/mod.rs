//! The rules of grading: points, lateness, which attempt counts, and what changed between runs.
//!
//! Nothing here reads a file or calls the judge, so `grade`, `check` and the server share it.

mod assignment;
mod candidate;
pub mod changes;
mod failed_tests;
mod mark;
mod note;
mod points;
pub mod results;
mod schedule;
mod student;

pub use assignment::{Assignment, Task, TaskId};
pub use candidate::{Candidate, Outcome, counting};
pub use failed_tests::{FailedTests, TestName};
pub use mark::{Judged, Mark, Sample, Status};
pub use note::{Level, Note};
pub use points::{Percent, Points, shown};
pub use schedule::{Days, Extension, LatePolicy, Lateness, Schedule};
pub use student::{Student, StudentId, folded, tell_apart};
