//! Reads a problem file and checks it, with a file for each part of the format.

pub mod code;
pub mod crate_exercise;
pub mod generated;
pub mod groups;
pub mod kind;
pub mod loader;
mod package;
pub mod problem;
pub mod settings;
pub mod suite;
pub mod surroundings;
pub mod test_files;
pub mod written;
