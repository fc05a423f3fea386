//! Types, values, their notation, constraints, generating and shrinking. Pure.

mod constraints;
mod data;
mod generate;
mod graph;
pub mod notation;
mod shrink;
mod stdin;
#[cfg(test)]
mod tests;
mod tree;
mod types;
pub mod wire;

pub mod fuzz;

pub use constraints::bounds::range_of_sizes;
pub use constraints::cases::Cases;
pub use constraints::domain::{ConstraintError, Domain};
pub use constraints::reach::Reach;
pub use data::{Fields, Float, Input, Label, Value};
pub use generate::inputs::NoValidInput;
pub use generate::pattern::Pattern;
pub use generate::rng::{Rng, Seed};
pub use generate::style::Style;
pub use shrink::candidates::{simpler_inputs, weight};
pub use stdin::layout::Layout;
pub use types::definition::{
    Collection, IntType, Method, Named, NamedKind, Param, Passing, Spelling, Type, Variant,
};
pub use types::own_types::OwnTypes;
pub use types::signature::Signature;
pub use types::syntax;
