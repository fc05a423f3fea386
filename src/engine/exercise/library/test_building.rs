//! Builds a file of tests with a crate, in each variant that the tests need.

use std::collections::BTreeMap;

use rjudge_base::HostError;

use crate::build::{self, Joint, TestProgram, TestRecipe, Variant};
use crate::exercise::context::Exercise;
use crate::run::HELPER_LIMITS;

/// Errors of one kind hide those of another, so a joint build may need a few tries.
const MAX_JOINT_TRIES: usize = 3;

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

/// Builds as many of `recipes` as it can in one call of the compiler, and returns their programs under
/// the same keys. They must differ only in their tests, and [`Joint::admits`] each.
pub async fn build_jointly(
    exercise: Exercise<'_>,
    mut recipes: BTreeMap<usize, TestRecipe<'_>>,
) -> Result<BTreeMap<usize, TestProgram>, HostError> {
    for _ in 0..MAX_JOINT_TRIES {
        let Some(joint) = Joint::of(recipes.values().copied().collect()) else {
            break;
        };
        let built = build_tests(exercise, joint.recipe(), &[], false).await?;
        if built.first_refusal.is_none() {
            let parts = (0..).map(|position| joint.part(&built, position));
            return Ok(recipes.into_keys().zip(parts).collect());
        }
        let before = recipes.len();
        let members = recipes.into_iter().enumerate();
        let blameless = members.filter(|(position, _)| !joint.is_blamed(&built, *position));
        recipes = blameless.map(|(_, member)| member).collect();
        if recipes.len() == before {
            break;
        }
    }
    Ok(BTreeMap::new())
}
