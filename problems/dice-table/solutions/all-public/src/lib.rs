//! This file is fixed: the judge uses its own copy. Your work is in the other two files.

mod rules;
mod table;

pub use table::Table;

/// The points for one throw of two dice.
pub fn throw_points(first: u32, second: u32) -> u32 {
    rules::points(first, second)
}
