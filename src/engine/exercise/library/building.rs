//! Builds a submission: its library, its driver, and its batches of tests.

use std::time::Duration;

use futures_util::future::try_join_all;
use rjudge_base::HostError;
use rjudge_problem::submission::Source;
use rjudge_problem::{Check, CrateExercise, Fault};

use super::fixed_files::with_fixed_files;
use crate::build::{
    self, Built, CompileError, CrateRecipe, Executable, OwnCrate, Recipe, Role, TestRecipe, Variant,
};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, RustSuite, Scope};
use crate::exercise::solution::{BuildRequest, Runnable, Solution};
use crate::exercise::tools::does_not_compile;
use crate::run::HELPER_LIMITS;

/// Compiles the crate alone, so that its errors and warnings owe nothing to any test.
async fn own_crate(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<OwnCrate> {
    let problem = exercise.problem();
    let recipe = CrateRecipe {
        name: &kind.name,
        source: &with_fixed_files(problem, kind, request.source),
        settings: &problem.build,
        has_tests_inside: kind.has_tests_inside(),
        has_line_tables: request.variant == Variant::Traced,
        time: request.time,
    };
    let _slot = exercise.tools.runner.slot().await;
    Box::pin(build::build_crate(&exercise.tools.builder, recipe)).await
}

/// Compiles the problem's reference, `source`, as a crate.
pub async fn reference_crate(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    source: &Source,
) -> Result<OwnCrate, Fault> {
    let built = own_crate(exercise, kind, BuildRequest::of_own_code(source)).await?;
    built.map_err(|error| does_not_compile(exercise.problem(), "reference", &error))
}

/// Builds what takes a case's input: the driver, or else the crate's own `main`.
pub async fn build(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<Executable> {
    match own_crate(exercise, kind, request).await? {
        Ok(own) => link(exercise, kind, &own, request.variant, request.time).await,
        Err(error) => Ok(Err(error)),
    }
}

async fn link(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    variant: Variant,
    time: Duration,
) -> Built<Executable> {
    let Some(driver) = &kind.driver else {
        return as_program(exercise, own, variant, time).await;
    };
    let role = Role::Function(driver.calls.signature.clone());
    let request = BuildRequest {
        source: &driver.source,
        variant,
        time,
    };
    let recipe = Recipe {
        linked: Some(own),
        ..request.recipe(exercise.problem(), &role)
    };
    exercise.tools.build(recipe).await
}

async fn as_program(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    variant: Variant,
    time: Duration,
) -> Built<Executable> {
    let request = BuildRequest {
        source: &own.source,
        variant,
        time,
    };
    let recipe = request.recipe(exercise.problem(), &Role::Program);
    exercise.tools.build(recipe).await
}

/// Builds all that the tests in `scope` need. `suite` is awaited only once the crate has compiled.
pub async fn compile<'a>(
    exercise: Exercise<'a>,
    kind: &CrateExercise,
    source: &Source,
    scope: Scope,
    suite: impl Future<Output = Result<&'a RustSuite, Fault>>,
) -> Result<Result<Solution, CompileError>, Fault> {
    let problem = exercise.problem();
    let request = BuildRequest::of_submission(problem, source, Variant::Plain);
    let time = request.time;
    let own = match own_crate(exercise, kind, request).await? {
        Ok(own) => own,
        Err(error) => return Ok(Err(error)),
    };
    let runnable = async {
        if kind.driver.is_none() && problem.written.is_empty() && problem.generated.is_empty() {
            let why = "this exercise takes no input; run its tests with `rjudge run`, \
                       or write a #[test] of your own";
            return Ok(Err(CompileError::plain(why)));
        }
        let linked = link(exercise, kind, &own, Variant::Plain, time).await?;
        Ok::<_, Fault>(linked.map(|executable| Runnable::new(source, executable)))
    };
    let batches = async {
        if scope == Scope::OwnInput {
            return Ok(Vec::new());
        }
        Ok(batches(exercise, kind, &own, &suite.await?.batches, scope, time).await?)
    };
    let (runnable, batches) = tokio::try_join!(runnable, batches)?;
    Ok(Ok(Solution {
        advice: own.advice,
        runnable,
        batches,
    }))
}

/// There is a result for each of `batches` that is in `scope`.
pub async fn batches(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    batches: &[Batch],
    scope: Scope,
    time: Duration,
) -> Result<Vec<Option<BuiltBatch>>, HostError> {
    let build = |position: usize| async move {
        let batch = &batches[position];
        if !scope.includes(kind.entries[batch.entry].is_public) {
            return Ok(None);
        }
        Box::pin(build_batch(exercise, kind, own, batch, time))
            .await
            .map(Some)
    };
    try_join_all((0..batches.len()).map(build)).await
}

/// Builds all the code of the entry at `position` with the reference, whichever tests it selects.
pub async fn whole_entry(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    reference: &OwnCrate,
    position: usize,
) -> Result<BuiltBatch, HostError> {
    let whole = Batch {
        entry: position,
        source: kind.entries[position].check.source().cloned(),
        edition: None,
        tests: Vec::new(),
    };
    build_batch(
        exercise,
        kind,
        reference,
        &whole,
        HELPER_LIMITS.compile_time,
    )
    .await
}

async fn build_batch(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    batch: &Batch,
    time: Duration,
) -> Result<BuiltBatch, HostError> {
    let check = &kind.entries[batch.entry].check;
    let settings = &exercise.problem().build;
    let recipe = TestRecipe {
        own,
        tests: batch
            .source
            .as_ref()
            .zip(check.code().map(|(_, placement)| placement)),
        settings,
        edition: settings.edition.or(batch.edition),
        time,
    };
    let builder = &exercise.tools.builder;
    Ok(match check {
        Check::Compiles => BuiltBatch::Compiled,
        Check::Runs => BuiltBatch::Program(as_program(exercise, own, Variant::Plain, time).await?),
        Check::Tests { .. } | Check::OwnTests { .. } => {
            let _slot = exercise.tools.runner.slot().await;
            BuiltBatch::Tests(build::build_tests(builder, recipe, &batch.tests).await?)
        }
        Check::CompileFail { .. } => {
            let _slot = exercise.tools.runner.slot().await;
            BuiltBatch::Rejection(build::build_rejected(builder, recipe).await?)
        }
    })
}
