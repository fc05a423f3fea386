//! Chooses which failed tests a report shows, and counts the rest.

use std::fmt::Write;

use rjudge_base::counted;
use rjudge_problem::Verdict;

use super::phrases::words;
use super::test_detail::particulars;
use crate::report::model::{Report, TestReport};
use crate::report::terminal::{STRONG, indent, inert, inert_line, paint, table};

const MAX_NAMES_SHOWN: usize = 15;

/// The first failures in full, the names of the others that have one, and a count of the hidden.
pub fn failures(report: &Report) -> String {
    let failed: Vec<&TestReport> = report
        .tests
        .iter()
        .filter(|test| test.has_failed())
        .collect();
    let shown = report.shown_failures();
    let mut text: String = shown
        .iter()
        .map(|test| format!("\n{}", failure(test)))
        .collect();
    let is_shown = |test: &TestReport| shown.iter().any(|other| std::ptr::eq(*other, test));
    let named: Vec<&TestReport> = failed
        .iter()
        .copied()
        .filter(|test| test.named && !is_shown(test))
        .collect();
    if !named.is_empty() {
        let row = |test: &&TestReport| vec![inert_line(&test.name), words(test.verdict)];
        let rows: Vec<Vec<String>> = named.iter().take(MAX_NAMES_SHOWN).map(row).collect();
        let heading = if shown.is_empty() {
            "Failed"
        } else {
            "Also failed"
        };
        let _ = write!(text, "\n{heading}:\n{}", indent(&table(&rows), 2));
        if named.len() > MAX_NAMES_SHOWN {
            let _ = writeln!(text, "  … and {} more", named.len() - MAX_NAMES_SHOWN);
        }
    }
    let hidden: Vec<&TestReport> = failed.into_iter().filter(|test| test.hidden).collect();
    if hidden.first().is_some_and(|test| test.detail.is_none()) {
        let _ = write!(
            text,
            "\nFailed {}: {}.\n",
            counted(hidden.len(), "hidden test"),
            tally(&hidden)
        );
        text.extend(hints(report).iter().map(|hint| indent(&inert(hint), 2)));
    }
    text
}

/// Why hidden tests failed, once for each reason that no public test has shown.
pub fn hints(report: &Report) -> Vec<String> {
    let is_shown = |hint: &&String| {
        report
            .tests
            .iter()
            .any(|test| test.detail.as_ref().is_some_and(|it| it.reason == **hint))
    };
    let mut counts: Vec<(&String, usize)> = Vec::new();
    for hint in report
        .tests
        .iter()
        .filter_map(|test| test.hint.as_ref())
        .filter(|hint| !is_shown(hint))
    {
        match counts.iter_mut().find(|(earlier, _)| *earlier == hint) {
            Some((_, count)) => *count += 1,
            None => counts.push((hint, 1)),
        }
    }
    let lines = counts.into_iter().take(MAX_NAMES_SHOWN);
    let line = |(hint, count): (&String, usize)| match count {
        1 => hint.clone(),
        _ => format!("{hint} This holds for {count} tests."),
    };
    lines.map(line).collect()
}

fn tally(tests: &[&TestReport]) -> String {
    let mut verdicts: Vec<Verdict> = tests.iter().map(|test| test.verdict).collect();
    verdicts.sort();
    let kinds: Vec<&[Verdict]> = verdicts.chunk_by(|a, b| a == b).collect();
    let kind = |same: &&[Verdict]| {
        if kinds.len() == 1 {
            words(same[0])
        } else {
            format!("{} {}", same.len(), words(same[0]))
        }
    };
    kinds.iter().map(kind).collect::<Vec<_>>().join(", ")
}

fn failure(test: &TestReport) -> String {
    let name = inert_line(&test.name);
    let Some(detail) = &test.detail else {
        let hint = test
            .hint
            .as_ref()
            .map(|hint| indent(&inert(hint), 2))
            .unwrap_or_default();
        return format!("{name}: {}\n{hint}", words(test.verdict));
    };
    let source = if test.hidden || detail.is_rust_test {
        format!(" ({})", inert_line(&detail.source))
    } else {
        String::new()
    };
    let body = if test.verdict == Verdict::CompileError {
        indent(&inert(&detail.reason), 2)
    } else {
        particulars(detail)
    };
    format!(
        "{}{source}: {}\n{body}",
        paint(STRONG, name),
        words(test.verdict)
    )
}

/// A failed test without colours, for a report's `message`.
pub fn failure_as_text(test: &TestReport) -> String {
    anstream::adapter::strip_str(failure(test).trim_end()).to_string()
}
