//! Decides which of a student's files is the solution to each problem, and says why the others are
//! not.

mod candidates;
mod choice;
mod crates;
mod matched;
mod matcher;
mod tie_break;

pub use matched::{Matched, match_files};
pub use matcher::Solution;
