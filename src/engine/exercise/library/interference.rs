//! Refuses the tests with which a solution interferes in a way that the reference does not.

use rjudge_problem::Fault;

use super::{meaning, package};
use crate::build::{Interference, Refused, TestProgram, TestRecipe};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::Batch;
use crate::run::HELPER_LIMITS;

fn reason(interference: Interference) -> &'static str {
    match interference {
        Interference::RenamedItem => {
            "your crate gives another item a standard name that the test needs; rename it"
        }
        Interference::Jump => {
            "your macro has a `return`, `break` or `continue` that could skip a part of the test; \
             keep it inside a closure or a loop of the macro's own"
        }
        Interference::OwnType => {
            "your macro gives a type of your own; give the standard type that the test expects"
        }
    }
}

/// `program` is what came of `recipe`, whose tests are those of `batch`.
pub async fn refuse(
    exercise: Exercise<'_>,
    interference: Interference,
    recipe: TestRecipe<'_>,
    program: &mut TestProgram,
    batch: &Batch,
) -> Result<(), Fault> {
    let problem = exercise.problem();
    let (Some(kind), Some(reference)) = (problem.kind.as_crate(), problem.reference_source())
    else {
        return Ok(());
    };
    // Tests with no placement are the student's own.
    if program.executable.is_none() || recipe.placement.is_none() || recipe.own.source == *reference
    {
        return Ok(());
    }
    let recipe = TestRecipe {
        edition: program.edition,
        ..recipe
    };
    let find = async |recipe: TestRecipe<'_>| {
        let _slot = exercise.tools.runner.slot().await;
        interference.find(&exercise.tools.builder, recipe).await
    };
    let tests = program.rest.as_ref().unwrap_or(recipe.tests);
    let mut places = find(TestRecipe { tests, ..recipe }).await?;
    if interference == Interference::RenamedItem {
        // `meaning::enforce` decides about the solution's own items.
        places.retain(|place| program.uses.iter().all(|it| it.place != *place));
    }
    if places.is_empty() {
        return Ok(());
    }
    let of_reference = TestRecipe {
        own: &package::of_reference(exercise, kind, reference).await?,
        time: HELPER_LIMITS.compile_time,
        ..recipe
    };
    let refused = Refused::because(reason(interference).to_owned());
    let blamed = &places - &find(of_reference).await?;
    let blamed = blamed.into_iter().map(|place| (place, refused.clone()));
    meaning::refuse_users(program, batch, blamed.collect());
    Ok(())
}
