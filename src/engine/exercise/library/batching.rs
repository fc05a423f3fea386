//! Divides the listed tests of a crate problem into batches, each public or hidden. Pure.

use std::collections::HashSet;

use rjudge_base::Location;
use rjudge_problem::submission::{Source, pieces};
use rjudge_problem::{Check, CrateExercise, Fault, MAX_TESTS, Problem, RustEntry};

use super::listing::{Listed, Listing, has_same_code};
use crate::exercise::rust_suite::{Batch, RustSuite, RustTest};

/// `listings` has an item for each entry.
pub fn assemble(
    problem: &Problem,
    kind: &CrateExercise,
    listings: &[Listing],
) -> Result<RustSuite, Fault> {
    let mut suite = RustSuite::default();
    for (position, (entry, listing)) in kind.entries.iter().zip(listings).enumerate() {
        let source = entry.check.source();
        let is_alike = |batch: &Batch| {
            let first = &kind.entries[batch.entry];
            first.is_public == entry.is_public && has_same_code(first, entry)
        };
        let batch = suite.batches.iter().position(is_alike).unwrap_or_else(|| {
            suite.batches.push(Batch {
                entry: position,
                source: source.cloned(),
                edition: listing.edition,
                tests: Vec::new(),
            });
            suite.batches.len() - 1
        });
        for Listed { place, path } in chosen(problem, entry, listing)? {
            let location = source.zip(place).and_then(|(source, (file, line))| {
                Some(Location {
                    file: source.name_of(source.files().nth(file)?),
                    line,
                    column: 1,
                })
            });
            suite.batches[batch].tests.push(path.clone());
            suite.tests.push(RustTest {
                name: path.clone(),
                path,
                location,
                entry: position,
                batch,
            });
        }
        if suite.tests.len() > MAX_TESTS {
            let message =
                format!("the problem has more than the limit of {MAX_TESTS} tests; use fewer");
            return Err(problem.error_at(&entry.place, &message).into());
        }
    }
    for batch in &mut suite.batches {
        batch.tests.sort();
        batch.tests.dedup();
        batch.source = batch
            .source
            .take()
            .map(|source| only(&source, &listings[batch.entry], &batch.tests));
    }
    make_names_unique(&mut suite.tests);
    Ok(suite)
}

/// The tests that an entry stands for. It must have at least one.
fn chosen(problem: &Problem, entry: &RustEntry, listing: &Listing) -> Result<Vec<Listed>, Fault> {
    let single = |name: &str| {
        Ok(vec![Listed {
            place: None,
            path: name.to_owned(),
        }])
    };
    let selection = match &entry.check {
        Check::CompileFail { name, .. } => return single(name),
        Check::Runs => return single("compiles and runs"),
        Check::Compiles => return single("compiles"),
        Check::Tests { selection, .. } | Check::OwnTests { selection } => selection,
    };
    let chosen: Vec<Listed> = listing
        .tests
        .iter()
        .filter(|test| selection.includes(&test.path))
        .cloned()
        .collect();
    if chosen.is_empty() {
        let names: Vec<&str> = listing
            .tests
            .iter()
            .map(|test| test.path.as_str())
            .collect();
        let message = if names.is_empty() {
            "this code has no #[test]; add one, or set `crate.features` if a feature turns them on"
        } else {
            "this entry chooses none of its file's tests; correct `only`, `except` or `names`"
        };
        return Err(problem
            .error_at(&entry.place, message)
            .and(&names.join(", "), true)
            .into());
    }
    Ok(chosen)
}

/// `source` with spaces in place of every test that is not among the sorted `kept`.
fn only(source: &Source, listing: &Listing, kept: &[String]) -> Source {
    if listing.tests.len() == kept.len() {
        return source.clone();
    }
    let all: Vec<String> = listing.tests.iter().map(|test| test.path.clone()).collect();
    let pieces = pieces::pieces(source, &all);
    let is_unwanted = |piece: &&pieces::Piece| {
        !piece.tests.is_empty()
            && piece
                .tests
                .iter()
                .all(|test| kept.binary_search(test).is_err())
    };
    pieces::blanked(source, pieces.iter().filter(is_unwanted))
}

/// Two files may each have a test of the same name, which then gets a number.
fn make_names_unique(tests: &mut [RustTest]) {
    let mut taken = HashSet::new();
    for test in tests {
        let mut number = 1;
        while !taken.insert(test.name.clone()) {
            number += 1;
            test.name = format!("{} ({number})", test.path);
        }
    }
}
