//! Compares the output of programs, as streams: neither side is held in memory unless order is free.

use std::cmp::Ordering;
use std::io::{self, BufRead};

use super::{Comparison, Mode, Order, visible};
use crate::base::shorten;

/// How much longer than the expected token a number may be written.
const TOKEN_SLACK: usize = 1024;

/// A place in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    /// Counting from 0.
    pub line: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TextMismatch {
    pub how: String,
    pub expected_at: Position,
    pub actual_at: Position,
}

/// A token and the white space before it. The token is empty at the end of the text.
#[derive(Default)]
struct Piece {
    newlines: u64,
    gap: Vec<u8>,
    token: Vec<u8>,
    gap_at: Position,
    token_at: Position,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | 0x09..=0x0D)
}

struct Pieces<R> {
    reader: R,
    mode: Mode,
    at: Position,
    piece: Piece,
}

impl<R: BufRead> Pieces<R> {
    fn new(reader: R, mode: Mode) -> Self {
        Self {
            reader,
            mode,
            at: Position::default(),
            piece: Piece::default(),
        }
    }

    /// Reads the next piece, keeping no more than `limit` bytes of its gap and of its token.
    fn advance(&mut self, limit: usize) -> io::Result<()> {
        let piece = &mut self.piece;
        (piece.newlines, piece.gap_at) = (0, self.at);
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

    /// The tokens of each line, or each token alone; stops after `most_tokens`.
    fn units(mut self, most_tokens: usize, limit: usize) -> io::Result<Vec<Vec<Vec<u8>>>> {
        let mut units: Vec<Vec<Vec<u8>>> = Vec::new();
        for _ in 0..most_tokens {
            self.advance(limit)?;
            match units.last_mut() {
                _ if self.piece.token.is_empty() => break,
                Some(line) if self.mode != Mode::Tokens && self.piece.newlines == 0 => {
                    line.push(self.piece.token.clone())
                }
                _ => units.push(vec![self.piece.token.clone()]),
            }
        }
        Ok(units)
    }
}

impl Comparison {
    /// Says how `actual` first differs from `expected`, if it does.
    pub fn texts(
        &self,
        expected: impl BufRead,
        actual: impl BufRead,
    ) -> io::Result<Option<TextMismatch>> {
        let mut expected = Pieces::new(expected, self.mode);
        let mut actual = Pieces::new(actual, self.mode);
        if self.order != Order::Given {
            return self.in_any_order(expected, actual);
        }
        loop {
            expected.advance(usize::MAX)?;
            let wanted = &expected.piece;
            let limit = wanted.token.len().max(wanted.gap.len()) + TOKEN_SLACK;
            actual.advance(limit)?;
            let found = &actual.piece;
            if found.token.len() == limit || !self.same_token(&wanted.token, &found.token) {
                let how = format!(
                    "line {}: expected {}, found {}",
                    found.token_at.line + 1,
                    quote(&wanted.token),
                    quote(&found.token)
                );
                return Ok(Some(TextMismatch {
                    how,
                    expected_at: wanted.token_at,
                    actual_at: found.token_at,
                }));
            }
            let gap_counts =
                self.mode == Mode::Exact || (self.mode == Mode::Lines && !wanted.token.is_empty());
            if gap_counts && (wanted.newlines, &wanted.gap) != (found.newlines, &found.gap) {
                let how = format!(
                    "line {}: the spaces or line breaks differ",
                    found.gap_at.line + 1
                );
                return Ok(Some(TextMismatch {
                    how,
                    expected_at: wanted.gap_at,
                    actual_at: found.gap_at,
                }));
            }
            if wanted.token.is_empty() {
                return Ok(None);
            }
        }
    }

    fn in_any_order(
        &self,
        expected: Pieces<impl BufRead>,
        actual: Pieces<impl BufRead>,
    ) -> io::Result<Option<TextMismatch>> {
        let mut wanted = expected.units(usize::MAX, usize::MAX)?;
        let longest = wanted.iter().flatten().map(Vec::len).max().unwrap_or(0);
        let mut found = actual.units(
            wanted.iter().map(Vec::len).sum::<usize>() + 1,
            longest + TOKEN_SLACK,
        )?;
        let order = |a: &Vec<Vec<u8>>, b: &Vec<Vec<u8>>| {
            a.iter()
                .zip(b)
                .map(|(a, b)| self.token_order(a, b))
                .find(|order| order.is_ne())
                .unwrap_or(a.len().cmp(&b.len()))
        };
        for units in [&mut wanted, &mut found] {
            if self.order == Order::AnyNested {
                units
                    .iter_mut()
                    .for_each(|unit| unit.sort_by(|a, b| self.token_order(a, b)));
            }
            units.sort_by(order);
        }
        let same = |a: &[Vec<u8>], b: &[Vec<u8>]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same_token(a, b))
        };
        let at = wanted
            .iter()
            .zip(&found)
            .take_while(|(a, b)| same(a, b))
            .count();
        let how = match (wanted.get(at), found.get(at)) {
            (None, None) => return Ok(None),
            (Some(missing), other) if other.is_none_or(|other| order(missing, other).is_lt()) => {
                format!("in any order, {} is missing", quote(&missing.join(&b' ')))
            }
            (_, extra) => {
                format!(
                    "in any order, {} is one too many",
                    quote(&extra.map(|e| e.join(&b' ')).unwrap_or_default())
                )
            }
        };
        Ok(Some(TextMismatch {
            how,
            expected_at: Position::default(),
            actual_at: Position::default(),
        }))
    }

    fn token_order(&self, a: &[u8], b: &[u8]) -> Ordering {
        let as_number = |token: &[u8]| {
            self.tolerance
                .and_then(|_| number(token))
                .map(crate::value::Float)
        };
        let letter = |byte: &u8| {
            if self.ignore_case {
                byte.to_ascii_lowercase()
            } else {
                *byte
            }
        };
        as_number(a)
            .cmp(&as_number(b))
            .then_with(|| a.iter().map(letter).cmp(b.iter().map(letter)))
    }

    fn same_token(&self, expected: &[u8], actual: &[u8]) -> bool {
        if expected == actual || (self.ignore_case && expected.eq_ignore_ascii_case(actual)) {
            return true;
        }
        let Some(((tolerance, wanted), found)) =
            self.tolerance.zip(number(expected)).zip(number(actual))
        else {
            return false;
        };
        if tolerance.integers || expected.iter().any(|byte| b".eE".contains(byte)) {
            return tolerance.admits(wanted, found);
        }
        // Digits are compared as text, as an f64 cannot tell large integers apart.
        let mut parts = actual.splitn(2, |byte| *byte == b'.');
        let whole = parts.next().unwrap_or_default();
        let fraction = parts.next().unwrap_or_default();
        (whole == expected && fraction.iter().all(|digit| *digit == b'0'))
            || (wanted == 0.0 && found == 0.0)
    }
}

/// A finite decimal number; `inf` and `nan` are words.
fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token)
        .ok()?
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn quote(token: &[u8]) -> String {
    match token {
        [] => "the end of the output".to_owned(),
        _ => format!(
            "`{}`",
            shorten(&visible(&token[..token.len().min(240)]), 60)
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::Tolerance;

    fn check(comparison: Comparison, cases: &[(&str, &str, bool)]) {
        for (expected, actual, same) in cases {
            // A one-byte buffer splits every token and every gap.
            let mismatch = comparison
                .texts(
                    expected.as_bytes(),
                    io::BufReader::with_capacity(1, actual.as_bytes()),
                )
                .unwrap();
            assert_eq!(
                mismatch.is_none(),
                *same,
                "{expected:?} against {actual:?}: {mismatch:?}"
            );
        }
    }

    #[test]
    fn each_mode_minds_its_own_white_space() {
        let mode = |mode| Comparison {
            mode,
            ..Default::default()
        };
        check(
            mode(Mode::Tokens),
            &[
                ("1 2\n", " 1\r\n\x0b2", true),
                ("1 2", "12", false),
                ("1", "1 0", false),
                ("a", "A", false),
                ("", "\n", true),
            ],
        );
        check(
            mode(Mode::Lines),
            &[
                ("a b\nc\n", "a b  \r\nc\n\n", true),
                ("a\nb", "a b", false),
                (" a", "a", false),
                ("a\nb", "a\n\nb", false),
            ],
        );
        check(
            mode(Mode::Exact),
            &[
                ("a b\n", "a b\n", true),
                ("a\n", "a", false),
                ("a\n", "a\r\n", false),
                ("a b", "a\tb", false),
            ],
        );
    }

    #[test]
    fn tolerance_leaves_integers_exact() {
        let loose = Comparison {
            tolerance: Some(Tolerance::both(1e-6)),
            ..Default::default()
        };
        check(
            loose,
            &[
                ("0.5 x", "0.5000004 x", true),
                ("0.0", "-0", true),
                ("0", "-0.000", true),
                ("3", "3.000", true),
                ("1.0", "1.000001", true),
            ],
        );
        check(
            loose,
            &[
                ("0.5", "nan", false),
                ("0.5", "0.51", false),
                ("9007199254740993", "9007199254740992", false),
                ("7", "7.0000001", false),
            ],
        );
        let icpc = Comparison {
            tolerance: Some(Tolerance {
                integers: true,
                ..Tolerance::both(1e-6)
            }),
            ..loose
        };
        check(icpc, &[("7", "7.0000001", true), ("1", "0x1", false)]);
    }

    #[test]
    fn any_order_counts_repeats() {
        let tokens = Comparison {
            order: Order::Any,
            ..Default::default()
        };
        check(
            tokens,
            &[
                ("2 2 4", "4\n2 2", true),
                ("2 2 4", "2 4 4", false),
                ("1", "1 1", false),
                ("1 1", "1", false),
            ],
        );
        check(
            Comparison {
                mode: Mode::Lines,
                ..tokens
            },
            &[
                ("1 2\n3 4", "3 4\n1 2\n", true),
                ("1 2\n3 4", "1 4\n3 2", false),
            ],
        );
    }
}
