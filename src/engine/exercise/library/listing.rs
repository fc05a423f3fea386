//! Finds the tests in each entry of a crate problem.
//!
//! Macros can make tests, so their names come from building them with the reference.

use rjudge_problem::submission::Source;
use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::{Check, CrateExercise, Edition, Fault, Problem, RustEntry, Selection};
use serde::{Deserialize, Serialize};

use super::{building, running};
use crate::build::{OwnCrate, TestProgram};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::BuiltBatch;
use crate::run::{Blob, HELPER_LIMITS};

/// Every test in the code of one entry, selected or not. The cache keeps one for each entry.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Listing {
    pub tests: Vec<Listed>,
    pub edition: Option<Edition>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listed {
    /// The position of its file among those of the source, and its line.
    pub place: Option<(usize, usize)>,
    pub path: String,
}

/// Whether two entries choose among the same `#[test]` functions.
pub fn has_same_code(one: &RustEntry, other: &RustEntry) -> bool {
    match (&one.check, &other.check) {
        (Check::Tests { .. }, Check::Tests { .. }) => one.check.code() == other.check.code(),
        (Check::OwnTests { .. }, Check::OwnTests { .. }) => true,
        _ => false,
    }
}

fn selection(entry: &RustEntry) -> Option<&Selection> {
    match &entry.check {
        Check::Tests { selection, .. } | Check::OwnTests { selection } => Some(selection),
        Check::CompileFail { .. } | Check::Runs | Check::Compiles => None,
    }
}

/// Without a reference, the tests are those that the entry names, or else those written out.
pub fn from_tokens(problem: &Problem, entry: &RustEntry) -> Listing {
    let source = entry.check.source().or(problem.starter.as_ref());
    let pieces = source
        .map(|source| pieces::pieces(source, &[]))
        .unwrap_or_default();
    let written = pieces
        .iter()
        .filter(|piece| piece.role == PieceRole::Test)
        .filter_map(|piece| piece.path());
    let named = selection(entry).and_then(|selection| selection.names.clone());
    let tests = named
        .unwrap_or_else(|| written.collect())
        .into_iter()
        .map(|path| Listed { place: None, path });
    Listing {
        tests: tests.collect(),
        edition: None,
    }
}

/// Gives a listing for each entry. Code that several entries share is built only once.
pub async fn from_reference(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
) -> Result<Vec<Listing>, Fault> {
    let mut listings: Vec<Listing> = Vec::new();
    for (position, entry) in kind.entries.iter().enumerate() {
        let earlier = kind.entries[..position]
            .iter()
            .position(|earlier| has_same_code(earlier, entry));
        listings.push(match earlier {
            Some(earlier) => listings[earlier].clone(),
            None => of_entry(exercise, kind, own, position).await?,
        });
    }
    Ok(listings)
}

async fn of_entry(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    position: usize,
) -> Result<Listing, Fault> {
    let entry = &kind.entries[position];
    if selection(entry).is_none() {
        return Ok(Listing::default());
    }
    let source = entry.check.source();
    let BuiltBatch::Tests(program) = building::whole_entry(exercise, kind, own, position).await?
    else {
        return Ok(Listing::default());
    };
    let mut tests = list(exercise, &program, entry, source).await?;
    tests.sort();
    Ok(Listing {
        tests,
        edition: program.edition,
    })
}

/// The paths of the tests in an executable that was built with the reference.
pub async fn paths(
    exercise: Exercise<'_>,
    program: &TestProgram,
    entry: &RustEntry,
) -> Result<Vec<String>, Fault> {
    let tests = list(exercise, program, entry, None).await?;
    Ok(tests.into_iter().map(|test| test.path).collect())
}

/// Asks an executable that was built with the reference for its tests.
async fn list(
    exercise: Exercise<'_>,
    program: &TestProgram,
    entry: &RustEntry,
    source: Option<&Source>,
) -> Result<Vec<Listed>, Fault> {
    let problem = exercise.problem();
    let invalid =
        |message: &str, details: &str| problem.error_at(&entry.place, message).and(details, true);
    let Some(executable) = &program.executable else {
        let errors = program
            .first_refusal()
            .map(|refused| format!("\n{}", refused.error))
            .unwrap_or_default();
        return Err(invalid(
            "these tests do not compile with the reference; correct one of them",
            &errors,
        )
        .into());
    };
    let execution = exercise
        .tools
        .runner
        .execute(executable, &Blob::default(), &HELPER_LIMITS)
        .await?;
    let Some(fields) = running::fields(&execution)? else {
        let why = execution
            .failure
            .map(|failure| failure.to_string())
            .unwrap_or_default();
        return Err(invalid(
            "these tests cannot be listed; look for code that runs before `main`",
            &why,
        )
        .into());
    };
    let listed = |[path, file, line]: &[String; 3]| {
        let name = executable.names.find(file).map(|(_, name)| name);
        let file = source.and_then(|source| {
            source
                .files()
                .position(|it| Some(source.name_of(it)) == name)
        });
        let path = path.strip_prefix(&program.prefix)?.to_owned();
        Some(Listed {
            place: file.zip(line.parse().ok()),
            path,
        })
    };
    Ok(fields.as_chunks().0.iter().filter_map(listed).collect())
}
