//! Finds the tests in each entry of a crate problem.
//!
//! Macros can make tests, so their names come from building them with the reference.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::submission::{PieceGraph, Source};
use rjudge_problem::{Check, Fault, Placement, Problem, RustEntry, Selection};

use super::building::{self, has_same_code};
use super::running;
use crate::build::{OwnCrate, Rejection, TestPlace, TestProgram};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, CHECKS, Listed, Listing};
use crate::run::{Blob, HELPER_LIMITS};

/// Tests inside the crate get this if they need it. A pasted `mod tests { use super::*; … }` reaches
/// the crate's items through it.
const GLOB: &str = "\n#[allow(unused_imports)]\nuse super::*;\n";

/// Each build holds a program in memory until its tests are listed.
const BUILDS_AT_ONCE: usize = 8;

impl Listing {
    /// `source` as it is compiled.
    pub fn completed(&self, source: &Source) -> Source {
        let mut source = source.clone();
        source.text += if self.needs_glob { GLOB } else { "" };
        source
    }
}

pub fn selection(entry: &RustEntry) -> Option<&Selection> {
    match &entry.check {
        Check::Tests { selection, .. } | Check::OwnTests { selection } => Some(selection),
        Check::CompileFail { .. }
        | Check::Doctests { .. }
        | Check::Catches { .. }
        | Check::CatchesMutants
        | Check::Runs
        | Check::Compiles => None,
    }
}

fn is_inside(entry: &RustEntry) -> bool {
    matches!(entry.check.code(), Some((_, Placement::Inside(_))))
}

/// The items of `entry` that no test uses, and that are there to be compiled with the crate.
///
/// A module that other files of tests have too is a library, whose items need not all be used.
fn checks(
    entries: &[RustEntry],
    entry: &RustEntry,
    listing: &Listing,
    unused: &[TestPlace],
) -> Vec<TestPlace> {
    let (Check::Tests { source, .. }, false) = (&entry.check, entry.is_doctest) else {
        return Vec::new();
    };
    let tests: Vec<String> = listing.tests.iter().map(|it| it.path.clone()).collect();
    let graph = PieceGraph::of(source, &tests);
    let piece_at = |place: &TestPlace| graph.at(place.file_in(source)?, place.offset);
    let roots = graph
        .positions()
        .filter(|it| graph.pieces[*it].makes_tests());
    let placed: BTreeSet<&String> = roots
        .clone()
        .flat_map(|it| &graph.pieces[it].tests)
        .collect();
    let may_make_tests = tests.iter().any(|it| it != CHECKS && !placed.contains(it));
    let is_call = |it: &usize| graph.pieces[*it].role == PieceRole::MacroCall;
    let calls = graph.positions().filter(|it| may_make_tests && is_call(it));
    let unused: BTreeSet<usize> = unused.iter().filter_map(piece_at).collect();
    let needed = graph.needed_by(roots.chain(calls), &|it| unused.contains(&it));
    let uses = listing.uses.iter().flatten();
    let using: BTreeSet<usize> = uses.filter_map(|it| piece_at(&it.place)).collect();
    let others = entries
        .iter()
        .filter(|it| !has_same_code(it, entry))
        .filter_map(|it| it.check.source());
    let libraries: BTreeSet<&str> = others
        .flat_map(|it| &it.modules)
        .map(|(_, text)| text.as_str())
        .collect();
    let is_check = |position: &usize| {
        let piece = &graph.pieces[*position];
        let is_nameless =
            piece.name.is_none() && piece.defines.is_empty() && piece.role != PieceRole::Import;
        let is_glob = piece.role == PieceRole::Import && piece.name.is_none();
        let is_named_check = listing.uses.is_none() && tests.iter().any(|it| it == CHECKS);
        !needed[*position]
            && !is_glob
            && !piece.makes_tests()
            && !libraries.contains(source.text_of(piece.file))
            && (using.contains(position)
                || is_named_check
                || (is_nameless && listing.uses.is_none()))
    };
    let checks = graph
        .positions()
        .filter(is_check)
        .map(|it| &graph.pieces[it]);
    checks
        .map(|it| TestPlace::of(source, it.file, it.code_start))
        .collect()
}

/// Without a reference, the tests are those that the entry names, or else those written out.
pub fn from_tokens(problem: &Problem, entries: &[RustEntry], entry: &RustEntry) -> Listing {
    let source = entry.check.source().or(problem.starter.as_ref());
    let pieces = source
        .map(|source| pieces::pieces(source, &[]))
        .unwrap_or_default();
    let written = pieces
        .iter()
        .filter(|piece| piece.role == PieceRole::Test)
        .filter_map(|piece| piece.path());
    let place_of = |path: &str| {
        let source = entry.check.source()?;
        let piece = pieces.iter().find(|it| {
            it.tests.iter().any(|it| it == path) || it.path().as_deref() == Some(path)
        })?;
        let line = source.text_of(piece.file)[..piece.code_start]
            .matches('\n')
            .count()
            + 1;
        Some((source.files().position(|it| it == piece.file)?, line))
    };
    let named = selection(entry).and_then(|selection| selection.names.clone());
    let tests = named
        .unwrap_or_else(|| written.collect())
        .into_iter()
        .map(|path| Listed {
            place: place_of(&path),
            path,
        });
    // `pack` writes the glob into a student's copy if the tests need it.
    let imports_from_crate = |source: &Source| {
        ["use crate::", "use super::"]
            .iter()
            .any(|it| source.text.lines().any(|line| line.starts_with(it)))
    };
    let mut listing = Listing {
        tests: tests.collect(),
        needs_glob: is_inside(entry)
            && !(problem.is_examples_only && source.is_some_and(imports_from_crate)),
        ..Listing::default()
    };
    listing.checks = checks(entries, entry, &listing, &[]);
    listing.tests.retain(|it| it.path != CHECKS);
    listing
}

/// Gives a listing for each entry. Code that several entries share is built only once.
pub async fn from_reference(
    exercise: Exercise<'_>,
    entries: &[RustEntry],
    own: &OwnCrate,
) -> Result<Vec<Listing>, Fault> {
    let first_alike = |position: usize| {
        let mut earlier = entries[..position].iter();
        earlier
            .position(|it| has_same_code(it, &entries[position]))
            .unwrap_or(position)
    };
    let firsts: Vec<usize> = (0..entries.len()).map(first_alike).collect();
    let list = |position: usize| async move {
        let entry = &entries[position];
        let (batch, built) = whole_entry(exercise, entry, own).await?;
        Ok::<_, Fault>((
            position,
            completed(exercise, entries, entry, &batch, &built).await?,
        ))
    };
    let distinct = BTreeSet::from_iter(firsts.iter().copied());
    let listing = stream::iter(distinct).map(list).buffered(BUILDS_AT_ONCE);
    let listings: BTreeMap<usize, Listing> = Box::pin(listing.try_collect()).await?;
    Ok(firsts.iter().map(|first| listings[first].clone()).collect())
}

/// Builds all the code of `entry` with the reference, whichever tests it selects.
pub async fn whole_entry(
    exercise: Exercise<'_>,
    entry: &RustEntry,
    own: &OwnCrate,
) -> Result<(Batch, BuiltBatch), Fault> {
    let mut needs_glob = is_inside(entry) && selection(entry).is_none();
    loop {
        let listing = Listing {
            needs_glob,
            ..Listing::default()
        };
        let batch = Batch {
            entry: 0,
            source: entry.check.source().map(|it| listing.completed(it)),
            tests: Vec::new(),
            listing: Arc::new(listing),
        };
        let built = Box::pin(building::build_batch(
            exercise,
            entry,
            own,
            &batch,
            HELPER_LIMITS.compile_time,
        ))
        .await?;
        let is_refused =
            matches!(&built, BuiltBatch::Tests(program, _) if program.executable.is_none());
        if needs_glob || !is_refused || !is_inside(entry) {
            return Ok((batch, built));
        }
        needs_glob = true;
    }
}

/// The listing of a batch from [`whole_entry`], with all that its build shows.
pub async fn completed(
    exercise: Exercise<'_>,
    entries: &[RustEntry],
    entry: &RustEntry,
    batch: &Batch,
    built: &BuiltBatch,
) -> Result<Listing, Fault> {
    let mut listing = Listing::clone(&batch.listing);
    match built {
        BuiltBatch::Tests(program, _) => {
            listing.tests = list(exercise, program, entry, entry.check.source()).await?;
            listing.tests.sort();
            listing.edition = program.edition;
            listing.uses = Some(program.uses.clone());
            listing.checks = checks(entries, entry, &listing, &program.unused);
        }
        BuiltBatch::Rejection(Rejection::Refused(objections, _)) => {
            listing.objections.clone_from(objections)
        }
        _ => {}
    }
    Ok(listing)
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
            .first_refusal
            .as_ref()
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
