//! The types of parameters and answers, and how they are read from Rust source.

pub mod definition;
pub mod from_syn;
pub mod own_types;
pub mod signature;
pub mod syntax;
