//! The warnings and lints on a student's own files.

use std::fmt::Write;

use rjudge_base::counted;

use crate::build::Advice;
use crate::report::model::Report;
use crate::report::terminal::{FAINT, WARNING, inert_line, paint};
use crate::rules::Violation;

const MAX_ADVICE_SHOWN: usize = 10;

/// The warnings and lints after a blank line, or nothing if there are none.
pub fn advice(report: &Report) -> String {
    advice_after(report, 0)
}

/// The same without the first `count`, which the reader has seen.
pub fn advice_after(report: &Report, count: usize) -> String {
    let required: Vec<Advice> = report
        .violations
        .iter()
        .filter_map(Violation::as_advice)
        .collect();
    let rest = report.advice.iter().skip(count);
    let rest: Vec<&Advice> = rest.filter(|it| !required.contains(it)).collect();
    let notes = report.notes.iter();
    let notes: String = notes
        .map(|note| format!("\n{}\n", inert_line(note)))
        .collect();
    warnings(&rest) + &notes
}

fn warnings(all: &[&Advice]) -> String {
    if all.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{}\n", paint(WARNING, counted(all.len(), "warning")));
    for advice in all.iter().take(MAX_ADVICE_SHOWN) {
        let [file, message, lint] =
            [&advice.file, &advice.message, &advice.lint].map(|text| inert_line(text));
        let _ = writeln!(
            text,
            "  {file}:{}: {message} {}",
            advice.line,
            paint(FAINT, format!("({lint})"))
        );
    }
    if all.len() > MAX_ADVICE_SHOWN {
        let _ = writeln!(text, "  … and {} more", all.len() - MAX_ADVICE_SHOWN);
    }
    text
}
