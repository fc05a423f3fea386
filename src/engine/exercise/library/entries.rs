//! Replaces each entry that stands for several: one for doctests, or one for mutants.

use rjudge_problem::{Check, CrateExercise, Fault, Placement, RustEntry, Selection};

use super::catching;
use crate::build::{self, Built, DoctestFile};
use crate::exercise::context::Exercise;

fn as_entry(file: DoctestFile, written: &RustEntry) -> RustEntry {
    let (source, placement) = (file.source, Placement::Beside);
    let check = match file.must_fail {
        Some((name, code)) => Check::CompileFail {
            name: format!("{name} must not compile"),
            source,
            placement,
            code,
        },
        None => Check::Tests {
            source,
            placement,
            selection: Selection::default(),
        },
    };
    RustEntry {
        check,
        edition: file.edition,
        is_doctest: true,
        ..written.clone()
    }
}

/// The entries that `entry` stands for. There are none if it asks for doctests and finds none.
pub async fn listed(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    entry: &RustEntry,
) -> Built<Vec<RustEntry>> {
    let Check::Doctests { source } = &entry.check else {
        return Ok(Ok(vec![entry.clone()]));
    };
    let _slot = exercise.tools.runner.slot().await;
    let listing = build::doctests(
        &exercise.tools.builder,
        &kind.name,
        source,
        &exercise.problem().build,
    );
    let files = Box::pin(listing).await?;
    Ok(files.map(|files| {
        files
            .into_iter()
            .map(|file| as_entry(file, entry))
            .collect()
    }))
}

/// The same for a finished problem, in which each entry must stand for something.
pub async fn expanded(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    entry: &RustEntry,
) -> Result<Vec<RustEntry>, Fault> {
    if matches!(entry.check, Check::CatchesMutants) {
        return Box::pin(catching::mutant_entries(exercise, entry)).await;
    }
    let invalid = |message: &str| exercise.problem().error_at(&entry.place, message);
    match listed(exercise, kind, entry).await? {
        Ok(entries) if entries.is_empty() => {
            Err(invalid("this code has no doctests; remove this entry").into())
        }
        Ok(entries) => Ok(entries),
        Err(error) => {
            let message = "rustdoc cannot read the file of these doctests; correct it";
            Err(invalid(message).and(&error.to_string(), true).into())
        }
    }
}
