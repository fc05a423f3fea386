//! Applies a problem's rules to a submission, beside its build and its tests.

use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, Strictness};

use crate::exercise::{Exercise, kinds};
use crate::rules::{self, Advised, Violation};

pub async fn violations(exercise: Exercise<'_>, source: &Source) -> Result<Vec<Violation>, Fault> {
    let problem = exercise.problem();
    if !problem.rules.can_be_broken() {
        return Ok(Vec::new());
    }
    let subject = kinds::subject(problem, source);
    let _slot = exercise.tools.runner.slot().await;
    Box::pin(rules::check(&exercise.tools.builder, &subject)).await
}

/// It takes no processor slot, so that no build or test ever waits for it. A tool that fails gives
/// no advice, as that must not cost a verdict.
pub async fn advice(exercise: Exercise<'_>, source: &Source) -> Advised {
    let problem = exercise.problem();
    if ![problem.rules.clippy, problem.rules.rustfmt].contains(&Strictness::Advise) {
        return Advised::default();
    }
    let subject = kinds::subject(problem, source);
    let advised = Box::pin(rules::advise(&exercise.tools.builder, &subject)).await;
    advised.unwrap_or_default()
}
