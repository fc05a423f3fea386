//! Runs a test a second time under the address sanitizer.
//!
//! The plain run has the real limits, and gives the verdict. The second run has ample limits, and
//! only a memory error in it counts. So the sanitizer's own needs never cost a point.

use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_problem::{Limits, Verdict};

use super::trial::Trial;

/// How many times the usual stack a sanitized test gets.
pub const STACK_FACTOR: u64 = 8;

pub fn ample(limits: &Limits) -> Limits {
    Limits {
        time: 20 * limits.time + Duration::from_secs(1),
        memory: Bytes(8 * limits.memory.0 + Bytes::mib(256).0),
        ..*limits
    }
}

/// A run that passed a limit would only do so again, and more slowly.
pub fn is_worthwhile(plain: &Trial) -> bool {
    [
        Verdict::Accepted,
        Verdict::WrongAnswer,
        Verdict::RuntimeError,
    ]
    .contains(&plain.verdict)
}

/// The result of a test that has had both runs.
pub fn combined(plain: Trial, sanitized: Trial) -> Trial {
    if sanitized.reason.memory_error().is_none() {
        return plain;
    }
    Trial {
        verdict: sanitized.verdict,
        credit: 0.0,
        reason: sanitized.reason,
        actual: None,
        mismatch: None,
        ..plain
    }
}
