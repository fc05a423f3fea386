//! The one way to judge.

use std::num::NonZeroUsize;
use std::sync::Arc;

use futures_util::FutureExt;
use rjudge_problem::submission::Source;
use rjudge_problem::value::Input;
use rjudge_problem::{Fault, Problem, Verdict};
use rjudge_sandbox::Sandbox;

use super::judgement::{Judgement, Searched, TestResult};
use super::options::{JudgeOptions, Skipping};
use super::{rule_check, schedule, score};
use crate::build::toolchain::Toolchain;
use crate::build::{Builder, CompileError, StartError, Variant, sanitizer};
use crate::cache::Cache;
use crate::exercise::{self, Exercise, Prepared, Scope, Solution, Test, Tools, kinds};
use crate::rules::{self, Violation};
use crate::search::{self, Findings, SearchOptions, Witness, varying};

/// One engine serves any number of problems, and many calls at once.
pub struct Engine {
    tools: Tools,
}

impl Engine {
    /// Finds the toolchain and a sandbox that works.
    pub async fn new(
        sandbox: Option<Sandbox>,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Self, StartError> {
        Self::with_cache(sandbox, jobs, Cache::from_environment()).await
    }

    pub async fn with_cache(
        sandbox: Option<Sandbox>,
        jobs: Option<NonZeroUsize>,
        cache: Cache,
    ) -> Result<Self, StartError> {
        Ok(Self {
            tools: Tools::new(sandbox, jobs, cache).await?,
        })
    }

    /// How many tests run at once.
    pub fn jobs(&self) -> usize {
        self.tools.runner.jobs()
    }

    pub fn sandbox(&self) -> Sandbox {
        self.builder().sandbox()
    }

    pub fn toolchain(&self) -> &Toolchain {
        self.builder().toolchain()
    }

    /// Whether this host can judge a problem that has `build.sanitize`.
    pub async fn can_sanitize(&self) -> bool {
        Box::pin(sanitizer::libraries(self.builder(), Variant::Sanitized))
            .await
            .is_ok()
    }

    /// For callers that build something other than a solution.
    pub fn builder(&self) -> &Builder {
        &self.tools.builder
    }

    /// For callers that work with a problem's tests or its reference.
    pub fn exercise<'a>(&'a self, prepared: &'a Prepared) -> Exercise<'a> {
        Exercise {
            tools: &self.tools,
            prepared,
        }
    }

    /// Makes the problem's tests now, so that an invalid problem is known before anything is judged.
    pub async fn prepare(&self, problem: Arc<Problem>) -> Result<Prepared, Fault> {
        let prepared = Prepared::new(problem);
        Box::pin(rules::validate(self.builder(), prepared.problem())).await?;
        exercise::tests(self.exercise(&prepared)).await?;
        Ok(prepared)
    }

    /// Builds `source`, runs the tests, and looks for a counterexample. Tests that are not made yet
    /// are made while it compiles. Dropping the future ends whatever is running.
    pub async fn judge(
        &self,
        prepared: &Prepared,
        source: &Source,
        options: JudgeOptions<'_>,
    ) -> Result<Judgement, Fault> {
        let exercise = self.exercise(prepared);
        // Callers that stop at the first failure never show advice.
        if options.skipping == Skipping::AfterFailure {
            return Box::pin(self.decide(prepared, source, options)).await;
        }
        let advising = async { Ok(rule_check::advice(exercise, source).await) };
        let (mut judgement, advised) =
            tokio::try_join!(Box::pin(self.decide(prepared, source, options)), advising)?;
        if judgement.compile_error.is_none() {
            judgement.advice.extend(advised.advice);
            judgement.missing_tools = advised.missing;
        }
        Ok(judgement)
    }

    /// All of judging but the advice of Clippy and rustfmt.
    async fn decide(
        &self,
        prepared: &Prepared,
        source: &Source,
        options: JudgeOptions<'_>,
    ) -> Result<Judgement, Fault> {
        let exercise = self.exercise(prepared);
        let problem = prepared.problem();
        let preparing = async {
            let tests = exercise::tests(exercise).await?;
            if !problem.surroundings.has_folder() {
                self.tools.runner.open_cells_early(tests.len());
            }
            Ok(tests)
        };
        let testing = async {
            let (compiled, mut chosen) = tokio::try_join!(
                kinds::compile(exercise, source, options.scope, options.history),
                preparing
            )?;
            chosen.retain(|test| options.scope.includes(test.is_public()));
            let tests = match &compiled {
                Ok(solution) => schedule::run_tests(exercise, solution, &chosen, options).await?,
                Err(_) => Vec::from_iter(
                    chosen
                        .iter()
                        .map(|test| TestResult::skipped(problem, *test)),
                ),
            };
            Ok((compiled, chosen, tests))
        };
        let ((compiled, chosen, tests), mut violations) =
            tokio::try_join!(testing, rule_check::violations(exercise, source))?;
        if compiled.is_err() {
            violations.clear();
        }
        let is_scored = options.scope == Scope::Everything;
        let mut judgement = Judgement {
            problem: problem.clone(),
            sandbox: self.tools.runner.route_for(&problem.surroundings)?,
            toolchain: self.toolchain().version.clone(),
            compile_error: compiled.as_ref().err().cloned(),
            advice: compiled
                .as_ref()
                .map(|solution| solution.advice.clone())
                .unwrap_or_default(),
            scores: if is_scored {
                score::points(&problem.groups, &tests)
            } else {
                Vec::new()
            },
            is_examples_only: !is_scored || problem.is_examples_only,
            searched: Searched::No,
            missing_tools: Vec::new(),
            violations,
            tests,
        };
        if !judgement.violations.is_empty() {
            judgement.scores.fill(0.0);
            let lints = judgement.violations.iter().filter_map(Violation::as_advice);
            judgement.advice.extend(lints);
        }
        options
            .on_verdict
            .inspect(|on_verdict| on_verdict(&judgement));
        if let (Ok(solution), Some(search)) = (&compiled, options.search) {
            judgement.searched = investigate(exercise, solution, &chosen, &judgement, search).await;
        }
        Ok(judgement)
    }

    /// Runs `source` on an input of the student's own, beside the reference.
    pub async fn attempt(
        &self,
        prepared: &Prepared,
        source: &Source,
        input: Input,
    ) -> Result<Result<Witness, CompileError>, Fault> {
        let exercise = self.exercise(prepared);
        let (compiled, helpers) = tokio::join!(
            kinds::compile(exercise, source, Scope::OwnInput, None),
            exercise.build_helpers()
        );
        let runnable = match compiled?.and_then(|solution| solution.runnable) {
            Ok(runnable) => runnable,
            Err(error) => return Ok(Err(error)),
        };
        helpers?;
        search::attempt(exercise, &runnable, input).await.map(Ok)
    }

    /// Runs a crate on the `test` of a counterexample. The reference takes no part.
    pub async fn attempt_test(
        &self,
        prepared: &Prepared,
        source: &Source,
        test: &str,
    ) -> Result<Result<Witness, CompileError>, Fault> {
        let exercise = self.exercise(prepared);
        let witness = match kinds::compile(exercise, source, Scope::OwnInput, None).await? {
            Ok(Solution { own: Some(own), .. }) => {
                varying::attempt(exercise, &own, test).boxed().await?
            }
            Ok(_) => None,
            Err(error) => return Ok(Err(error)),
        };
        Ok(witness.ok_or_else(|| CompileError::plain("this exercise runs no test of your own")))
    }
}

async fn investigate(
    exercise: Exercise<'_>,
    solution: &Solution,
    tests: &[Test<'_>],
    judgement: &Judgement,
    options: SearchOptions,
) -> Searched {
    if judgement.first_failure().is_none() && !options.stress {
        return Searched::No;
    }
    match Box::pin(search_in_turn(
        exercise, solution, tests, judgement, options,
    ))
    .await
    {
        Ok(Some(findings)) => Searched::Done(Box::new(findings)),
        Ok(None) => Searched::Impossible,
        Err(fault) => Searched::Stopped(fault),
    }
}

/// Draws inputs if the solution takes any. If that finds nothing, it varies a crate's tests.
async fn search_in_turn(
    exercise: Exercise<'_>,
    solution: &Solution,
    tests: &[Test<'_>],
    judgement: &Judgement,
    options: SearchOptions,
) -> Result<Option<Findings>, Fault> {
    let failures = || {
        let results = tests.iter().zip(&judgement.tests);
        results.filter(|(_, result)| result.has_failed())
    };
    let mut drawn = None;
    if let Ok(runnable) = &solution.runnable {
        let failed = failures().find_map(|(test, result)| Some((test.case()?, result.verdict)));
        drawn = Box::pin(search::investigate(exercise, runnable, failed, options)).await?;
    }
    let failed = failures().find_map(|(test, result)| match test {
        Test::Rust(test, _) if result.verdict != Verdict::CompileError => Some(varying::Failed {
            path: &test.path,
            verdict: result.verdict,
        }),
        _ => None,
    });
    let is_explained = drawn
        .as_ref()
        .is_some_and(|it| it.witness.is_some() || it.slowness.is_some());
    let has_reason = failed.is_some() || judgement.first_failure().is_none();
    let Some(own) = solution
        .own
        .as_ref()
        .filter(|_| has_reason && !is_explained && options.may_search(exercise.problem()))
    else {
        return Ok(drawn);
    };
    let varied = varying::search(exercise, own, failed, options)
        .boxed()
        .await?;
    Ok(varied.or(drawn))
}
