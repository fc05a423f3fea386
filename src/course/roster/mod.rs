//! A class list, as a spreadsheet or an LMS saves it.

mod columns;
mod reading;
mod row;
mod stray_rows;
#[cfg(test)]
mod tests;
mod worksheet;

pub use reading::{MAX_STUDENTS, Roster};
pub use row::Row;
