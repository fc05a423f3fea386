//! Builds a solution's own targets: its library in each variant that the tests need, and its programs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{FutureExt, try_join_all};
use rjudge_problem::submission::{self, Outline, Source, tidy_path};
use rjudge_problem::{CrateExercise, Fault, Program};

use super::fixed_files::{fixed_modules, with_fixed_files};
use crate::build::{
    self, Advice, Built, CompileError, CrateRecipe, Executable, OwnCrate, ProgramFolder, Recipe,
    Role, Variant,
};
use crate::exercise::context::Exercise;
use crate::exercise::solution::BuildRequest;
use crate::exercise::tools::does_not_compile;
use crate::run::HELPER_LIMITS;

/// Compiles a submission alone, so that its errors and warnings owe nothing to any test.
pub async fn of_submission(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<OwnCrate> {
    let source = &with_fixed_files(exercise.problem(), kind, request.source);
    // The box hides the future's type. Without it, a caller of the library that spawns a judgement
    // passes the compiler's recursion limit.
    of_whole_source(exercise, kind, BuildRequest { source, ..request })
        .boxed()
        .await
}

/// Warns of each program that `whole` has from the starter, because `handed_in` lacks it.
pub fn programs_of_starter(
    kind: &CrateExercise,
    handed_in: &Source,
    whole: &Source,
) -> Vec<Advice> {
    let lacking = kind
        .programs
        .iter()
        .filter(|it| it.root_in(handed_in).is_none());
    let roots = lacking.filter_map(|it| it.root_in(whole));
    let warn = |root: String| Advice {
        file: handed_in.name.clone(),
        line: 1,
        lint: "missing_program".to_owned(),
        message: format!(
            "there is no src/{root}, so the starter's is used; keep that program there"
        ),
    };
    roots
        .filter(|it| !kind.fixed.contains(&Some(it.clone())))
        .map(warn)
        .collect()
}

/// Compiles the problem's reference, `source`.
pub async fn of_reference(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    source: &Source,
) -> Result<OwnCrate, Fault> {
    let built = of_submission(exercise, kind, BuildRequest::of_own_code(source)).await?;
    built.map_err(|error| does_not_compile(exercise.problem(), "reference", &error))
}

/// Compiles a solution that the problem knows to be right. `verify` reports one that does not compile.
pub async fn right_crate(
    exercise: Exercise<'_>,
    source: &Source,
) -> Result<Option<OwnCrate>, Fault> {
    let Some(kind) = exercise.problem().kind.as_crate() else {
        return Ok(None);
    };
    Ok(
        of_submission(exercise, kind, BuildRequest::of_own_code(source))
            .await?
            .ok(),
    )
}

/// Compiles a source as it is. As under Cargo, it is refused if one of its programs is.
pub async fn of_whole_source(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<OwnCrate> {
    let problem = exercise.problem();
    let mut own = match library(exercise, kind, request).await? {
        Ok(own) if request.variant == Variant::Plain => own,
        other => return Ok(other),
    };
    if problem.surroundings.processes.is_some() {
        let build = |it| program(exercise, &own, Some(it), Variant::Plain, request.time);
        let built = try_join_all(kind.programs.iter().map(build)).await?;
        let programs: Vec<Executable> = match built.into_iter().collect() {
            Ok(programs) => programs,
            Err(error) => return Ok(Err(error)),
        };
        let names = kind.programs.iter().map(|it| it.name.as_str());
        own.program_folder = Some(Arc::new(ProgramFolder::new(names.zip(&programs))?));
    }
    let repeats = kind.entries.iter().any(|it| it.repeat > 1);
    let sanitizes = problem.build.sanitize && !kind.entries.is_empty();
    for (variant, _) in [
        (Variant::Sanitized, sanitizes),
        (Variant::Switching, repeats),
    ]
    .into_iter()
    .filter(|it| it.1)
    {
        // The plain build has kept the limit on compile time, and this one is the judge's own wish.
        let request = BuildRequest {
            variant,
            time: HELPER_LIMITS.compile_time,
            ..request
        };
        match library(exercise, kind, request).await? {
            Ok(mut other) => {
                other.program_folder.clone_from(&own.program_folder);
                own.others.push(other);
            }
            refused => return Ok(refused),
        }
    }
    Ok(Ok(own))
}

async fn library(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    request: BuildRequest<'_>,
) -> Built<OwnCrate> {
    let problem = exercise.problem();
    let recipe = CrateRecipe {
        name: &kind.name,
        source: request.source,
        fixed_modules: &fixed_modules(problem, kind, request.source),
        settings: &problem.build,
        has_tests_inside: kind.has_tests_inside() || kind.grades_tests(),
        model: problem.reference_source().or(problem.starter.as_ref()),
        variant: request.variant,
        time: request.time,
        history: request.history,
    };
    let _slot = exercise.tools.runner.slot().await;
    Box::pin(build::build_crate(&exercise.tools.builder, recipe)).await
}

/// Builds one of the crate's programs. With none, or if its file is missing, the crate's root is one.
pub async fn program(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    program: Option<&Program>,
    variant: Variant,
    time: Duration,
) -> Built<Executable> {
    let Some((program, root)) = program.and_then(|it| Some((it, it.root.as_deref()?))) else {
        return root_as_program(exercise, &own.source, variant, time).await;
    };
    let found = program.root_in(&own.source);
    let Some(source) = found.and_then(|root| rooted_at(&own.source, &root)) else {
        if Outline::of(&own.source).mains().next().is_some() {
            return root_as_program(exercise, &own.source, variant, time).await;
        }
        let why = format!("the program src/{root} is missing; hand in the whole project");
        return Ok(Err(CompileError::plain(&why)));
    };
    let request = BuildRequest {
        source: &source,
        variant,
        time,
        history: None,
    };
    let recipe = Recipe {
        linked: Some(own),
        program_name: Some(&program.name),
        ..request.recipe(exercise.problem(), &Role::Program)
    };
    exercise.tools.build(recipe).await
}

pub async fn root_as_program(
    exercise: Exercise<'_>,
    source: &Source,
    variant: Variant,
    time: Duration,
) -> Built<Executable> {
    let request = BuildRequest {
        source,
        variant,
        time,
        history: None,
    };
    let recipe = request.recipe(exercise.problem(), &Role::Program);
    exercise.tools.build(recipe).await
}

/// The file of `source` at `root`, as a source of its own.
fn rooted_at(source: &Source, root: &str) -> Option<Source> {
    let file_at = |path: &str| {
        let file = source.file_at(path)?;
        Some(Source::new(&source.name_of(file), source.text_of(file)))
    };
    let read = |path: &str| {
        Ok(file_at(
            &tidy_path(&Path::new(root).with_file_name(path)).to_string_lossy(),
        ))
    };
    submission::with_modules(file_at(root)?, read).ok()
}
