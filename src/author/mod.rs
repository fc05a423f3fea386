//! Tools for those who write and hand out problems.

mod mutants;
pub mod mutate;
pub mod starter;
pub mod summary;
pub mod verify;
