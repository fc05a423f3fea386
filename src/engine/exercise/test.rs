//! A test of any kind, as the judge schedules it.

use rjudge_problem::{Check, Fault, GroupId, Problem};

use super::context::Exercise;
use super::detail::Detail;
use super::printing::trial_apart_from_prints;
use super::rust_suite::{RustSuite, RustTest};
use super::solution::{BuildRequest, Runnable, Solution};
use super::trace::trace;
use super::trial::{Reason, Trial};
use super::{kinds, library, reference, sanitizing};
use crate::build::Variant;
use crate::run::Failure;
use crate::suite::{Case, Origin};

const WAS_WAITING: &str = "A hidden test was waiting, not computing. Look for a deadlock, a long sleep, or a read that never ends.";
const FAILED_LATER: &str = "A hidden test passed at first, and failed when it was run again. Look for a race between threads.";

#[derive(Clone, Copy)]
pub enum Test<'a> {
    /// An input with its expected answer.
    Case(&'a Case),
    /// A check that is written in Rust.
    Rust(&'a RustTest, &'a RustSuite),
}

/// The problem's tests in their order, which has the public ones first.
pub async fn tests(exercise: Exercise<'_>) -> Result<Vec<Test<'_>>, Fault> {
    let (suite, cases) = tokio::try_join!(kinds::rust_suite(exercise), reference::cases(exercise))?;
    let in_rust = suite.tests.iter().map(|test| Test::Rust(test, suite));
    let mut tests: Vec<Test> = in_rust.chain(cases.iter().map(Test::Case)).collect();
    tests.sort_by_key(|test| !test.is_public());
    Ok(tests)
}

impl<'a> Test<'a> {
    pub fn is_public(self) -> bool {
        match self {
            Self::Case(case) => case.is_public,
            Self::Rust(test, suite) => suite.entries[test.entry].is_public,
        }
    }

    pub fn group(self) -> Option<GroupId> {
        match self {
            Self::Case(case) => case.group,
            Self::Rust(test, suite) => suite.entries[test.entry].group,
        }
    }

    /// The block of generated tests that it is in, if they all earn as much as one written test.
    pub fn weighed_block(self, problem: &Problem) -> Option<usize> {
        match self.case()?.origin {
            Origin::Generated { block, .. } if problem.generated[block].weighs_as_one => {
                Some(block)
            }
            _ => None,
        }
    }

    pub fn case(self) -> Option<&'a Case> {
        match self {
            Self::Case(case) => Some(case),
            Self::Rust(..) => None,
        }
    }

    /// Its own name if it has one, and whether students may see that.
    pub fn name(self) -> Option<(&'a str, bool)> {
        match self {
            Self::Case(_) => None,
            Self::Rust(test, suite) => Some((
                &test.name,
                self.is_public() || suite.entries[test.entry].shows_names,
            )),
        }
    }

    pub async fn run(self, exercise: Exercise<'_>, solution: &Solution) -> Result<Trial, Fault> {
        match (self, &solution.runnable) {
            (Self::Case(case), Ok(runnable)) => {
                let plain = trial_apart_from_prints(exercise, runnable, case).await?;
                Box::pin(with_sanitizer(exercise, runnable, case, plain)).await
            }
            (Self::Case(_), Err(error)) => Ok(Trial::does_not_compile(error.clone().into())),
            (Self::Rust(test, suite), _) => {
                library::trial(exercise, solution.batches[test.batch].as_ref(), test, suite).await
            }
        }
    }

    /// What a student may be told of a failed hidden test, beyond its verdict.
    pub fn hint(self, problem: &Problem, trial: &Trial) -> Option<String> {
        match (self, &trial.reason) {
            (Self::Rust(..), Reason::DoesNotCompile(refused)) => {
                Some(library::hint(problem, refused))
            }
            // What a case runs holds nothing hidden: it is the student's code and a public driver.
            (Self::Case(_), Reason::DoesNotCompile(refused)) => Some(refused.error.to_string()),
            (Self::Rust(test, suite), Reason::Message(why))
                if matches!(suite.entries[test.entry].check, Check::Catches { .. }) =>
            {
                Some(why.clone())
            }
            (_, Reason::Run(Failure::Idle(_) | Failure::Deadlock { .. })) => {
                Some(WAS_WAITING.to_owned())
            }
            (_, Reason::Run(Failure::MemoryError(error))) => {
                Some(format!("A hidden test {}.", error.kind))
            }
            _ if trial.earlier_passes > 0 => Some(FAILED_LATER.to_owned()),
            _ => None,
        }
    }

    /// Finds the student's own line for a panic inside a library, at the cost of another build.
    pub async fn trace(
        self,
        exercise: Exercise<'_>,
        solution: &Solution,
        trial: &mut Trial,
    ) -> Result<(), Fault> {
        match (self, &solution.runnable) {
            (Self::Case(case), Ok(runnable)) => {
                trace(exercise, &runnable.source, case, trial).await
            }
            _ => Ok(()),
        }
    }

    pub fn detail(self, problem: &Problem, trial: &Trial) -> Result<Detail, Fault> {
        match self {
            Self::Case(case) => Ok(Detail::of(problem, case, trial)?),
            Self::Rust(test, suite) => {
                library::detail(problem, test, &suite.entries[test.entry], trial)
            }
        }
    }
}

/// Gives `case` its run under the sanitizer, if the problem asks for one.
async fn with_sanitizer(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    case: &Case,
    plain: Trial,
) -> Result<Trial, Fault> {
    let problem = exercise.problem();
    if !problem.build.sanitize || !sanitizing::is_worthwhile(&plain) {
        return Ok(plain);
    }
    let build = || async {
        let request = BuildRequest {
            variant: Variant::Sanitized,
            ..BuildRequest::of_own_code(&runnable.source)
        };
        kinds::build(exercise, request).await
    };
    match runnable.sanitized.get_or_try_init(build).await? {
        Ok(executable) => {
            let limits = sanitizing::ample(problem.limits_of(case.group));
            let sanitized = kinds::trial(exercise, executable, case, &limits).await?;
            Ok(sanitizing::combined(plain, sanitized))
        }
        Err(error) => Ok(Trial::does_not_compile(error.clone().into())),
    }
}
