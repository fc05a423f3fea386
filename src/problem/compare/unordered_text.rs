//! Compares the output of programs whose tokens or lines may come in any order.

use std::cmp::Ordering;
use std::io::{self, BufRead};

use super::pairing::{Rule, interval_around, unpaired};
use super::point_tree::Interval;
use super::tokens::{MAX_QUOTED_BYTES, TOKEN_SLACK, TokenReader, is_space, number, quote};
use super::{Comparison, Mode, Order, Tolerance};
use crate::value::Float;

// The marks are white space, which no token contains.
const WORD_MARK: u8 = b' ';
const NUMBER_MARK: u8 = b'\t';
const END_MARK: u8 = b'\n';

/// Says which token or line is missing from `actual` or should not be in it, if any.
pub fn difference(
    comparison: Comparison,
    expected: TokenReader<impl BufRead>,
    actual: TokenReader<impl BufRead>,
) -> io::Result<Option<String>> {
    let mut store = Store {
        comparison,
        bytes: Vec::new(),
        longest_token: 0,
    };
    let mut wanted = store.read(expected, usize::MAX)?;
    let mut found = store.read(actual, store.longest_token + TOKEN_SLACK)?;
    let are_lines = comparison.mode != Mode::Tokens;
    if are_lines && comparison.order == Order::AnyNested {
        for line in wanted.iter().chain(&found) {
            store.sort_line(*line);
        }
    }
    let items = Items {
        store: &store,
        are_lines,
    };
    let item = unpaired(&items, &mut wanted, &mut found);
    Ok(item.map(|item| format!("in any order, {}", item.describe(|at| items.show(at)))))
}

/// The place in a `Store` of a token's mark. A line is known by its first token.
#[derive(Clone, Copy)]
struct Offset(u32);

/// Both texts in one buffer, because an allocation for each token would take many times their
/// size. Each token follows a mark that tells its kind, and each line ends with `END_MARK`.
struct Store {
    comparison: Comparison,
    bytes: Vec<u8>,
    longest_token: usize,
}

impl Store {
    /// Adds a text, and returns its tokens or its lines. Tokens are cut to `limit` bytes.
    fn read(
        &mut self,
        mut reader: TokenReader<impl BufRead>,
        limit: usize,
    ) -> io::Result<Vec<Offset>> {
        let mut items = Vec::new();
        loop {
            reader.advance(limit)?;
            let token = &reader.piece.token;
            let starts_line = items.is_empty() || reader.piece.newlines > 0;
            let has_lines = self.comparison.mode != Mode::Tokens;
            if token.is_empty() || (has_lines && starts_line) {
                self.bytes.push(END_MARK);
            }
            if token.is_empty() {
                return Ok(items);
            }
            let offset = u32::try_from(self.bytes.len()).map_err(|_| {
                io::Error::other("an output and its answer in any order may take up to 4 GiB")
            })?;
            if starts_line || !has_lines {
                items.push(Offset(offset));
            }
            // A token that was cut counts as a word. It is too long to equal an expected one.
            let is_number = self.comparison.tolerance.is_some()
                && token.len() < limit
                && number(token).is_some();
            self.bytes
                .push(if is_number { NUMBER_MARK } else { WORD_MARK });
            self.bytes.extend(token);
            self.longest_token = self.longest_token.max(token.len());
        }
    }

    fn token(&self, at: Offset) -> Token<'_> {
        let rest = &self.bytes[at.0 as usize + 1..];
        let length = rest.iter().take_while(|byte| !is_space(**byte)).count();
        Token {
            at,
            is_number: self.bytes[at.0 as usize] == NUMBER_MARK,
            text: &rest[..length],
        }
    }

    /// The token at `start` and those after it on its line.
    fn line(&self, start: Offset) -> impl Iterator<Item = Token<'_>> {
        let mut next = start.0 as usize;
        std::iter::from_fn(move || {
            let token = (self.bytes[next] != END_MARK).then(|| self.token(Offset(next as u32)))?;
            next += 1 + token.text.len();
            Some(token)
        })
    }

    /// Puts the tokens of a line in `token_order`, with its numbers in rising order.
    fn sort_line(&mut self, start: Offset) {
        let mut tokens: Vec<Offset> = self.line(start).map(|token| token.at).collect();
        tokens.sort_unstable_by(|a, b| self.token_order(self.token(*a), self.token(*b)));
        let words = tokens.partition_point(|at| !self.token(*at).is_number);
        tokens[words..].sort_by_cached_key(|at| self.token(*at).number().map(Float));
        let mut sorted = Vec::new();
        for at in tokens {
            sorted.extend(&self.bytes[at.0 as usize..][..=self.token(at).text.len()]);
        }
        self.bytes[start.0 as usize..][..sorted.len()].copy_from_slice(&sorted);
    }

    /// Words come before numbers, and all numbers are equal.
    fn token_order(&self, a: Token, b: Token) -> Ordering {
        if a.is_number || b.is_number {
            a.is_number.cmp(&b.is_number)
        } else if self.comparison.ignore_case {
            let a = a.text.iter().map(u8::to_ascii_lowercase);
            a.cmp(b.text.iter().map(u8::to_ascii_lowercase))
        } else {
            a.text.cmp(b.text)
        }
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    at: Offset,
    /// Whether it is a number in a comparison with a tolerance.
    is_number: bool,
    text: &'a [u8],
}

impl Token<'_> {
    fn number(self) -> Option<f64> {
        self.is_number.then(|| number(self.text))?
    }
}

/// The rule for pairing either lines or single tokens.
struct Items<'a> {
    store: &'a Store,
    are_lines: bool,
}

impl Items<'_> {
    fn tokens(&self, item: Offset) -> impl Iterator<Item = Token<'_>> {
        let count = if self.are_lines { usize::MAX } else { 1 };
        self.store.line(item).take(count)
    }

    fn has_free_tokens(&self) -> bool {
        self.are_lines && self.store.comparison.order == Order::AnyNested
    }

    fn show(&self, item: Offset) -> String {
        let tokens = self.tokens(item).take(MAX_QUOTED_BYTES);
        let texts: Vec<&[u8]> = tokens.map(|token| token.text).collect();
        quote(&texts.join(&b' '))
    }
}

impl Rule for Items<'_> {
    type Item = Offset;

    fn tolerance(&self) -> Tolerance {
        self.store.comparison.tolerance.unwrap_or_default()
    }

    /// The items are in one group, so they have equally many tokens.
    fn accepts(&self, expected: Offset, actual: Offset) -> bool {
        let mut pairs = self.tokens(expected).zip(self.tokens(actual));
        if pairs.all(|(a, b)| self.store.comparison.same_token(a.text, b.text)) {
            return true;
        }
        if !self.has_free_tokens() {
            return false;
        }
        let offsets = |line| Vec::from_iter(self.tokens(line).map(|token| token.at));
        let single_tokens = Items {
            store: self.store,
            are_lines: false,
        };
        unpaired(&single_tokens, &mut offsets(expected), &mut offsets(actual)).is_none()
    }

    fn exact_order(&self, a: Offset, b: Offset) -> Ordering {
        let store = self.store;
        if !self.are_lines {
            return store.token_order(store.token(a), store.token(b));
        }
        let mut others = store.line(b);
        for token in store.line(a) {
            let other = others.next();
            let order = other.map_or(Ordering::Greater, |other| store.token_order(token, other));
            if order.is_ne() {
                return order;
            }
        }
        others.next().map_or(Ordering::Equal, |_| Ordering::Less)
    }

    fn push_numbers(&self, item: Offset, numbers: &mut Vec<f64>) {
        numbers.extend(self.tokens(item).filter_map(Token::number));
    }

    fn intervals(&self, expected: Offset) -> Vec<Interval> {
        let interval = |token: Token| {
            let tolerance = self.tolerance().for_token(token.text);
            Some(interval_around(
                token.number()?,
                tolerance.unwrap_or_default(),
            ))
        };
        let intervals: Vec<Interval> = self.tokens(expected).filter_map(interval).collect();
        if !self.has_free_tokens() {
            return intervals;
        }
        // However the numbers are paired, the k-th smallest lies between the k-th smallest ends.
        let sorted = |end: fn(&Interval) -> f64| {
            let mut ends: Vec<f64> = intervals.iter().map(end).collect();
            ends.sort_unstable_by(f64::total_cmp);
            ends
        };
        let ends = sorted(|it| it.low).into_iter().zip(sorted(|it| it.high));
        ends.map(|(low, high)| Interval { low, high }).collect()
    }
}
