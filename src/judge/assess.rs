//! One trial: runs a solution on a case and decides what its answer is worth.

use std::time::Duration;

use super::blob::Blob;
use super::execute::{Execution, HELPER_LIMITS};
use super::prepared::ReadyHelper;
use super::suite::Case;
use super::{Engine, Fault, Prepared};
use crate::base::{Bytes, HostError, shorten};
use crate::build::Executable;
use crate::compare::{Comparison, TextMismatch};
use crate::problem::{Interface, Limits, Problem, Verdict};
use crate::value::wire::{self, Undecodable};
use crate::value::{Input, Type, Value};

/// Longer texts are compared on another thread, so that they do not hold up the other tests.
const QUICK_COMPARISON: Bytes = Bytes::kib(64);
const MAX_MESSAGE_CHARS: usize = 2000;

#[derive(Default)]
pub struct Assessment {
    /// From 0 to 1.
    pub credit: f64,
    pub reason: String,
    pub mismatch: Option<TextMismatch>,
    /// Set when the answer is too large or too broken to be called wrong.
    pub verdict: Option<Verdict>,
}

impl Assessment {
    pub fn new(credit: f64, reason: &str) -> Self {
        Self {
            credit,
            reason: shorten(reason.trim(), MAX_MESSAGE_CHARS),
            ..Self::default()
        }
    }

    fn of(difference: Option<String>) -> Self {
        difference.map_or_else(|| Self::new(1.0, ""), |how| Self::new(0.0, &how))
    }
}

pub struct Trial {
    pub verdict: Verdict,
    pub credit: f64,
    pub cpu: Duration,
    pub memory: Bytes,
    pub reason: String,
    pub log: String,
    pub actual: Option<Blob>,
    pub mismatch: Option<TextMismatch>,
    pub dialogue: Option<String>,
}

impl Trial {
    /// With no assessment, the execution's own failure stands.
    pub fn new(execution: Execution, assessment: Option<Assessment>) -> Self {
        let actual = execution
            .answers
            .first()
            .filter(|_| assessment.as_ref().is_some_and(|it| it.verdict.is_none()))
            .cloned();
        let failed = execution.failure.map(|it| Assessment {
            reason: it.reason,
            verdict: Some(it.verdict),
            ..Assessment::default()
        });
        let Assessment {
            credit,
            reason,
            mismatch,
            verdict,
        } = assessment.or(failed).unwrap_or_default();
        let verdict = verdict.unwrap_or(if credit < 1.0 {
            Verdict::WrongAnswer
        } else {
            Verdict::Accepted
        });
        Self {
            verdict,
            credit,
            cpu: execution.cpu,
            memory: execution.memory,
            reason,
            log: execution.log,
            actual,
            mismatch,
            dialogue: None,
        }
    }
}

impl Case {
    pub fn values(&self, problem: &Problem) -> Result<Input, HostError> {
        let values = problem
            .interface
            .load_input(problem.domain_of(self.group), &self.input.bytes()?);
        values.map_err(|why| {
            HostError(format!(
                "cannot read a test back: {why}; run `rjudge verify` on the problem"
            ))
        })
    }

    /// Decodes the input only where the type depends on it.
    pub(super) fn answer_type(&self, problem: &Problem) -> Result<Type, HostError> {
        let input = if problem.interface.is_design() {
            self.values(problem)?
        } else {
            Vec::new()
        };
        Ok(problem.interface.answer_type(&input))
    }

    /// The inputs as a checker or an interactor takes them.
    pub(super) fn arguments(&self, problem: &Problem) -> Result<Vec<u8>, HostError> {
        match problem.interface {
            Interface::Function { .. } => Ok(self.input.bytes()?),
            _ => Ok(wire::encode_input(
                &problem.interface.params(),
                &self.values(problem)?,
            )),
        }
    }
}

impl Engine {
    pub(super) async fn trial(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        case: &Case,
    ) -> Result<Trial, Fault> {
        self.trial_within(prepared, executable, case, &prepared.problem.limits)
            .await
    }

    pub(super) async fn trial_within(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        case: &Case,
        limits: &Limits,
    ) -> Result<Trial, Fault> {
        if let Some(interactor) = &prepared.interactor {
            return self
                .interact(prepared, interactor, executable, case, limits)
                .await;
        }
        let execution = self.execute(executable, &case.input, limits).await?;
        let assessment = match execution.answer() {
            Ok(actual) => Some(self.assess(prepared, case, actual).await?),
            Err(_) => None,
        };
        Ok(Trial::new(execution, assessment))
    }

    pub(super) async fn assess(
        &self,
        prepared: &Prepared,
        case: &Case,
        actual: &Blob,
    ) -> Result<Assessment, Fault> {
        let problem = &prepared.problem;
        let comparison = case
            .written(problem)
            .and_then(|test| test.comparison)
            .unwrap_or(problem.comparison);
        let checker = match (&prepared.checker, problem.interface.function()) {
            (
                Some(ReadyHelper::Foreign {
                    program,
                    protocol,
                    args,
                }),
                _,
            ) => {
                let _slot = self.slots.acquire().await;
                return self
                    .foreign_check(prepared, program, *protocol, args, case, actual)
                    .await;
            }
            (Some(ReadyHelper::Rust(checker)), _) => Some(checker),
            (None, Some(_)) => None,
            (None, None) => {
                return compare_texts(comparison, case.expected.clone(), actual.clone()).await;
            }
        };
        let ty = case.answer_type(problem)?;
        let expected = case.expected.bytes()?;
        let actual = actual.bytes()?;
        if checker.is_none() && expected == actual && !ty.contains(&|inner| *inner == Type::Float) {
            return Ok(Assessment::of(None));
        }
        let too_large = format!(
            "its answer has more than the limit of {} values",
            wire::MAX_PARTS
        );
        let expected = problem
            .interface
            .load_answer(&ty, &expected)
            .map_err(|_| prepared.broken("the reference cannot be used", &too_large, true))?;
        let unusable = |verdict: Verdict, reason: &str| {
            Ok(Assessment {
                verdict: Some(verdict),
                ..Assessment::new(0.0, reason)
            })
        };
        let actual = match problem.interface.load_answer(&ty, &actual) {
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
            return Ok(Assessment::of(comparison.values(&ty, &expected, &actual)));
        };
        let arguments = [
            case.arguments(problem)?,
            wire::encode_value(&ty, &expected),
            wire::encode_value(&ty, &actual),
        ]
        .concat();
        decision(
            prepared,
            "checker",
            &self
                .execute(checker, &arguments.into(), &HELPER_LIMITS)
                .await?,
            case,
        )
    }
}

async fn compare_texts(
    comparison: Comparison,
    expected: Blob,
    actual: Blob,
) -> Result<Assessment, Fault> {
    let is_quick = expected.len() + actual.len() <= QUICK_COMPARISON.0;
    let compare = move || comparison.texts(expected.reader(), actual.reader());
    let mismatch = if is_quick {
        compare()
    } else {
        tokio::task::spawn_blocking(compare)
            .await
            .map_err(std::io::Error::other)?
    }?;
    let assessment = Assessment::of(mismatch.as_ref().map(|it| it.how.clone()));
    Ok(Assessment {
        mismatch,
        ..assessment
    })
}

/// What a Rust checker or interactor decided. If it could not, the problem is at fault.
pub fn decision(
    prepared: &Prepared,
    what: &str,
    execution: &Execution,
    case: &Case,
) -> Result<Assessment, Fault> {
    let broken = |why: &str| {
        prepared.broken(
            &format!("the {what} failed, which is the problem's fault"),
            &format!("{}: {why}", case.source(&prepared.problem)),
            case.is_public,
        )
    };
    let answer = execution
        .answer()
        .map_err(|failure| broken(&failure.reason))?
        .bytes()?;
    match wire::decode_value(&Type::Tuple(vec![Type::Float, Type::String]), &answer)
        .as_ref()
        .map(Value::items)
    {
        Ok([Value::Float(credit), Value::Str(message)]) if (0.0..=1.0).contains(&credit.0) => {
            Ok(Assessment::new(
                credit.0,
                &if message.is_empty() && credit.0 < 1.0 {
                    format!("the {what} rejected it")
                } else {
                    message.clone()
                },
            ))
        }
        _ => Err(broken("its credit is not between 0 and 1")),
    }
}
