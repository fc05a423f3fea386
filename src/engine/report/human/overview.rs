//! The start of a report: the verdict, the score, the resources used and the groups.

use std::fmt::Write;

use rjudge_base::{Bytes, counted};
use rjudge_problem::Verdict;
use rjudge_sandbox::Sandbox;

use super::failures::failures;
use super::phrases::{duration, painted, points, result_words, words};
use super::warnings::advice;
use crate::report::model::{GroupReport, Report};
use crate::report::terminal::{FAINT, WARNING, indent, inert, inert_line, paint, table};
use crate::report::violations;

/// The verdict and the failed tests: all that is known before the search for a counterexample.
pub fn verdict(report: &Report) -> String {
    let name = result_words(report);
    let mut text = painted(report.verdict, &(name[..1].to_uppercase() + &name[1..]));
    let _ = write!(text, " on {}", inert_line(&report.problem));
    if report.is_untested() {
        return format!(
            "{text}\n{}\n{}\n",
            conditions(report),
            inert(report.message.trim_end())
        );
    }
    let skipped = report
        .tests
        .iter()
        .filter(|test| test.verdict == Verdict::Skipped)
        .count();
    let skipped = if skipped > 0 {
        format!(" ({skipped} skipped)")
    } else {
        String::new()
    };
    let tally_of_tests = if report.examples_only {
        let rest = if report.is_withheld {
            "the results of the hidden tests are withheld"
        } else {
            "the hidden tests were not run"
        };
        format!("{}{skipped}; {rest}", counted(report.total, "example"))
    } else {
        format!(
            "{}{skipped}, score {}/{}",
            counted(report.total, "test"),
            points(report.score),
            points(report.max_score)
        )
    };
    let _ = write!(
        text,
        ": passed {} of {tally_of_tests}\n{}",
        report.passed,
        conditions(report)
    );
    if !report.groups.is_empty() {
        let rows: Vec<Vec<String>> = report.groups.iter().map(group_row).collect();
        let _ = write!(text, "\n{}", indent(&table(&rows), 2));
    }
    text + &violations::section(&report.violations) + &failures(report) + &advice(report)
}

/// The most that any test used, and the sandbox.
fn conditions(report: &Report) -> String {
    let mut parts = Vec::new();
    if let Some(limits) = report.limits.filter(|_| !report.is_untested()) {
        let time = report
            .tests
            .iter()
            .map(|test| test.time_ms)
            .fold(0.0, f64::max);
        let memory = report
            .tests
            .iter()
            .map(|test| test.memory_kib)
            .max()
            .unwrap_or(0);
        let is_rounded = report.tests.iter().any(|test| test.rounded_up);
        let bound = if is_rounded { "at most " } else { "" };
        parts.push(format!(
            "time {bound}{} of {}",
            duration(time),
            duration(limits.time_ms)
        ));
        parts.push(format!(
            "memory {bound}{} of {}",
            Bytes::kib(memory),
            Bytes::kib(limits.memory_kib)
        ));
    }
    parts.extend(report.sandbox.map(|sandbox| format!("sandbox {sandbox}")));
    let style = if report.sandbox == Some(Sandbox::None) {
        WARNING
    } else {
        FAINT
    };
    paint(style, parts.join(", ")) + "\n"
}

fn group_row(group: &GroupReport) -> Vec<String> {
    let is_blocked = group.score == 0.0
        && group.max_score > 0.0
        && matches!(group.verdict, Verdict::Accepted | Verdict::Skipped)
        && !group.requires.is_empty();
    vec![
        inert_line(&group.name),
        format!("{}/{}", points(group.score), points(group.max_score)),
        format!("{} of {}", group.passed, counted(group.total, "test")),
        painted(group.verdict, &words(group.verdict)),
        if is_blocked {
            format!("needs {}", inert_line(&group.requires.join(", ")))
        } else if let Some(limits) = group.limits {
            format!(
                "within {} and {}",
                duration(limits.time_ms),
                Bytes::kib(limits.memory_kib)
            )
        } else {
            String::new()
        },
    ]
}
