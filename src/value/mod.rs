//! Types, values, their notation, constraints, generating and shrinking. Pure.

mod bytes;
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
pub mod wire;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod properties;

pub use bytes::Bytes;
pub use data::{Float, Input, Value};
pub use domain::{ConstraintError, Domain};
pub use generate::Dry;
pub use layout::Layout;
pub use rng::{Rng, Seed};
pub use shrink::{simpler_inputs, weight};
pub use signature::{Method, Param, Passing, Signature};
pub use style::Style;
pub use types::{IntType, Type};

/// The name in `known` that `typed` most likely misspells.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| {
            (
                strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()),
                name,
            )
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// What to write instead of the unknown name `typed`: the nearest of `known`, or all of them.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(typed, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "none is declared".to_owned(),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}

/// `text` cut to `limit` characters, with a mark where it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
