//! Chooses what to look for after a verdict.

use std::time::{Duration, Instant};

use rjudge_problem::{Fault, Verdict};

use super::counterexample::Search;
use super::findings::{Findings, SearchOptions, Slowness, Witness};
use super::growth::{Study, is_tiny};
use super::input_source::{Generators, drawable_domain};
use super::witness::witness;
use crate::exercise::{self, Exercise, Runnable, Trial, kinds};
use crate::suite::Case;

/// A longer input is not tiny, and need not be read to find that out.
const MAX_TINY_BYTES: u64 = 1000;
const SPOT_CHECK_ROUNDS: usize = 7;
const SPOT_CHECK_TIME: Duration = Duration::from_secs(10);

/// `failed` is the first case that the solution failed, with its verdict. Returns `None` where there
/// is nothing to look for, or nothing to look in.
pub async fn investigate(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    failed: Option<(&Case, Verdict)>,
    options: SearchOptions,
) -> Result<Option<Findings>, Fault> {
    search(exercise, runnable, failed, options, usize::MAX).await
}

/// Tries a solution that passed every test on a few rounds of small inputs. The rounds are counted,
/// so that a busy machine finds what an idle one does. Only an instructor may see the result.
pub async fn spot_check(
    exercise: Exercise<'_>,
    runnable: &Runnable,
) -> Result<Option<Witness>, Fault> {
    let options = SearchOptions {
        budget: SPOT_CHECK_TIME,
        may_start_from_hidden: true,
        ..SearchOptions::default()
    };
    let findings = search(exercise, runnable, None, options, SPOT_CHECK_ROUNDS).await?;
    Ok(findings.and_then(|findings| findings.witness))
}

async fn search(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    failed: Option<(&Case, Verdict)>,
    options: SearchOptions,
    rounds: usize,
) -> Result<Option<Findings>, Fault> {
    let problem = exercise.problem();
    if options.budget.is_zero() {
        return Ok(None);
    }
    let timed_out = failed.filter(|(_, verdict)| *verdict == Verdict::TimeLimit);
    let has_tiny_example = timed_out.is_some_and(|(case, _)| {
        case.is_public
            && case.input.len() <= MAX_TINY_BYTES
            && case.values(problem).is_ok_and(|input| is_tiny(&input))
    });
    let domain = drawable_domain(problem);
    let can_search = options.may_search(problem) && kinds::can_judge_fresh_inputs(problem);
    let generators = if can_search {
        Generators::of(exercise).await?
    } else {
        None
    };
    if !can_search || (domain.is_none() && generators.is_none()) {
        let slowness = Slowness {
            suggests_endless_loop: true,
            ..Slowness::default()
        };
        return Ok(has_tiny_example.then(|| Findings {
            slowness: Some(slowness),
            ..Findings::default()
        }));
    }
    // The reference is built before the clock starts.
    exercise::reference(exercise).await?;
    let started = Instant::now();
    if timed_out.is_some() {
        let mut findings = Study::new(exercise, runnable, options)
            .findings(domain, generators.as_ref())
            .await?;
        if let Some(slowness) = &mut findings.slowness {
            slowness.suggests_endless_loop |= has_tiny_example;
        }
        return Ok(Some(Findings {
            is_secret: options.may_start_from_hidden,
            took: started.elapsed(),
            ..findings
        }));
    }
    let mut findings = Findings {
        is_secret: options.may_start_from_hidden,
        ..Findings::default()
    };
    let share = if generators.is_some() {
        options.budget / 2
    } else {
        options.budget
    };
    let mut search = Search::new(exercise, runnable, started + share);
    let wanted = |trial: &Trial| failed.is_none_or(|(_, verdict)| trial.verdict == verdict);
    let mut found = None;
    search.rounds_left = rounds;
    if let Some(domain) = domain {
        (found, findings.is_exhaustive) = search.draw(domain, options.seed, &wanted).await?;
    }
    if let (None, Some(generators)) = (&found, generators.filter(|_| !findings.is_exhaustive)) {
        search.deadline = started + options.budget;
        search.rounds_left = rounds;
        found = search.generate(&generators, options.seed, &wanted).await?;
    }
    findings.tried = search.tried;
    findings.took = started.elapsed();
    search.deadline = Instant::now() + options.budget;
    search.rounds_left = usize::MAX;
    let is_shown =
        |case: &Case| case.is_public && !case.written(problem).is_some_and(|test| test.hides_input);
    let usable_test = failed.filter(|(case, _)| is_shown(case) || options.may_start_from_hidden);
    if let (None, Some((case, _))) = (&found, usable_test) {
        found = search
            .first_failure(vec![case.values(problem)?], &wanted)
            .await?;
    }
    if let Some(mut found) = found.or(search.other.take()) {
        if let Some(domain) = domain {
            found = search.shrink(domain, found).await?;
        }
        findings.witness =
            Some(witness(exercise, runnable, found.input, &found.case, found.trial).await?);
    }
    Ok(Some(findings))
}
