//! Builds a student's crate, and the `#[test]` functions that test it.

pub mod own_crate;
pub mod test_program;
pub mod test_unit;
