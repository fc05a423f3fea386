//! Divides the listed tests of a crate problem into batches, each public or hidden. Pure.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rjudge_base::Location;
use rjudge_problem::submission::{Source, pieces};
use rjudge_problem::{Check, Fault, MAX_TESTS, Problem, RustEntry};

use super::building::has_same_code;
use super::listing::selection;
use super::trimming::{self, Trimming};
use crate::exercise::rust_suite::{Batch, CHECKS, Listed, Listing, RustSuite, RustTest};

/// `listings` has an item for each of `entries`.
pub fn assemble(
    problem: &Problem,
    entries: &[RustEntry],
    listings: &[Listing],
    trimming: &Trimming,
) -> Result<RustSuite, Fault> {
    let mut suite = RustSuite {
        entries: entries.to_vec(),
        ..RustSuite::default()
    };
    for (position, (entry, listing)) in entries.iter().zip(listings).enumerate() {
        let source = entry.check.source();
        let is_alike = |batch: &Batch| {
            let first = &entries[batch.entry];
            first.is_public == entry.is_public && has_same_code(first, entry)
        };
        let batch = suite.batches.iter().position(is_alike).unwrap_or_else(|| {
            suite.batches.push(Batch {
                entry: position,
                source: source.cloned(),
                tests: Vec::new(),
                listing: Arc::new(listing.clone()),
            });
            suite.batches.len() - 1
        });
        let has_checks =
            !listing.checks.is_empty() && entry_of_checks(entries, entry) == Some(position);
        for Listed { place, path } in chosen(problem, entry, listing, has_checks)? {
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
                may_leak: entry.may_leak.contains(&path),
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
    }
    let mut built_up: BTreeMap<usize, Source> =
        trimming::built_up(&suite, trimming).into_iter().collect();
    for (position, batch) in suite.batches.iter_mut().enumerate() {
        let whole = batch.source.as_ref();
        let source = built_up
            .remove(&position)
            .or_else(|| whole.map(|it| only(it, &batch.listing, &batch.tests)));
        batch.source = source.map(|it| batch.listing.completed(&it));
    }
    make_names_unique(&mut suite.tests);
    Ok(suite)
}

/// The position of the entry that has the checks in the code of `entry`. It is a hidden one if there
/// is any, because an item that no test uses may be left over from a hidden test.
fn entry_of_checks(entries: &[RustEntry], entry: &RustEntry) -> Option<usize> {
    let alike = || {
        entries
            .iter()
            .enumerate()
            .filter(|(_, it)| has_same_code(it, entry))
    };
    let leaves_them_out = alike().filter_map(|(_, it)| selection(it)).any(|it| {
        it.except.iter().any(|pattern| pattern.as_str() == CHECKS)
            || it
                .names
                .as_ref()
                .is_some_and(|names| !names.iter().any(|name| name == CHECKS))
    });
    let first = alike().min_by_key(|(_, it)| it.is_public);
    first
        .filter(|_| !leaves_them_out)
        .map(|(position, _)| position)
}

/// The tests that an entry stands for. It must have at least one.
fn chosen(
    problem: &Problem,
    entry: &RustEntry,
    listing: &Listing,
    has_checks: bool,
) -> Result<Vec<Listed>, Fault> {
    let single = |name: &str| {
        Ok(vec![Listed {
            place: None,
            path: name.to_owned(),
        }])
    };
    let selection = match &entry.check {
        Check::CompileFail { name, .. } | Check::Catches { name, .. } => return single(name),
        Check::Runs => return single("compiles and runs"),
        Check::Compiles | Check::Doctests { .. } | Check::CatchesMutants => {
            return single("compiles");
        }
        Check::Tests { selection, .. } | Check::OwnTests { selection } => selection,
    };
    let chosen: Vec<Listed> = listing
        .tests
        .iter()
        .filter(|test| selection.includes(&test.path))
        .cloned()
        .chain(has_checks.then(|| Listed {
            place: None,
            path: CHECKS.to_owned(),
        }))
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
    if listing
        .tests
        .iter()
        .all(|it| kept.binary_search(&it.path).is_ok())
    {
        return source.clone();
    }
    let all: Vec<String> = listing.tests.iter().map(|test| test.path.clone()).collect();
    let pieces = pieces::pieces(source, &all);
    let is_unwanted = |piece: &&pieces::Piece| {
        piece.makes_tests()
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
