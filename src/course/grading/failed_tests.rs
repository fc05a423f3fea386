//! Which tests a solution fails, in a form that is small enough to keep for a whole class.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FailedTests {
    pub examples: Numbers,
    pub hidden: Numbers,
}

/// A test as reports name it: "example 1" or "hidden 1".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    pub hidden: bool,
    pub number: u32,
}

/// Rising numbers, written as "1-3, 7". Each run is held as its first and its last number.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Numbers(Vec<[u32; 2]>);

impl FailedTests {
    pub fn iter(&self) -> impl Iterator<Item = TestName> {
        let examples = self.examples.iter().map(|number| TestName {
            hidden: false,
            number,
        });
        let hidden = self.hidden.iter().map(|number| TestName {
            hidden: true,
            number,
        });
        examples.chain(hidden)
    }
}

impl fmt::Display for FailedTests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        for (kind, numbers) in [("example", &self.examples), ("hidden", &self.hidden)] {
            if !numbers.0.is_empty() {
                parts.push(format!("{kind} {}", String::from(numbers.clone())));
            }
        }
        f.write_str(&parts.join("; "))
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.hidden { "hidden" } else { "example" };
        write!(f, "{kind} {}", self.number)
    }
}

impl Numbers {
    fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|[first, last]| *first..=*last)
    }
}

impl FromIterator<u32> for Numbers {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        let numbers: Vec<u32> = numbers.into_iter().collect();
        Self(
            numbers
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| [run[0], run[run.len() - 1]])
                .collect(),
        )
    }
}

impl From<Numbers> for String {
    fn from(numbers: Numbers) -> Self {
        let run = |[first, last]: &[u32; 2]| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        };
        numbers.0.iter().map(run).collect::<Vec<_>>().join(", ")
    }
}

impl TryFrom<String> for Numbers {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let run = |run: &str| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            Ok([first.parse()?, last.parse()?])
        };
        text.split_terminator(", ")
            .map(run)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn test_numbers_survive_being_written(
            numbers in prop::collection::btree_set(1_u32..40, 0..30),
        ) {
            let written = String::from(numbers.iter().copied().collect::<Numbers>());
            prop_assert!(Numbers::try_from(written).unwrap().iter().eq(numbers));
        }
    }
}
