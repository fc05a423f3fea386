//! Tries each entry of a crate problem on the reference, and goes on past those that fail.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use rjudge_base::Bytes;
use rjudge_problem::{Check, CrateExercise, Fault, RustEntry, Verdict};

use super::{entries, judging, listing, package};
use crate::build::{CompileError, OwnCrate};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{BuiltBatch, CHECKS, RustSuite, RustTest};

/// How the reference did on one test. It may quote a hidden test, so it is for instructors only.
pub struct SurveyedTest {
    pub path: String,
    pub verdict: Verdict,
    pub cpu: Duration,
    pub memory: Bytes,
    pub reason: String,
    pub is_memory_error: bool,
}

/// Every test in an entry's code, selected or not, or the compiler's errors for that code.
pub type SurveyedEntry = Result<Vec<SurveyedTest>, CompileError>;

/// Gives a result for each entry. It fails if the reference itself does not compile.
pub async fn survey(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
) -> Result<Vec<SurveyedEntry>, Fault> {
    let Some(source) = exercise.problem().reference_source() else {
        return Ok(Vec::new());
    };
    let own = package::of_reference(exercise, kind, source).await?;
    let mut entries = Vec::new();
    for written in &kind.entries {
        let listed = entries::listed(exercise, kind, written).await?;
        let mut surveyed = listed.as_ref().map(|_| Vec::new()).map_err(Clone::clone);
        for entry in listed.unwrap_or_default() {
            let more = survey_entry(exercise, kind, &own, entry).await?;
            surveyed =
                surveyed.and_then(|tests: Vec<_>| Ok(tests.into_iter().chain(more?).collect()));
        }
        entries.push(surveyed);
    }
    Ok(entries)
}

async fn survey_entry(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    entry: RustEntry,
) -> Result<SurveyedEntry, Fault> {
    let (mut batch, built) = listing::whole_entry(exercise, &entry, own).await?;
    if let BuiltBatch::Tests(program, _) = &built
        && let Some(refused) = &program.first_refusal
    {
        return Ok(Err(refused.error.clone()));
    }
    let listing = listing::completed(exercise, &kind.entries, &entry, &batch, &built).await?;
    let paths: Vec<String> = match (&built, &entry.check) {
        (BuiltBatch::Tests(..), _) => {
            let checks = (!listing.checks.is_empty()).then(|| CHECKS.to_owned());
            listing
                .tests
                .iter()
                .map(|it| it.path.clone())
                .chain(checks)
                .collect()
        }
        (_, Check::CompileFail { name, .. }) => vec![name.clone()],
        _ => vec!["main".to_owned()],
    };
    batch.listing = Arc::new(listing);
    let built = &built;
    let suite = &RustSuite {
        entries: vec![entry],
        batches: vec![batch],
        ..RustSuite::default()
    };
    let run = |path: String| async move {
        let test = RustTest {
            name: path.clone(),
            path,
            location: None,
            entry: 0,
            batch: 0,
            may_leak: true,
        };
        let trial = judging::trial(exercise, Some(built), &test, suite).await?;
        Ok::<_, Fault>(SurveyedTest {
            path: test.path,
            verdict: trial.verdict,
            is_memory_error: trial.reason.memory_error().is_some(),
            cpu: trial.cpu,
            memory: trial.memory,
            reason: trial.reason.to_string(),
        })
    };
    let trials = stream::iter(paths)
        .map(run)
        .buffered(exercise.tools.runner.jobs());
    Ok(Ok(trials.try_collect().await?))
}
