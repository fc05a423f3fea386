//! Builds a student's crate, and the `#[test]` functions that test it.

pub mod crate_uses;
pub mod doctests;
pub mod expansion;
pub mod interference;
pub mod joint;
pub mod own_crate;
pub mod recovery;
pub mod refused;
pub mod return_types;
pub mod test_program;
pub mod test_unit;
