//! Carries out one job with the engine.

use std::sync::Arc;

use rjudge_base::Mistake;
use rjudge_course::grading::Obstacle;
use rjudge_engine::build::check_toolchain;
use rjudge_engine::exercise::{Scope, kinds};
use rjudge_engine::judge::{Engine, JudgeOptions, Judgement};
use rjudge_engine::report::{Audience, Counterexample, Report};
use rjudge_engine::rules::{self, Tool};
use rjudge_engine::run::Party;
use rjudge_engine::search::SearchOptions;
use rjudge_problem::value::Input;
use rjudge_problem::{Fault, Problem, ProblemError};
use tokio::sync::watch;

use super::engine_thread::EngineThread;
use super::job::{Code, Outcome, Progress, Reports, Task, Tries};
use crate::error::{Error, Result};
use crate::language::say;
use crate::published::bundle::Unpacked;

const MAX_SUGGESTED_BYTES: usize = 400;
const BROKEN_PROBLEM: &str = "The problem's own code failed.";

impl EngineThread {
    /// Says why the toolchain cannot build even an empty program, if it cannot.
    pub async fn toolchain_fault(&self) -> Option<String> {
        let check = async |engine: &Engine| check_toolchain(engine.builder()).await;
        self.call(check).await.ok()?.err().map(|error| error.0)
    }

    /// Returns the outcome of a job that has used up its tries.
    pub async fn give_up(&self, problem: &str, last_fault: &Error) -> Outcome {
        match self.toolchain_fault().await {
            Some(fault) => Outcome::broken_toolchain(problem, &fault),
            None => Outcome::judge_error(
                problem,
                &format!(
                    "The judge failed on this {} times, and gave up.",
                    Tries::MOST.0
                ),
                &last_fault.to_string(),
            ),
        }
    }

    /// An error is a fault of this host, so another try may succeed.
    pub async fn perform(
        &self,
        unpacked: Arc<Unpacked>,
        task: Task,
        party: Party,
        progress: watch::Sender<Progress>,
    ) -> Result<Outcome> {
        let problem = unpacked.problem.id().to_owned();
        let work = async move |engine: &Engine| match &task {
            Task::Judge(code) => judge(engine, &unpacked, code, &progress).await,
            Task::Examples(code) => run_examples(engine, &unpacked, code).await,
            Task::Input(code, input) => run_input(engine, &unpacked, code, input).await,
            Task::Format(code) => format(engine, &unpacked, code).await,
        };
        let counted = async move |engine: &Engine| party.account_for(work(engine)).await;
        match self.call(counted).await? {
            Ok(outcome) => Ok(outcome),
            Err(Fault::Problem(error)) => Ok(Outcome::judge_error(
                &problem,
                BROKEN_PROBLEM,
                error.revealed(),
            )),
            Err(Fault::Host(error)) => Err(Error::Host(error.0)),
        }
    }
}

async fn judge(
    engine: &Engine,
    unpacked: &Unpacked,
    code: &Code,
    progress: &watch::Sender<Progress>,
) -> Result<Outcome, Fault> {
    let tell = |done, total| {
        progress.send_replace(Progress {
            done,
            total,
            verdict: None,
        });
    };
    let tell_verdict =
        |judgement: &Judgement| progress.send_modify(|it| it.verdict = Some(judgement.verdict()));
    let options = JudgeOptions {
        search: Some(SearchOptions::default()),
        progress: Some(&tell),
        on_verdict: Some(&tell_verdict),
        ..JudgeOptions::default()
    };
    let judgement = engine
        .judge(&unpacked.prepared, &code.source(), options)
        .await?;
    let redacted = Report::new(&judgement, Audience::Student);
    let revealed = judgement
        .tests
        .iter()
        .any(|test| !test.is_public)
        .then(|| Report::new(&judgement, Audience::Instructor));
    Ok(Outcome::Report(Reports {
        revealed: revealed.map(Box::new),
        obstacle: Obstacle::of(&judgement, &code.source()),
        ..Reports::for_everyone(redacted)
    }))
}

async fn run_examples(engine: &Engine, unpacked: &Unpacked, code: &Code) -> Result<Outcome, Fault> {
    let options = JudgeOptions {
        scope: Scope::Examples,
        shows_passes: true,
        ..JudgeOptions::default()
    };
    let judgement = engine
        .judge(&unpacked.prepared, &code.source(), options)
        .await?;
    let report = Report::new(&judgement, Audience::Student);
    Ok(Outcome::Report(Reports::for_everyone(report)))
}

async fn format(engine: &Engine, unpacked: &Unpacked, code: &Code) -> Result<Outcome, Fault> {
    let mut subject = kinds::subject(&unpacked.problem, &code.source());
    let Some(failed) = rules::reformat(engine.builder(), &mut subject).await? else {
        tracing::warn!("cannot format code; {}", Tool::Rustfmt.cure());
        return Ok(Outcome::judge_error(
            unpacked.problem.id(),
            "The judge has no rustfmt.",
            "",
        ));
    };
    let source = subject.source;
    let failed = failed.into_iter().map(|it| source.name_of(it)).collect();
    let code = Code {
        file_name: source.name,
        text: source.text,
        modules: source.modules.into_iter().collect(),
        is_lossy: source.is_lossy,
    };
    Ok(Outcome::Formatted { code, failed })
}

/// The refusal of an input, with an example that can be typed just as it stands.
fn unreadable_input(problem: &Problem, why: &Mistake) -> Error {
    let examples = problem.examples();
    let mut inputs = examples.iter().map(|it| it.input.trim_end());
    let phrase = match inputs.find(|it| it.len() <= MAX_SUGGESTED_BYTES) {
        Some(input) if input.contains('\n') => {
            say("error-input-like-lines").with("example", format!("\n{input}\n"))
        }
        Some(input) => say("error-input-like").with("example", input),
        None => say("error-input"),
    };
    Error::Invalid(phrase.with("why", why.to_string()).into())
}

/// Whether a student's own input is a `#[test]`, as a crate's counterexample may be.
pub fn is_test(problem: &Problem, text: &str) -> bool {
    problem.kind.as_crate().is_some() && text.trim_start().starts_with("#[test]")
}

/// A student's own input, which must keep the constraints.
pub fn read_input(problem: &Problem, text: &str) -> Result<Input> {
    let input = problem
        .codec()
        .parse_input(problem.domain.as_ref(), text)
        .map_err(|why| unreadable_input(problem, &why))?;
    if let Some(domain) = &problem.domain
        && let Err(breach) = domain.check(&input)
    {
        return Err(Error::Invalid(
            say("error-constraint").with("why", breach).into(),
        ));
    }
    Ok(input)
}

async fn run_input(
    engine: &Engine,
    unpacked: &Unpacked,
    code: &Code,
    text: &str,
) -> Result<Outcome, Fault> {
    let problem = &unpacked.problem;
    let source = code.source();
    let attempted = if is_test(problem, text) {
        engine
            .attempt_test(&unpacked.prepared, &source, text)
            .await?
    } else {
        let input =
            read_input(problem, text).map_err(|error| ProblemError::plain(error.to_string()))?;
        engine.attempt(&unpacked.prepared, &source, input).await?
    };
    let mut attempt = match attempted {
        Ok(witness) => Counterexample::new(problem, &witness),
        Err(error) => {
            let report = Report::compile_error(problem.id(), &error);
            return Ok(Outcome::Report(Reports::for_everyone(report)));
        }
    };
    // A problem that gives no counterexamples must not answer for inputs of one's own either.
    if !problem.allows_counterexamples {
        attempt = attempt.without_reference("this problem keeps its answers to itself");
    }
    Ok(Outcome::Attempt(attempt.into()))
}

/// Takes the reference's answer out of a trial run, for an exam whose results are withheld.
pub fn without_answers(outcome: Outcome) -> Outcome {
    match outcome {
        Outcome::Attempt(attempt) => {
            let why = "the reference's answers are withheld until the results are released";
            Outcome::Attempt(attempt.without_reference(why).into())
        }
        other => other,
    }
}
