//! The one place where measurements become a verdict. Pure.

use std::time::Duration;

use crate::base::{Bytes, shorten};
use crate::problem::{Limits, Verdict};
use crate::sandbox::{Ending, MAX_THREADS, Outcome, Stop};

/// How the reason starts when a panic names no line of the solution.
pub const IN_LIBRARY: &str = "it panicked inside the standard library (";
const STACK_OVERFLOW: &str = "the stack overflowed; look for recursion that is endless or too deep";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub verdict: Verdict,
    pub reason: String,
}

/// How long a solution may sleep or wait.
pub fn idle_limit(limits: &Limits) -> Duration {
    2 * limits.time + Duration::from_secs(1)
}

/// How a run failed, whatever its answer was. Limits come before signals, as breaking one often causes a signal.
pub fn failure(outcome: &Outcome, written: Bytes, limits: &Limits) -> Option<Failure> {
    let log = outcome.log_text();
    let aborted_with =
        |words: &str| outcome.ending == Ending::Signalled(libc::SIGABRT) && log.contains(words);
    // The stack may grow to the memory limit. Past it the kernel sends a bare SIGSEGV, as `std` cannot read its memory map.
    let filled_stack = outcome.ending == Ending::Stopped(Stop::Memory { mostly_stack: true })
        || (outcome.ending == Ending::Signalled(libc::SIGSEGV)
            && outcome.memory.0 >= limits.memory.0 / 10 * 9);
    let (verdict, reason) = match outcome.ending {
        _ if filled_stack => (Verdict::MemoryLimit, format!("{STACK_OVERFLOW} (the limit is {})", limits.memory)),
        _ if outcome.memory > limits.memory || matches!(outcome.ending, Ending::Stopped(Stop::Memory { .. })) => {
            (Verdict::MemoryLimit, format!("it used more than the limit of {} of memory", limits.memory))
        }
        _ if aborted_with("memory allocation of") => {
            (Verdict::MemoryLimit, format!("it asked for far more than the limit of {} of memory", limits.memory))
        }
        _ if written > limits.output => {
            (Verdict::OutputLimit, format!("it wrote more than the limit of {}", limits.output))
        }
        _ if outcome.cpu > limits.time || outcome.ending == Ending::Stopped(Stop::Cpu) => {
            (Verdict::TimeLimit, format!("it used more than the limit of {:?} of CPU time", limits.time))
        }
        Ending::Stopped(Stop::Threads) => {
            (Verdict::RuntimeError, format!("it had more than the limit of {MAX_THREADS} threads"))
        }
        Ending::Stopped(_) => {
            (Verdict::TimeLimit, format!("it slept or waited for more than {:?}", idle_limit(limits)))
        }
        Ending::Exited(0) => return None,
        Ending::Signalled(libc::SIGSYS) => (
            Verdict::ForbiddenCall,
            "it tried to start or signal a process, or to use the network, which the sandbox forbids".into(),
        ),
        _ if aborted_with("has overflowed its stack") => {
            (Verdict::RuntimeError, format!("in a thread, {STACK_OVERFLOW}"))
        }
        ending => (Verdict::RuntimeError, split_panic(&log).1.unwrap_or_else(|| describe(ending))),
    };
    Some(Failure { verdict, reason })
}

fn describe(ending: Ending) -> String {
    match ending {
        Ending::Signalled(libc::SIGSEGV | libc::SIGBUS) => {
            "it touched memory that is not its own (a segmentation fault)".into()
        }
        Ending::Signalled(libc::SIGABRT) => "it aborted".into(),
        Ending::Signalled(signal) => format!("it was ended by signal {signal}"),
        Ending::Exited(status) => format!("it exited with status {status}"),
        Ending::Stopped(_) => "it was stopped".into(),
    }
}

/// A log without the runtime's notes, and the first panic in it, on one line if its message is.
pub fn split_panic(log: &str) -> (&str, Option<String>) {
    let header = log
        .match_indices("\nthread '")
        .map(|(at, _)| at)
        .find(|at| {
            log[at + 1..]
                .lines()
                .next()
                .is_some_and(|l| l.contains(" panicked at "))
        });
    let Some((at, (_, rest))) =
        header.and_then(|at| Some((at, log[at..].split_once(" panicked at ")?)))
    else {
        return (log, None);
    };
    let (place, message) = rest.split_once(":\n").unwrap_or((rest, ""));
    let message = ["\nnote: run with `RUST_BACKTRACE", "\nthread '"]
        .iter()
        .fold(message, |text, end| text.split(end).next().unwrap_or(text));
    let start = match place
        .split_once("/library/")
        .filter(|_| place.starts_with('/'))
    {
        Some((_, inside)) => format!("{IN_LIBRARY}{inside})"),
        None => format!("it panicked at {place}"),
    };
    (
        &log[..at],
        Some(format!("{start}: {}", shorten(message.trim_end(), 1000))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        time: Duration::from_secs(1),
        memory: Bytes::mib(64),
        output: Bytes(10),
        compile_time: Duration::ZERO,
    };

    fn judged(
        ending: Ending,
        milliseconds: u64,
        mebibytes: u64,
        written: u64,
        log: &str,
    ) -> Option<Failure> {
        let outcome = Outcome {
            ending,
            cpu: Duration::from_millis(milliseconds),
            memory: Bytes::mib(mebibytes),
            log: log.into(),
            waited_for_processor: Duration::ZERO,
            refused_file: None,
        };
        failure(&outcome, Bytes(written), &LIMITS)
    }

    #[test]
    fn limits_come_before_signals_and_meeting_one_is_allowed() {
        let verdict = |ending, ms, mib, written| {
            judged(ending, ms, mib, written, "").map(|failure| failure.verdict)
        };
        assert_eq!(verdict(Ending::Exited(0), 1000, 64, 10), None);
        assert_eq!(
            verdict(Ending::Exited(0), 1001, 1, 0),
            Some(Verdict::TimeLimit)
        );
        assert_eq!(
            verdict(Ending::Signalled(libc::SIGABRT), 1001, 65, 0),
            Some(Verdict::MemoryLimit)
        );
        assert_eq!(
            verdict(Ending::Signalled(libc::SIGXFSZ), 1, 1, 11),
            Some(Verdict::OutputLimit)
        );
        assert_eq!(
            verdict(Ending::Signalled(libc::SIGSEGV), 1, 1, 0),
            Some(Verdict::RuntimeError)
        );
        assert_eq!(
            verdict(Ending::Signalled(libc::SIGSEGV), 1, 63, 0),
            Some(Verdict::MemoryLimit)
        );
    }

    #[test]
    fn a_panic_is_lifted_out_of_the_log() {
        let log = "debug\n\nthread 'main' (77) panicked at a.rs:3:9:\nboom\nnote: run with `RUST_BACKTRACE=1` to see\n";
        assert_eq!(
            judged(Ending::Exited(101), 1, 1, 0, log).unwrap().reason,
            "it panicked at a.rs:3:9: boom"
        );
        assert_eq!(split_panic(log).0, "debug\n");
    }
}
