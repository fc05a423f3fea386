//! Lays out the input, the answers and the reason of one failure, each beside its label.

use crate::exercise::Detail;
use crate::report::terminal::{BAD, FAINT, GOOD, indent, inert, paint};

const LABEL_WIDTH: usize = 10;

fn field(label: &str, value: &str) -> String {
    let value = if value.trim().is_empty() {
        "(nothing)"
    } else {
        value
    };
    let margin = " ".repeat(LABEL_WIDTH + 2);
    let lines = indent(value, margin.len());
    // The label takes the place of the first line's margin.
    let lines = lines.strip_prefix(&margin).unwrap_or(&lines);
    format!("  {}{lines}", paint(FAINT, format!("{label:LABEL_WIDTH$}")))
}

/// What the parts of a [`Detail`] are called.
struct Labels {
    input: &'static str,
    expected: &'static str,
    actual: &'static str,
}

impl Labels {
    /// An assertion does not say which of its sides is the expected one.
    fn of(detail: &Detail) -> Self {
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

pub fn particulars(detail: &Detail) -> String {
    if detail.is_rust_test && detail.input.is_empty() {
        return outcome(detail);
    }
    field(Labels::of(detail).input, &inert(&detail.input)) + &outcome(detail)
}

/// All but the input.
pub fn outcome(detail: &Detail) -> String {
    let labels = Labels::of(detail);
    let mut text = String::new();
    match &detail.diff {
        Some(diff) => {
            let line = |line: &str| match line.chars().next() {
                Some('-') => paint(GOOD.effects(anstyle::Effects::new()), line),
                Some('+') => paint(BAD.effects(anstyle::Effects::new()), line),
                _ => line.to_owned(),
            };
            let lines: Vec<String> = inert(diff).lines().map(line).collect();
            let legend = paint(FAINT, format!("- {}, + {}", labels.expected, labels.actual));
            text += &field("diff", &format!("{legend}\n{}", lines.join("\n")));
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
