//! Tools for those who write and hand out problems.

pub mod import;
mod mutants;
pub mod mutate;
pub mod starter;
pub mod summary;
pub mod template;
pub mod verify;
