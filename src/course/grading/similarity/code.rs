//! A solution's files as one list of tokens.

use rjudge_problem::submission::Source;
use rjudge_problem::submission::lexemes::{LexemeKind, lexemes};

/// Only this many tokens of a solution are compared, which is about 5,000 lines.
const MAX_TOKENS: usize = 50_000;

/// A line of a solution, counted from 0 through all of its Rust files in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line(pub usize);

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: LexemeKind,
    pub text: &'a str,
    pub line: Line,
}

pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
    /// For each token, the position after it. For an opening bracket, that is after its partner.
    ends: Vec<usize>,
}

impl<'a> Code<'a> {
    /// A file whose brackets or quotes do not balance gives no tokens.
    pub fn of(source: &'a Source) -> Self {
        let mut tokens = Vec::new();
        let mut first_line = 0;
        for text in source.rust_files().map(|file| source.text_of(file)) {
            let mut line = first_line;
            let mut counted = 0;
            for lexeme in lexemes(text).unwrap_or_default() {
                line += text[counted..lexeme.range.start].matches('\n').count();
                counted = lexeme.range.start;
                tokens.push(Token {
                    kind: lexeme.kind,
                    text: &text[lexeme.range],
                    line: Line(line),
                });
            }
            first_line += text.lines().count();
        }
        tokens.truncate(MAX_TOKENS);
        Self::new(tokens)
    }

    fn new(tokens: Vec<Token<'a>>) -> Self {
        let mut ends: Vec<usize> = (1..=tokens.len()).collect();
        let mut open = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            if token.kind == LexemeKind::Open {
                ends[at] = tokens.len();
                open.push(at);
            } else if let Some(partner) = open.pop_if(|_| token.kind == LexemeKind::Close) {
                ends[partner] = at + 1;
            }
        }
        Self { tokens, ends }
    }

    /// Returns an empty text outside the code.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn previous(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |before| self.text(before))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.tokens
            .get(at)
            .is_some_and(|token| token.kind == LexemeKind::Name)
    }

    /// The position after the token at `at`, or after the brackets that open there.
    pub fn after(&self, at: usize) -> usize {
        self.ends.get(at).copied().unwrap_or(self.tokens.len())
    }

    /// Finds the first of `wanted` from `start` on, without entering brackets. Returns the position
    /// of the closing bracket around `start`, or the end of the code, if there is none.
    pub fn find(&self, start: usize, wanted: &[&str]) -> usize {
        let mut at = start.min(self.tokens.len());
        while let Some(token) = self.tokens.get(at)
            && token.kind != LexemeKind::Close
            && !wanted.contains(&token.text)
        {
            at = self.after(at);
        }
        at
    }

    /// Drops stretches of tokens. `end_of` is given a position, and returns the end of the stretch
    /// that starts there, if one does. A stretch must hold both or neither of a pair of brackets.
    pub fn without(&self, end_of: impl Fn(usize) -> Option<usize>) -> Self {
        let mut kept = Vec::with_capacity(self.tokens.len());
        let mut at = 0;
        while at < self.tokens.len() {
            match end_of(at).filter(|end| *end > at) {
                Some(end) => at = end,
                None => {
                    kept.push(self.tokens[at]);
                    at += 1;
                }
            }
        }
        Self::new(kept)
    }

    /// The position after the statement that starts at `start`, which ends in a semicolon.
    pub fn end_of_statement(&self, start: usize) -> usize {
        let end = self.find(start, &[";"]);
        end + usize::from(self.text(end) == ";")
    }
}
