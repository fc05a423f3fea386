//! One run of an executable: what goes in, and what came of it.

use std::io::{self, Read};
use std::time::Duration;

use rjudge_base::{Bytes, HostError};
use rjudge_problem::{Limits, Verdict};
use rjudge_sandbox::{Ending, MemoryFile, Outcome, RunLimits, Stop};

use super::blob::Blob;
use super::failure::{Failure, idle_limit};
use super::memory_error::MemoryError;
use super::panic::Panic;
use crate::build::{Executable, Variant, backtrace};

/// A run is stopped at this many times its limit. One that ends in between is a close call.
const OVERRUN: f64 = 1.5;
/// This byte comes before each case that the harness reads.
const CASE_MARKER: &[u8] = &[1];

/// The limits of checkers, generators and the like.
pub const HELPER_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory: Bytes::mib(2048),
    output: Bytes::mib(1024),
    compile_time: Duration::from_secs(300),
    stack: None,
};

pub struct Execution {
    pub failure: Option<Failure>,
    pub ending: Ending,
    pub cpu: Duration,
    pub memory: Bytes,
    /// What it printed besides its answer and its panic.
    pub log: String,
    /// The first panic that it printed, even if it survived that.
    pub printed_panic: Option<Panic>,
    /// The first file that it tried to open and was refused.
    pub refused_file: Option<String>,
    /// Where it panicked, if it was built with line tables.
    pub backtrace: Vec<u64>,
    /// There is one answer for each case that it finished.
    pub answers: Vec<Blob>,
}

impl Execution {
    pub fn new(
        outcome: &Outcome,
        written: Bytes,
        executable: &Executable,
        limits: &Limits,
    ) -> Self {
        let log = outcome.log_text();
        let names = &executable.names;
        let memory_error = MemoryError::of(outcome, executable).map(Failure::MemoryError);
        let failure = memory_error.or_else(|| Failure::of(outcome, written, limits, names));
        let backtrace = if executable.variant == Variant::Traced {
            backtrace::addresses(&log)
        } else {
            Vec::new()
        };
        // A panic that is the failure is not shown a second time.
        let (printed_panic, before_panic) = Panic::in_log(&log, names).unzip();
        let before_panic = before_panic.filter(|_| matches!(failure, Some(Failure::Panic(_))));
        let log = names.relabel(before_panic.unwrap_or(&log));
        Self {
            failure,
            ending: outcome.ending,
            cpu: outcome.cpu,
            memory: outcome.memory,
            log,
            backtrace,
            printed_panic,
            refused_file: outcome.refused_file.clone(),
            answers: Vec::new(),
        }
    }

    /// Stands for a run that the judge cut off because it no longer mattered.
    pub fn unmeasured() -> Self {
        Self {
            failure: None,
            ending: Ending::Exited(0),
            cpu: Duration::ZERO,
            memory: Bytes(0),
            log: String::new(),
            backtrace: Vec::new(),
            refused_file: None,
            printed_panic: None,
            answers: Vec::new(),
        }
    }

    /// Whether other work on the machine may have decided the verdict.
    pub fn is_close_call(&self) -> bool {
        let ended_by_itself = !matches!(self.ending, Ending::Stopped(_));
        // A host that runs out of memory kills whatever is large.
        matches!(
            self.ending,
            Ending::Stopped(Stop::Starved) | Ending::Signalled(libc::SIGKILL | libc::SIGTERM)
        ) || (ended_by_itself
            && self
                .failure
                .as_ref()
                .is_some_and(|it| it.verdict() == Verdict::TimeLimit))
    }

    /// Refuses to blame the solution for what the host did.
    pub fn trustworthy(self) -> Result<Self, HostError> {
        match self.ending {
            Ending::Stopped(Stop::Starved) => Err(HostError(
                "the machine is too busy to time a solution; judge again, with fewer --jobs".into(),
            )),
            _ => Ok(self),
        }
    }

    /// The only answer, or why there is none.
    pub fn answer(&self) -> Result<&Blob, &Failure> {
        self.failure
            .as_ref()
            .map_or_else(|| Ok(&self.answers[0]), Err)
    }
}

pub fn sandbox_limits(limits: &Limits, file_size: Bytes) -> RunLimits {
    RunLimits {
        cpu: limits.time.mul_f64(OVERRUN),
        idle: idle_limit(limits),
        memory: limits.memory,
        file_size,
    }
}

/// The harness's input: each case after its marker.
pub fn marked(cases: &[Blob]) -> io::Result<std::fs::File> {
    if let [only] = cases {
        return MemoryFile::sealed(CASE_MARKER.chain(only.reader()));
    }
    let mut bytes = Vec::new();
    for case in cases {
        CASE_MARKER.chain(case.reader()).read_to_end(&mut bytes)?;
    }
    MemoryFile::sealed(&bytes[..])
}

/// The harness's whole answers, up to `most` of them, and how many bytes of answer there were.
pub fn unchunked(output: &Blob, most: usize) -> io::Result<(Vec<Blob>, Bytes)> {
    let mut reader = output.reader();
    let mut answers = Vec::new();
    let mut answer = Vec::new();
    let mut total = 0;
    let mut length = [0; 4];
    while answers.len() < most && reader.read_exact(&mut length).is_ok() {
        match u32::from_le_bytes(length) {
            0 => answers.push(std::mem::take(&mut answer).into()),
            length => {
                total += reader
                    .by_ref()
                    .take(length.into())
                    .read_to_end(&mut answer)? as u64
            }
        }
    }
    Ok((answers, Bytes(total)))
}
