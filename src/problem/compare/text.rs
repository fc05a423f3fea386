//! Compares the output of programs. Unless order is free, neither side is held in memory.

use std::io::{self, BufRead};

use super::tokens::{Position, TOKEN_SLACK, TokenReader, quote};
use super::{Comparison, Mode, Order, unordered_text};

#[derive(Debug, PartialEq, Eq)]
pub struct TextMismatch {
    pub how: String,
    pub expected_at: Position,
    pub actual_at: Position,
}

impl Comparison {
    /// Says how `actual` first differs from `expected`, if it does.
    pub fn texts(
        &self,
        expected: impl BufRead,
        actual: impl BufRead,
    ) -> io::Result<Option<TextMismatch>> {
        let mut expected = TokenReader::new(expected, self.mode);
        let mut actual = TokenReader::new(actual, self.mode);
        if self.order != Order::Given {
            let how = unordered_text::difference(*self, expected, actual)?;
            return Ok(how.map(|how| TextMismatch {
                how,
                expected_at: Position::default(),
                actual_at: Position::default(),
            }));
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

    #[test]
    fn any_order_names_what_is_wrong() {
        let loose = Comparison {
            mode: Mode::Lines,
            order: Order::Any,
            tolerance: Some(Tolerance::both(1e-6)),
            ignore_case: true,
        };
        let cut_number = format!("0.5{}x", "0".repeat(2 * TOKEN_SLACK));
        for (expected, actual, how) in [
            ("a 0.5\nb 1.5", "B 1.5\nA 0.6", "`a 0.5` is missing"),
            ("1.0\n2.0", "5\n6\n7\n2\n1", "`5` is one too many"),
            ("0.5", &cut_number, "`0.5000"),
        ] {
            let mismatch = loose.texts(expected.as_bytes(), actual.as_bytes());
            let found = mismatch.unwrap().unwrap().how;
            assert!(
                found.starts_with(&format!("in any order, {how}")),
                "{found}"
            );
        }
    }
}
