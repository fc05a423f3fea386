//! Refuses the tests whose meaning a solution has changed, and those that need a refused item. Pure.
//!
//! The compiler has said which names in the tests mean items of the reference, and which mean items
//! of the solution. The two lists must agree.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;
use rjudge_problem::submission::tokens::{self, is_word};
use rjudge_problem::submission::{Outline, PieceGraph, Placed, Source};

use crate::build::{CrateUse, Refused, TestPlace, TestProgram, TypedFunction, is_in_prelude};
use crate::exercise::rust_suite::{Batch, CHECKS};
use crate::rules::may_define_trait_method;

/// Refuses the tests of `batch` that may need the code at each place, for the reason beside it.
pub fn refuse_users(program: &mut TestProgram, batch: &Batch, blamed: Vec<(TestPlace, Refused)>) {
    let Some(source) = batch.source.as_ref().filter(|_| !blamed.is_empty()) else {
        return;
    };
    let graph = PieceGraph::of(source, &batch.tests);
    let piece_at = |place: &TestPlace| graph.at(place.file_in(source)?, place.offset);
    for (place, refused) in blamed {
        let piece = piece_at(&place);
        let mut tests = graph.tests_needing(piece);
        if batch
            .listing
            .checks
            .iter()
            .any(|check| piece_at(check) == piece)
        {
            tests.insert(CHECKS.to_owned());
        }
        program.refuse(tests, &refused);
    }
}

/// Whether a solution may have an item of its own where the reference leaves a name to another crate.
fn is_harmless(used: &CrateUse, reference: &Outline, solution: &Source) -> bool {
    let is_exported = reference
        .named(&used.word)
        .any(|it| it.is_import() && it.item.is_public);
    let is_own_type = |name: &str| {
        reference
            .named(name)
            .any(|it| Placed::is_type(it) || (it.is_import() && it.item.is_public))
    };
    // A type of the exercise may have a method that the reference gets from a standard trait.
    let is_own_method =
        used.owner().is_some_and(is_own_type) && !may_define_trait_method(solution, &used.word);
    // An alias of this name is usual, and it leaves `Ok` and `Err` as they are.
    is_exported || is_own_method || used.word == "Result"
}

/// Whether a macro of `reference` defines a function of this name. That function lies in the tests,
/// while a solution's macro may provide it through a trait of the crate.
fn is_made_by_macro(reference: &Source, name: &str) -> bool {
    let mut is_found = false;
    let mut visit = |level: &[TokenTree]| {
        for definition in level.windows(4).filter(|it| is_word(&it[0], "macro_rules")) {
            tokens::each_level(definition[3].clone().into(), |inner| {
                is_found |= inner
                    .windows(2)
                    .any(|it| is_word(&it[0], "fn") && is_word(&it[1], name));
            });
        }
    };
    for file in reference.rust_files() {
        tokens::with_tokens(reference.text_of(file), |it| {
            tokens::each_level(it, &mut visit)
        });
    }
    is_found
}

/// Applies the comparison to the tests that compiled. `mistyped` are the functions that return a
/// type of the solution's own although they may not.
pub fn enforce(
    program: &mut TestProgram,
    batch: &Batch,
    reference: Option<&Source>,
    solution: &Source,
    mistyped: &[&TypedFunction],
) {
    let mut blamed = Vec::new();
    if let (Some(expected), Some(reference), true) =
        (&batch.listing.uses, reference, program.executable.is_some())
    {
        let outline = std::cell::LazyCell::new(|| Outline::of(reference));
        let places = |uses: &[CrateUse]| -> BTreeSet<TestPlace> {
            uses.iter().map(|it| it.place.clone()).collect()
        };
        let (before, now) = (places(expected), places(&program.uses));
        for used in program.uses.iter().filter(|it| !before.contains(&it.place)) {
            if !is_harmless(used, &outline, solution) && !is_made_by_macro(reference, &used.word) {
                let reason = format!(
                    "the test's `{}` is not meant to be yours, but your crate puts its own in that place; rename it",
                    used.word
                );
                blamed.push((used.place.clone(), Refused::because(reason)));
            }
        }
        // The compiler has already found the users of a refused item, and knows them from namesakes.
        let is_refused = |used: &CrateUse| {
            program.refused_items.iter().any(|it| {
                it.place.path == used.place.path
                    && (it.place.offset..it.end).contains(&used.place.offset)
            })
        };
        for used in expected
            .iter()
            .filter(|it| is_present(batch, it) && !is_refused(it))
        {
            let word = &used.word;
            let is_it = |it: &&&TypedFunction| {
                it.name == *word && (it.owner.is_none() || it.owner.as_deref() == used.owner())
            };
            let import = program
                .refused_items
                .iter()
                .find(|it| it.name.as_ref() == Some(word));
            let is_lost = !now.contains(&used.place);
            let is_type = word.starts_with(char::is_uppercase) && word != "Result";
            let refused = match (mistyped.iter().find(is_it), import) {
                (Some(function), _) => Refused::because(format!(
                    "`{word}` returns a type of your own; return standard types, as the starter's `{}` does",
                    function.returns
                )),
                (None, Some(item))
                    if is_lost
                        && used
                            .owner()
                            .is_none_or(|it| it.starts_with(char::is_lowercase)) =>
                {
                    item.refused.clone()
                }
                _ if is_lost && is_type && is_in_prelude(word) => Refused::because(format!(
                    "the test needs your own `{word}`, but finds only the standard library's"
                )),
                _ => continue,
            };
            blamed.push((used.place.clone(), refused));
        }
    }
    let checks = program
        .refused_items
        .iter()
        .filter(|item| batch.listing.checks.contains(&item.place));
    if let Some(refused) = checks.map(|it| it.refused.clone()).next() {
        program.refuse([CHECKS.to_owned()], &refused);
    }
    refuse_users(program, batch, blamed);
}

/// Whether the code of `used` is in the batch at all.
fn is_present(batch: &Batch, used: &CrateUse) -> bool {
    let text = batch
        .source
        .as_ref()
        .and_then(|it| Some(it.text_of(used.place.file_in(it)?)));
    text.and_then(|it| it.get(used.place.offset..))
        .is_some_and(|it| !it.starts_with(' '))
}

/// Makes a refused item cost something although no test was lost with it, as Cargo would not build
/// such a file. The tests that may need it go, or else all of its batch.
pub fn charge_for_refused_items(program: &mut TestProgram, batch: &Batch) {
    let items = program.refused_items.iter();
    let blamed: Vec<_> = items
        .map(|it| (it.place.clone(), it.refused.clone()))
        .collect();
    let first = blamed.first().map(|(_, refused)| refused.clone());
    refuse_users(program, batch, blamed);
    if let Some(refused) =
        first.filter(|_| batch.tests.iter().all(|it| program.refusal(it).is_none()))
    {
        program.refuse(batch.tests.iter().cloned(), &refused);
    }
}
