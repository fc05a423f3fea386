//! Runs a solution's tests, several at once, with a result that does not depend on their timing.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use futures_util::stream::{self, StreamExt};
use rjudge_problem::{Fault, Verdict};

use super::judgement::TestResult;
use super::options::{JudgeOptions, Skipping};
use super::score::Scoreboard;
use crate::exercise::{Exercise, Solution, Test, Trial};

/// How many public failures keep their details, and how many hidden ones.
const DETAILED_FAILURES: usize = 5;

pub async fn run_tests(
    exercise: Exercise<'_>,
    solution: &Solution,
    tests: &[Test<'_>],
    options: JudgeOptions<'_>,
) -> Result<Vec<TestResult>, Fault> {
    let problem = exercise.problem();
    let board = Mutex::new(Scoreboard::new(&problem.groups, options.skipping));
    let board = || board.lock().unwrap_or_else(PoisonError::into_inner);
    let attempt = |position: usize| async move {
        let test = tests[position];
        if board().can_skip(position, test.group()) {
            return Ok((position, None));
        }
        let trial = test.run(exercise, solution).await?;
        board().record(position, test.group(), trial.verdict, trial.credit);
        Ok::<_, Fault>((position, Some(trial)))
    };
    let skipped = |position: usize| TestResult::skipped(problem, tests[position]);
    let mut results: Vec<TestResult> = (0..tests.len()).map(skipped).collect();
    // The earliest failures of each sort keep their trials, whichever finished first.
    let mut failures: [BTreeMap<usize, Trial>; 2] = Default::default();
    let mut passes = BTreeMap::new();
    let attempts = stream::iter(0..tests.len()).map(attempt);
    let mut running = attempts
        .buffer_unordered(exercise.tools.runner.jobs())
        .enumerate();
    while let Some((done, finished)) = running.next().await {
        options
            .progress
            .inspect(|progress| progress(done + 1, tests.len()));
        let (position, Some(trial)) = finished? else {
            continue;
        };
        let Trial {
            verdict,
            credit,
            cpu,
            memory,
            ..
        } = trial;
        results[position] = TestResult {
            verdict,
            credit,
            cpu,
            memory,
            hint: tests[position].hint(problem, &trial),
            ..skipped(position)
        };
        let is_public = tests[position].is_public();
        let kept = match verdict {
            Verdict::Accepted if is_public && options.shows_passes => &mut passes,
            Verdict::Accepted => continue,
            _ => &mut failures[usize::from(is_public)],
        };
        kept.insert(position, trial);
        if kept.len() > DETAILED_FAILURES {
            kept.pop_last();
        }
    }
    for (position, trial) in passes {
        results[position].detail = Some(Box::new(tests[position].detail(problem, &trial)?));
    }
    // A test that was already running when a limit broke is dropped too, so that the report does
    // not depend on the number of jobs.
    let mut board = Scoreboard::new(&problem.groups, options.skipping);
    for (position, result) in results.iter_mut().enumerate() {
        if board.can_skip(position, result.group) {
            *result = skipped(position);
        } else {
            board.record(position, result.group, result.verdict, result.credit);
        }
    }
    let [hidden, public] = failures;
    for (position, mut trial) in hidden.into_iter().chain(public) {
        if results[position].verdict == Verdict::Skipped {
            continue;
        }
        // Callers that stop at the first failure never show details, so skip the second build.
        if options.skipping != Skipping::AfterFailure {
            tests[position]
                .trace(exercise, solution, &mut trial)
                .await?;
        }
        results[position].detail = Some(Box::new(tests[position].detail(problem, &trial)?));
    }
    Ok(results)
}
