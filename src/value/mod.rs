//! Types, values, their notation, constraints, generating and shrinking. Pure.

mod data;
mod domain;
mod enumerate;
mod expr;
mod generate;
mod guard;
mod layout;
pub mod notation;
mod rng;
mod shape;
mod shrink;
mod signature;
mod style;
pub mod syntax;
mod tree;
mod types;
mod violation;
pub mod wire;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod properties;

pub use data::{Float, Input, Value};
pub use domain::{ConstraintError, Domain};
pub use generate::NoValidInput;
pub use layout::Layout;
pub use rng::{Rng, Seed};
pub use shrink::{simpler_inputs, weight};
pub use signature::Signature;
pub use style::Style;
pub use types::{IntType, Method, Param, Passing, Type};
