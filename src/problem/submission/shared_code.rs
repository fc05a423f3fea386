//! Finds the statements that a starter and a reference share in one function, and looks for them in
//! a solution.
//!
//! A student may repair a statement, so a statement is known by a few of its words and not by its
//! text. Both the starter and the reference have those words.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pieces;
use super::source::{FileId, Source};
use super::tokens::{self, inside, is_mark, is_word, word};

/// This stands for any variable among the words of an assertion, so that a student may rename one.
const VARIABLE: &str = "_";
/// Finding each helper reads the whole solution again.
const MAX_HELPERS: usize = 8;
const NOT_VARIABLES: [&str; 6] = ["as", "false", "if", "move", "mut", "true"];

pub struct Statement {
    pub range: Range<usize>,
    /// Whether it stands directly in the function, and so runs whatever the values are.
    pub is_outermost: bool,
    /// Whether it is the whole arm of a `match`, where no other statement can stand before it.
    pub is_arm: bool,
    /// The name of the macro, if it is a macro's call.
    macro_name: Option<String>,
    /// The names and literals, and the functions and macros that it calls.
    words: Vec<String>,
    calls: BTreeSet<String>,
    variables: BTreeSet<String>,
    /// Its first string without the parts in braces.
    text: Option<String>,
}

pub struct Function {
    pub file: FileId,
    pub should_panic: bool,
    pub catches_panic: bool,
    pub statements: Vec<Statement>,
}

/// What a statement must have to count as a shared one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Marks {
    /// An assertion with these names and literals. Other variables may take the place of `variables`.
    Assertion {
        words: Vec<String>,
        variables: BTreeSet<String>,
    },
    /// A macro's call with this text.
    Text(String),
    /// A statement that calls these functions.
    Calls(BTreeSet<String>),
}

/// A statement that the starter and the reference share. It has only words of the starter.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SharedStatement {
    /// The statement as the starter has it.
    pub written: String,
    /// Whether it stands directly in the function, and so must run.
    pub is_outermost: bool,
    marks: Marks,
}

/// What a solution must keep of one function.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SharedFunction {
    /// Whether it must expect a panic.
    pub should_panic: bool,
    pub statements: Vec<SharedStatement>,
}

impl SharedFunction {
    /// Returns `None` if the reference has no function at `path`.
    pub fn of(starter: &Source, reference: &Source, path: &str) -> Option<Self> {
        Some(Self {
            should_panic: Function::find(reference, path)?.should_panic,
            statements: shared(starter, reference, path),
        })
    }
}

/// `words` with [`VARIABLE`] in the place of each of `variables`.
fn without_variables(words: &[String], variables: &BTreeSet<String>) -> Vec<String> {
    let plain = |word: &String| match variables.contains(word) {
        true => VARIABLE.to_owned(),
        false => word.clone(),
    };
    words.iter().map(plain).collect()
}

impl Statement {
    fn of(whole: &[TokenTree], is_outermost: bool, is_arm: bool) -> Self {
        let end = whole.last().map_or(0, |it| it.span().byte_range().end);
        let path = whole
            .iter()
            .take_while(|it| word(it).is_some() || is_mark(it, ':'));
        let macro_name = match whole.split_at(path.count()) {
            ([.., name], [bang, TokenTree::Group(_)]) if is_mark(bang, '!') => word(name),
            _ => None,
        };
        let is_block = |it: &TokenTree| inside(it, Delimiter::Brace).is_some();
        let own = whole
            .iter()
            .filter(|it| macro_name.is_some() || !is_block(it));
        let (mut words, mut calls, mut texts) = (Vec::new(), BTreeSet::new(), Vec::new());
        let mut variables = BTreeSet::new();
        tokens::each_level(own.cloned().collect(), |level| {
            for (position, token) in level.iter().enumerate() {
                let is_called = match &level[position + 1..] {
                    [TokenTree::Group(_), ..] => true,
                    [bang, TokenTree::Group(_), ..] => is_mark(bang, '!'),
                    _ => false,
                };
                calls.extend(word(token).filter(|_| is_called));
                let is_alone = !is_called
                    && !level[..position]
                        .last()
                        .is_some_and(|it| is_mark(it, '.') || is_mark(it, ':'))
                    && !level.get(position + 1).is_some_and(|it| is_mark(it, ':'));
                variables.extend(word(token).filter(|it| {
                    is_alone
                        && it.starts_with(char::is_lowercase)
                        && !NOT_VARIABLES.contains(&it.as_str())
                }));
                texts.extend(tokens::string(token).map(|it| (token.span().byte_range().start, it)));
                if matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_)) {
                    words.push(token.to_string());
                }
            }
        });
        words.retain(|it| Some(it) != macro_name.as_ref());
        let without_braces = |(_, text): (usize, String)| -> String {
            let parts = text.split('{');
            parts
                .map(|it| it.rsplit('}').next().unwrap_or(it))
                .collect()
        };
        Self {
            range: whole[0].span().byte_range().start..end,
            is_outermost,
            is_arm,
            macro_name,
            words,
            calls,
            variables,
            text: texts.into_iter().min().map(without_braces),
        }
    }

    fn is_assertion(&self) -> bool {
        (self.macro_name.as_ref()).is_some_and(|it| it.starts_with("assert"))
    }

    fn has(&self, marks: &Marks) -> bool {
        match marks {
            Marks::Assertion { words, variables } => {
                let has_all =
                    |wanted: &[String], own: &[String]| common(wanted, own).len() == wanted.len();
                self.is_assertion()
                    && (has_all(words, &self.words)
                        || has_all(
                            &without_variables(words, variables),
                            &without_variables(&self.words, &self.variables),
                        ))
            }
            Marks::Text(text) => self.macro_name.is_some() && self.text.as_ref() == Some(text),
            Marks::Calls(calls) => calls.is_subset(&self.calls),
        }
    }
}

/// The words that are in both lists, as often as both have them.
fn common(one: &[String], other: &[String]) -> Vec<String> {
    let mut left = other.to_vec();
    let take = |word: &&String| {
        let position = left.iter().position(|it| it == *word);
        position.map(|at| left.swap_remove(at)).is_some()
    };
    one.iter().filter(take).cloned().collect()
}

fn statements(body: TokenStream) -> Vec<Statement> {
    let mut found = Vec::new();
    let mut pending = vec![(body, true)];
    while let Some((stream, is_outermost)) = pending.pop() {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        let (mut start, mut is_arm) = (0, false);
        for (position, token) in level.iter().enumerate() {
            let follows = |mark: char| position > start && is_mark(&level[position - 1], mark);
            let block = inside(token, Delimiter::Brace).filter(|_| !follows('!'));
            let goes_on = level.get(position + 1).is_some_and(|next| {
                matches!(next, TokenTree::Punct(it) if it.as_char() != '#')
                    || ["else", "in"].iter().any(|it| is_word(next, it))
            });
            let is_end = is_mark(token, ';') || (is_arm && is_mark(token, ','));
            let is_last = position + 1 == level.len() || (block.is_some() && !goes_on);
            pending.extend(block.map(|block| (block, false)));
            if is_mark(token, '>') && follows('=') {
                (start, is_arm) = (position + 1, true);
            } else if is_end || is_last {
                let whole = &level[start..position + usize::from(!is_end)];
                // An attribute could turn the statement off.
                if whole.first().is_some_and(|first| !is_mark(first, '#')) {
                    found.push(Statement::of(whole, is_outermost, is_arm));
                }
                (start, is_arm) = (position + 1, false);
            }
        }
    }
    found.sort_by_key(|it| it.range.start);
    found
}

impl Function {
    /// The function at `path` of `source`, such as `tests::adds`.
    pub fn find(source: &Source, path: &str) -> Option<Self> {
        let pieces = pieces::pieces(source, &[]);
        let piece = pieces
            .iter()
            .find(|it| it.path().as_deref() == Some(path))?;
        let text = source.text_of(piece.file);
        let (mut body, mut should_panic) = (None, false);
        let mut visit = |level: &[TokenTree]| {
            for token in level {
                let range = token.span().byte_range();
                if range.end == piece.range.end {
                    body = inside(token, Delimiter::Brace).map(statements);
                }
                should_panic |=
                    piece.range.contains(&range.start) && is_word(token, "should_panic");
            }
        };
        tokens::with_tokens(text, |stream| tokens::each_level(stream, &mut visit));
        Some(Self {
            file: piece.file,
            should_panic,
            catches_panic: text[piece.range.clone()].contains("catch_unwind"),
            statements: body?,
        })
    }

    /// The function at `path` of a solution, with the statements of each function beside it that it
    /// calls and that `starter` lacks. A student may move code into such a function.
    pub fn with_new_helpers(solution: &Source, starter: &Source, path: &str) -> Option<Self> {
        let mut function = Self::find(solution, path)?;
        let module = path.trim_end_matches(|letter: char| letter != ':');
        let calls = function.statements.iter().flat_map(|it| &it.calls);
        let called: BTreeSet<String> = calls.map(|name| format!("{module}{name}")).collect();
        let paths_in = |source: &Source| -> BTreeSet<String> {
            let pieces = pieces::pieces(source, &[]);
            pieces.iter().filter_map(pieces::Piece::path).collect()
        };
        let new = &paths_in(solution) - &paths_in(starter);
        for helper in called.intersection(&new).take(MAX_HELPERS) {
            let helper = Self::find(solution, helper).filter(|it| it.file == function.file);
            function
                .statements
                .extend(helper.into_iter().flat_map(|it| it.statements));
        }
        Some(function)
    }

    /// For each of `shared`, the positions of the statements that may be it. It fails with the first
    /// one that is missing. Each assertion needs a statement of its own.
    pub fn matching<'a>(
        &self,
        shared: &'a [SharedStatement],
    ) -> Result<Vec<Vec<usize>>, &'a SharedStatement> {
        let fitting = |wanted: &SharedStatement| -> Vec<usize> {
            let positions = 0..self.statements.len();
            positions
                .filter(|at| self.statements[*at].has(&wanted.marks))
                .collect()
        };
        let matches: Vec<Vec<usize>> = shared.iter().map(fitting).collect();
        for (wanted, own) in shared.iter().zip(&matches) {
            let is_rival = |(other, theirs): &(&SharedStatement, &Vec<usize>)| {
                matches!(other.marks, Marks::Assertion { .. })
                    && !theirs.is_empty()
                    && theirs.iter().all(|it| own.contains(it))
            };
            let rivals = shared.iter().zip(&matches).filter(is_rival).count();
            if own.is_empty()
                || (matches!(wanted.marks, Marks::Assertion { .. }) && rivals > own.len())
            {
                return Err(wanted);
            }
        }
        Ok(matches)
    }
}

/// The statements that `starter` and `reference` share in the function at `path`.
fn shared(starter: &Source, reference: &Source, path: &str) -> Vec<SharedStatement> {
    let (Some(given), Some(solved)) = (
        Function::find(starter, path),
        Function::find(reference, path),
    ) else {
        return Vec::new();
    };
    let own_names: BTreeSet<String> = (pieces::pieces(reference, &[]).into_iter())
        .filter(|piece| piece.role == pieces::PieceRole::Other)
        .filter_map(|piece| piece.name)
        .filter(|name| name.starts_with(char::is_lowercase))
        .collect();
    let mut unpaired: Vec<&Statement> = solved.statements.iter().collect();
    let mut found = Vec::new();
    for statement in &given.statements {
        let marks_with = |other: &Statement| {
            let calls = statement.calls.intersection(&other.calls);
            let calls: BTreeSet<String> = calls
                .filter(|it| own_names.contains(*it))
                .cloned()
                .collect();
            let is_macro = statement.macro_name.is_some() && other.macro_name.is_some();
            let text = statement
                .text
                .clone()
                .filter(|_| is_macro && statement.text == other.text);
            if statement.is_assertion() || other.is_assertion() {
                let are_alike = statement.is_assertion() && other.is_assertion();
                let words = common(&statement.words, &other.words);
                let variables = statement.variables.iter().filter(|it| words.contains(it));
                let variables = variables.cloned().collect();
                are_alike.then_some(Marks::Assertion { words, variables })
            } else {
                text.map(Marks::Text)
                    .or((!calls.is_empty()).then_some(Marks::Calls(calls)))
            }
        };
        let likeness = |other: &Statement| common(&statement.words, &other.words).len();
        let pairs = unpaired.iter().enumerate().rev();
        let pairs = pairs.filter_map(|(at, other)| Some((at, *other, marks_with(other)?)));
        if let Some((at, other, marks)) = pairs.max_by_key(|(_, other, _)| likeness(other)) {
            unpaired.remove(at);
            let written = &starter.text_of(given.file)[statement.range.clone()];
            found.push(SharedStatement {
                written: written.lines().next().unwrap_or_default().to_owned(),
                is_outermost: statement.is_outermost && other.is_outermost,
                marks,
            });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing(starter: &str, reference: &str, solution: &str) -> Option<String> {
        let source =
            |body: &str| Source::new("a.rs", format!("fn f() {{}} fn main() {{ {body} }}"));
        let shared = shared(&source(starter), &source(reference), "main");
        let function = Function::find(&source(solution), "main").unwrap();
        function
            .matching(&shared)
            .err()
            .map(|it| it.written.clone())
    }

    #[test]
    fn a_repaired_statement_counts_and_a_removed_one_does_not() {
        let starter =
            "let a = f(v); assert_eq!(a, todo!()); assert!(a > 0); println!(\"a is {}\");";
        let reference =
            "let a = f(&v); assert_eq!(a, 2); assert!(a > 0); println!(\"a is {}\", a);";
        let check = |solution: &str| missing(starter, reference, solution);
        let other = "let b = f(v.clone()); let a = b; assert!(0 < a); assert_eq!(1 + 1, a);";
        assert_eq!(
            check(&format!("{other} if true {{ println!(\"a is {{a}}\") }}")),
            None
        );
        let renamed = "let b = f(&v); assert_eq!(b, 2); assert!(b > 0); println!(\"a is {b}\");";
        assert_eq!(check(renamed), None);
        assert!(check(&renamed.replace("b > 0", "1 > 0")).is_some());
        assert_eq!(check(other).unwrap(), "println!(\"a is {}\")");
        assert_eq!(check("").unwrap(), "let a = f(v)");
        assert_eq!(
            check("f(); assert!(a > 0);").unwrap(),
            "assert_eq!(a, todo!())"
        );
        let turned_off = "f(); assert_eq!(a, 2); #[cfg(any())] assert!(a > 0);";
        assert!(check(turned_off).is_some());
    }
}
