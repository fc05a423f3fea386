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
mod obstacle;
mod points;
pub mod results;
mod rubric;
mod schedule;
pub mod similarity;
mod student;

pub use adjustment::Adjusted;
pub use adjustment::Adjustment;
pub use adjustments::Adjustments;
pub use assignment::{Assignment, Conditions, Feedback, Task, TaskId};
pub use candidate::{Candidate, GivenMarks, Outcome, counting};
pub use directory::{Directory, Fit, loose, sorted_words};
pub(crate) use failed_tests::{FailedTests, TestName};
pub(crate) use graded_at::WorksheetTime;
pub(crate) use mark::Sample;
pub use mark::{Judged, Mark, Status};
pub use note::{Level, Note};
pub use obstacle::Obstacle;
pub use points::{PENDING, UNMARKED, read_number, shown};
pub use points::{Percent, Points};
pub use rubric::{ItemMark, RubricItem, RubricScore};
pub use schedule::{Days, Extension, LatePolicy, Lateness, Schedule};
pub(crate) use student::tell_apart;
pub use student::{Student, StudentId, folded, unpadded};
