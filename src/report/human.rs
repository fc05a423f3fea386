//! Reports for people.

use std::fmt::Write;

use super::model::{Counterexample, GroupReport, Report, Search, TestReport, Timing};
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, indent, inert, inert_line, paint, table};
use super::violations;
use crate::base::{Bytes, counted};
use crate::build::Advice;
use crate::exercise::Detail;
use crate::problem::Verdict;
use crate::rules::Violation;
use crate::sandbox::Sandbox;

const MAX_FAILURES_SHOWN: usize = 3;
const MAX_EXPLANATION_LINES: usize = 40;
const MAX_NAMES_SHOWN: usize = 15;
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
        let _ = write!(
            text,
            "\n{}",
            indent(
                &table(&report.groups.iter().map(group_row).collect::<Vec<_>>()),
                2
            )
        );
    }
    text + &violations::section(&report.violations) + &failures(report) + &advice(report)
}

/// The first failures in full, the names of the others that have one, and a count of the hidden.
fn failures(report: &Report) -> String {
    let failed: Vec<&TestReport> = report
        .tests
        .iter()
        .filter(|test| test.has_failed())
        .collect();
    let mut shown: Vec<&TestReport> = failed
        .iter()
        .copied()
        .filter(|test| test.detail.is_some())
        .collect();
    // One missing item fails many tests with the same errors.
    shown.dedup_by(|later, earlier| {
        let reason = |test: &TestReport| test.detail.as_ref().map(|detail| detail.reason.clone());
        later.verdict == Verdict::CompileError && reason(later) == reason(earlier)
    });
    shown.truncate(MAX_FAILURES_SHOWN);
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

/// Why hidden tests do not compile, once for each reason that no public test has shown.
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

/// What the parts of a [`Detail`] are called.
pub struct Labels {
    pub input: &'static str,
    pub expected: &'static str,
    pub actual: &'static str,
}

impl Labels {
    /// An assertion does not say which of its sides is the expected one.
    pub fn of(detail: &Detail) -> Self {
        if detail.is_rust_test {
            Self {
                input: "code",
                expected: "right",
                actual: "left",
            }
        } else {
            Self {
                input: "input",
                expected: "expected",
                actual: "yours",
            }
        }
    }
}

fn particulars(detail: &Detail) -> String {
    let labels = Labels::of(detail);
    let mut text = String::new();
    if !(detail.is_rust_test && detail.input.is_empty()) {
        text += &field(labels.input, &inert(&detail.input));
    }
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
                    paint(FAINT, format!("- {}, + {}", labels.expected, labels.actual)),
                    lines.join("\n")
                ),
            );
        }
        None => {
            let mut answers = [
                (labels.expected, &detail.expected),
                (labels.actual, &detail.actual),
                ("dialogue", &detail.dialogue),
            ];
            if detail.is_rust_test {
                answers.swap(0, 1);
            }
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
    text.extend(super::slowness::explain(report).map(|words| format!("\n{}\n", inert(&words))));
    match (&report.counterexample, report.verdict) {
        (Some(found), Verdict::Accepted) => {
            text += &format!(
                "\n{}",
                example("The tests pass, but this input fails", found)
            )
        }
        (Some(found), _) => text += &format!("\n{}", example("A small input that fails", found)),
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
