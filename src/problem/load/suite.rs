//! Gives a problem all its tests, and checks that each group has some.

use super::loader::{Loaded, Loader};
use super::{crate_exercise, generated, groups, surroundings, written};
use crate::format::place::Place;
use crate::format::secrecy;
use crate::format::spec::Spec;
use crate::model::crate_exercise::RustEntry;
use crate::model::group::GroupId;
use crate::model::kind::Kind;
use crate::model::problem::{MAX_TESTS, Problem};

pub fn add_tests(loader: &Loader, spec: &Spec, problem: &mut Problem) -> Loaded<()> {
    let mut entries = Vec::new();
    let public = spec.examples.iter().map(|written| (written, true));
    let hidden = spec.tests.iter().map(|written| (written, false));
    for (written, is_public) in public.chain(hidden) {
        let name = written.group.as_ref();
        let group = if is_public && name.is_none() && problem.has_groups() {
            None
        } else {
            Some(groups::group_of(loader, &problem.groups, written, name)?)
        };
        let surroundings = surroundings::of_entry(loader, &problem.surroundings, written)?;
        if crate_exercise::is_rust(written) {
            if spec.crate_table.is_none() {
                return Err(loader.error(
                    written,
                    "tests in Rust are for crate problems; add a [crate] table",
                ));
            }
            if let Some(catches) = written.catches.as_ref().filter(|_| is_public) {
                let message =
                    "students must not see a wrong solution; move this entry to [[tests]]";
                return Err(loader.error(catches, message));
            }
            entries.push(RustEntry {
                place: written.place(),
                is_public,
                group,
                shows_names: written.show_names,
                surroundings,
                check: crate_exercise::check(loader, written, problem)?,
                repeat: crate_exercise::repeat(loader, written)?,
                may_leak: written.may_leak.clone(),
                saved_as: crate_exercise::saved_as(loader, written)?,
                edition: None,
                is_doctest: false,
            });
            continue;
        }
        if crate_exercise::has_keys_for_rust(written) {
            return Err(loader.error(
                written,
                "this entry has keys that are for tests in Rust, but no `rust`; add it",
            ));
        }
        let tests = written::tests(loader, problem, written, is_public, group, &surroundings)?;
        problem.written.extend(tests);
    }
    problem.generated = generated::blocks(loader, spec, problem)?;
    let model = problem.starter.as_ref().or(problem.reference_source());
    if let Some(table) = &spec.crate_table
        && entries.is_empty()
        && problem.written.is_empty()
        && problem.generated.is_empty()
    {
        let model = problem.reference_source().or(model);
        entries.push(crate_exercise::default_entry(
            table,
            model,
            problem.surroundings.clone(),
        ));
    }
    let landmarks = problem.kind.as_crate().map(|exercise| {
        let mut names = model.map(crate_exercise::landmarks).unwrap_or_default();
        names.extend(
            crate_exercise::is_program(exercise, &entries, model).then(|| "main".to_owned()),
        );
        names
    });
    if let Kind::Crate(exercise) = &mut problem.kind {
        exercise.entries = entries;
        exercise.landmarks = landmarks.unwrap_or_default();
    }
    count_tests(loader, spec, problem)
}

fn count_tests(loader: &Loader, spec: &Spec, problem: &Problem) -> Loaded<()> {
    let entries = problem.kind.rust_entries();
    let total = entries.len()
        + problem.written.len()
        + problem
            .generated
            .iter()
            .map(|block| block.count)
            .sum::<usize>();
    if !(1..=MAX_TESTS).contains(&total) {
        let message = match total {
            0 => "the problem has no tests; add [[examples]], [[tests]], or [constraints] \
                  and a [reference] to generate some"
                .to_owned(),
            _ => format!("the problem has {total} tests; the limit is {MAX_TESTS}"),
        };
        return Err(secrecy::error(
            loader.file,
            &Place(0..0),
            &message,
            &message,
        ));
    }
    let is_used = |id: GroupId| {
        entries.iter().any(|entry| entry.group == Some(id))
            || problem.written.iter().any(|test| test.group == Some(id))
            || problem.generated.iter().any(|block| block.group == id)
    };
    match spec
        .groups
        .iter()
        .enumerate()
        .find(|(at, _)| !is_used(GroupId(*at)))
    {
        Some((_, empty)) => Err(loader.error(
            &empty.name,
            "this group has no tests; name it in [[tests]] or [[generate]]",
        )),
        None => Ok(()),
    }
}
