//! Keeps other people's text from acting on a terminal or a CI log, and lays text out in columns.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Control characters, and those that reorder or break lines.
pub fn is_unsafe(letter: char) -> bool {
    (letter.is_control() && letter != '\n' && letter != '\t')
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with control characters spelled out, and with nothing that a CI runner would take for a
/// command.
pub fn inert(text: &str) -> String {
    let mut safe = String::new();
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            safe.push('\\');
        }
        for letter in line
            .replace("##[", "## [")
            .replace("##vso[", "## vso[")
            .chars()
        {
            if is_unsafe(letter) {
                safe.extend(letter.escape_default())
            } else {
                safe.push(letter)
            }
        }
    }
    safe
}

/// The same for text that must stay on one line.
pub fn inert_line(text: &str) -> String {
    inert(&text.replace('\n', "\\n").replace('\t', " "))
}

pub fn indent(text: &str, by: usize) -> String {
    text.lines()
        .map(|line| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("{:by$}{line}\n", "")
            }
        })
        .collect()
}

/// Rows of cells in aligned columns. Cells may be painted, and must be inert.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |cell: &String| anstream::adapter::strip_str(cell).to_string().width();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|at| {
            rows.iter()
                .filter_map(|row| row.get(at))
                .map(width)
                .max()
                .unwrap_or(0)
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, full)| format!("{cell}{:pad$}", "", pad = full - width(cell) + 2));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_act() {
        assert_eq!(
            inert("a\x1b[2J\r\u{202e}\n  ::error::x ##[error]"),
            "a\\u{1b}[2J\\r\\u{202e}\n\\  ::error::x ## [error]"
        );
    }
}
