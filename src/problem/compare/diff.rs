//! Shows where two texts first differ.

use similar::{ChangeTag, TextDiff};
use unicode_width::UnicodeWidthChar;

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 3;
const BYTES_BEFORE: usize = 40;
const LINE_BYTES: usize = 100;

/// The part of a text around a place in it.
pub struct Excerpt<'a> {
    pub bytes: &'a [u8],
    /// The offset in `bytes` of the place to show.
    pub focus: usize,
    /// Whether the text goes on before and after `bytes`.
    pub cut: [bool; 2],
}

/// Spells out control characters, invisible characters and bytes that are not UTF-8. Line breaks
/// stay.
pub fn visible(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                ' ' | '\n' => text.push(letter),
                _ if letter.is_whitespace() || letter.width().unwrap_or(0) == 0 => {
                    text.extend(letter.escape_default())
                }
                _ => text.push(letter),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

impl Excerpt<'_> {
    /// Returns a few lines around the focus, each cut to fit a terminal.
    fn lines(&self) -> Vec<String> {
        let (before, _) = self.bytes.split_at(self.focus.min(self.bytes.len()));
        let focus_line = before.iter().filter(|byte| **byte == b'\n').count();
        let column = before
            .iter()
            .rev()
            .take_while(|byte| **byte != b'\n')
            .count();
        let lines = self
            .bytes
            .split_inclusive(|byte| *byte == b'\n')
            .enumerate();
        let near = lines
            .take(focus_line + 1 + LINES_AFTER)
            .skip(focus_line.saturating_sub(LINES_BEFORE));
        near.map(|(number, line)| {
            let (line, has_break) = line
                .strip_suffix(b"\n")
                .map_or((line, false), |line| (line, true));
            let boundary = |at: usize| {
                (at..line.len())
                    .take(4)
                    .find(|at| line[*at] & 0xC0 != 0x80)
                    .unwrap_or(at.min(line.len()))
            };
            let start = boundary(if number == focus_line && line.len() > LINE_BYTES {
                column.saturating_sub(BYTES_BEFORE)
            } else {
                0
            });
            let end = boundary(start + LINE_BYTES);
            let shown = visible(&line[start..end]);
            let kept = shown.trim_end_matches(' ');
            let opening = if start > 0 || (number == 0 && self.cut[0]) {
                "…"
            } else {
                ""
            };
            match (end < line.len() || (!has_break && self.cut[1]), has_break) {
                (true, _) => format!("{opening}{shown}…"),
                (false, true) => format!("{opening}{kept}{}", "·".repeat(shown.len() - kept.len())),
                (false, false) => format!(
                    "{opening}{kept}{} (no line break)",
                    "·".repeat(shown.len() - kept.len())
                ),
            }
        })
        .collect()
    }
}

/// Returns a short diff, in which `-` marks the expected lines and `+` the actual ones.
pub fn diff(expected: &Excerpt, actual: &Excerpt) -> String {
    let expected = expected.lines();
    let actual = actual.lines();
    let [expected, actual] =
        [&expected, &actual].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let line = |change: similar::Change<&str>| match change.tag() {
        ChangeTag::Equal => format!("  {}", change.value()),
        ChangeTag::Delete => format!("- {}", change.value()),
        ChangeTag::Insert => format!("+ {}", change.value()),
    };
    TextDiff::from_slices(&expected, &actual)
        .iter_all_changes()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(bytes: &[u8], focus: usize) -> Excerpt<'_> {
        Excerpt {
            bytes,
            focus,
            cut: [false; 2],
        }
    }

    #[test]
    fn invisible_characters_are_spelled_out() {
        assert_eq!(
            visible("手\t\u{a0}\u{200b}\x1b[2J\r".as_bytes()),
            "手\\t\\u{a0}\\u{200b}\\u{1b}[2J\\r"
        );
        assert_eq!(
            diff(&whole(b"a\nb\n", 2), &whole(b"a\nb\xff  \n", 2)),
            "  a\n- b\n+ b\\xff··"
        );
    }

    #[test]
    fn a_long_text_is_cut_to_the_difference() {
        let text = |middle: &str| {
            format!(
                "{}{} {middle} {}\n{}",
                "x\n".repeat(50),
                "手".repeat(200),
                "y".repeat(500),
                "z\n".repeat(50)
            )
        };
        let shown = diff(
            &whole(text("7").as_bytes(), 701),
            &whole(text("8").as_bytes(), 701),
        );
        assert!(shown.lines().count() == 7 && shown.len() < 300, "{shown}");
        assert!(
            shown.contains("手 7 y") && shown.contains("手 8 y") && !shown.contains("\\x"),
            "{shown}"
        );
    }
}
