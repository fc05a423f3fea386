//! Typed inputs as the text that a program reads.

pub mod layout;
pub mod words;
