//! The values that a hole may take, as the instructor's tests show them.

pub mod list;
pub mod mutation;
pub mod number;
pub mod shape;
pub mod shrinking;
pub mod text;
pub mod text_mutation;
