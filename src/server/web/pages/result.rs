//! The panel that shows a job's progress, and then its report.

use askama::Template;

use crate::problem::Verdict;
use crate::report::{Counterexample, Detail, Report, TestReport};
use crate::server::job::Progress;
use crate::server::web::messages::Status;

/// A page lists no more tests than this; the API has them all.
const MAX_LISTED_TESTS: usize = 1000;
const MAX_FAILURES_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "server/templates/result.html")]
pub struct Panel<'a> {
    pub status: Status,
    pub progress: Progress,
    pub report: Option<&'a Report>,
    pub attempt: Option<&'a Counterexample>,
    /// A run of the examples has no score.
    pub is_scored: bool,
    /// The main file's name, for finding its lines in the compiler's errors.
    pub file_name: &'a str,
}

impl askama::filters::HtmlSafe for Panel<'_> {}

/// A place in the main file that the compiler objects to.
struct Complaint<'a> {
    line: u32,
    column: u32,
    message: &'a str,
}

impl Panel<'_> {
    fn complaints<'r>(&self, report: &'r Report) -> Vec<Complaint<'r>> {
        let lines: Vec<&str> = report.message.lines().collect();
        let complaint = |pair: &[&'r str]| {
            let place = pair[1]
                .trim_start()
                .strip_prefix("--> ")
                .filter(|_| pair[0].starts_with("error"))?;
            let (line, column) = place
                .strip_prefix(self.file_name)?
                .strip_prefix(':')?
                .split_once(':')?;
            Some(Complaint {
                line: line.parse().ok()?,
                column: column.parse().ok()?,
                message: pair[0],
            })
        };
        lines.windows(2).filter_map(complaint).collect()
    }
}

fn has_failed(test: &&TestReport) -> bool {
    !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped)
}

fn detailed_failures(report: &Report) -> Vec<&TestReport> {
    report
        .tests
        .iter()
        .filter(has_failed)
        .filter(|test| test.detail.is_some())
        .take(MAX_FAILURES_SHOWN)
        .collect()
}

fn hidden_failures(report: &Report) -> usize {
    report
        .tests
        .iter()
        .filter(has_failed)
        .filter(|test| test.hidden)
        .count()
}

fn listed_tests(report: &Report) -> &[TestReport] {
    &report.tests[..report.tests.len().min(MAX_LISTED_TESTS)]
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

/// With both answers in view on one line each, "expected 1, found 2" adds nothing.
fn adds_something(detail: &Detail) -> bool {
    let is_one_line = |answer: &Option<String>| {
        answer
            .as_ref()
            .is_some_and(|answer| !answer.trim_end().contains('\n'))
    };
    let is_in_view =
        detail.diff.is_none() && is_one_line(&detail.expected) && is_one_line(&detail.actual);
    !(detail.reason.is_empty() || (is_in_view && detail.reason.starts_with("expected ")))
}
