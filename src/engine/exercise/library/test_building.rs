//! Builds a file of tests with a crate, in each variant that the tests need.

use rjudge_base::HostError;

use crate::build::{self, TestProgram, TestRecipe, Variant};
use crate::exercise::context::Exercise;
use crate::run::HELPER_LIMITS;

/// `tests` are the names of the tests, and `repeats` says whether any of them runs more than once.
pub async fn build_tests(
    exercise: Exercise<'_>,
    recipe: TestRecipe<'_>,
    tests: &[String],
    repeats: bool,
) -> Result<TestProgram, HostError> {
    let builder = &exercise.tools.builder;
    let _slot = exercise.tools.runner.slot().await;
    let mut program = Box::pin(build::build_tests(builder, recipe, tests)).await?;
    for own in &recipe.own.others {
        if program.executable.is_none() || (own.variant == Variant::Switching && !repeats) {
            continue;
        }
        let recipe = TestRecipe {
            own,
            edition: program.edition,
            time: HELPER_LIMITS.compile_time,
            ..recipe
        };
        let other = Box::pin(build::build_tests(builder, recipe, tests)).await?;
        match other.executable {
            Some(executable) => program.others.push(executable),
            None => return Ok(other),
        }
    }
    Ok(program)
}
