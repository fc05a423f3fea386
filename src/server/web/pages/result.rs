//! The panel that shows a job's progress, and then its report.

use askama::Template;

use crate::problem::Verdict;
use crate::report::{Counterexample, PlacedError, Report, TestReport};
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
    /// The main file's name, for finding its lines in the compiler's errors.
    pub file_name: &'a str,
}

impl askama::filters::HtmlSafe for Panel<'_> {}

impl Panel<'_> {
    /// The errors that the editor can mark, which are those in the main file.
    fn complaints<'r>(&self, report: &'r Report) -> Vec<&'r PlacedError> {
        report
            .errors
            .iter()
            .filter(|error| error.location.file == self.file_name)
            .collect()
    }
}

fn detailed_failures(report: &Report) -> Vec<&TestReport> {
    report
        .tests
        .iter()
        .filter(|test| test.has_failed())
        .filter(|test| test.detail.is_some())
        .take(MAX_FAILURES_SHOWN)
        .collect()
}

fn hidden_failures(report: &Report) -> usize {
    report
        .tests
        .iter()
        .filter(|test| test.has_failed())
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
