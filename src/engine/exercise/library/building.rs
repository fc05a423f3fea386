//! Builds what judges a submission: its driver, and its batches of tests.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::try_join_all;
use rjudge_base::HostError;
use rjudge_problem::submission::{Source, pieces};
use rjudge_problem::{Check, CrateExercise, Edition, Fault, Placement, RustEntry};

use super::inner_driver::with_driver;
use super::test_building::{build_jointly, build_tests};
use super::{catching, interference, meaning, package};
use crate::build::{
    self, Built, CompileError, Executable, History, Interference, Joint, OwnCrate, Recipe, Role,
    TestProgram, TestRecipe, TypedFunction, Variant,
};
use crate::exercise::checkpoints::Checkpoints;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, RustSuite, Scope};
use crate::exercise::solution::{BuildRequest, Runnable, Solution};

/// Whether two entries choose among the same `#[test]` functions.
pub fn has_same_code(one: &RustEntry, other: &RustEntry) -> bool {
    match (&one.check, &other.check) {
        (Check::Tests { .. }, Check::Tests { .. }) => one.check.code() == other.check.code(),
        (Check::OwnTests { .. }, Check::OwnTests { .. })
        | (Check::Catches { .. }, Check::Catches { .. }) => true,
        _ => false,
    }
}

/// Builds what takes a case's input: the driver, or else the crate's own `main`.
pub async fn build(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<Executable> {
    match package::of_submission(exercise, kind, request).await? {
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
        return package::program(exercise, own, kind.programs.first(), variant, time).await;
    };
    let role = Role::Function(driver.calls.signature.clone());
    let (source, linked) = match &driver.placement {
        Placement::Beside => (Ok(driver.source.clone()), Some(own)),
        Placement::Inside(module) => (with_driver(&own.source, driver, module), None),
    };
    let source = match &source {
        Ok(source) => source,
        Err(error) => return Ok(Err(error.clone())),
    };
    let request = BuildRequest {
        source,
        variant,
        time,
        history: None,
    };
    let recipe = Recipe {
        linked,
        ..request.recipe(exercise.problem(), &role)
    };
    exercise.tools.build(recipe).await
}

/// Builds all that the tests in `scope` need. `suite` is awaited only once the crate has compiled.
pub async fn compile<'a>(
    exercise: Exercise<'a>,
    kind: &CrateExercise,
    source: &Source,
    scope: Scope,
    history: Option<History>,
    suite: impl Future<Output = Result<&'a RustSuite, Fault>>,
) -> Result<Result<Solution, CompileError>, Fault> {
    let problem = exercise.problem();
    let request = BuildRequest {
        history,
        ..BuildRequest::of_submission(problem, source, Variant::Plain)
    };
    let time = request.time;
    let own = match package::of_submission(exercise, kind, request).await? {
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
        batches(exercise, &own, suite.await?, scope, time).await
    };
    let (runnable, batches) = tokio::try_join!(runnable, batches)?;
    let mut advice = own.advice.clone();
    advice.extend(package::programs_of_starter(kind, source, &own.source));
    for built in batches.iter().flatten() {
        if let BuiltBatch::StudentTests(tests) = built {
            advice.extend(tests.advice.iter().cloned());
        }
    }
    Ok(Ok(Solution {
        advice,
        runnable,
        batches,
        own: Some(own),
    }))
}

/// Those of `functions` that return a type of the crate's own, in any form that `entries` test.
pub async fn mistyped<'a>(
    exercise: Exercise<'_>,
    entries: &[RustEntry],
    own: &OwnCrate,
    functions: &'a [TypedFunction],
    time: Duration,
) -> Result<Vec<&'a TypedFunction>, HostError> {
    let placements = entries.iter().filter_map(|it| Some(it.check.code()?.1));
    let forms: BTreeSet<bool> = placements.map(|it| *it != Placement::Beside).collect();
    let (builder, settings) = (&exercise.tools.builder, &exercise.problem().build);
    let mut found = Vec::new();
    for is_for_tests in forms.into_iter().filter(|_| !functions.is_empty()) {
        let _slot = exercise.tools.runner.slot().await;
        found.extend(
            Box::pin(build::with_own_types(
                builder,
                own,
                functions,
                is_for_tests,
                settings,
                time,
            ))
            .await?,
        );
    }
    Ok(found)
}

/// There is a result for each batch of `suite` that is in `scope`.
pub async fn batches(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    suite: &RustSuite,
    scope: Scope,
    time: Duration,
) -> Result<Vec<Option<BuiltBatch>>, Fault> {
    let build_alone = |position: usize| async move {
        let batch = &suite.batches[position];
        let built = Box::pin(build_batch(
            exercise,
            &suite.entries[batch.entry],
            own,
            batch,
            time,
        ));
        Ok::<_, Fault>((position, built.await?))
    };
    let build_group =
        |group: BTreeMap<usize, _>| async move {
            let joined = Box::pin(build_jointly(exercise, group.clone())).await?;
            let rest = group.into_keys().filter(|it| !joined.contains_key(it));
            let mut built = try_join_all(rest.map(build_alone).collect::<Vec<_>>()).await?;
            built.extend(joined.into_iter().map(|(position, program)| {
                (position, BuiltBatch::Tests(program.into(), Vec::new()))
            }));
            Ok::<_, Fault>(built)
        };
    let (groups, mistyped) = tokio::try_join!(
        biased;
        try_join_all(groups(exercise, own, suite, scope, time).into_iter().map(build_group)),
        async { Ok::<_, Fault>(mistyped(exercise, &suite.entries, own, &suite.typed_functions, time).await?) }
    )?;
    let mut built = Vec::from_iter(suite.batches.iter().map(|_| None));
    for (position, batch) in groups.into_iter().flatten() {
        built[position] = Some(batch);
    }
    let mut programs: Vec<(&mut TestProgram, &Batch)> = (built.iter_mut().zip(&suite.batches))
        .filter_map(|(built, batch)| match built {
            Some(BuiltBatch::Tests(program, _)) => Some((&mut **program, batch)),
            _ => None,
        })
        .collect();
    for (program, batch) in &mut programs {
        meaning::enforce(
            program,
            batch,
            exercise.problem().reference_source(),
            &own.source,
            &mistyped,
        );
    }
    for way in Interference::possible_for(&own.source) {
        let checks = programs.iter_mut().map(|(program, batch)| {
            let recipe = recipe(exercise, &suite.entries[batch.entry], own, batch, time);
            Box::pin(interference::refuse(exercise, way, recipe, program, batch))
        });
        try_join_all(checks.collect::<Vec<_>>()).await?;
    }
    let has_lost_a_test = |(program, batch): &(&mut TestProgram, &Batch)| {
        batch.tests.iter().any(|it| program.refusal(it).is_some())
    };
    if scope == Scope::Everything && !programs.iter().any(has_lost_a_test) {
        for (program, batch) in programs {
            meaning::charge_for_refused_items(program, batch);
        }
    }
    Ok(built)
}

fn is_repeated(exercise: Exercise<'_>, entry: &RustEntry) -> bool {
    let mut all = exercise.problem().kind.rust_entries().iter();
    entry.repeat > 1 || all.any(|it| it.repeat > 1 && has_same_code(it, entry))
}

fn recipe<'a>(
    exercise: Exercise<'a>,
    entry: &'a RustEntry,
    own: &'a OwnCrate,
    batch: &'a Batch,
    time: Duration,
) -> TestRecipe<'a> {
    let problem = exercise.problem();
    TestRecipe {
        own,
        tests: batch.source.as_ref().unwrap_or(&own.source),
        placement: entry.check.code().map(|(_, placement)| placement),
        settings: &problem.build,
        edition: entry
            .edition
            .or(problem.build.edition)
            .or(batch.listing.edition),
        model: problem.reference_source().or(problem.starter.as_ref()),
        hides_crate: false,
        time,
    }
}

/// Divides the batches in `scope`, by their positions, into groups that may share a build. A public
/// one never shares with a hidden one.
fn groups<'a>(
    exercise: Exercise<'a>,
    own: &'a OwnCrate,
    suite: &'a RustSuite,
    scope: Scope,
    time: Duration,
) -> Vec<BTreeMap<usize, TestRecipe<'a>>> {
    let mut groups: BTreeMap<_, BTreeMap<usize, TestRecipe>> = BTreeMap::new();
    for (position, batch) in suite.batches.iter().enumerate() {
        let entry = &suite.entries[batch.entry];
        if !scope.includes(entry.is_public) {
            continue;
        }
        let recipe = recipe(exercise, entry, own, batch, time);
        let is_joined = exercise.tools.builder.takes_shortcuts()
            && matches!(entry.check, Check::Tests { .. })
            && !is_repeated(exercise, entry)
            && Joint::admits(&recipe);
        // A file alone is tried in the newest edition first.
        let edition = recipe.edition.unwrap_or(Edition::Rust2024);
        let key = (
            entry.is_public,
            edition.year(),
            (!is_joined).then_some(position),
        );
        groups.entry(key).or_default().insert(
            position,
            TestRecipe {
                edition: Some(edition),
                ..recipe
            },
        );
    }
    groups.into_values().collect()
}

pub async fn build_batch(
    exercise: Exercise<'_>,
    entry: &RustEntry,
    own: &OwnCrate,
    batch: &Batch,
    time: Duration,
) -> Result<BuiltBatch, Fault> {
    let repeats = is_repeated(exercise, entry);
    let recipe = recipe(exercise, entry, own, batch, time);
    let builder = &exercise.tools.builder;
    Ok(match &entry.check {
        Check::Compiles | Check::Doctests { .. } | Check::CatchesMutants => BuiltBatch::Compiled,
        Check::Runs => build_main(exercise, own, time).await?,
        Check::OwnTests { .. } => build_own_tests(exercise, recipe, &batch.tests, repeats).await?,
        Check::Catches { .. } => BuiltBatch::StudentTests(
            catching::student_tests(exercise, entry, &own.source, time)
                .await?
                .into(),
        ),
        Check::Tests { .. } => {
            let program = build_tests(exercise, recipe, &batch.tests, repeats).await?;
            BuiltBatch::Tests(program.into(), Vec::new())
        }
        Check::CompileFail { .. } => {
            let _slot = exercise.tools.runner.slot().await;
            BuiltBatch::Rejection(build::build_rejected(builder, recipe).await?)
        }
    })
}

/// Errors are shown for a build without marks, so that they quote only what the student wrote.
async fn build_main(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    time: Duration,
) -> Result<BuiltBatch, HostError> {
    let checkpoints = Checkpoints::of(exercise.problem(), own, "main");
    let marked = Checkpoints::marked(std::slice::from_ref(&checkpoints), &own.source);
    if marked != own.source
        && let Ok(program) =
            package::root_as_program(exercise, &marked, Variant::Plain, time).await?
    {
        return Ok(BuiltBatch::Program(Ok(program), checkpoints));
    }
    let first = exercise
        .problem()
        .kind
        .as_crate()
        .and_then(|it| it.programs.first());
    let plain = package::program(exercise, own, first, Variant::Plain, time).await?;
    Ok(BuiltBatch::Program(
        plain.map_err(Into::into),
        checkpoints.unmarked(),
    ))
}

async fn build_own_tests(
    exercise: Exercise<'_>,
    recipe: TestRecipe<'_>,
    tests: &[String],
    repeats: bool,
) -> Result<BuiltBatch, HostError> {
    let source = pieces::with_present_test_modules(&recipe.own.source);
    let checkpoints: Vec<Checkpoints> = tests
        .iter()
        .map(|it| Checkpoints::of(exercise.problem(), recipe.own, it))
        .collect();
    let marked = Checkpoints::marked(&checkpoints, &source);
    let build = |source| {
        build_tests(
            exercise,
            TestRecipe {
                tests: source,
                ..recipe
            },
            tests,
            repeats,
        )
    };
    let mut program = build(&marked).await?;
    if program.first_refusal.is_some() && marked != source {
        let plain = build(&source).await?;
        if tests
            .iter()
            .any(|it| program.refusal(it).is_some() && plain.refusal(it).is_none())
        {
            return Ok(BuiltBatch::Tests(
                plain.into(),
                checkpoints.into_iter().map(Checkpoints::unmarked).collect(),
            ));
        }
        (program.refused_tests, program.first_refusal) = (plain.refused_tests, plain.first_refusal);
    }
    Ok(BuiltBatch::Tests(program.into(), checkpoints))
}
