//! A student's files.

pub mod scan;
mod source;

pub use source::Source;
