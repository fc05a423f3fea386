//! Leads each question about an exercise to the file of its kind.
//!
//! No `match` here has a catch-all arm, so the compiler lists what a new kind must answer.

use rjudge_problem::submission::Source;
use rjudge_problem::value::Value;
use rjudge_problem::{Codec, Example, Fault, Helper, Kind, Limits, Problem};

use super::context::Exercise;
use super::rust_suite::{RustSuite, Scope};
use super::solution::{BuildRequest, Runnable, Solution};
use super::starter::Starter;
use super::statement::Task;
use super::trial::Trial;
use super::{assess, design, function, interactive, library, program};
use crate::build::{Built, CompileError, Executable, Form, History, Role, Variant};
use crate::rules::Subject;
use crate::suite::Case;

/// Builds a submission for the tests in `scope`.
pub async fn compile(
    exercise: Exercise<'_>,
    source: &Source,
    scope: Scope,
    history: Option<History>,
) -> Result<Result<Solution, CompileError>, Fault> {
    let problem = exercise.problem();
    match &problem.kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Interactive { .. } => {
            let request = BuildRequest::of_submission(problem, source, Variant::Plain);
            Ok(build(exercise, request).await?.map(|executable| Solution {
                advice: executable.advice.clone(),
                runnable: Ok(Runnable::new(source, executable)),
                batches: Vec::new(),
                own: None,
            }))
        }
        Kind::Crate(kind) => {
            let suite = library::suite(exercise, kind);
            Box::pin(library::compile(
                exercise, kind, source, scope, history, suite,
            ))
            .await
        }
    }
}

/// What a solution is compiled to do, unless it is a crate.
fn role(problem: &Problem) -> Role {
    match problem.codec() {
        Codec::Values(calls) => Role::Function(calls.signature.clone()),
        Codec::Text(_) => Role::Program,
    }
}

/// Builds the executable that takes a case's input, from a submission or from the reference.
pub async fn build(exercise: Exercise<'_>, request: BuildRequest<'_>) -> Built<Executable> {
    let problem = exercise.problem();
    match &problem.kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Interactive { .. } => {
            let role = role(problem);
            exercise.tools.build(request.recipe(problem, &role)).await
        }
        Kind::Crate(kind) => Box::pin(library::build(exercise, kind, request)).await,
    }
}

/// A submission as the checks of the problem's rules get it.
pub fn subject<'a>(problem: &'a Problem, source: &Source) -> Subject<'a> {
    match &problem.kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Interactive { .. } => {
            Subject {
                source: source.clone(),
                fixed: Vec::new(),
                runs_main: problem.codec().is_text(),
                form: Form::Program(role(problem)),
                problem,
            }
        }
        Kind::Crate(kind) => library::subject(problem, kind, source),
    }
}

/// The tests that are written in Rust.
pub async fn rust_suite(exercise: Exercise<'_>) -> Result<&RustSuite, Fault> {
    static NONE: RustSuite = RustSuite {
        entries: Vec::new(),
        typed_functions: Vec::new(),
        tests: Vec::new(),
        batches: Vec::new(),
    };
    match &exercise.problem().kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Interactive { .. } => {
            Ok(&NONE)
        }
        Kind::Crate(kind) => library::suite(exercise, kind).await,
    }
}

/// Runs one case, and decides what the result is worth.
pub async fn trial(
    exercise: Exercise<'_>,
    executable: &Executable,
    case: &Case,
    limits: &Limits,
) -> Result<Trial, Fault> {
    match &exercise.problem().kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Crate(_) => {
            assess::run_and_assess(exercise, executable, case, limits).await
        }
        Kind::Interactive { .. } => {
            Box::pin(interactive::trial(exercise, executable, case, limits)).await
        }
    }
}

/// Whether an input that is not a test can be judged, as the search needs.
pub fn can_judge_fresh_inputs(problem: &Problem) -> bool {
    match &problem.kind {
        Kind::Function(_) | Kind::Design { .. } | Kind::Program(_) | Kind::Crate(_) => {
            problem.reference.is_some()
        }
        Kind::Interactive { interactor, .. } => {
            problem.reference.is_some() || matches!(interactor, Helper::Rust(_))
        }
    }
}

pub fn task(problem: &Problem) -> Task {
    match &problem.kind {
        Kind::Function(calls) | Kind::Design { calls, .. } => {
            Task::Signature(function::declaration(&calls.signature))
        }
        Kind::Program(stdin) => program::task(stdin),
        Kind::Interactive { .. } => Task::AsStated,
        Kind::Crate(kind) => library::task(kind),
    }
}

/// The files of a project to start from, with `examples` as its tests.
pub fn starter(problem: &Problem, suite: &RustSuite, examples: &[Example]) -> Starter {
    match &problem.kind {
        Kind::Function(calls) => function::starter(problem, calls, examples),
        Kind::Design { type_name, calls } => design::starter(problem, type_name, calls, examples),
        Kind::Program(_) => program::starter(problem, examples),
        Kind::Interactive { .. } => interactive::starter(problem),
        Kind::Crate(kind) => library::starter(problem, kind, suite, examples),
    }
}

/// The files that an editor starts with.
pub fn starting_source(problem: &Problem) -> Source {
    let (name, stub) = match &problem.kind {
        Kind::Function(calls) => (
            "solution.rs",
            function::with_node_comments(&calls.signature, &function::stub(problem, calls)),
        ),
        Kind::Design { type_name, calls } => (
            "solution.rs",
            function::with_node_comments(&calls.signature, &design::stub(type_name, calls)),
        ),
        Kind::Program(_) => ("solution.rs", program::STUB.to_owned()),
        Kind::Interactive { .. } => ("solution.rs", interactive::STUB.to_owned()),
        Kind::Crate(_) => (library::root_file(problem), String::new()),
    };
    match &problem.starter {
        Some(starter) => Source {
            name: name.to_owned(),
            text: starter.text.trim().to_owned() + "\n",
            ..starter.clone()
        },
        None => Source::new(name, stub),
    }
}

/// A `#[test]` that repeats an input beside `source`, if the kind can have one.
pub fn unit_test(
    problem: &Problem,
    source: &Source,
    input: &[Value],
    expected: &Value,
) -> Option<String> {
    match &problem.kind {
        Kind::Function(calls) => Some(function::counterexample(
            problem, calls, source, input, expected,
        )),
        Kind::Design { type_name, calls } => Some(design::counterexample(
            problem, type_name, calls, source, input, expected,
        )),
        Kind::Program(_) | Kind::Interactive { .. } => None,
        Kind::Crate(kind) => library::counterexample(problem, kind, input, expected),
    }
}
