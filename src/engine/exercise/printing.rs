//! Keeps debug prints from costing a function its verdict.

use rjudge_problem::Fault;

use super::context::Exercise;
use super::kinds;
use super::solution::{BuildRequest, Runnable};
use super::trial::Trial;
use crate::build::{Channel, Variant};
use crate::suite::Case;

/// Runs a test. A function that runs out of time while printing is run again without its prints.
pub async fn trial_apart_from_prints(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    case: &Case,
) -> Result<Trial, Fault> {
    let problem = exercise.problem();
    let limits = problem.limits_of(case.group);
    // Nobody reads what a hidden test prints, so it need not be run both ways.
    if !case.is_public
        && let Some(Some(muted)) = runnable.muted.get()
    {
        return kinds::trial(exercise, muted, case, limits).await;
    }
    let first = kinds::trial(exercise, &runnable.executable, case, limits).await?;
    if runnable.executable.channel == Channel::Stdio || !first.is_slowed_by_prints {
        return Ok(first);
    }
    let build = || async {
        let request = BuildRequest::of_submission(problem, &runnable.source, Variant::Muted);
        kinds::build(exercise, request).await.map(Result::ok)
    };
    Ok(match runnable.muted.get_or_try_init(build).await? {
        Some(muted) => {
            let second = kinds::trial(exercise, muted, case, limits).await?;
            Trial {
                log: first.log,
                ..second
            }
        }
        None => first,
    })
}
