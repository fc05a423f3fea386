//! The one place where measurements become a verdict. Pure.

use std::fmt;
use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_problem::{Limits, Verdict};
use rjudge_sandbox::{Ending, MAX_SCRATCH_ENTRIES, MAX_THREADS, Outcome, Stop};
use serde::{Deserialize, Serialize};

use super::memory_error::MemoryError;
use super::panic::Panic;
use crate::build::FileNames;

/// How a run failed, whatever its answer was. A variant for a limit holds that limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    StackOverflow(Bytes),
    Memory(Bytes),
    /// An allocation was so large that the kernel refused it at once.
    Allocation(Bytes),
    Output(Bytes),
    Cpu(Duration),
    Idle(Duration),
    /// An interactive solution and its interactor both waited.
    Deadlock {
        is_line_open: bool,
    },
    Threads,
    Processes(u32),
    MemoryError(MemoryError),
    /// It put too much in its scratch folder.
    Scratch,
    ForbiddenCall,
    ThreadStackOverflow,
    Panic(Panic),
    Signal(i32),
    Exit(i32),
    /// It exited with status 0 before it had answered.
    NoAnswer,
}

/// How long a solution may sleep or wait.
pub fn idle_limit(limits: &Limits) -> Duration {
    2 * limits.time + Duration::from_secs(1)
}

impl Failure {
    /// Limits are checked before signals, as breaking a limit often causes a signal.
    pub fn of(
        outcome: &Outcome,
        written: Bytes,
        limits: &Limits,
        names: &FileNames,
    ) -> Option<Self> {
        let log = outcome.log_text();
        let ending = outcome.ending;
        let aborted_with =
            |words: &str| ending == Ending::Signalled(libc::SIGABRT) && log.contains(words);
        // The stack may grow to the memory limit. Past it the kernel sends a bare SIGSEGV, because
        // `std` cannot read its memory map to recognise an overflow. Without a sandbox it can.
        // The watchdog may see the memory while the process aborts, when its stack cannot be measured.
        let is_ending = matches!(
            ending,
            Ending::Signalled(libc::SIGABRT) | Ending::Stopped(Stop::Memory { .. })
        );
        let has_overflowed = is_ending && log.contains("has overflowed its stack");
        let filled_stack = ending == Ending::Stopped(Stop::Memory { mostly_stack: true })
            || (has_overflowed && outcome.memory > limits.memory)
            || (ending == Ending::Signalled(libc::SIGSEGV)
                && outcome.memory.0 >= limits.memory.0 / 10 * 9);
        let panic_or =
            |other: Self| Panic::in_log(&log, names).map_or(other, |(panic, _)| Self::Panic(panic));
        Some(match ending {
            _ if filled_stack => Self::StackOverflow(limits.memory),
            _ if outcome.memory > limits.memory => Self::Memory(limits.memory),
            Ending::Stopped(Stop::Memory { .. }) => Self::Memory(limits.memory),
            _ if aborted_with("memory allocation of") => Self::Allocation(limits.memory),
            _ if written > limits.output => Self::Output(limits.output),
            _ if outcome.cpu > limits.time => Self::Cpu(limits.time),
            Ending::Stopped(Stop::Cpu) => Self::Cpu(limits.time),
            Ending::Stopped(Stop::Threads) => Self::Threads,
            Ending::Stopped(Stop::Processes(most)) => Self::Processes(most),
            Ending::Stopped(Stop::Scratch) => Self::Scratch,
            Ending::Stopped(Stop::Idle | Stop::Starved) => Self::Idle(idle_limit(limits)),
            Ending::Exited(0) => return None,
            Ending::Signalled(libc::SIGSYS) => Self::ForbiddenCall,
            _ if has_overflowed => Self::ThreadStackOverflow,
            Ending::Signalled(signal) => panic_or(Self::Signal(signal)),
            Ending::Exited(status) => panic_or(Self::Exit(status)),
        })
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::StackOverflow(_) | Self::Memory(_) | Self::Allocation(_) => Verdict::MemoryLimit,
            Self::Output(_) | Self::Scratch => Verdict::OutputLimit,
            Self::Cpu(_) | Self::Idle(_) | Self::Deadlock { .. } => Verdict::TimeLimit,
            Self::ForbiddenCall => Verdict::ForbiddenCall,
            Self::Threads
            | Self::Processes(_)
            | Self::MemoryError(_)
            | Self::ThreadStackOverflow
            | Self::Panic(_)
            | Self::Signal(_)
            | Self::Exit(_)
            | Self::NoAnswer => Verdict::RuntimeError,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const OVERFLOW: &str =
            "the stack overflowed; look for recursion that is endless or too deep";
        match self {
            Self::StackOverflow(limit) => write!(f, "{OVERFLOW} (the limit is {limit})"),
            Self::Memory(limit) => write!(f, "it used more than the limit of {limit} of memory"),
            Self::Allocation(limit) => write!(
                f,
                "it asked for far more than the limit of {limit} of memory"
            ),
            Self::Output(limit) => write!(f, "it wrote more than the limit of {limit}"),
            Self::Cpu(limit) => write!(f, "it used more than the limit of {limit:?} of CPU time"),
            Self::Idle(limit) => write!(f, "it slept or waited for more than {limit:?}"),
            Self::Deadlock { is_line_open: true } => f.write_str(
                "a deadlock: the judge is waiting for the end of your line; \
                 end it with a line break, and flush",
            ),
            Self::Deadlock {
                is_line_open: false,
            } => f.write_str(
                "a deadlock: your program and the judge both waited; \
                 flush stdout after each line, and read only what the judge sends",
            ),
            Self::Threads => write!(f, "it had more than the limit of {MAX_THREADS} threads"),
            Self::Processes(most) => write!(f, "it had more than the limit of {most} processes"),
            Self::MemoryError(error) => error.fmt(f),
            Self::Scratch => write!(
                f,
                "it wrote more than its folder may hold, or more than {MAX_SCRATCH_ENTRIES} files"
            ),
            Self::ForbiddenCall => f.write_str(
                "it tried to start or signal a process, or to use the network, \
                 which the sandbox forbids",
            ),
            Self::ThreadStackOverflow => write!(f, "in a thread, {OVERFLOW}"),
            Self::Panic(panic) => panic.fmt(f),
            Self::Signal(libc::SIGSEGV | libc::SIGBUS) => {
                f.write_str("it touched memory that is not its own (a segmentation fault)")
            }
            Self::Signal(libc::SIGABRT) => f.write_str("it aborted"),
            Self::Signal(signal) => write!(f, "it was ended by signal {signal}"),
            Self::Exit(status) => write!(f, "it exited with status {status}"),
            Self::NoAnswer => f.write_str("it exited without returning an answer"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        stack: None,
        time: Duration::from_secs(1),
        memory: Bytes::mib(64),
        output: Bytes(10),
        compile_time: Duration::ZERO,
    };

    fn verdict(ending: Ending, milliseconds: u64, mebibytes: u64, written: u64) -> Option<Verdict> {
        let outcome = Outcome {
            ending,
            cpu: Duration::from_millis(milliseconds),
            memory: Bytes::mib(mebibytes),
            log: Vec::new(),
            waited_for_processor: Duration::ZERO,
            refused_file: None,
        };
        Failure::of(&outcome, Bytes(written), &LIMITS, &FileNames::default()).map(|it| it.verdict())
    }

    #[test]
    fn limits_come_before_signals_and_meeting_one_is_allowed() {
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
}
