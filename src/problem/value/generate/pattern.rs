//! The shapes of input on which careless solutions are slow or wrong.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    Random,
    Path,
    Star,
    Caterpillar,
    Balanced,
    Grid,
    Dense,
    AllEqual,
    EqualButLast,
    EqualButFirst,
    Sorted,
    Reversed,
    RiseAndFall,
    TwoValues,
    Periodic,
    Fibonacci,
    Lowest,
    Highest,
    Extremes,
    ManyCases,
}

impl Pattern {
    pub(crate) const OF_SEQUENCES: [Self; 9] = [
        Self::AllEqual,
        Self::EqualButLast,
        Self::Sorted,
        Self::Reversed,
        Self::EqualButFirst,
        Self::TwoValues,
        Self::Periodic,
        Self::Fibonacci,
        Self::RiseAndFall,
    ];

    /// Names such inputs, so that the words can follow "on".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Random => "random inputs",
            Self::Path => "a long path",
            Self::Star => "a star, where one node is joined to all the others",
            Self::Caterpillar => "a caterpillar, which is a long path with a leaf at each node",
            Self::Balanced => "a balanced binary tree",
            Self::Grid => "a graph that is a square grid",
            Self::Dense => "a graph with as many edges as its nodes allow",
            Self::AllEqual => "items that are all equal",
            Self::EqualButLast => "items that are all equal but the last, as in aaaab",
            Self::EqualButFirst => "items that are all equal but the first, as in baaaa",
            Self::Sorted => "items that are sorted, smallest first",
            Self::Reversed => "items that are sorted, largest first",
            Self::RiseAndFall => "items that rise and then fall",
            Self::TwoValues => "items with only two different values",
            Self::Periodic => "items that repeat with a short period, as in abababab",
            Self::Fibonacci => "items in the order of a Fibonacci string, as in abaababa",
            Self::Lowest => "the lowest allowed values",
            Self::Highest => "the highest allowed values",
            Self::Extremes => "values at both ends of their range",
            Self::ManyCases => "many small cases",
        }
    }

    /// For a pattern that is made of two values, says which places hold the second one.
    pub(crate) fn second_places(self, length: usize, period: usize) -> Option<Vec<bool>> {
        let places = 0..length;
        Some(match self {
            Self::EqualButLast => places.map(|at| at + 1 == length).collect(),
            Self::EqualButFirst => places.map(|at| at == 0).collect(),
            Self::Periodic => places.map(|at| at % period + 1 == period).collect(),
            Self::Fibonacci => {
                let mut word = vec![false, true];
                let mut previous = 1;
                while word.len() < length {
                    let current = word.len();
                    word.extend_from_within(..previous);
                    previous = current;
                }
                word.truncate(length);
                word
            }
            _ => return None,
        })
    }
}
