//! Styled text, and how it is broken into lines.

use anstyle::Style;
use rjudge_engine::report::terminal::{is_unsafe, paint};
use unicode_width::UnicodeWidthChar;

/// Chinese text may break between any two characters, but not before or after these.
const NEVER_FIRST: &str = "，。、；：？！）》」』】”’…,.;:?!)]";
const NEVER_LAST: &str = "（《「『【“‘([";

#[derive(Clone, Copy)]
struct Letter {
    symbol: char,
    style: Style,
}

impl Letter {
    fn width(self) -> usize {
        self.symbol.width().unwrap_or(0)
    }

    fn is_wide(self) -> bool {
        self.width() > 1
    }

    fn may_break_before(self, next: Self) -> bool {
        if next.symbol == ' ' || next.width() == 0 {
            return false;
        }
        let stays_together = NEVER_LAST.contains(self.symbol) || NEVER_FIRST.contains(next.symbol);
        self.symbol == ' ' || ((self.is_wide() || next.is_wide()) && !stays_together)
    }
}

/// One line, with the escape codes of its styles.
#[derive(Default)]
pub struct Line {
    pub painted: String,
    /// How many columns of the terminal it fills.
    pub width: usize,
}

impl Line {
    fn of(letters: &[Letter]) -> Self {
        let last = letters.iter().rposition(|it| !it.symbol.is_whitespace());
        let letters = &letters[..last.map_or(0, |at| at + 1)];
        let runs = letters.chunk_by(|left, right| left.style == right.style);
        let paint_run = |run: &[Letter]| {
            let text: String = run.iter().map(|letter| letter.symbol).collect();
            paint(run[0].style, text)
        };
        Self {
            painted: runs.map(paint_run).collect(),
            width: letters.iter().map(|letter| letter.width()).sum(),
        }
    }
}

/// A paragraph, a heading, a block of code or a table's cell.
#[derive(Default)]
pub struct Text(Vec<Letter>);

impl Text {
    /// Control characters are spelled out here, after parsing, as Markdown can hide one in `&#27;`.
    pub fn push(&mut self, text: &str, style: Style) {
        let letter = |symbol| Letter { symbol, style };
        for symbol in text.chars() {
            if is_unsafe(symbol) {
                self.0.extend(symbol.escape_default().map(letter));
            } else if symbol == '\t' {
                self.0.extend([letter(' '); 4]);
            } else {
                self.0.push(letter(symbol));
            }
        }
    }

    /// Joins the source's next line to this one. Chinese text needs no space for that.
    pub fn join_line(&mut self, style: Style) {
        if !self.0.last().is_some_and(|letter| letter.is_wide()) {
            self.push(" ", style);
        }
    }

    /// Breaks the text into lines of at most `width` columns. Only a longer word is split.
    pub fn lines(&self, width: usize) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut rest = self.0.as_slice();
        while !rest.is_empty() {
            let (line, after) = rest.split_at(first_line_length(rest, width));
            lines.push(Line::of(line));
            rest = after;
        }
        lines
    }

    /// The width of its longest line, if it is not wrapped.
    pub fn width(&self) -> usize {
        let lines = self.lines(usize::MAX);
        lines.iter().map(|line| line.width).max().unwrap_or(0)
    }
}

/// How many letters go on the first line. It is at least one, unless there are none.
fn first_line_length(letters: &[Letter], width: usize) -> usize {
    let mut used = 0;
    let mut last_break = None;
    for (at, &letter) in letters.iter().enumerate() {
        if letter.symbol == '\n' {
            return at + 1;
        }
        if at > 0 && letters[at - 1].may_break_before(letter) {
            last_break = Some(at);
        }
        used += letter.width();
        if at > 0 && used > width && letter.symbol != ' ' {
            return last_break.unwrap_or(at);
        }
    }
    letters.len()
}
