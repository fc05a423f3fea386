//! A problem that has been read and checked, and its parts.

pub mod codec;
pub mod crate_exercise;
pub mod example;
pub mod group;
pub mod helper;
pub mod kind;
pub mod pictures;
pub mod problem;
pub mod rules;
pub mod settings;
pub mod text;
pub mod verdict;
