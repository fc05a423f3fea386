//! The panel that shows a job's progress, and then its report.

use askama::Template;
use rjudge_engine::build::ErrorCode;
use rjudge_engine::exercise::Cause;
use rjudge_engine::report::{Counterexample, Detail, Report, Search, TestReport, Timing};
use rjudge_problem::Verdict;
use rjudge_problem::compare::visible;

use super::plot::{self, Plot};
use super::wording;
use crate::jobs::job::Progress;
use crate::language::{Phrase, say};
use crate::web::messages::Status;

/// A page lists no more tests than this; the API has them all.
const MAX_LISTED_TESTS: usize = 1000;
const MAX_NAMED_TESTS: usize = 200;
/// Answers within these limits are shown whole, because a diff of them is harder to read.
const SHORT_ANSWER_LINES: usize = 4;
const SHORT_ANSWER_CHARS: usize = 120;

#[derive(Template)]
#[template(path = "result.html")]
pub struct Panel<'a> {
    pub status: Status,
    /// This is `None` while results are withheld, because the count of tests could tell of them.
    pub progress: Option<Progress>,
    pub report: Option<&'a Report>,
    pub attempt: Option<&'a Counterexample>,
}

impl askama::filters::HtmlSafe for Panel<'_> {}

/// The text in pieces, each with the compiler's error code that follows it, if one does.
fn split_at_codes(text: &str) -> Vec<(&str, Option<ErrorCode>)> {
    const CODE_BYTES: usize = "E0000".len();
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices("E0") {
        let is_bracketed = text[..at].ends_with(['[', '(']);
        let code = text.get(at..at + CODE_BYTES).and_then(ErrorCode::parse);
        if is_bracketed && code.is_some() {
            pieces.push((&text[start..at], code));
            start = at + CODE_BYTES;
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

/// The diff, unless the answers are short and their difference is plain to see.
fn useful_diff(detail: &Detail) -> Option<&str> {
    let is_short = |answer: &&str| {
        answer.lines().count() <= SHORT_ANSWER_LINES
            && answer.chars().count() <= SHORT_ANSWER_CHARS
            && visible(answer.as_bytes()) == *answer
    };
    let answers = [&detail.expected, &detail.actual].map(|it| it.as_deref().filter(is_short));
    match answers {
        [Some(expected), Some(actual)]
            if !expected.split_whitespace().eq(actual.split_whitespace()) =>
        {
            None
        }
        _ => detail.diff.as_deref(),
    }
}

/// Whether the reason adds to the two answers.
fn needs_reason(detail: &Detail) -> bool {
    let is_one_word = |it: &Option<String>| {
        it.as_ref()
            .is_some_and(|it| it.split_whitespace().count() == 1)
    };
    let is_obvious = matches!(detail.cause, Some(Cause::Difference))
        && detail.diff.is_some()
        && useful_diff(detail).is_none()
        && is_one_word(&detail.expected)
        && is_one_word(&detail.actual);
    !detail.reason.is_empty() && !detail.restates_answers && !is_obvious
}

/// What the input, the expected answer and the actual one are called. An assertion does not say
/// which of its sides is the expected one.
fn labels(detail: &Detail) -> [Phrase; 3] {
    if detail.is_rust_test {
        [say("detail-code"), say("detail-right"), say("detail-left")]
    } else {
        [
            say("detail-input"),
            say("detail-expected"),
            say("detail-yours"),
        ]
    }
}

/// Each test with what it is called. Those with no name of their own are numbered.
fn with_names(report: &Report) -> impl Iterator<Item = (String, &TestReport)> {
    let mut counts = [0_usize; 2];
    report.tests.iter().map(move |test| {
        let count = &mut counts[usize::from(test.hidden)];
        *count += 1;
        let name = if test.named {
            test.name.clone()
        } else if test.hidden {
            say("test-hidden").with("number", *count).into()
        } else {
            say("test-example").with("number", *count).into()
        };
        (name, test)
    })
}

/// The tests that have names of their own, with the failed ones first.
fn named_tests(report: &Report) -> Vec<&TestReport> {
    let mut named: Vec<&TestReport> = report.tests.iter().filter(|it| it.named).collect();
    named.sort_by_key(|test| !test.has_failed());
    named.truncate(MAX_NAMED_TESTS);
    named
}

fn growth_plot(report: &Report) -> Option<Plot> {
    Plot::of(report.search.as_ref()?, report.limits?.time_ms)
}

fn detailed_failures(report: &Report) -> Vec<(String, &TestReport)> {
    let shown = report.shown_failures();
    with_names(report)
        .filter(|(_, test)| shown.iter().any(|it| std::ptr::eq(*it, *test)))
        .collect()
}

/// Only a run of the examples keeps these. A `#[test]` is among them if it printed something.
fn detailed_passes(report: &Report) -> Vec<(String, &TestReport)> {
    let has_output = |detail: &Detail| !detail.is_rust_test || !detail.log.trim().is_empty();
    with_names(report)
        .filter(|(_, test)| !test.has_failed() && test.detail.as_ref().is_some_and(has_output))
        .collect()
}

fn hidden_failures(report: &Report) -> usize {
    report
        .tests
        .iter()
        .filter(|test| test.hidden && test.has_failed())
        .count()
}

fn listed_tests(report: &Report) -> Vec<(String, &TestReport)> {
    with_names(report).take(MAX_LISTED_TESTS).collect()
}

fn slowest_ms(report: &Report) -> f64 {
    report
        .tests
        .iter()
        .map(|test| test.time_ms)
        .fold(0.0, f64::max)
}

fn largest_kib(report: &Report) -> u64 {
    report
        .tests
        .iter()
        .map(|test| test.memory_kib)
        .max()
        .unwrap_or(0)
}

fn reference_time<'a>(search: &'a Search, own: &Timing) -> Option<&'a Timing> {
    search
        .reference_growth
        .iter()
        .find(|it| it.size == own.size)
}
