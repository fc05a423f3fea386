//! Finds solutions that are more alike than independent work usually is.
//!
//! A solution is read as tokens, loses its dead code, and is cut into statements with the student's
//! own names taken out. Short runs of tokens within a statement are its features. So names,
//! comments, layout, the order of statements and unused code do not change them. Two solutions are
//! alike if they share many features that the rest of the class does not have.

mod code;
mod comparison;
mod dead_code;
mod features;
mod statements;
#[cfg(test)]
mod tests;

pub use code::Line;
pub use comparison::{Author, Comparison, Findings, Pair, Score, WorkId};
