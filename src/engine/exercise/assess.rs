//! Decides what an answer is worth, by a comparison or by the problem's checker.

use rjudge_base::Bytes;
use rjudge_problem::compare::Comparison;
use rjudge_problem::value::wire::{self, Undecodable};
use rjudge_problem::value::{Type, Value};
use rjudge_problem::{Codec, Fault, Limits, Problem, Verdict};

use super::context::{Exercise, ReadyHelper};
use super::foreign;
use super::trial::{Assessment, Trial};
use crate::build::Executable;
use crate::run::{Blob, Execution, HELPER_LIMITS};
use crate::suite::Case;

/// Longer texts are compared on another thread, so that they do not hold up the other tests.
const QUICK_COMPARISON: Bytes = Bytes::kib(64);

/// Gives a solution the input of `case`, and assesses its answer.
pub async fn run_and_assess(
    exercise: Exercise<'_>,
    executable: &Executable,
    case: &Case,
    limits: &Limits,
) -> Result<Trial, Fault> {
    let execution = exercise
        .tools
        .runner
        .execute_in(
            executable,
            &case.input,
            limits,
            case.surroundings(exercise.problem()),
        )
        .await?;
    let assessment = match execution.answer() {
        Ok(actual) => Some(assess(exercise, case, actual).await?),
        Err(_) => None,
    };
    Ok(Trial::new(execution, assessment))
}

pub async fn assess(
    exercise: Exercise<'_>,
    case: &Case,
    actual: &Blob,
) -> Result<Assessment, Fault> {
    let problem = exercise.problem();
    let comparison = case
        .written(problem)
        .and_then(|test| test.comparison)
        .unwrap_or(problem.comparison);
    let checker = match (exercise.checker().await?, problem.codec()) {
        (Some(ReadyHelper::Foreign(checker)), _) => {
            let _slot = exercise.tools.runner.slot().await;
            return foreign::check(exercise, checker, case, actual).await;
        }
        (Some(ReadyHelper::Rust(checker)), _) => Some(checker),
        (None, Codec::Values(_)) => None,
        (None, Codec::Text(_)) => {
            return compare_texts(comparison, case.expected.clone(), actual.clone()).await;
        }
    };
    let ty = case.answer_type(problem)?;
    let expected = case.expected.bytes()?;
    let actual = actual.bytes()?;
    if checker.is_none() && expected == actual && !ty.has_floats() {
        return Ok(Assessment::of(None));
    }
    let too_large = format!(
        "its answer has more than the limit of {} values",
        wire::MAX_PARTS
    );
    let expected = problem.codec().load_answer(&ty, &expected);
    let expected =
        expected.map_err(|_| problem.fault("the reference cannot be used", &too_large, true))?;
    let unusable = |verdict: Verdict, reason: &str| {
        Ok(Assessment {
            verdict: Some(verdict),
            ..Assessment::new(0.0, reason)
        })
    };
    let actual = match problem.codec().load_answer(&ty, &actual) {
        Ok(actual) => actual,
        Err(Undecodable::TooLarge) => return unusable(Verdict::OutputLimit, &too_large),
        Err(Undecodable::Malformed) => {
            return unusable(
                Verdict::RuntimeError,
                "its answer is not a valid value of the return type",
            );
        }
    };
    let Some(checker) = checker else {
        return Ok(Assessment::of(
            comparison.values(&ty, &expected, &actual).as_deref(),
        ));
    };
    let arguments = [
        case.arguments(problem)?,
        wire::encode_value(&ty, &expected),
        wire::encode_value(&ty, &actual),
    ];
    let execution = exercise
        .tools
        .runner
        .execute(checker, &arguments.concat().into(), &HELPER_LIMITS)
        .await?;
    decision(problem, "checker", &execution, case)
}

async fn compare_texts(
    comparison: Comparison,
    expected: Blob,
    actual: Blob,
) -> Result<Assessment, Fault> {
    let is_quick = expected.len() + actual.len() <= QUICK_COMPARISON.0;
    let compare = move || comparison.texts(expected.reader(), actual.reader());
    let mismatch = if is_quick {
        compare()?
    } else {
        tokio::task::spawn_blocking(compare)
            .await
            .map_err(std::io::Error::other)??
    };
    let assessment = Assessment::of(mismatch.as_ref().map(|it| it.how.as_str()));
    Ok(Assessment {
        mismatch,
        ..assessment
    })
}

/// What a Rust checker or interactor decided. If it could not decide, the problem is at fault.
pub fn decision(
    problem: &Problem,
    what: &str,
    execution: &Execution,
    case: &Case,
) -> Result<Assessment, Fault> {
    let broken = |why: &str| case.helper_fault(problem, what, why);
    let answer = execution
        .answer()
        .map_err(|failure| broken(&failure.to_string()))?
        .bytes()?;
    let decided = wire::decode_value(&Type::Tuple(vec![Type::Float, Type::String]), &answer);
    match decided.as_ref().map(Value::items) {
        Ok([Value::Float(credit), Value::Str(message)]) if (0.0..=1.0).contains(&credit.0) => {
            Ok(Assessment::by_helper(what, credit.0, message))
        }
        _ => Err(broken("its credit is not between 0 and 1")),
    }
}
