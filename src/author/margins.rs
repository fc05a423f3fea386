//! How narrowly a right solution passes, or a wrong one fails. Pure.

use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_engine::judge::{Judgement, TestResult};
use rjudge_engine::report::human::duration;
use rjudge_problem::{Limits, Verdict};

/// A right solution should use no more than this share of a limit.
const SAFE_SHARE: f64 = 0.5;
/// A solution meant to time out should not finish within this many times the limit.
const SAFE_EXCESS: f64 = 1.4;
/// The suggested time limit is at least this many times the slowest right run.
const HEADROOM: u32 = 3;
/// A wrong solution is barely caught when it fails at most this share of the tests.
const FEW_CATCHES: f64 = 0.05;

pub fn slowest(judgement: &Judgement) -> Duration {
    judgement
        .tests
        .iter()
        .map(|test| test.cpu)
        .max()
        .unwrap_or_default()
}

pub fn largest(judgement: &Judgement) -> Bytes {
    judgement
        .tests
        .iter()
        .map(|test| test.memory)
        .max()
        .unwrap_or_default()
}

/// The first of 100, 200, 500, 1000, 2000 … milliseconds that leaves headroom.
pub fn suggested_limit(slowest_ms: f64) -> f64 {
    let steps = (2..7).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(power)));
    let needed = slowest_ms * f64::from(HEADROOM);
    steps
        .into_iter()
        .find(|limit| *limit >= needed)
        .unwrap_or(needed)
}

/// A warning if a right solution needs so much of a limit that another machine may fail it.
pub fn near_a_limit(name: &str, judgement: &Judgement) -> Option<String> {
    judgement.tests.iter().find_map(|test| {
        let alike = || judgement.tests.iter().filter(|it| it.group == test.group);
        let limits = judgement.problem.limits_of(test.group);
        share_warning(name, test.cpu, test.memory, limits).and_then(|_| {
            let time = alike().map(|it| it.cpu).max()?;
            share_warning(name, time, alike().map(|it| it.memory).max()?, limits)
        })
    })
}

fn share_warning(name: &str, time: Duration, memory: Bytes, limits: &Limits) -> Option<String> {
    if time > limits.time.mul_f64(SAFE_SHARE) {
        let [time, limit] = [time, limits.time].map(|time| time.as_secs_f64() * 1e3);
        return Some(format!(
            "{name} takes {} of the time limit of {}, so a slower machine would fail it; set `time = \"{}ms\"`",
            duration(time),
            duration(limit),
            suggested_limit(time)
        ));
    }
    (memory.0 as f64 > limits.memory.0 as f64 * SAFE_SHARE).then(|| {
        format!(
            "{name} uses {memory} of the memory limit of {}; raise the limit to twice that use",
            limits.memory
        )
    })
}

/// A warning if a wrong solution would pass on a faster machine, or with slightly fewer tests.
pub fn barely_caught(name: &str, judgement: &Judgement) -> Option<String> {
    let tests = &judgement.tests;
    let has_failed =
        |test: &&TestResult| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped);
    let failed: Vec<&TestResult> = tests.iter().filter(has_failed).collect();
    let share = |test: &&TestResult| {
        test.cpu
            .div_duration_f64(judgement.problem.limits_of(test.group).time)
    };
    let is_just_too_slow = |test: &&TestResult| {
        test.verdict == Verdict::TimeLimit && 1.0 < share(test) && share(test) < SAFE_EXCESS
    };
    if failed.iter().all(is_just_too_slow) {
        let excess = 100.0 * (failed.iter().map(share).fold(0.0, f64::max) - 1.0);
        return Some(format!(
            "{name} exceeds the time limit by only {excess:.0}%, so a faster machine would accept it; \
             add a larger test"
        ));
    }
    // Tests that were skipped might have caught it too.
    if tests.iter().any(|test| test.verdict == Verdict::Skipped) {
        return None;
    }
    let total = tests.len();
    let passed = total - failed.len();
    let opening = format!("{name} is wrong, yet passes {passed} of {total} tests");
    if failed.iter().all(|test| test.is_public) && tests.iter().any(|test| !test.is_public) {
        return Some(format!(
            "{opening}: only examples catch it; add hidden tests that do"
        ));
    }
    // A test in Rust is written for one mistake, so one that catches it is enough.
    let is_caught_in_rust = failed.iter().any(|test| test.name.is_some());
    if is_caught_in_rust || failed.len() as f64 > FEW_CATCHES * total as f64 {
        return None;
    }
    let count = failed.len();
    let verb = if count == 1 { "catches" } else { "catch" };
    let detail = judgement
        .first_failure()
        .and_then(|(_, test)| test.detail.as_ref());
    let model = detail.map(|it| it.source.clone()).unwrap_or_default();
    Some(format!(
        "{opening}: only {count} {verb} it; add more like {model}"
    ))
}
