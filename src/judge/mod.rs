//! The engine: references, suites, verdicts, scores and counterexamples.

mod assess;
mod blob;
mod constant;
mod detail;
mod execute;
mod foreign;
mod generation;
mod growth;
mod interact;
mod prepared;
mod printing;
mod score;
mod search;
mod suite;
#[cfg(test)]
mod tests;
mod trace;
mod verdict;
mod witness;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use tokio::sync::Semaphore;

use crate::base::{Bytes, HostError};
use crate::build::{Builder, Built, CompileError, Executable, Role};
use crate::problem::{BuildSettings, GroupId, Problem, ProblemError, Verdict};
use crate::sandbox::{Cell, Sandbox, SandboxError};
use crate::submission::Source;
use score::Scoreboard;

pub use detail::Detail;
pub use growth::Growth;
pub use prepared::Prepared;
pub use search::{Findings, SearchOptions};
pub use suite::Case;
pub use witness::Witness;

/// How many failures of each kind, public and hidden, keep their details.
const DETAILED_FAILURES: usize = 5;

/// Why there is no verdict.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl From<SandboxError> for Fault {
    fn from(error: SandboxError) -> Self {
        Self::Host(error.into())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Host(error.into())
    }
}

/// Everything that judging found out, hidden tests included. Only [`crate::report`] may turn it into output.
#[derive(Clone)]
pub struct Judgement {
    pub problem: Arc<Problem>,
    pub sandbox: Sandbox,
    pub toolchain: String,
    pub compile_error: Option<String>,
    pub tests: Vec<TestResult>,
    /// The points earned in each group.
    pub scores: Vec<f64>,
    /// For the counterexample search, unless the solution did not compile.
    pub solution: Option<Solution>,
}

#[derive(Clone)]
pub struct TestResult {
    pub is_public: bool,
    pub group: Option<GroupId>,
    pub verdict: Verdict,
    pub credit: f64,
    pub cpu: Duration,
    pub memory: Bytes,
    pub detail: Option<Box<Detail>>,
}

/// A submission that compiled.
#[derive(Clone)]
pub struct Solution {
    pub source: Source,
    pub executable: Executable,
}

impl Judgement {
    pub fn first_failure(&self) -> Option<(usize, &TestResult)> {
        self.tests
            .iter()
            .enumerate()
            .find(|(_, test)| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped))
    }

    pub fn verdict(&self) -> Verdict {
        match self.compile_error {
            Some(_) => Verdict::CompileError,
            None => self
                .first_failure()
                .map_or(Verdict::Accepted, |(_, test)| test.verdict),
        }
    }

    pub fn score(&self) -> f64 {
        crate::problem::rounded(self.scores.iter().sum())
    }
}

impl TestResult {
    fn skipped(case: &Case) -> Self {
        let (cpu, memory) = Default::default();
        Self {
            is_public: case.is_public,
            group: case.group,
            verdict: Verdict::Skipped,
            credit: 0.0,
            cpu,
            memory,
            detail: None,
        }
    }
}

/// Which tests may be skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Skipping {
    /// After a broken limit, those that cannot change the score.
    #[default]
    AfterLimit,
    Never,
    /// All after the first failure.
    AfterFailure,
}

/// Told how many tests are done, out of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct Engine {
    pub builder: Builder,
    pub jobs: usize,
    /// One for each thing that may use a processor at once.
    slots: Semaphore,
    idle_cells: Mutex<Vec<Cell>>,
}

impl Engine {
    pub const MAX_JOBS: usize = 256;

    pub async fn new(
        sandbox: Option<Sandbox>,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Self, HostError> {
        let jobs = jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
            .min(Self::MAX_JOBS);
        Ok(Self {
            builder: Builder::new(sandbox).await?,
            jobs,
            slots: Semaphore::new(jobs),
            idle_cells: Mutex::default(),
        })
    }

    pub async fn compile(
        &self,
        problem: &Problem,
        source: &Source,
    ) -> Result<Result<Solution, CompileError>, HostError> {
        let built = self.compile_with(problem, source, &problem.build).await?;
        Ok(built.map(|executable| Solution {
            source: source.clone(),
            executable,
        }))
    }

    async fn compile_with(
        &self,
        problem: &Problem,
        source: &Source,
        settings: &BuildSettings,
    ) -> Built<Executable> {
        let _slot = self.slots.acquire().await;
        self.builder
            .build(
                source,
                &Role::solution(&problem.interface),
                settings,
                problem.limits.compile_time,
            )
            .await
    }

    /// Prepares the problem while the solution compiles, then judges.
    pub async fn run(
        &self,
        problem: Arc<Problem>,
        source: &Source,
        skipping: Skipping,
        progress: Progress<'_>,
    ) -> Result<(Prepared, Judgement), Fault> {
        let compiling = async { Ok(self.compile(&problem, source).await?) };
        let preparing = async {
            self.prepare(problem.clone())
                .await
                .inspect(|it| self.open_cells_early(it.cases.len()))
        };
        let (compiled, prepared) = tokio::try_join!(compiling, preparing)?;
        let judgement = self.test(&prepared, compiled, skipping, progress).await?;
        Ok((prepared, judgement))
    }

    pub async fn judge(
        &self,
        prepared: &Prepared,
        source: &Source,
        skipping: Skipping,
    ) -> Result<Judgement, Fault> {
        self.test(
            prepared,
            self.compile(&prepared.problem, source).await?,
            skipping,
            &|_, _| {},
        )
        .await
    }

    pub async fn test(
        &self,
        prepared: &Prepared,
        compiled: Result<Solution, CompileError>,
        skipping: Skipping,
        progress: Progress<'_>,
    ) -> Result<Judgement, Fault> {
        let mut tests = match &compiled {
            Ok(solution) => {
                self.run_tests(prepared, solution, skipping, progress)
                    .await?
            }
            Err(_) => prepared.cases.iter().map(TestResult::skipped).collect(),
        };
        // Who stops at the first failure wants only the verdict.
        if let (Ok(solution), true) = (&compiled, skipping != Skipping::AfterFailure) {
            for (detail, case) in tests
                .iter_mut()
                .zip(&prepared.cases)
                .filter_map(|(test, case)| Some((test.detail.as_mut()?, case)))
            {
                self.trace(prepared, &solution.source, case, &mut detail.reason)
                    .await?;
            }
        }
        Ok(Judgement {
            problem: prepared.problem.clone(),
            sandbox: self.builder.sandbox,
            toolchain: self.builder.toolchain.version.clone(),
            compile_error: compiled.as_ref().err().map(|error| error.0.clone()),
            scores: score::points(&prepared.problem.groups, &tests),
            tests,
            solution: compiled.ok(),
        })
    }

    async fn run_tests(
        &self,
        prepared: &Prepared,
        solution: &Solution,
        skipping: Skipping,
        progress: Progress<'_>,
    ) -> Result<Vec<TestResult>, Fault> {
        let cases = &prepared.cases;
        let groups = &prepared.problem.groups;
        let board = Mutex::new(Scoreboard::new(groups, skipping));
        let board = || {
            board
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner)
        };
        let muted = &printing::Muted::new();
        let attempt = |position: usize| async move {
            let case = &cases[position];
            if board().can_skip(position, case.group) {
                return Ok((position, None));
            }
            let trial = self
                .trial_apart_from_prints(prepared, solution, muted, case)
                .await?;
            board().record(position, case.group, trial.verdict, trial.credit);
            Ok::<_, Fault>((position, Some(trial)))
        };
        let mut tests: Vec<TestResult> = cases.iter().map(TestResult::skipped).collect();
        let mut detailed: [Vec<usize>; 2] = Default::default();
        let mut running = stream::iter(0..cases.len())
            .map(attempt)
            .buffer_unordered(self.jobs)
            .enumerate();
        while let Some((done, finished)) = running.next().await {
            progress(done + 1, cases.len());
            let (position, Some(trial)) = finished? else {
                continue;
            };
            let test = &mut tests[position];
            (test.verdict, test.credit, test.cpu, test.memory) =
                (trial.verdict, trial.credit, trial.cpu, trial.memory);
            // The earliest failures keep their details, whichever finished first.
            let kept = &mut detailed[usize::from(test.is_public)];
            let rank = kept.partition_point(|earlier| *earlier < position);
            if trial.verdict != Verdict::Accepted && rank < DETAILED_FAILURES {
                test.detail = Some(Box::new(Detail::of(
                    &prepared.problem,
                    &cases[position],
                    &trial,
                )?));
                kept.insert(rank, position);
                kept.drain(DETAILED_FAILURES.min(kept.len())..)
                    .for_each(|displaced| tests[displaced].detail = None);
            }
        }
        // Tests that were already running when a limit broke are dropped too, so the report does not depend on `jobs`.
        let mut board = Scoreboard::new(groups, skipping);
        for (position, test) in tests.iter_mut().enumerate() {
            if board.can_skip(position, test.group) {
                *test = TestResult::skipped(&cases[position])
            } else {
                board.record(position, test.group, test.verdict, test.credit)
            }
        }
        Ok(tests)
    }
}
