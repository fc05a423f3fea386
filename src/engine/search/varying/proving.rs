//! Makes sure that a test passes with each right solution, and fails with the student's.

use rjudge_problem::value::Value;
use rjudge_problem::{Fault, Verdict};

use super::comparing::{Difference, Pair};
use crate::build::OwnCrate;
use crate::exercise::{self, Detail, Exercise, Host, kinds};
use crate::search::findings::Witness;

pub async fn witness(
    pair: Pair<'_>,
    host: &Host,
    reference: &OwnCrate,
    solution: &OwnCrate,
    difference: &Difference,
) -> Result<Option<Witness>, Fault> {
    let exercise = pair.exercise;
    let Some(test) = pair.test(difference).await? else {
        return Ok(None);
    };
    let ((right, _), (trial, detail)) = tokio::try_join!(
        exercise::run_new_test(exercise, host, reference, &test),
        exercise::run_new_test(exercise, host, solution, &test)
    )?;
    if right.verdict != Verdict::Accepted
        || matches!(trial.verdict, Verdict::Accepted | Verdict::CompileError)
    {
        return Ok(None);
    }
    for known in exercise
        .problem()
        .solutions
        .iter()
        .filter(|it| it.verdicts == [Verdict::Accepted])
    {
        // `verify` tries each of these as the solution, and then it is no witness for itself.
        if let Some(other) = exercise::right_crate(exercise, &known.source)
            .await?
            .filter(|it| it.source != solution.source)
            && exercise::run_new_test(exercise, host, &other, &test)
                .await?
                .0
                .verdict
                != Verdict::Accepted
        {
            return Ok(None);
        }
    }
    let (template, case) = &difference.case;
    let last = difference.expected.len() - 1;
    let has_value = pair.templates[*template].has_value_at(case, last);
    let expected = has_value.then(|| difference.expected[last].clone());
    let actual = difference.actual.clone().filter(|it| {
        has_value && trial.verdict == Verdict::WrongAnswer && !it.contains(char::is_control)
    });
    let detail = match (&expected, &actual) {
        (Some(expected), Some(actual)) => Detail {
            is_rust_test: false,
            restates_answers: true,
            diff: exercise::diff_of_values(expected, actual)?,
            expected: Some(expected.clone()),
            actual: Some(actual.clone()),
            ..detail
        },
        _ => detail,
    };
    Ok(Some(Witness {
        input: Vec::new(),
        verdict: trial.verdict,
        expected: expected.map(Value::Str),
        actual: actual.map(Value::Str),
        detail,
        explanation: None,
        test: Some(test),
        test_file: Some(host.source.name.clone()),
    }))
}

/// Runs a counterexample's `test` again, or a test of the student's own that has its name. It goes
/// in the first public file in which it compiles. Returns `None` if there is no file for it.
pub async fn attempt(
    exercise: Exercise<'_>,
    solution: &OwnCrate,
    test: &str,
) -> Result<Option<Witness>, Fault> {
    let mut first = None;
    for host in exercise::hosts(exercise, kinds::rust_suite(exercise).await?) {
        let (trial, detail) = exercise::run_new_test(exercise, &host, solution, test).await?;
        let witness = Witness {
            input: Vec::new(),
            verdict: trial.verdict,
            expected: None,
            actual: None,
            detail,
            explanation: None,
            test: None,
            test_file: Some(host.source.name),
        };
        if trial.verdict != Verdict::CompileError {
            return Ok(Some(witness));
        }
        first = first.or(Some(witness));
    }
    Ok(first)
}
