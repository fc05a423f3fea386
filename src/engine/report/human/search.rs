//! What the search found: a counterexample, or how the time grows.

use rjudge_base::counted;
use rjudge_problem::Verdict;

use super::phrases::{duration, painted, words};
use super::test_detail;
use crate::report::model::{Counterexample, Report, Search, Timing};
use crate::report::slowness;
use crate::report::terminal::{BAD, FAINT, STRONG, indent, inert, inert_line, paint, table};

const ANOTHER_FAULT: &str =
    "This is another fault. No input was found that fails in the way that the test did.";
const MAX_EXPLANATION_LINES: usize = 40;
/// An explanation that is too long keeps this many lines of its end.
const LAST_EXPLANATION_LINES: usize = 5;

/// What the search added to the report.
pub fn findings(report: &Report) -> String {
    let Some(search) = &report.search else {
        return String::new();
    };
    let mut text = growth(search);
    text.extend(slowness::explain(report).map(|words| format!("\n{}\n", inert(&words))));
    match (&report.counterexample, report.verdict) {
        (Some(found), Verdict::Accepted) => {
            text += &format!(
                "\n{}",
                example("The tests pass, but this input fails", found)
            )
        }
        (Some(found), _) => {
            text += &format!("\n{}", example("A small input that fails", found));
            if report.shows_another_fault() {
                text += &format!("\n{}", indent(ANOTHER_FAULT, 2));
            }
        }
        (None, Verdict::TimeLimit) => {}
        (None, _) if search.endless_loop || !search.growth.is_empty() => {}
        (None, _) if search.exhaustive => {
            text += &format!(
                "\nNone of the {} fails when tried again.\n",
                counted(search.tried, "valid input")
            )
        }
        (None, verdict) => {
            let advice = if verdict == Verdict::Accepted {
                ""
            } else {
                " The failure may need a rare or a large one; `--search 30s` looks longer."
            };
            text += &format!(
                "\nNo failure among {} in {}.{advice}\n",
                counted(search.tried, "fresh input"),
                duration(search.time_ms)
            );
        }
    }
    text
}

fn growth(search: &Search) -> String {
    if search.growth.is_empty() || (search.endless_loop && search.growth.len() == 1) {
        return String::new();
    }
    let row = |timing: &Timing| {
        vec![
            timing.size.to_string(),
            if timing.timed_out {
                paint(BAD, "over the limit")
            } else {
                duration(timing.time_ms)
            },
        ]
    };
    let rows: Vec<Vec<String>> = std::iter::once(vec![paint(FAINT, "size"), paint(FAINT, "time")])
        .chain(search.growth.iter().map(row))
        .collect();
    format!(
        "\n{}\n{}",
        paint(STRONG, "How the time grows on generated inputs"),
        indent(&table(&rows), 2)
    )
}

/// One input with both answers and the explanation, under `title`.
pub fn example(title: &str, found: &Counterexample) -> String {
    let outcome = if found.verdict == Verdict::Skipped {
        "not judged".to_owned()
    } else {
        words(found.verdict)
    };
    // The test that follows shows the input.
    let details = match found.test_file {
        Some(_) if found.detail.restates_answers => test_detail::outcome(&found.detail),
        _ => test_detail::particulars(&found.detail),
    };
    let mut text = format!(
        "{}: {}\n{details}",
        paint(STRONG, title),
        painted(found.verdict, &outcome),
    );
    if let Some(explanation) = &found.explanation {
        let mut lines: Vec<&str> = explanation.lines().collect();
        if lines.len() > MAX_EXPLANATION_LINES {
            let start = MAX_EXPLANATION_LINES - LAST_EXPLANATION_LINES - 1;
            lines.splice(start..lines.len() - LAST_EXPLANATION_LINES, ["…"]);
        }
        text += &format!("\n{}", indent(&inert(&lines.join("\n")), 2));
    }
    if let Some(test) = found
        .test
        .as_ref()
        .filter(|_| found.verdict != Verdict::Accepted)
    {
        text += &format!("\n{}", indent(&inert(test), 2));
        if let Some(file) = &found.test_file {
            let file = inert_line(file);
            text += &format!(
                "\n  The reference solution passes this test, and gave its expected values.\n  To debug it, paste it at the end of {file}.\n"
            );
        }
    }
    text
}
