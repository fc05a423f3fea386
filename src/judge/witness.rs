//! One input that is not a test, with everything there is to say about it.

use super::assess::Trial;
use super::detail::Detail;
use super::suite::Case;
use super::{Engine, Fault, Prepared, Solution};
use crate::build::unit_test::{self, Calling};
use crate::problem::{Limits, Verdict};
use crate::value::{Input, Value};

pub struct Witness {
    pub input: Input,
    pub verdict: Verdict,
    pub expected: Option<Value>,
    pub actual: Option<Value>,
    pub detail: Detail,
    pub explanation: Option<String>,
    /// A `#[test]` that repeats it.
    pub test: Option<String>,
}

impl Engine {
    /// Runs the reference and then the solution on `input`. Fails with a reason where the reference has no answer.
    pub(super) async fn probe(
        &self,
        prepared: &Prepared,
        solution: &Solution,
        input: &[Value],
        limits: &Limits,
    ) -> Result<Result<(Case, Trial), String>, Fault> {
        let stored = prepared.problem.interface.store_input(input).into();
        let case = match self.ask_reference(prepared, &stored, limits).await? {
            Ok(expected) => Case::fresh(stored, expected),
            Err(failure) => return Ok(Err(failure.reason)),
        };
        let trial = self
            .trial_within(prepared, &solution.executable, &case, limits)
            .await?;
        Ok(Ok((case, trial)))
    }

    /// Runs an input of the student's own. Without the reference's answer, the verdict is `Skipped` unless the run itself fails.
    pub async fn attempt(
        &self,
        prepared: &Prepared,
        solution: &Solution,
        input: Input,
    ) -> Result<Witness, Fault> {
        let problem = &prepared.problem;
        let why = match self
            .probe(prepared, solution, &input, &problem.limits)
            .await?
        {
            Ok((case, trial)) => {
                return self.witness(prepared, solution, input, &case, &trial).await;
            }
            Err(why) => why,
        };
        let case = Case::fresh(
            problem.interface.store_input(&input).into(),
            Default::default(),
        );
        let execution = self
            .execute(&solution.executable, &case.input, &problem.limits)
            .await?;
        let unjudged = super::assess::Assessment::new(
            0.0,
            &format!("the reference gives no answer to compare with: {why}"),
        );
        let assessment = execution.failure.is_none().then_some(unjudged);
        let trial = Trial::new(execution, assessment);
        let actual = trial
            .actual
            .as_ref()
            .map(|stored| case.answer(problem, stored))
            .transpose()?
            .flatten();
        let verdict = if trial.verdict == Verdict::WrongAnswer {
            Verdict::Skipped
        } else {
            trial.verdict
        };
        let detail = Detail {
            expected: None,
            diff: None,
            ..Detail::of(problem, &case, &trial)?
        };
        Ok(Witness {
            input,
            verdict,
            expected: None,
            actual,
            detail,
            explanation: None,
            test: None,
        })
    }

    pub(super) async fn witness(
        &self,
        prepared: &Prepared,
        solution: &Solution,
        input: Input,
        case: &Case,
        trial: &Trial,
    ) -> Result<Witness, Fault> {
        let problem = &prepared.problem;
        let expected = case
            .answer(problem, &case.expected)?
            .filter(|_| problem.interactor.is_none());
        let actual = trial
            .actual
            .as_ref()
            .map(|stored| case.answer(problem, stored))
            .transpose()?
            .flatten();
        let calling = Calling::of(&solution.source, &problem.interface);
        let test = expected
            .as_ref()
            .and_then(|expected| unit_test::standalone(problem, &calling, &input, expected));
        // An explanation is an extra; `verify` is where a broken one is reported.
        let explanation = self.explain(prepared, &input).await.ok().flatten();
        let mut detail = Detail::of(problem, case, trial)?;
        self.trace(prepared, &solution.source, case, &mut detail.reason)
            .await?;
        Ok(Witness {
            verdict: trial.verdict,
            expected,
            actual,
            detail,
            explanation,
            test,
            input,
        })
    }
}
