//! Chooses what to look for after a verdict.

use std::time::Instant;

use super::counterexample::Search;
use super::findings::{Findings, SearchOptions};
use super::growth::growth;
use super::witness::witness;
use crate::exercise::{self, Exercise, Runnable, Trial, kinds};
use crate::problem::{Fault, Verdict};
use crate::suite::Case;

/// `failed` is the first case that the solution failed, with its verdict. Returns `None` where there
/// is nothing to look for, or nothing to look in.
pub async fn investigate(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    failed: Option<(&Case, Verdict)>,
    options: SearchOptions,
) -> Result<Option<Findings>, Fault> {
    let problem = exercise.problem();
    let is_allowed = problem.allows_counterexamples || options.may_start_from_hidden;
    let Some(domain) = problem
        .domain
        .as_ref()
        .filter(|_| is_allowed && kinds::can_judge_fresh_inputs(problem))
    else {
        return Ok(None);
    };
    if options.budget.is_zero() {
        return Ok(None);
    }
    // The reference is built before the clock starts.
    exercise::reference(exercise).await?;
    let started = Instant::now();
    let mut findings = Findings {
        is_secret: options.may_start_from_hidden,
        ..Findings::default()
    };
    if let Some((_, Verdict::TimeLimit)) = failed {
        (findings.growth, findings.witness) = growth(exercise, runnable, domain, options).await?;
        findings.tried = findings.growth.len();
        findings.took = started.elapsed();
        return Ok(Some(findings));
    }
    let mut search = Search::new(exercise, runnable, domain, started + options.budget);
    let wanted = |trial: &Trial| failed.is_none_or(|(_, verdict)| trial.verdict == verdict);
    let (mut found, is_exhaustive) = search.draw(options.seed, &wanted).await?;
    findings.is_exhaustive = is_exhaustive;
    findings.tried = search.tried;
    findings.took = started.elapsed();
    search.deadline = Instant::now() + options.budget;
    let usable_test = failed.filter(|(case, _)| case.is_public || options.may_start_from_hidden);
    if let (None, Some((case, _))) = (&found, usable_test) {
        found = search
            .first_failure(vec![case.values(problem)?], &wanted)
            .await?;
    }
    if let Some(found) = found.or(search.other.take()) {
        let found = search.shrink(found).await?;
        findings.witness =
            Some(witness(exercise, runnable, found.input, &found.case, found.trial).await?);
    }
    Ok(Some(findings))
}
