//! The lists that a hole may take.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::value::Value;

/// A length is fixed only if this many examples have it.
const ENOUGH_EXAMPLES: usize = 3;
/// With fewer examples than this, a list or a text may be a little longer than any of them.
const FEW_EXAMPLES: usize = 6;
const MAX_ITEMS: usize = 64;

#[derive(Debug)]
pub struct Lists {
    pub lengths: RangeInclusive<usize>,
    pub are_sorted: bool,
    are_distinct: bool,
    pub are_rectangular: bool,
    /// Those of the public tests.
    pub known: Vec<Value>,
}

/// The lengths that different examples of these lengths allow, up to `most`.
pub fn lengths(examples: &[usize], most: usize) -> RangeInclusive<usize> {
    let shortest = examples.iter().copied().min().unwrap_or(1);
    let longest = examples.iter().copied().max().unwrap_or(1);
    if shortest == longest && examples.len() >= ENOUGH_EXAMPLES {
        return shortest..=longest;
    }
    let spare = if examples.len() < FEW_EXAMPLES { 2 } else { 0 };
    shortest.min(1)..=(longest + spare).min(most)
}

fn is_distinct(items: &[Value]) -> bool {
    BTreeSet::from_iter(items).len() == items.len()
}

fn is_rectangular(items: &[Value]) -> bool {
    let has_first_length = |it: &Value| it.length().is_some() && it.length() == items[0].length();
    items.iter().all(has_first_length)
}

impl Lists {
    /// Each example comes with whether it is public.
    pub fn of(examples: &[(Value, bool)]) -> Self {
        let different: BTreeSet<&[Value]> = examples.iter().map(|it| it.0.items()).collect();
        // One example that could have broken a rule is enough. To assume a rule wrongly only loses
        // inputs unlike any test's, but to miss one blames a right solution.
        let is_rule = |least_length: usize, holds: fn(&[Value]) -> bool| {
            different.iter().any(|it| it.len() >= least_length)
                && different.iter().all(|it| holds(it))
        };
        let is_sorted =
            |items: &[Value]| items.is_sorted() && items.iter().all(|it| it.as_int().is_some());
        let seen = Vec::from_iter(different.iter().map(|it| it.len()));
        let public = examples.iter().filter(|it| it.1);
        Self {
            lengths: lengths(&seen, MAX_ITEMS),
            are_sorted: is_rule(3, is_sorted),
            are_distinct: is_rule(3, is_distinct),
            are_rectangular: is_rule(2, is_rectangular),
            known: public.map(|it| it.0.clone()).collect(),
        }
    }

    pub fn of_statements(most: usize) -> Self {
        Self {
            lengths: 0..=most.min(MAX_ITEMS),
            ..Self::of(&[])
        }
    }

    pub fn allow(&self, items: &[Value]) -> bool {
        self.lengths.contains(&items.len())
            && (!self.are_sorted || items.is_sorted())
            && (!self.are_distinct || is_distinct(items))
            && (!self.are_rectangular || is_rectangular(items))
    }
}
