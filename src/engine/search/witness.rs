//! Runs one input that is not a test.

use rjudge_problem::value::{Input, Value};
use rjudge_problem::{Fault, Limits, Problem, Verdict};

use super::findings::Witness;
use crate::exercise::{self, Assessment, Detail, Exercise, Runnable, Trial, kinds};
use crate::run::Blob;
use crate::suite::{Case, Unanswered};

/// Runs the reference and then the solution on `input`.
pub async fn probe(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    input: &[Value],
    limits: &Limits,
) -> Result<Result<(Case, Trial), Unanswered>, Fault> {
    let stored = exercise.problem().codec().store_input(input).into();
    let case =
        match exercise::ask_reference(exercise, &stored, limits, &exercise.problem().surroundings)
            .await?
        {
            Ok(expected) => Case::fresh(stored, expected),
            Err(unanswered) => return Ok(Err(unanswered)),
        };
    let trial = kinds::trial(exercise, &runnable.executable, &case, limits).await?;
    Ok(Ok((case, trial)))
}

/// Runs an input of the student's own. Without the reference's answer, the verdict is `Skipped`
/// unless the run itself fails.
pub async fn attempt(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    input: Input,
) -> Result<Witness, Fault> {
    let problem = exercise.problem();
    let why = match probe(exercise, runnable, &input, &problem.limits).await? {
        Ok((case, trial)) => return witness(exercise, runnable, input, &case, trial).await,
        Err(unanswered) => unanswered.reason,
    };
    let case = Case::fresh(problem.codec().store_input(&input).into(), Blob::default());
    let execution = exercise
        .tools
        .runner
        .execute_in(
            &runnable.executable,
            &case.input,
            &problem.limits,
            &problem.surroundings,
        )
        .await?;
    let unjudged = Assessment::new(
        0.0,
        &format!("the reference gives no answer to compare with: {why}"),
    );
    let assessment = execution.failure.is_none().then_some(unjudged);
    let trial = Trial::new(execution, assessment);
    Ok(Witness {
        input,
        verdict: if trial.verdict == Verdict::WrongAnswer {
            Verdict::Skipped
        } else {
            trial.verdict
        },
        expected: None,
        actual: actual(problem, &case, &trial)?,
        detail: Detail {
            expected: None,
            diff: None,
            ..Detail::of(problem, &case, &trial)?
        },
        explanation: None,
        test: None,
        test_file: None,
    })
}

fn actual(problem: &Problem, case: &Case, trial: &Trial) -> Result<Option<Value>, Fault> {
    Ok(trial
        .actual
        .as_ref()
        .map(|stored| case.answer(problem, stored))
        .transpose()?
        .flatten())
}

pub async fn witness(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    input: Input,
    case: &Case,
    mut trial: Trial,
) -> Result<Witness, Fault> {
    let problem = exercise.problem();
    exercise::trace(exercise, &runnable.source, case, &mut trial).await?;
    let expected = case
        .answer(problem, &case.expected)?
        .filter(|_| problem.kind.has_answers());
    Ok(Witness {
        verdict: trial.verdict,
        actual: actual(problem, case, &trial)?,
        detail: Detail::of(problem, case, &trial)?,
        // An explanation is an extra, and `verify` is where a broken one is reported.
        explanation: exercise::explain(exercise, &input).await.ok().flatten(),
        test: expected
            .as_ref()
            .and_then(|expected| kinds::unit_test(problem, &runnable.source, &input, expected)),
        test_file: None,
        expected,
        input,
    })
}
