//! Asks the compiler whether a crate interferes with tests in a way that names none of its items.
//!
//! For each way, the tests are checked again with some code inserted, which turns that way into an
//! error of a known kind. Tokens decide only whether the check is worth a call of the compiler.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::diagnostic::Diagnostic;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use rjudge_base::HostError;
use rjudge_problem::submission::Source;
use rjudge_problem::submission::tokens::{self, is_mark, is_word};

use super::crate_uses::TestPlace;
use super::recovery::spots_in;
use super::return_types::NOT_STANDARD;
use super::test_unit::{self, PRELUDE, RUNNER_ALIAS, TestRecipe};
use crate::build::builder::Builder;
use crate::build::compiler::layout::Area;
use crate::build::compiler::probe::Probe;
use crate::build::compiler::rustc::{self, Refusal};
use crate::build::diagnostics::messages::code;
use crate::build::diagnostics::snippet::Sources;

/// The codes for `return` outside a function, and for `break` or `continue` outside a loop.
const STRAY_JUMP: [&str; 3] = ["E0572", "E0267", "E0268"];
const AMBIGUOUS_NAME: [&str; 2] = ["E0659", "ambiguous_glob_imports"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interference {
    /// A glob of the tests brings in a foreign item under a name of the standard prelude.
    RenamedItem,
    /// A macro leaves the test's function, closure or loop.
    Jump,
    /// A macro gives a value whose type is not a standard one.
    OwnType,
}

/// Text to put before the byte at an offset of a file.
type Insertion = (usize, String);

impl Interference {
    /// The ways for which `solution` has the necessary words.
    pub fn possible_for(solution: &Source) -> Vec<Self> {
        let mut words = BTreeSet::new();
        let mut renames = false;
        each_level_of(solution, |level| {
            words.extend(level.iter().filter_map(tokens::word));
            let new_names = level.windows(2).filter(|it| is_word(&it[0], "as"));
            renames |= new_names
                .filter_map(|it| tokens::word(&it[1]))
                .any(|it| PRELUDE.contains(&it.trim_start_matches("r#")));
        });
        let macro_may_use = |any: &[&str]| {
            words.contains("macro_rules") && any.iter().any(|it| words.contains(*it))
        };
        let ways = [
            (
                Self::RenamedItem,
                words.contains("use") && (renames || macro_may_use(&["as"])),
            ),
            (Self::Jump, macro_may_use(&["return", "break", "continue"])),
            (Self::OwnType, macro_may_use(&["struct", "enum", "union"])),
        ];
        ways.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    fn is_shown_by(self, error: &Diagnostic) -> bool {
        match self {
            Self::RenamedItem => code(error).is_some_and(|it| AMBIGUOUS_NAME.contains(&it)),
            Self::Jump => code(error).is_some_and(|it| STRAY_JUMP.contains(&it)),
            Self::OwnType => error.message == NOT_STANDARD,
        }
    }

    /// `macros` are the names of those that the exercise asks for.
    fn insertions(self, stream: TokenStream, macros: &BTreeSet<String>) -> Vec<Insertion> {
        if self == Self::RenamedItem {
            // A glob hides the prelude silently, but two globs that disagree are an error.
            let rival = format!(" use crate::{RUNNER_ALIAS}::prelude::*;");
            let ends = ends_of_globs(stream).into_iter();
            return ends.map(|end| (end, rival.clone())).collect();
        }
        let mut insertions = Vec::new();
        for call in calls(stream, macros) {
            let (before, after) = match (self, call.is_statement) {
                // No jump may leave a constant.
                (Self::Jump, true) => ("const _: () = { ".to_owned(), " };"),
                (Self::Jump, false) => ("(const { ".to_owned(), " })"),
                (_, true) => continue,
                (_, false) => (format!("crate::{RUNNER_ALIAS}::standard("), ")"),
            };
            insertions.extend([(call.start, before), (call.end, after.to_owned())]);
        }
        insertions
    }

    /// The places in the tests of `recipe` at which its crate interferes in this way.
    pub async fn find(
        self,
        builder: &Builder,
        recipe: TestRecipe<'_>,
    ) -> Result<BTreeSet<TestPlace>, HostError> {
        let macros = recipe.model.map(defined_macros).unwrap_or_default();
        let mut tests = recipe.tests.clone();
        let mut inserted = BTreeMap::new();
        for file in recipe.tests.rust_files() {
            let text = recipe.tests.text_of(file);
            let mut insertions =
                tokens::with_tokens(text, |it| self.insertions(it, &macros)).unwrap_or_default();
            insertions.sort_by_key(|(offset, _)| *offset);
            *tests.text_mut(file) = with_insertions(text, &insertions);
            inserted.insert(recipe.tests.path_of(file), insertions);
        }
        let runner = test_unit::runner(builder, recipe.own.variant).await?;
        let changed = TestRecipe {
            tests: &tests,
            ..recipe
        };
        let (Ok(mut unit), true) = (changed.unit(&runner), tests != *recipe.tests) else {
            return Ok(BTreeSet::new());
        };
        unit.probe = Some(Probe::Check);
        unit.history = None;
        unit.flags
            .push("--force-warn=ambiguous_glob_imports".to_owned());
        let found = match rustc::compile_cached(builder, &unit).await? {
            Ok(compiled) => compiled.diagnostics,
            Err(Refusal::Errors(found)) => found,
            // The same tests compiled within these limits, so this is no accident.
            Err(Refusal::TooCostly(_)) => {
                let places = inserted.iter().flat_map(|(path, insertions)| {
                    insertions.iter().map(|(offset, _)| TestPlace {
                        path: path.map(str::to_owned),
                        offset: *offset,
                    })
                });
                return Ok(places.collect());
            }
        };
        let sources = Sources(&[(Area::Tests, &tests), (Area::Solution, &recipe.own.source)]);
        let signs = found.errors.iter().chain(&found.warnings);
        let spots = signs
            .filter(|it| self.is_shown_by(it))
            .flat_map(|it| spots_in(Area::Tests, it, sources));
        let places = spots.map(|spot| {
            let insertions = inserted.get(&tests.path_of(spot.file));
            let offset = before_insertions(spot.range.start, insertions.map_or(&[], |it| it));
            TestPlace::of(&tests, spot.file, offset)
        });
        Ok(places.collect())
    }
}

fn with_insertions(text: &str, insertions: &[Insertion]) -> String {
    let (mut changed, mut end) = (String::new(), 0);
    for (offset, added) in insertions {
        changed.extend([&text[end..*offset], added]);
        end = *offset;
    }
    changed + &text[end..]
}

/// The offset in the original text for `offset` in the text with `insertions`.
fn before_insertions(mut offset: usize, insertions: &[Insertion]) -> usize {
    for (start, added) in insertions {
        offset -= offset.saturating_sub(*start).min(added.len());
    }
    offset
}

fn each_level_of(source: &Source, mut visit: impl FnMut(&[TokenTree])) {
    for file in source.files() {
        tokens::with_tokens(source.text_of(file), |it| {
            tokens::each_level(it, &mut visit)
        });
    }
}

fn defined_macros(source: &Source) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    each_level_of(source, |level| {
        let definitions = level.windows(3).filter(|it| is_word(&it[0], "macro_rules"));
        names.extend(definitions.filter_map(|it| tokens::word(&it[2])));
    });
    names
}

/// The offset after each `use` item that has a glob.
fn ends_of_globs(stream: TokenStream) -> Vec<usize> {
    let mut ends = Vec::new();
    tokens::each_level(stream, |level| {
        for statement in level.split_inclusive(|it| is_mark(it, ';')) {
            let tree = statement.iter().skip_while(|it| !is_word(it, "use"));
            let mut has_glob = false;
            tokens::each_level(tree.cloned().collect(), |level| {
                has_glob |= level.iter().any(|it| is_mark(it, '*'));
            });
            let semicolon = statement.last().filter(|it| has_glob && is_mark(it, ';'));
            ends.extend(semicolon.map(|it| it.span().byte_range().end));
        }
    });
    ends
}

struct Call {
    start: usize,
    end: usize,
    /// Whether it stands where an item may. The range then includes its semicolon.
    is_statement: bool,
}

/// The outermost calls of `macros`.
fn calls(stream: TokenStream, macros: &BTreeSet<String>) -> Vec<Call> {
    let mut calls = Vec::new();
    let mut pending = vec![(stream, Delimiter::Brace)];
    while let Some((stream, around)) = pending.pop() {
        let level = Vec::from_iter(stream);
        for (position, token) in level.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                continue;
            };
            let mut before = match &level[..position] {
                [before @ .., TokenTree::Ident(name), mark]
                    if is_mark(mark, '!') && macros.contains(&name.to_string()) =>
                {
                    before
                }
                _ => {
                    pending.push((group.stream(), group.delimiter()));
                    continue;
                }
            };
            while let [rest @ .., TokenTree::Ident(_), first, second] = before
                && is_mark(first, ':')
                && is_mark(second, ':')
            {
                before = rest;
            }
            let starts_statement = around != Delimiter::Bracket
                && before
                    .last()
                    .is_none_or(|it| is_mark(it, ';') || matches!(it, TokenTree::Group(_)));
            let next = level.get(position + 1);
            let semicolon = next.filter(|it| starts_statement && is_mark(it, ';'));
            let needs_no_semicolon = around == Delimiter::Brace
                && next.is_none_or(|it| group.delimiter() == Delimiter::Brace && !is_mark(it, '.'));
            calls.push(Call {
                start: level[before.len()].span().byte_range().start,
                end: semicolon.unwrap_or(token).span().byte_range().end,
                is_statement: semicolon.is_some() || (starts_statement && needs_no_semicolon),
            });
        }
    }
    calls
}
