//! Tries a crate problem with a solution that has no work in it.

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions, Skipping};
use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::{Fault, Verdict};

/// Whether a crate with nothing in it gets full marks. A program keeps an empty `main`.
pub async fn empty_crate_passes(engine: &Engine, prepared: &Prepared) -> Result<bool, Fault> {
    let problem = prepared.problem();
    if problem.kind.as_crate().is_none() {
        return Ok(false);
    }
    let model = problem.reference_source().or(problem.starter.as_ref());
    let is_program = model.is_some_and(|it| Outline::of(it).mains().next().is_some());
    let empty = if is_program {
        Source::new("main.rs", "fn main() {}\n")
    } else {
        Source::new("lib.rs", "\n")
    };
    let options = JudgeOptions {
        skipping: Skipping::AfterFailure,
        ..JudgeOptions::default()
    };
    Ok(engine.judge(prepared, &empty, options).await?.verdict() == Verdict::Accepted)
}
