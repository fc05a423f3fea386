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

pub(crate) use constraints::bounds::range_of_sizes;
pub use constraints::cases::Cases;
pub(crate) use constraints::domain::ConstraintError;
pub use constraints::domain::Domain;
pub use constraints::reach::Reach;
pub(crate) use data::Label;
pub use data::{Fields, Float, Input, Value};
pub use generate::inputs::NoValidInput;
pub use generate::pattern::Pattern;
pub use generate::rng::{Rng, Seed};
pub use generate::style::Style;
pub use shrink::candidates::{simpler_inputs, weight};
pub(crate) use shrink::ranges::removable_ranges;
pub use stdin::layout::Layout;
pub(crate) use types::definition::NamedKind;
pub use types::definition::{
    Collection, IntType, Method, Named, Param, Passing, Spelling, Type, Variant,
};
pub use types::own_types::OwnTypes;
pub use types::signature::Signature;
pub use types::syntax;
