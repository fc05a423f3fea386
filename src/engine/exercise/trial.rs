//! What came of running a solution on one case.

use std::fmt;
use std::time::Duration;

use rjudge_base::{Bytes, Location, shorten};
use rjudge_problem::Verdict;
use rjudge_problem::compare::TextMismatch;

use crate::build::Refused;
use crate::run::{Blob, Execution, Failure, MemoryError, Panic};

const MAX_MESSAGE_CHARS: usize = 2000;
/// Less than this cannot have taken noticeable time to print.
const HEAVY_LOG_BYTES: usize = 8 << 10;

/// Why a trial got its verdict.
#[derive(Clone, Debug, Default)]
pub enum Reason {
    #[default]
    None,
    /// The run itself failed.
    Run(Failure),
    /// The comparison found this difference from the expected answer.
    Difference(String),
    /// These are the words of a checker, an interactor or the judge.
    Message(String),
    /// A `#[test]` panicked in its own code, with this message.
    Assertion {
        location: Option<Location>,
        message: String,
    },
    DoesNotCompile(Box<Refused>),
}

impl Reason {
    pub fn message(text: &str) -> Self {
        Self::Message(shorten(text.trim(), MAX_MESSAGE_CHARS))
    }

    pub fn memory_error(&self) -> Option<&MemoryError> {
        match self {
            Self::Run(Failure::MemoryError(error)) => Some(error),
            _ => None,
        }
    }

    pub fn panic(&self) -> Option<&Panic> {
        match self {
            Self::Run(Failure::Panic(panic)) => Some(panic),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Run(failure) => failure.fmt(f),
            Self::Difference(text) | Self::Message(text) => f.write_str(text),
            Self::Assertion { message, .. } => f.write_str(&shorten(message, MAX_MESSAGE_CHARS)),
            Self::DoesNotCompile(refused) => refused.error.fmt(f),
        }
    }
}

/// What an answer is worth.
#[derive(Default)]
pub struct Assessment {
    /// This is from 0 to 1, or more in a group that has `test-points`.
    pub credit: f64,
    /// Whether the answer is accepted even if it has less than full credit.
    pub is_accepted: bool,
    pub reason: Reason,
    pub mismatch: Option<TextMismatch>,
    /// This is set when the answer is too large or too broken to be called wrong.
    pub verdict: Option<Verdict>,
}

impl Assessment {
    pub fn new(credit: f64, message: &str) -> Self {
        Self {
            credit,
            reason: Reason::message(message),
            ..Self::default()
        }
    }

    /// What a checker or an interactor, which `what` names, decided.
    pub fn by_helper(what: &str, credit: f64, message: &str) -> Self {
        if message.is_empty() && credit < 1.0 {
            return Self::new(credit, &format!("the {what} rejected it"));
        }
        Self::new(credit, message)
    }

    /// The outcome of a comparison, which found `difference` if the answer is wrong.
    pub fn of(difference: Option<&str>) -> Self {
        match difference {
            Some(how) => Self {
                reason: Reason::Difference(shorten(how.trim(), MAX_MESSAGE_CHARS)),
                ..Self::default()
            },
            None => Self {
                credit: 1.0,
                ..Self::default()
            },
        }
    }
}

pub struct Trial {
    pub verdict: Verdict,
    pub credit: f64,
    pub cpu: Duration,
    pub memory: Bytes,
    pub reason: Reason,
    pub log: String,
    pub actual: Option<Blob>,
    pub mismatch: Option<TextMismatch>,
    pub dialogue: Option<String>,
    /// Whether it ran out of time after printing enough for that to have mattered.
    pub is_slowed_by_prints: bool,
    pub refused_file: Option<String>,
    /// How many runs of a repeated test passed before this one.
    pub earlier_passes: u32,
}

impl Trial {
    /// A result that the compiler alone decided.
    pub fn without_run(verdict: Verdict, reason: Reason) -> Self {
        let credit = f64::from(verdict == Verdict::Accepted);
        let assessment = Assessment {
            is_accepted: false,
            credit,
            reason,
            mismatch: None,
            verdict: Some(verdict),
        };
        Self::new(Execution::unmeasured(), Some(assessment))
    }

    pub fn does_not_compile(refused: Refused) -> Self {
        Self::without_run(
            Verdict::CompileError,
            Reason::DoesNotCompile(Box::new(refused)),
        )
    }

    /// With no assessment, the execution's own failure stands.
    pub fn new(execution: Execution, assessment: Option<Assessment>) -> Self {
        let is_usable = assessment.as_ref().is_some_and(|it| it.verdict.is_none());
        let failed = execution.failure.map(|failure| Assessment {
            verdict: Some(failure.verdict()),
            reason: Reason::Run(failure),
            ..Assessment::default()
        });
        let Assessment {
            credit,
            is_accepted,
            reason,
            mismatch,
            verdict,
        } = assessment.or(failed).unwrap_or_default();
        let by_credit = if credit < 1.0 && !is_accepted {
            Verdict::WrongAnswer
        } else {
            Verdict::Accepted
        };
        Self {
            verdict: verdict.unwrap_or(by_credit),
            is_slowed_by_prints: verdict == Some(Verdict::TimeLimit)
                && execution.log.len() >= HEAVY_LOG_BYTES,
            credit,
            cpu: execution.cpu,
            memory: execution.memory,
            reason,
            log: execution.log,
            refused_file: execution.refused_file,
            actual: execution.answers.first().filter(|_| is_usable).cloned(),
            mismatch,
            dialogue: None,
            earlier_passes: 0,
        }
    }
}
