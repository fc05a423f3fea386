//! Builds a file of tests. A compile error costs only the tests that it concerns.
//!
//! The pieces of the file that the compiler refuses are taken out, with those that use them, and
//! the rest is compiled again.

use std::collections::BTreeMap;
use std::sync::Arc;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use rjudge_base::HostError;
use rjudge_problem::Edition;
use rjudge_problem::submission::Source;
use rjudge_problem::submission::pieces::{self, Piece, PieceRole};

use super::test_unit::{self, TestRecipe};
use crate::build::builder::Builder;
use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc::{self, Compiled, Refusal};
use crate::build::diagnostics::compile_error::CompileError;
use crate::build::diagnostics::messages::{self, Diagnostics};
use crate::build::diagnostics::refusals::explain;
use crate::build::diagnostics::snippet::{Sources, Spot};
use crate::build::program::executable::{Channel, Executable, Variant};

/// The compiler reports errors in a few phases, and each round gets it through at least one.
const MAX_ROUNDS: usize = 8;

/// Why a test does not compile against a solution.
#[derive(Clone, Debug)]
pub struct Refused {
    /// It quotes the test, and text that a macro of the solution chose.
    pub error: CompileError,
    /// The word of the test that the compiler first objected to, such as a method's name.
    pub word: Option<String>,
}

pub struct TestProgram {
    /// It is absent if no test compiles.
    pub executable: Option<Executable>,
    /// What the executable puts before the name of each test.
    pub prefix: String,
    pub edition: Option<Edition>,
    refused: BTreeMap<String, Refused>,
    /// The reason for any other test that the executable lacks.
    first_refusal: Option<Refused>,
}

impl TestProgram {
    /// Why the test of this name is known not to compile.
    pub fn refusal(&self, test: &str) -> Option<&Refused> {
        self.refused.get(test).or(self
            .first_refusal
            .as_ref()
            .filter(|_| self.executable.is_none()))
    }

    pub fn first_refusal(&self) -> Option<&Refused> {
        self.first_refusal.as_ref()
    }
}

/// An error, and the word of the tests that it points at.
#[derive(Clone)]
struct Cause {
    error: Arc<Diagnostic>,
    word: Option<String>,
}

/// Builds the tests of `recipe`, whose names are `tests`. With no names, any error refuses them
/// all.
pub async fn build_tests(
    builder: &Builder,
    recipe: TestRecipe<'_>,
    tests: &[String],
) -> Result<TestProgram, HostError> {
    let runner = test_unit::runner(builder).await?;
    let visible: Vec<(Area, &Source)> = visible(&recipe);
    let sources = Sources(&visible);
    let mut program = TestProgram {
        executable: None,
        prefix: recipe.prefix(),
        edition: None,
        refused: BTreeMap::new(),
        first_refusal: None,
    };
    let mut recovery: Option<Recovery> = None;
    for round in 1..=MAX_ROUNDS {
        let rest = recovery.as_ref().map(Recovery::rest);
        let unit = TestRecipe {
            tests: recipe
                .tests
                .map(|(all, placement)| (rest.as_ref().unwrap_or(all), placement)),
            ..recipe
        };
        let attempt = match unit.unit(&runner) {
            Ok(unit) => rustc::compile_cached(builder, &unit).await?,
            Err(error) => {
                program.first_refusal = Some(Refused { error, word: None });
                break;
            }
        };
        let refusal = match attempt {
            Ok(compiled) => {
                program.edition = Some(compiled.edition);
                program.executable = Some(executable(builder, &compiled, sources).await?);
                break;
            }
            Err(refusal) => refusal,
        };
        let whole = Refused {
            error: all_errors(&refusal, sources, &recipe),
            word: None,
        };
        let (Refusal::Errors(found), Some((source, _)), false) =
            (&refusal, recipe.tests, tests.is_empty())
        else {
            program.first_refusal = Some(whole);
            break;
        };
        let recovery = recovery.get_or_insert_with(|| Recovery::new(source, tests));
        let made_progress = recovery.take_out(found, sources);
        program.refused = recovery.refused_tests(sources);
        if !made_progress || round == MAX_ROUNDS || program.first_refusal.is_none() {
            program.first_refusal = Some(whole);
        }
        if !made_progress || program.refused.len() == tests.len() {
            break;
        }
    }
    Ok(program)
}

/// What came of compiling code that must be refused.
pub enum Rejection {
    Compiles,
    /// It is refused, with these codes of errors in the test itself.
    Refused(Vec<Option<String>>, Refused),
}

pub async fn build_rejected(
    builder: &Builder,
    recipe: TestRecipe<'_>,
) -> Result<Rejection, HostError> {
    let runner = test_unit::runner(builder).await?;
    let mut unit = match recipe.unit(&runner) {
        Ok(unit) => unit,
        Err(error) => {
            return Ok(Rejection::Refused(
                Vec::new(),
                Refused { error, word: None },
            ));
        }
    };
    // The error may be a denied lint, or one that appears only when unused code is generated.
    unit.flags.retain(|flag| !flag.starts_with("--cap-lints"));
    unit.flags.push("-Clink-dead-code".to_owned());
    unit.edition = unit.edition.or(Some(recipe.own.edition));
    let Err(refusal) = rustc::compile_cached(builder, &unit).await? else {
        return Ok(Rejection::Compiles);
    };
    let visible = visible(&recipe);
    let sources = Sources(&visible);
    let errors = match &refusal {
        Refusal::Errors(found) => &found.errors[..],
        Refusal::TooCostly(_) => &[],
    };
    let in_test: Vec<(&Diagnostic, Spot)> = errors
        .iter()
        .filter_map(|error| Some((error, spots_in_tests(error, sources).into_iter().next()?)))
        .collect();
    let codes = in_test
        .iter()
        .map(|(error, _)| messages::code(error).map(str::to_owned))
        .collect();
    let word = in_test.first().and_then(|(_, spot)| last_word(spot));
    Ok(Rejection::Refused(
        codes,
        Refused {
            error: all_errors(&refusal, sources, &recipe),
            word,
        },
    ))
}

fn visible<'a>(recipe: &TestRecipe<'a>) -> Vec<(Area, &'a Source)> {
    let tests = recipe.tests.map(|(source, _)| (Area::Tests, source));
    tests
        .into_iter()
        .chain([(Area::Solution, &recipe.own.source)])
        .collect()
}

fn all_errors(refusal: &Refusal, sources: Sources, recipe: &TestRecipe) -> CompileError {
    match (explain(refusal, sources, recipe.settings), refusal) {
        (error, Refusal::Errors(found)) if error.complaints.is_empty() => {
            CompileError::plain(&sources.names().relabel(&found.summary()))
        }
        (error, _) => error,
    }
}

async fn executable(
    builder: &Builder,
    compiled: &Compiled,
    sources: Sources<'_>,
) -> Result<Executable, HostError> {
    Ok(Executable {
        file: rustc::load(builder, &compiled.link, &compiled.bytes).await?,
        forkable: compiled.link.forkable_id(),
        channel: Channel::Harness,
        variant: Variant::Plain,
        names: sources.names(),
        advice: Vec::new(),
    })
}

/// The places in the tests that an error blames. Code from a macro is blamed on its outermost use.
fn spots_in_tests<'a>(error: &Diagnostic, sources: Sources<'a>) -> Vec<Spot<'a>> {
    let in_tests = |span: &DiagnosticSpan| {
        let calls = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
        calls
            .filter_map(|span| sources.exactly(span))
            .filter(|spot| spot.area == Area::Tests)
            .last()
    };
    let primary: Vec<Spot> = error
        .spans
        .iter()
        .filter(|span| span.is_primary)
        .filter_map(in_tests)
        .collect();
    if !primary.is_empty() {
        return primary;
    }
    // An error in generic code of the solution mentions the test that made it be generated.
    let notes = error.children.iter().flat_map(|child| &child.spans);
    error
        .spans
        .iter()
        .chain(notes)
        .filter_map(in_tests)
        .take(1)
        .collect()
}

/// The name at the end of a path or a method, if `spot` is one.
fn last_word(spot: &Spot) -> Option<String> {
    let text = &spot.source.text_of(spot.file)[spot.range.clone()];
    let word = text.rsplit("::").next()?.trim();
    let is_name = !word.is_empty()
        && word
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then(|| word.to_owned())
}

/// The pieces of a file of tests, and why each that is out was taken out.
struct Recovery<'a> {
    source: &'a Source,
    pieces: Vec<Piece>,
    causes: Vec<Vec<Cause>>,
}

impl<'a> Recovery<'a> {
    fn new(source: &'a Source, tests: &[String]) -> Self {
        let pieces = pieces::pieces(source, tests);
        Self {
            source,
            causes: vec![Vec::new(); pieces.len()],
            pieces,
        }
    }

    fn removed(&self) -> impl Iterator<Item = (&Piece, &Vec<Cause>)> {
        self.pieces
            .iter()
            .zip(&self.causes)
            .filter(|(_, causes)| !causes.is_empty())
    }

    fn rest(&self) -> Source {
        pieces::blanked(self.source, self.removed().map(|(piece, _)| piece))
    }

    /// Takes out the pieces that the errors lie in. Returns whether there were any.
    fn take_out(&mut self, found: &Diagnostics, sources: Sources) -> bool {
        let mut blamed: Vec<(usize, Vec<Cause>)> = Vec::new();
        for error in &found.errors {
            let shared = Arc::new(error.clone());
            for spot in spots_in_tests(error, sources) {
                let holds = |(_, piece): &(usize, &Piece)| {
                    piece.file == spot.file && piece.range.contains(&spot.range.start)
                };
                let smallest = self
                    .pieces
                    .iter()
                    .enumerate()
                    .filter(holds)
                    .min_by_key(|(_, piece)| piece.range.len());
                let Some((position, _)) =
                    smallest.filter(|(position, _)| self.causes[*position].is_empty())
                else {
                    continue;
                };
                // The lack of a piece that was taken out is blamed on what was wrong with that
                // piece.
                let word = last_word(&spot);
                let lacking = self
                    .removed()
                    .find(|(piece, _)| word.is_some() && piece.name == word);
                let own = || {
                    vec![Cause {
                        error: shared.clone(),
                        word: word.clone(),
                    }]
                };
                blamed.push((
                    position,
                    lacking.map_or_else(own, |(_, causes)| causes.clone()),
                ));
            }
        }
        let mut pending: Vec<usize> = blamed.iter().map(|(position, _)| *position).collect();
        let made_progress = !pending.is_empty();
        for (position, causes) in blamed {
            self.causes[position].extend(causes);
        }
        while let Some(gone) = pending.pop() {
            for position in 0..self.pieces.len() {
                if self.causes[position].is_empty()
                    && self.goes_with(&self.pieces[position], &self.pieces[gone])
                {
                    self.causes[position] = self.causes[gone].clone();
                    pending.push(position);
                }
            }
        }
        made_progress
    }

    /// Whether `piece` must go when `gone` does. Without this, its name for what is gone could come
    /// to mean something else, such as the prelude's `Box`, and a test could pass that must not.
    fn goes_with(&self, piece: &Piece, gone: &Piece) -> bool {
        let Some(name) = &gone.name else {
            return gone.contains(piece);
        };
        let is_local = |other: &Piece| other.role == PieceRole::Other && other.name == gone.name;
        let is_needed = gone.role != PieceRole::TraitImpl || self.pieces.iter().any(is_local);
        gone.contains(piece)
            || (is_needed && piece.module.starts_with(&gone.module) && piece.uses.contains(name))
    }

    fn refused_tests(&self, sources: Sources) -> BTreeMap<String, Refused> {
        let mut refused = BTreeMap::new();
        for (piece, causes) in self.removed().filter(|(piece, _)| !piece.tests.is_empty()) {
            let mut errors: Vec<&Diagnostic> = causes.iter().map(|cause| &*cause.error).collect();
            errors.dedup();
            let refusal = Refused {
                error: messages::complaints(&errors, sources),
                word: causes[0].word.clone(),
            };
            refused.extend(
                piece
                    .tests
                    .iter()
                    .map(|test| (test.clone(), refusal.clone())),
            );
        }
        refused
    }
}
