//! Asks the reference for answers and explanations, and so gets a problem's cases.

use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::value::{Type, Value, wire};
use rjudge_problem::{Fault, Limits, Problem, Reference, Surroundings, Verdict};

use super::assess::assess;
use super::context::Exercise;
use super::kinds;
use super::solution::BuildRequest;
use super::tools::does_not_compile;
use crate::build::{Executable, Role};
use crate::run::{Blob, HELPER_LIMITS, Runner};
use crate::suite::{self, Case, Oracle, Unanswered};

/// The problem's cases in their order: the examples, the written tests, then the generated ones.
pub async fn cases(exercise: Exercise<'_>) -> Result<&[Case], Fault> {
    let make = || async {
        exercise.build_helpers().await?;
        let problem = exercise.problem();
        if problem.written.is_empty() && problem.generated.is_empty() {
            return Ok(Vec::new());
        }
        Box::pin(suite::cases(&exercise, &exercise.tools.builder)).await
    };
    exercise
        .prepared
        .cases
        .get_or_try_init(make)
        .await
        .map(Vec::as_slice)
}

/// The compiled reference, unless it is built in or there is none.
pub async fn reference(exercise: Exercise<'_>) -> Result<Option<&Executable>, Fault> {
    let problem = exercise.problem();
    let Some(source) = problem.reference_source() else {
        return Ok(None);
    };
    let build = || async {
        kinds::build(exercise, BuildRequest::of_own_code(source))
            .await?
            .map_err(|error| does_not_compile(problem, "reference", &error))
    };
    exercise
        .prepared
        .reference
        .get_or_try_init(build)
        .await
        .map(Some)
}

/// The reference's answer in its stored form. It is empty for a kind that has no answers.
pub async fn ask_reference(
    exercise: Exercise<'_>,
    input: &Blob,
    limits: &Limits,
    surroundings: &Surroundings,
) -> Result<Result<Blob, Unanswered>, Fault> {
    let problem = exercise.problem();
    let failed = |reason: String| Unanswered {
        verdict: Verdict::RuntimeError,
        reason,
    };
    if !problem.kind.has_answers() {
        return Ok(Ok(Blob::default()));
    }
    if let Some(Reference::Builtin(builtin)) = &problem.reference {
        let answer = problem
            .codec()
            .load_input(None, &input.bytes()?)
            .and_then(|input| Ok(builtin.solve(&input)?));
        return Ok(answer
            .map(|answer| wire::encode_value(&Type::Bool, &answer).into())
            .map_err(|mistake| failed(mistake.to_string())));
    }
    let Some(reference) = reference(exercise).await? else {
        return Ok(Err(failed("the problem has none".into())));
    };
    let execution = exercise
        .tools
        .runner
        .execute_in(reference, input, limits, surroundings)
        .await?;
    Ok(execution.answer().cloned().map_err(Unanswered::from))
}

/// Why the answer to `input` is what it is, if the reference can say.
pub async fn explain(exercise: Exercise<'_>, input: &[Value]) -> Result<Option<String>, Fault> {
    let problem = exercise.problem();
    let role = Role::explainer(problem.codec());
    let has_explain = |source: &Source| {
        !problem.codec().has_method_calls()
            && role
                .entry_point()
                .is_defined_in(source, &Outline::of(source))
    };
    let source = match (&problem.explainer, &problem.reference) {
        (Some(source), _) => source,
        (_, Some(Reference::Source(source))) if has_explain(source) => source,
        (_, Some(Reference::Builtin(builtin))) => return Ok(builtin.explain(input)),
        _ => return Ok(None),
    };
    let build = || {
        exercise
            .tools
            .own_code(problem, source, &role, "explanation")
    };
    let explainer = exercise.prepared.explainer.get_or_try_init(build).await?;
    let arguments = wire::encode_input(&problem.codec().params(), input).into();
    let execution = exercise
        .tools
        .runner
        .execute(explainer, &arguments, &HELPER_LIMITS)
        .await?;
    let answer = execution
        .answer()
        .map_err(|failure| problem.fault("the explanation failed", &failure.to_string(), true))?;
    Ok(match wire::decode_value(&Type::String, &answer.bytes()?) {
        Ok(Value::Str(text)) if !text.is_empty() => Some(text),
        _ => None,
    })
}

impl Oracle for Exercise<'_> {
    fn problem(&self) -> &Problem {
        Exercise::problem(*self)
    }

    fn runner(&self) -> &Runner {
        &self.tools.runner
    }

    async fn answer(&self, case: &Case) -> Result<Result<Blob, Unanswered>, Fault> {
        let problem = Exercise::problem(*self);
        ask_reference(
            *self,
            &case.input,
            problem.limits_of(case.group),
            case.surroundings(problem),
        )
        .await
    }

    async fn objection(&self, case: &Case, stated: &Blob) -> Result<Option<String>, Fault> {
        let assessment = assess(*self, case, stated).await?;
        Ok((assessment.credit < 1.0).then(|| assessment.reason.to_string()))
    }

    fn on_generated(&self, done: usize, total: usize) {
        if let Some(progress) = &self.prepared.on_generated {
            progress(done, total);
        }
    }

    /// The reference is needed next, so it is built at the same time.
    async fn generator(&self, source: &Source) -> Result<Executable, Fault> {
        let problem = Exercise::problem(*self);
        let role = Role::generator(problem.codec());
        let generator = self.tools.own_code(problem, source, &role, "generator");
        Ok(tokio::try_join!(generator, reference(*self))?.0)
    }
}
