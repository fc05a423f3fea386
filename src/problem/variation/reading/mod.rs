//! Reads `#[test]` functions as statements with holes.

mod dependence;
mod holes;
mod macros;
mod scope;
mod statements;

pub use scope::{Import, ReadTest, read_file};
