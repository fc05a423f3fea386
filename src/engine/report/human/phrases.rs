//! How a verdict, a score and a time are written.

use rjudge_problem::Verdict;

use crate::report::terminal::{BAD, FAINT, GOOD, paint};

/// This stands for "accepted" where the hidden tests were not run.
pub const EXAMPLES_PASS: &str = "examples pass";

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
