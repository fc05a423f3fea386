//! The verdicts. They are here because a problem file names those of its known solutions.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The result of a test, or of a whole solution.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The answer is right, within the limits.
    Accepted,
    /// The answer is not right, or earns only part of the credit.
    WrongAnswer,
    /// It used too much CPU time, or sat idle too long.
    TimeLimit,
    /// It used too much memory, or asked for more than exists.
    MemoryLimit,
    /// It wrote too much.
    OutputLimit,
    /// It panicked, crashed or exited with a failing status.
    RuntimeError,
    /// It tried something that the sandbox forbids.
    ForbiddenCall,
    /// It does not compile, or does not have the required signature.
    CompileError,
    /// The judge or its host failed. This says nothing of the solution.
    JudgeError,
    /// The test was not run, as it could no longer change the score.
    Skipped,
    /// It uses something that the problem's rules forbid, or fails a check that they require.
    RuleViolation,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
