//! What a search is asked, and what it gives back.

use std::time::Duration;

use rjudge_problem::value::{Input, Pattern, Seed, Value};
use rjudge_problem::{Problem, Verdict};

use crate::exercise::Detail;

#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// The time for searching. Shrinking gets as long again.
    pub budget: Duration,
    pub seed: Seed,
    /// Whether a hidden test may be shrunk. Only an instructor's report then holds the findings.
    pub may_start_from_hidden: bool,
    /// Whether to search even though every test passed.
    pub stress: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            budget: Duration::from_secs(1),
            seed: Seed(0),
            may_start_from_hidden: false,
            stress: false,
        }
    }
}

impl SearchOptions {
    pub(crate) fn may_search(self, problem: &Problem) -> bool {
        !self.budget.is_zero() && (problem.allows_counterexamples || self.may_start_from_hidden)
    }
}

#[derive(Default)]
pub struct Findings {
    pub witness: Option<Witness>,
    pub tried: usize,
    pub took: Duration,
    /// Whether every valid input was tried.
    pub is_exhaustive: bool,
    /// This is set after a time-out.
    pub slowness: Option<Slowness>,
    /// Whether the findings may come from a hidden test.
    pub is_secret: bool,
}

/// One input that is not a test, with everything that there is to say about it.
pub struct Witness {
    pub input: Input,
    pub verdict: Verdict,
    pub expected: Option<Value>,
    pub actual: Option<Value>,
    pub detail: Detail,
    pub explanation: Option<String>,
    /// A `#[test]` that repeats it.
    pub test: Option<String>,
    /// The file at whose end `test` belongs, if that test is all there is to the input.
    pub test_file: Option<String>,
}

/// What is known of why a solution ran out of time.
#[derive(Default)]
pub struct Slowness {
    /// The time at rising sizes. It is empty if no slow input was found.
    pub growth: Vec<Growth>,
    /// The reference's time on the same inputs, where it can run alone.
    pub reference_growth: Vec<Growth>,
    /// The shape of those inputs, unless they come from a generator.
    pub pattern: Option<Pattern>,
    /// The k in time ≈ size^k, where the times are long enough to tell.
    pub exponent: Option<f64>,
    pub reference_exponent: Option<f64>,
    /// Whether it ran out of time on an input that is too small to need it.
    pub suggests_endless_loop: bool,
}

/// The time on one generated input.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// The longest length in the input, or else its largest number.
    pub size: u64,
    pub cpu: Duration,
    pub timed_out: bool,
}
