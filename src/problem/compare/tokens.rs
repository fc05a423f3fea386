//! Splits the output of a program into tokens, and compares two tokens.

use std::io::{self, BufRead};

use rjudge_base::shorten;

use super::{Comparison, Mode, Tolerance, visible};

/// How much longer than the expected token a number may be written.
pub const TOKEN_SLACK: usize = 1024;
/// `quote` reads no more of a token than this.
pub const MAX_QUOTED_BYTES: usize = 240;

/// A place in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    /// The first line is line 0.
    pub line: u64,
}

/// A token and the white space before it. The token is empty at the end of the text.
#[derive(Default)]
pub struct Piece {
    pub newlines: u64,
    pub gap: Vec<u8>,
    pub token: Vec<u8>,
    pub gap_at: Position,
    pub token_at: Position,
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | 0x09..=0x0D)
}

pub struct TokenReader<R> {
    reader: R,
    mode: Mode,
    at: Position,
    pub piece: Piece,
}

impl<R: BufRead> TokenReader<R> {
    pub fn new(reader: R, mode: Mode) -> Self {
        Self {
            reader,
            mode,
            at: Position::default(),
            piece: Piece::default(),
        }
    }

    /// Reads the next piece, keeping no more than `limit` bytes of its gap and of its token.
    pub fn advance(&mut self, limit: usize) -> io::Result<()> {
        let piece = &mut self.piece;
        piece.newlines = 0;
        piece.gap_at = self.at;
        piece.gap.clear();
        piece.token.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let length = buffer
                .iter()
                .position(|byte| !is_space(*byte))
                .unwrap_or(buffer.len());
            for &byte in &buffer[..length] {
                piece.newlines += u64::from(byte == b'\n');
                match self.mode {
                    Mode::Lines if byte == b'\n' => piece.gap.clear(),
                    Mode::Lines | Mode::Exact if piece.gap.len() < limit => piece.gap.push(byte),
                    _ => {}
                }
            }
            let is_done = length < buffer.len() || buffer.is_empty();
            self.reader.consume(length);
            self.at.offset += length as u64;
            if is_done {
                break;
            }
        }
        self.at.line += piece.newlines;
        piece.token_at = self.at;
        loop {
            let buffer = self.reader.fill_buf()?;
            let length = buffer
                .iter()
                .position(|byte| is_space(*byte))
                .unwrap_or(buffer.len());
            piece
                .token
                .extend(&buffer[..length.min(limit - piece.token.len())]);
            let is_done = length < buffer.len() || buffer.is_empty();
            self.reader.consume(length);
            self.at.offset += length as u64;
            if is_done {
                return Ok(());
            }
        }
    }
}

impl Tolerance {
    /// The tolerance that applies to an expected number, or `None` if it must be matched exactly.
    pub(super) fn for_token(self, expected: &[u8]) -> Option<Self> {
        (self.integers || expected.iter().any(|byte| b".eE".contains(byte))).then_some(self)
    }
}

impl Comparison {
    pub(super) fn same_token(&self, expected: &[u8], actual: &[u8]) -> bool {
        if expected == actual || (self.ignore_case && expected.eq_ignore_ascii_case(actual)) {
            return true;
        }
        let Some(((tolerance, wanted), found)) =
            self.tolerance.zip(number(expected)).zip(number(actual))
        else {
            return false;
        };
        if let Some(tolerance) = tolerance.for_token(expected) {
            return tolerance.admits(wanted, found);
        }
        // Digits are compared as text, because an f64 cannot tell large integers apart.
        let mut parts = actual.splitn(2, |byte| *byte == b'.');
        let whole = parts.next().unwrap_or_default();
        let fraction = parts.next().unwrap_or_default();
        (whole == expected && fraction.iter().all(|digit| *digit == b'0'))
            || (wanted == 0.0 && found == 0.0)
    }
}

/// Reads a finite decimal number. `inf` and `nan` count as words.
pub fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token)
        .ok()?
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

pub fn quote(token: &[u8]) -> String {
    match token {
        [] => "the end of the output".to_owned(),
        _ => format!(
            "`{}`",
            shorten(&visible(&token[..token.len().min(MAX_QUOTED_BYTES)]), 60)
        ),
    }
}
