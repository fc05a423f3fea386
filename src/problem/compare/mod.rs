//! Decides whether an answer is right, and says where it differs. Pure.

mod diff;
mod pairing;
mod point_tree;
#[cfg(test)]
mod properties;
mod text;
mod tokens;
mod unordered_text;
mod values;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use diff::{Excerpt, diff, visible};
pub use text::TextMismatch;

/// What counts in a program's output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The words, however they are spaced.
    #[default]
    Tokens,
    /// The lines, apart from spaces at their ends and blank lines at the end.
    Lines,
    /// Every byte.
    Exact,
}

/// Whether the order of an answer's items counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// The items must come in the expected order.
    #[default]
    Given,
    /// The outermost items, or a program's tokens or lines, may come in any order.
    Any,
    /// The items inside those may come in any order too.
    AnyNested,
}

/// How far a number may be from the expected one. Either bound suffices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    /// The largest difference.
    pub absolute: f64,
    /// The largest difference, as a share of the expected number.
    pub relative: f64,
    /// Whether the tolerance also applies to an expected token without a decimal point.
    pub integers: bool,
}

impl Tolerance {
    pub const fn both(bound: f64) -> Self {
        Self {
            absolute: bound,
            relative: bound,
            integers: false,
        }
    }

    /// The largest difference from `expected` that is allowed.
    pub fn bound(self, expected: f64) -> f64 {
        self.absolute.max(self.relative * expected.abs())
    }

    fn admits(self, expected: f64, actual: f64) -> bool {
        // The bound is widened a little, so that rounding cannot reject an error that equals it in
        // decimal.
        expected == actual
            || (expected.is_finite()
                && (expected - actual).abs() <= self.bound(expected) * (1.0 + 1e-9))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub mode: Mode,
    pub order: Order,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
}
