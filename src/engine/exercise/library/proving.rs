//! Proves a crate problem's suite on the reference, before any student is judged by it.

use futures_util::stream::{self, StreamExt};
use rjudge_problem::{Fault, Verdict};

use super::{building, judging, listing, outcome, running};
use crate::build::OwnCrate;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, RustSuite, Scope};
use crate::run::HELPER_LIMITS;

/// Checks that the reference passes every test, and that no public batch holds a hidden one. Returns
/// the names of the tests that leak with the reference, as one that calls `mem::forget` does.
///
/// A host that cannot run the tests gets `None`. It can still show them and hand them out.
pub async fn prove(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    suite: &RustSuite,
) -> Result<Option<Vec<String>>, Fault> {
    let problem = exercise.problem();
    let built = &building::batches(
        exercise,
        own,
        suite,
        Scope::Everything,
        HELPER_LIMITS.compile_time,
    )
    .await?;
    for (batch, built) in suite.batches.iter().zip(built) {
        let entry = &suite.entries[batch.entry];
        let Some(BuiltBatch::Tests(program, _)) = built else {
            continue;
        };
        if !entry.is_public || batch.source.is_none() || program.executable.is_none() {
            continue;
        }
        let present = listing::paths(exercise, program, entry).await?;
        if holds_a_hidden_test(suite, batch, &present) {
            let message = "a macro makes public and hidden tests together, \
                           so they cannot be kept apart; put them in separate files";
            return Err(problem.error_at(&entry.place, message).into());
        }
    }
    if !exercise.tools.runner.can_give(&problem.surroundings).await {
        return Ok(None);
    }
    let run = |position: usize| async move {
        let test = &suite.tests[position];
        let batch = built[test.batch].as_ref();
        let trial = judging::trial(exercise, batch, test, suite).await;
        (test, trial)
    };
    let mut trials = stream::iter(0..suite.tests.len())
        .map(run)
        .buffered(exercise.tools.runner.jobs());
    let mut leaking = Vec::new();
    while let Some((test, trial)) = trials.next().await {
        let trial = trial?;
        let entry = &suite.entries[test.entry];
        if running::is_leak(&trial) {
            leaking.push(test.name.clone());
        } else if trial.verdict != Verdict::Accepted {
            let message = format!(
                "the reference gets {} on a test from here; \
                 correct the reference, the test or the limits",
                trial.verdict
            );
            let source = outcome::detail(problem, test, entry, &trial)?.source;
            let details = format!(
                "{} ({source}): {}\n{}",
                test.name,
                trial.reason,
                trial.log.trim_end()
            );
            return Err(problem
                .error_at(&entry.place, &message)
                .and(details.trim_end(), true)
                .into());
        }
    }
    Ok(Some(leaking))
}

fn holds_a_hidden_test(suite: &RustSuite, public: &Batch, present: &[String]) -> bool {
    let text_of = |batch: &Batch| suite.entries[batch.entry].check.source();
    let hidden = suite
        .batches
        .iter()
        .filter(|batch| !suite.entries[batch.entry].is_public && text_of(batch) == text_of(public));
    let mut hidden_only = hidden
        .flat_map(|batch| &batch.tests)
        .filter(|test| !public.tests.contains(test));
    hidden_only.any(|test| present.contains(test))
}
