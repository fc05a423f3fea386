//! The constraints on inputs: how they are read, checked and described.

pub mod bounds;
pub mod cases;
pub mod check;
pub mod describe;
pub mod domain;
pub mod expr;
pub mod guard;
pub mod one_or_many;
pub mod parse_shape;
pub mod reach;
pub mod shape;
pub mod violation;
