//! Reports for people.

use std::fmt::Write;

use super::model::{Counterexample, GroupReport, Report, Search, TestReport, Timing};
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, indent, inert, inert_line, paint, table};
use crate::base::{Bytes, counted};
use crate::exercise::Detail;
use crate::problem::Verdict;
use crate::sandbox::Sandbox;

const MAX_FAILURES_SHOWN: usize = 3;
const MAX_EXPLANATION_LINES: usize = 40;
const MAX_ADVICE_SHOWN: usize = 10;
/// This stands for "accepted" where the hidden tests were not run.
pub const EXAMPLES_PASS: &str = "examples pass";
const LABEL_WIDTH: usize = 10;

/// "wrong answer" for `wrong-answer`.
pub fn words(verdict: Verdict) -> String {
    verdict.to_string().replace('-', " ")
}

pub fn painted(verdict: Verdict, text: &str) -> String {
    paint(
        if verdict == Verdict::Accepted {
            GOOD
        } else if verdict == Verdict::Skipped {
            FAINT
        } else {
            BAD
        },
        text,
    )
}

/// Up to two decimals.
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

/// The verdict and the failed tests: all that is known before the search for a counterexample.
pub fn verdict(report: &Report) -> String {
    let mut name = words(report.verdict);
    if report.examples_only && report.verdict == Verdict::Accepted {
        name = EXAMPLES_PASS.to_owned();
    }
    let mut text = painted(report.verdict, &(name[..1].to_uppercase() + &name[1..]));
    let _ = write!(text, " on {}", inert_line(&report.problem));
    if matches!(report.verdict, Verdict::CompileError | Verdict::JudgeError) {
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
        format!(
            "{}{skipped}; the hidden tests were not run",
            counted(report.total, "example")
        )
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
        let _ = write!(
            text,
            "\n{}",
            indent(
                &table(&report.groups.iter().map(group_row).collect::<Vec<_>>()),
                2
            )
        );
    }
    let failures = || report.tests.iter().filter(|test| test.has_failed());
    for test in failures()
        .filter(|test| test.detail.is_some())
        .take(MAX_FAILURES_SHOWN)
    {
        let _ = write!(text, "\n{}", failure(test));
    }
    let undisclosed: Vec<&TestReport> = failures().filter(|test| test.hidden).collect();
    if undisclosed
        .first()
        .is_some_and(|test| test.detail.is_none())
    {
        let _ = write!(
            text,
            "\nFailed {}: {}.\n",
            counted(undisclosed.len(), "hidden test"),
            tally(&undisclosed)
        );
    }
    text + &advice(report)
}

/// The warnings and lints after a blank line, or nothing if there are none.
pub fn advice(report: &Report) -> String {
    if report.advice.is_empty() {
        return String::new();
    }
    let mut text = format!(
        "\n{}\n",
        paint(WARNING, counted(report.advice.len(), "warning"))
    );
    for advice in report.advice.iter().take(MAX_ADVICE_SHOWN) {
        let [file, message, lint] =
            [&advice.file, &advice.message, &advice.lint].map(|text| inert_line(text));
        let _ = writeln!(
            text,
            "  {file}:{}: {message} {}",
            advice.line,
            paint(FAINT, format!("({lint})"))
        );
    }
    if report.advice.len() > MAX_ADVICE_SHOWN {
        let _ = writeln!(
            text,
            "  … and {} more",
            report.advice.len() - MAX_ADVICE_SHOWN
        );
    }
    text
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

/// The most that any test used, and the sandbox.
fn conditions(report: &Report) -> String {
    let mut parts = Vec::new();
    if let Some(limits) = report
        .limits
        .filter(|_| report.verdict != Verdict::CompileError)
    {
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
        parts.push(format!(
            "time {} of {}",
            duration(time),
            duration(limits.time_ms)
        ));
        parts.push(format!(
            "memory {} of {}",
            Bytes::kib(memory),
            Bytes::kib(limits.memory_kib)
        ));
    }
    parts.extend(report.sandbox.map(|sandbox| format!("sandbox {sandbox}")));
    paint(
        if report.sandbox == Some(Sandbox::None) {
            WARNING
        } else {
            FAINT
        },
        parts.join(", "),
    ) + "\n"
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
        } else {
            String::new()
        },
    ]
}

fn failure(test: &TestReport) -> String {
    let Some(detail) = &test.detail else {
        return format!("{}: {}\n", test.name, words(test.verdict));
    };
    let source = if test.hidden {
        format!(" ({})", inert_line(&detail.source))
    } else {
        String::new()
    };
    format!(
        "{}{source}: {}\n{}",
        paint(STRONG, &test.name),
        words(test.verdict),
        particulars(detail)
    )
}

/// A failed test without colours, for a report's `message`.
pub(super) fn failure_as_text(test: &TestReport) -> String {
    anstream::adapter::strip_str(failure(test).trim_end()).to_string()
}

fn field(label: &str, value: &str) -> String {
    let lines = indent(
        if value.trim().is_empty() {
            "(nothing)"
        } else {
            value
        },
        LABEL_WIDTH + 2,
    );
    format!(
        "  {}{}",
        paint(FAINT, format!("{label:LABEL_WIDTH$}")),
        lines
            .get(LABEL_WIDTH + 2..)
            .filter(|_| lines.starts_with(' '))
            .unwrap_or(&lines)
    )
}

fn particulars(detail: &Detail) -> String {
    let mut text = field("input", &inert(&detail.input));
    match &detail.diff {
        Some(diff) => {
            let line = |line: &str| match line.chars().next() {
                Some('-') => paint(GOOD.effects(anstyle::Effects::new()), line),
                Some('+') => paint(BAD.effects(anstyle::Effects::new()), line),
                _ => line.to_owned(),
            };
            let lines: Vec<String> = inert(diff).lines().map(line).collect();
            text += &field(
                "diff",
                &format!(
                    "{}\n{}",
                    paint(FAINT, "- expected, + yours"),
                    lines.join("\n")
                ),
            );
        }
        None => {
            let answers = [
                ("expected", &detail.expected),
                ("yours", &detail.actual),
                ("dialogue", &detail.dialogue),
            ];
            text.extend(
                answers
                    .iter()
                    .filter_map(|(label, answer)| Some(field(label, &inert(answer.as_ref()?)))),
            );
        }
    }
    if !detail.reason.is_empty() && !detail.restates_answers {
        text += &field("why", &inert(&detail.reason));
    }
    if !detail.log.trim().is_empty() {
        text += &field("printed", &inert(&detail.log));
    }
    text
}

/// What the search added to the report.
pub fn findings(report: &Report) -> String {
    let Some(search) = &report.search else {
        return String::new();
    };
    let mut text = growth(search);
    match (&report.counterexample, report.verdict) {
        (Some(found), Verdict::Accepted) => {
            text += &format!(
                "\n{}",
                example("The tests pass, but this input fails", found)
            )
        }
        (Some(found), _) => text += &format!("\n{}", example("A small input that fails", found)),
        (None, Verdict::TimeLimit) => {}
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
    if search.growth.is_empty() {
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
    let mut text = format!(
        "{}: {}\n{}",
        paint(STRONG, title),
        painted(found.verdict, &outcome),
        particulars(&found.detail)
    );
    if let Some(explanation) = &found.explanation {
        let mut lines: Vec<&str> = explanation.lines().collect();
        if lines.len() > MAX_EXPLANATION_LINES {
            lines.splice(MAX_EXPLANATION_LINES - 6..lines.len() - 5, ["…"]);
        }
        text += &format!("\n{}", indent(&inert(&lines.join("\n")), 2));
    }
    if let Some(test) = found
        .test
        .as_ref()
        .filter(|_| found.verdict != Verdict::Accepted)
    {
        text += &format!("\n{}", indent(&inert(test), 2));
    }
    text
}
