//! What a report holds. Its JSON form is a promise: fields are added, and never changed.

use std::collections::HashSet;

use rjudge_base::Location;
use rjudge_problem::Verdict;
use rjudge_problem::solvers::Opening;
use rjudge_problem::value::Pattern;
use rjudge_sandbox::Sandbox;
use serde::{Deserialize, Serialize};

use crate::build::Advice;
use crate::exercise::Detail;
use crate::rules::Violation;

/// The version of the report's JSON form.
pub const FORMAT: u32 = 1;
const MAX_FAILURES_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Student,
    /// Sees hidden tests.
    Instructor,
}

/// The result of judging one solution. It serialises to the JSON that `rjudge run --format json` prints.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this structure.
    pub format: u32,
    /// The problem's id.
    pub problem: String,
    /// That of the first failing test, in the problem's order, unless a rule is broken.
    pub verdict: Verdict,
    /// The points earned.
    pub score: f64,
    /// The points on offer.
    pub max_score: f64,
    /// How many tests were accepted.
    pub passed: usize,
    /// How many tests there are, skipped ones included.
    pub total: usize,
    /// The compiler's errors, the broken rules, or what went wrong on the first failing test.
    pub message: String,
    /// The sandbox that was in force. Absent when the judge could not start.
    pub sandbox: Option<Sandbox>,
    /// The compiler's version.
    pub toolchain: Option<String>,
    /// The limits on each test.
    pub limits: Option<ReportedLimits>,
    /// Empty unless the problem has groups.
    pub groups: Vec<GroupReport>,
    /// Every test, in the problem's order.
    pub tests: Vec<TestReport>,
    /// A small input on which the solution fails.
    pub counterexample: Option<Counterexample>,
    /// How the search for one went, if there was a search.
    pub search: Option<Search>,
    /// The places where the solution breaks the problem's rules.
    #[serde(default)]
    pub violations: Vec<Violation>,
    /// Warnings and lints on the solution's own files.
    #[serde(default)]
    pub advice: Vec<Advice>,
    /// Whether hidden tests were not run or are withheld. The other fields then cover the examples
    /// alone.
    #[serde(default)]
    pub examples_only: bool,
    /// Whether the hidden tests were run, and their results are withheld.
    #[serde(
        default,
        rename = "withheld",
        skip_serializing_if = "std::ops::Not::not"
    )]
    #[doc(hidden)]
    pub is_withheld: bool,
    /// Which advice is missing, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub notes: Vec<String>,
    /// The errors of `message` that have a place in the solution's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub errors: Vec<PlacedError>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlacedError {
    #[serde(flatten)]
    pub location: Location,
    pub code: Option<String>,
    pub message: String,
}

/// The limits on each test.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReportedLimits {
    /// CPU time, in milliseconds.
    pub time_ms: f64,
    /// Peak resident memory, in KiB.
    pub memory_kib: u64,
}

/// The result of one group of tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupReport {
    /// As in the problem file.
    pub name: String,
    /// That of its first test that was not accepted.
    pub verdict: Verdict,
    /// The points earned.
    pub score: f64,
    /// The points on offer.
    pub max_score: f64,
    /// How many of its tests were accepted.
    pub passed: usize,
    /// How many tests it has.
    pub total: usize,
    /// What must be passed for it to count.
    pub requires: Vec<String>,
    /// The limits on each of its tests, if they are not the problem's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<ReportedLimits>,
}

/// The result of one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestReport {
    /// The name of a `#[test]` if the reader may see it, or else "example 1" or "hidden 1".
    pub name: String,
    /// Whether its data is kept from students.
    pub hidden: bool,
    /// How it ended.
    pub verdict: Verdict,
    /// CPU time, in milliseconds.
    pub time_ms: f64,
    /// Peak resident memory, in KiB.
    pub memory_kib: u64,
    /// Whether the time and the memory are rounded up to a tenth, a half or all of their limits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rounded_up: bool,
    /// Its group, if the problem has groups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// For the first few failures that the reader may see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// Whether `name` is the test's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub named: bool,
    /// Why a hidden test failed, as far as a student may know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub hint: Option<String>,
}

/// An input that is not taken from a hidden test, and what happens on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The arguments by name. An integer beyond 64 bits, or a float that is not finite, is a string.
    pub input: serde_json::Value,
    /// The reference's answer.
    pub expected: serde_json::Value,
    /// The solution's answer, or null if it gave none.
    pub actual: serde_json::Value,
    /// Why the reference's answer is right.
    pub explanation: Option<String>,
    /// How the solution fares on this input.
    pub verdict: Verdict,
    /// The same as text, with the reason and the debug output.
    pub detail: Detail,
    /// A `#[test]` that repeats it.
    pub test: Option<String>,
    /// The file of the student's project at whose end `test` belongs, if it was made by varying a
    /// crate's tests. Then `input` is empty, and `expected` and `actual` are text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_file: Option<String>,
    /// The whole input as a student would type it, unless it is very long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub input_text: Option<String>,
    /// The game that `explanation` plays out, if a built-in reference wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub opening: Option<Opening>,
}

/// How the search for a counterexample went.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Search {
    /// How many inputs were tried, before shrinking.
    pub tried: usize,
    /// How long that took by the clock, in milliseconds.
    pub time_ms: f64,
    /// Whether those were all the valid inputs.
    pub exhaustive: bool,
    /// After a time-out: the time on generated inputs of rising size.
    pub growth: Vec<Timing>,
    /// After a time-out: the fitted k in time ≈ size^k, where the times are long enough to tell.
    #[serde(default)]
    pub exponent: Option<f64>,
    /// The same for the reference, on the same inputs.
    #[serde(default)]
    pub reference_exponent: Option<f64>,
    /// What the inputs of `growth` look like, such as "a long path".
    #[serde(default)]
    pub shape: Option<String>,
    /// Whether it ran out of time on a tiny input, which suggests an endless loop.
    #[serde(default)]
    pub endless_loop: bool,
    /// The reference's time on the inputs of `growth`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub reference_growth: Vec<Timing>,
    /// What `shape` describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub pattern: Option<Pattern>,
}

/// The time on one generated input.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// The longest length in the input, or else its largest number.
    pub size: u64,
    /// CPU time, in milliseconds.
    pub time_ms: f64,
    /// Whether it broke the time limit.
    pub timed_out: bool,
}

impl TestReport {
    #[doc(hidden)]
    pub fn has_failed(&self) -> bool {
        !matches!(self.verdict, Verdict::Accepted | Verdict::Skipped)
    }
}

impl Report {
    /// Whether no test was run. A crate may also get `compile-error` for only some of its tests.
    #[doc(hidden)]
    pub fn is_untested(&self) -> bool {
        matches!(self.verdict, Verdict::CompileError | Verdict::JudgeError)
            && !self.tests.iter().any(TestReport::has_failed)
    }

    /// The failed tests whose details the reader may see. One missing item fails many tests with
    /// the same errors, so only the first test with each compile error is among them.
    #[doc(hidden)]
    pub fn distinct_failures(&self) -> impl Iterator<Item = &TestReport> {
        let mut errors = HashSet::new();
        self.tests.iter().filter(move |test| {
            let is_new = |detail: &Detail| {
                test.verdict != Verdict::CompileError || errors.insert(detail.reason.clone())
            };
            test.has_failed() && test.detail.as_ref().is_some_and(is_new)
        })
    }

    /// Whether the counterexample fails in another way than the first failed test did.
    #[doc(hidden)]
    pub fn shows_another_fault(&self) -> bool {
        let failed = self.tests.iter().find(|it| it.has_failed());
        let verdicts = failed.zip(self.counterexample.as_ref());
        verdicts.is_some_and(|(test, found)| test.verdict != found.verdict)
    }

    /// The failures that every format shows in full.
    #[doc(hidden)]
    pub fn shown_failures(&self) -> Vec<&TestReport> {
        self.distinct_failures().take(MAX_FAILURES_SHOWN).collect()
    }

    /// The first place in the solution that the report blames.
    pub(crate) fn first_location(&self) -> Option<&Location> {
        let details = self.tests.iter().filter_map(|test| test.detail.as_ref());
        let details = details.chain(self.counterexample.iter().map(|found| &found.detail));
        let errors = self.errors.iter().map(|error| &error.location);
        errors
            .chain(details.filter_map(|detail| detail.location.as_ref()))
            .next()
    }
}
