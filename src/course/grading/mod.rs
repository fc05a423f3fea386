//! The rules of grading: points, lateness, which attempt counts, adjustments, what changed, and
//! similarity.
//!
//! Nothing here reads a file or calls the judge, so `grade`, `check` and the server share it.

mod adjustment;
mod adjustments;
mod assignment;
mod candidate;
pub mod changes;
mod directory;
mod failed_tests;
mod graded_at;
mod mark;
mod note;
mod points;
pub mod results;
mod schedule;
pub mod similarity;
mod student;

pub use adjustment::Adjusted;
pub use adjustment::Adjustment;
pub use adjustments::Adjustments;
pub use assignment::{Assignment, Conditions, Feedback, Task, TaskId};
pub use candidate::{Candidate, Outcome, counting};
pub use directory::sorted_words;
pub use directory::{Directory, Fit};
pub use failed_tests::{FailedTests, TestName};
pub use graded_at::WorksheetTime;
pub use mark::{Judged, Mark, Sample, Status};
pub use note::{Level, Note};
pub use points::{PENDING, shown};
pub use points::{Percent, Points};
pub use schedule::{Days, Extension, LatePolicy, Lateness, Schedule};
pub use student::{Student, StudentId, folded, tell_apart, unpadded};
