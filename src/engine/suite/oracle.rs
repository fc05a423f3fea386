//! What making a suite needs from the problem's own code.

use rjudge_problem::submission::Source;
use rjudge_problem::value::Value;
use rjudge_problem::{Fault, Place, Problem, Verdict};

use super::case::Case;
use crate::build::Executable;
use crate::run::{Blob, Failure, Runner};

/// Why the reference gave no answer.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub verdict: Verdict,
    pub reason: String,
}

impl From<&Failure> for Unanswered {
    fn from(failure: &Failure) -> Self {
        Self {
            verdict: failure.verdict(),
            reason: failure.to_string(),
        }
    }
}

/// How code is built and answers are judged depends on the kind of exercise, which a suite does
/// not know.
pub trait Oracle: Sync {
    fn problem(&self) -> &Problem;

    fn runner(&self) -> &Runner;

    /// The reference's answer in its stored form, within the problem's limits.
    fn answer(
        &self,
        case: &Case,
    ) -> impl Future<Output = Result<Result<Blob, Unanswered>, Fault>> + Send;

    /// Why `stated` is not a right answer to `case`, if it is not.
    fn objection(
        &self,
        case: &Case,
        stated: &Blob,
    ) -> impl Future<Output = Result<Option<String>, Fault>> + Send;

    /// Is told how many of the generated tests have an input, out of how many.
    fn on_generated(&self, done: usize, total: usize);

    fn generator(&self, source: &Source) -> impl Future<Output = Result<Executable, Fault>> + Send;
}

/// The reference's answer to a test that is written at `place`. Without one, the problem is invalid.
pub async fn expected(oracle: &impl Oracle, case: &Case, place: &Place) -> Result<Blob, Fault> {
    let problem = oracle.problem();
    let Unanswered { verdict, reason } = match oracle.answer(case).await? {
        Ok(answer) if !holds_nan(problem, case, &answer)? => return Ok(answer),
        Ok(_) => Unanswered {
            verdict: Verdict::WrongAnswer,
            reason: "its answer holds NaN, which nothing equals".into(),
        },
        Err(unanswered) => unanswered,
    };
    let or = if problem.codec().has_method_calls() {
        ", or keep the call out with `calls.when`"
    } else {
        ""
    };
    let message = format!(
        "the reference gets {verdict} on a test from here; correct the reference, the test or the limits{or}"
    );
    let details = format!(
        "{}: {reason}\ninput: {}",
        case.source(problem),
        case.show_input(problem)?.trim_end()
    );
    Err(problem
        .error_at(place, &message)
        .and(&details, !case.is_public)
        .into())
}

/// Whether a function's answer is one that no solution could match.
fn holds_nan(problem: &Problem, case: &Case, answer: &Blob) -> Result<bool, Fault> {
    fn is_or_has_nan(value: &Value) -> bool {
        value.as_f64().is_some_and(f64::is_nan) || value.items().iter().any(is_or_has_nan)
    }
    let ty = case.answer_type(problem)?;
    Ok(problem.checker.is_none()
        && ty.has_floats()
        && problem
            .codec()
            .load_answer(&ty, &answer.bytes()?)
            .is_ok_and(|value| is_or_has_nan(&value)))
}
