//! Runs a test a second time under the address sanitizer.
//!
//! The plain run has the real limits, and gives the verdict. The second run has ample limits, and
//! only a memory error in it counts. So the sanitizer's own needs never cost a point.

use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_problem::{Fault, Limits, Verdict};

use super::context::Exercise;
use super::kinds;
use super::solution::{BuildRequest, Runnable};
use super::trial::Trial;
use crate::build::Variant;
use crate::suite::Case;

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

/// Gives `case` its second run, if the problem asks for one.
pub async fn check_case(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    case: &Case,
    plain: Trial,
) -> Result<Trial, Fault> {
    let problem = exercise.problem();
    if !problem.build.sanitize || !is_worthwhile(&plain) {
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
            let limits = ample(problem.limits_of(case.group));
            let sanitized = kinds::trial(exercise, executable, case, &limits).await?;
            Ok(combined(plain, sanitized))
        }
        Err(error) => Ok(Trial::does_not_compile(error.clone().into())),
    }
}
