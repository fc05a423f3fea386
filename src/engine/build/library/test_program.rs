//! Builds a file of tests. A compile error costs only the tests that it concerns.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use cargo_metadata::diagnostic::Diagnostic;
use rjudge_base::HostError;
use rjudge_problem::Edition;
use rjudge_problem::submission::Source;
use rjudge_sandbox::{PROGRAM_FOLDER, Sandbox};
use serde::{Deserialize, Serialize};

use super::crate_uses::{self, CrateUse, TestPlace};
use super::own_crate::OwnCrate;
use super::recovery::{Recovery, last_word, spots_in};
use super::refused::Refused;
use super::test_unit::{self, TestRecipe, UNUSED_LINTS};
use crate::build::builder::Builder;
use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc::{self, Compiled, Refusal};
use crate::build::compiler::unit::{Unit, Variant};
use crate::build::compiler::{package, sanitizer};
use crate::build::diagnostics::compile_error::CompileError;
use crate::build::diagnostics::messages::{self, Diagnostics};
use crate::build::diagnostics::refusals::explain;
use crate::build::diagnostics::snippet::Sources;
use crate::build::program::executable::{Channel, Executable};

/// Some errors come one at a time, so there may be a round for each test. All the rounds together
/// may take this many times the limit on compile time.
const TIME_FOR_ALL_ROUNDS: u32 = 5;

#[derive(Default)]
pub struct TestProgram {
    /// It is absent if no test compiles.
    pub executable: Option<Executable>,
    /// The same tests in the other variants that they need.
    pub others: Vec<Executable>,
    /// The module path of the tests, such as `parser::__tests::`, which their names start with.
    pub prefix: String,
    pub edition: Option<Edition>,
    /// The variables that a test gets when it runs.
    pub variables: Vec<(String, String)>,
    /// Whether the code reads a variable that holds the path of a folder.
    pub names_its_folder: bool,
    pub uses: Vec<CrateUse>,
    /// The tests without the pieces that were taken out, if any were.
    pub rest: Option<Source>,
    /// The items and imports of the tests that nothing uses.
    pub unused: Vec<TestPlace>,
    /// The pieces that were taken out although they are not tests.
    pub refused_items: Vec<RefusedItem>,
    pub refused_tests: BTreeMap<String, Refused>,
    /// The reason for any other test that the executable lacks.
    pub first_refusal: Option<Refused>,
}

pub struct RefusedItem {
    pub place: TestPlace,
    /// The offset at which it ends.
    pub end: usize,
    pub name: Option<String>,
    pub refused: Refused,
}

impl TestProgram {
    pub fn in_variant(&self, variant: Variant) -> Option<&Executable> {
        self.others.iter().find(|it| it.variant == variant)
    }

    /// Why the test of this name is known not to compile.
    pub fn refusal(&self, test: &str) -> Option<&Refused> {
        let of_all = self
            .first_refusal
            .as_ref()
            .filter(|_| self.executable.is_none());
        self.refused_tests.get(test).or(of_all)
    }

    /// Refuses those of `tests` that are not refused yet.
    pub fn refuse(&mut self, tests: impl IntoIterator<Item = String>, refused: &Refused) {
        for test in tests {
            self.refused_tests
                .entry(test)
                .or_insert_with(|| refused.clone());
        }
    }
}

/// Builds the tests of `recipe`, whose names are `tests`. With no names, any error refuses them
/// all.
pub async fn build_tests(
    builder: &Builder,
    recipe: TestRecipe<'_>,
    tests: &[String],
) -> Result<TestProgram, HostError> {
    let runner = test_unit::runner(builder, recipe.own.variant).await?;
    let visible: Vec<(Area, &Source)> = visible(&recipe);
    let sources = Sources(&visible);
    let mut program = TestProgram {
        prefix: recipe.prefix(),
        ..TestProgram::default()
    };
    let mut recovery: Option<Recovery> = None;
    let started = Instant::now();
    loop {
        let rest = recovery.as_ref().map(Recovery::rest);
        let unit = TestRecipe {
            tests: rest.as_ref().unwrap_or(recipe.tests),
            ..recipe
        };
        let attempt = match unit.unit(&runner) {
            Ok(mut unit) => {
                add_programs(builder, &recipe, &mut unit);
                sanitizer::add_options(builder, &mut unit).await?;
                rustc::compile_cached(builder, &unit).await?
            }
            Err(error) => {
                program.first_refusal = Some(error.into());
                break;
            }
        };
        let refusal = match attempt {
            Ok(compiled) => {
                program.edition = Some(compiled.edition);
                program.rest = rest;
                program.uses = crate_uses::uses(&compiled.diagnostics, sources);
                program.unused = unused(&compiled.diagnostics, sources);
                program.executable =
                    Some(executable(builder, recipe.own, &compiled, sources).await?);
                if compiled.uses_crates
                    || visible
                        .iter()
                        .any(|(_, it)| it.mentions(package::VARIABLE_PREFIX))
                {
                    program.variables = package::variables(builder, recipe.settings).await?;
                    program.names_its_folder = visible.iter().any(|(_, it)| {
                        it.mentions("CARGO_MANIFEST_DIR") || it.mentions("CARGO_TARGET_TMPDIR")
                    });
                }
                break;
            }
            Err(refusal) => refusal,
        };
        let goes_on = match &refusal {
            Refusal::Errors(found) if !tests.is_empty() => {
                let new = || Recovery::new(recipe.tests, recipe.area(), tests);
                recovery.get_or_insert_with(new).take_out(found, sources)
                    && started.elapsed() < recipe.time * TIME_FOR_ALL_ROUNDS
            }
            _ => false,
        };
        if !goes_on || program.first_refusal.is_none() {
            program.first_refusal = Some(all_errors(&refusal, sources, &recipe).into());
        }
        if !goes_on {
            break;
        }
    }
    for (position, refused) in recovery.iter().flat_map(|it| it.refused(sources)) {
        let Some(piece) = recovery.as_ref().map(|it| &it.graph.pieces[position]) else {
            continue;
        };
        program.refuse(piece.tests.iter().cloned(), &refused);
        if !piece.makes_tests() {
            program.refused_items.push(RefusedItem {
                place: TestPlace::of(recipe.tests, piece.file, piece.code_start),
                end: piece.range.end,
                name: piece.name.clone(),
                refused,
            });
        }
    }
    Ok(program)
}

/// Without a sandbox, the programs' folder is a new one for each solution. A test then finds them
/// through `PATH`, so that its build can be kept.
fn add_programs(builder: &Builder, recipe: &TestRecipe, unit: &mut Unit) {
    let is_contained = builder.sandbox() != Sandbox::None;
    let folder = Path::new(if is_contained { PROGRAM_FOLDER } else { "" });
    if let Some(programs) = &recipe.own.program_folder {
        unit.variables = programs.variables(folder);
    }
}

/// A type that is only never constructed, and a field that is only never read, are still in use.
fn unused(diagnostics: &Diagnostics, sources: Sources) -> Vec<TestPlace> {
    let is_on_whole_item = |warning: &&Diagnostic| match messages::code(warning) {
        Some("dead_code") => warning.message.ends_with("never used"),
        lint => lint.is_some_and(|it| UNUSED_LINTS.contains(&it)),
    };
    let warnings = diagnostics.warnings.iter().filter(is_on_whole_item);
    let places = warnings.flat_map(|it| crate_uses::pointed_at(it, sources));
    places.map(|(place, _)| place).collect()
}

/// What came of compiling code that must be refused.
pub enum Rejection {
    Compiles,
    /// It is refused, with these errors in the test itself.
    Refused(Vec<Objection>, Refused),
}

/// An error in code that must be refused.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Objection {
    /// A lint's code is its name.
    pub code: Option<String>,
    /// The names in the part of the test that it points at.
    pub names: BTreeSet<String>,
}

pub async fn build_rejected(
    builder: &Builder,
    recipe: TestRecipe<'_>,
) -> Result<Rejection, HostError> {
    /// This error lies in a constant of the solution, although a test causes it.
    const FAILED_CONSTANT: &str = "E0080";
    let runner = test_unit::runner(builder, recipe.own.variant).await?;
    let mut unit = match recipe.unit(&runner) {
        Ok(unit) => unit,
        Err(error) => return Ok(Rejection::Refused(Vec::new(), error.into())),
    };
    // The error may be a lint on unused code, or one that appears only when such code is generated.
    unit.flags.retain(|flag| {
        !UNUSED_LINTS
            .iter()
            .any(|lint| flag.ends_with(lint) && recipe.tests.mentions(lint))
    });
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
    let spots = |error: &Diagnostic| spots_in(Area::Tests, error, sources);
    let is_the_tests = |error: &&Diagnostic| {
        !spots(error).is_empty() || messages::code(error) == Some(FAILED_CONSTANT)
    };
    let objection = |error: &Diagnostic| {
        let texts = spots(error)
            .into_iter()
            .map(|it| &it.source.text_of(it.file)[it.range]);
        let names = texts
            .flat_map(|it| it.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        Objection {
            code: messages::code(error).map(str::to_owned),
            names: names
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect(),
        }
    };
    let objections = errors.iter().filter(is_the_tests).map(objection);
    let refused = Refused {
        word: errors
            .iter()
            .flat_map(spots)
            .next()
            .and_then(|spot| last_word(&spot)),
        ..all_errors(&refusal, sources, &recipe).into()
    };
    Ok(Rejection::Refused(objections.collect(), refused))
}

fn visible<'a>(recipe: &TestRecipe<'a>) -> Vec<(Area, &'a Source)> {
    match recipe.area() {
        Area::Tests => vec![
            (Area::Tests, recipe.tests),
            (Area::Solution, &recipe.own.source),
        ],
        own => vec![(own, recipe.tests)],
    }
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
    own: &OwnCrate,
    compiled: &Compiled,
    sources: Sources<'_>,
) -> Result<Executable, HostError> {
    Ok(Executable {
        file: rustc::load(builder, &compiled.link, &compiled.bytes).await?,
        forkable: compiled.link.forkable_id(),
        channel: Channel::Harness,
        variant: own.variant,
        libraries: sanitizer::libraries(builder, own.variant).await?,
        programs: own.program_folder.clone(),
        names: (sources.names()).with(own.program_folder.iter().map(|it| &it.files)),
        advice: Vec::new(),
    })
}
