//! The sentences about a problem's rules.

use rjudge_base::counted;

use super::terminal::{STRONG, indent, inert_line, paint};
use crate::rules::{Rule, Tool, Violation};

const MAX_SHOWN: usize = 10;

/// What is wrong, without the place.
pub fn sentence(violation: &Violation) -> String {
    let message = inert_line(&violation.message);
    match (violation.rule, &violation.name) {
        (Rule::Clippy, Some(lint)) => format!("{message} ({})", inert_line(lint)),
        _ => message,
    }
}

/// A line for each of the first few violations.
pub fn as_text(violations: &[Violation]) -> String {
    let line = |it: &Violation| format!("{}:{}: {}", inert_line(&it.file), it.line, sentence(it));
    let mut lines: Vec<String> = violations.iter().take(MAX_SHOWN).map(line).collect();
    if violations.len() > MAX_SHOWN {
        lines.push(format!("… and {} more", violations.len() - MAX_SHOWN));
    }
    lines.join("\n")
}

/// The violations under a heading and after a blank line, or nothing if there are none.
pub fn section(violations: &[Violation]) -> String {
    if violations.is_empty() {
        return String::new();
    }
    let heading = format!(
        "The solution breaks the rules in {}, so it gets no points",
        counted(violations.len(), "place")
    );
    format!(
        "\n{}\n{}",
        paint(STRONG, heading),
        indent(&as_text(violations), 2)
    )
}

pub fn no_advice_from(tool: &Tool) -> String {
    format!(
        "There is no advice from {tool}, as it is not installed; {}.",
        tool.cure()
    )
}
