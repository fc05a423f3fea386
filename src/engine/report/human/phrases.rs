//! How a verdict, a score and a time are written.

use rjudge_problem::Verdict;

use crate::report::model::Report;
use crate::report::terminal::{BAD, FAINT, GOOD, paint};

/// This stands for "accepted" where the hidden tests were not run.
pub const EXAMPLES_PASS: &str = "examples pass";

/// This stands for `compile-error` where the crate builds, and some of its tests do not.
pub const TESTS_DO_NOT_COMPILE: &str = "tests do not compile";

/// The words for the verdict of a whole report.
pub fn result_words(report: &Report) -> String {
    match report.verdict {
        Verdict::Accepted if report.examples_only => EXAMPLES_PASS.to_owned(),
        Verdict::CompileError if !report.is_untested() => TESTS_DO_NOT_COMPILE.to_owned(),
        verdict => words(verdict),
    }
}

/// "wrong answer" for `wrong-answer`.
pub fn words(verdict: Verdict) -> String {
    verdict.to_string().replace('-', " ")
}

pub fn painted(verdict: Verdict, text: &str) -> String {
    let style = match verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => FAINT,
        _ => BAD,
    };
    paint(style, text)
}

/// A score with up to two decimals.
pub fn points(score: f64) -> String {
    ((score * 100.0).round() / 100.0).to_string()
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{} s", (milliseconds / 10.0).round() / 100.0),
    }
}
