//! Runs one executable on its input, in a cell from the pool.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use super::Engine;
use super::blob::Blob;
use super::verdict::{self, Failure};
use crate::base::{Bytes, HostError};
use crate::build::{Executable, lines};
use crate::problem::{Limits, Verdict};
use crate::sandbox::{
    self, Access, Cell, Command, Ending, MemoryFile, Outcome, Program, Stop, Stream,
};

/// A run is stopped at this many times its limit. One that ends in between is a close call.
const OVERRUN: f64 = 1.5;
const EARLY_CELLS: usize = 8;
/// Comes before each case that the harness reads.
const CASE_MARKER: &[u8] = &[1];

/// The limits of checkers, generators and the like.
pub const HELPER_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory: Bytes::mib(2048),
    output: Bytes::mib(1024),
    compile_time: Duration::from_secs(300),
};

pub struct Execution {
    pub failure: Option<Failure>,
    pub ending: Ending,
    pub cpu: Duration,
    pub memory: Bytes,
    /// What it printed besides its answer and its panic.
    pub log: String,
    /// Where it panicked, if it was built with line tables.
    pub backtrace: Vec<u64>,
    /// One for each case that it finished.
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
        let failure = verdict::failure(outcome, written, limits).map(|it| Failure {
            reason: executable.relabel(&it.reason),
            ..it
        });
        let backtrace = if executable.has_line_tables {
            lines::addresses(&log)
        } else {
            Vec::new()
        };
        let shows_panic = failure
            .as_ref()
            .is_some_and(|it| it.reason.starts_with("it panicked"));
        let log = executable.relabel(if shows_panic {
            verdict::split_panic(&log).0
        } else {
            &log
        });
        Self {
            failure,
            ending: outcome.ending,
            cpu: outcome.cpu,
            memory: outcome.memory,
            log,
            backtrace,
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
                .is_some_and(|it| it.verdict == Verdict::TimeLimit))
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

pub fn sandbox_limits(limits: &Limits, file_size: Bytes) -> sandbox::RunLimits {
    sandbox::RunLimits {
        cpu: limits.time.mul_f64(OVERRUN),
        idle: verdict::idle_limit(limits),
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

impl Engine {
    fn pool(&self) -> MutexGuard<'_, Vec<Cell>> {
        self.idle_cells
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts launchers that the tests will need, so that they set themselves up while the compiler runs.
    pub(super) fn open_cells_early(&self, tests: usize) {
        let mut pool = self.pool();
        let missing = self
            .jobs
            .min(tests)
            .min(EARLY_CELLS)
            .saturating_sub(pool.len());
        // A cell that cannot be opened is reported when a test needs it.
        pool.extend(
            (0..missing).map_while(|_| Cell::open(self.builder.sandbox, Access::Nothing).ok()),
        );
    }

    /// Runs `command` in a cell that grants nothing.
    pub(super) async fn in_cell(&self, command: Command<'_>) -> Result<Outcome, HostError> {
        let idle = self.pool().pop();
        let mut cell =
            idle.map_or_else(|| Cell::open(self.builder.sandbox, Access::Nothing), Ok)?;
        let outcome = cell.run(command).await?;
        self.pool().push(cell);
        Ok(outcome)
    }

    /// Runs one case in a fresh process. A close call is run again with the machine to itself.
    pub(super) async fn execute(
        &self,
        executable: &Executable,
        input: &Blob,
        limits: &Limits,
    ) -> Result<Execution, HostError> {
        let input = std::slice::from_ref(input);
        let first = self.execute_many(executable, input, limits).await?;
        if !first.is_close_call() {
            return Ok(first);
        }
        let _every_slot = self.slots.acquire_many(self.jobs as u32).await;
        self.execute_now(executable, input, limits)
            .await?
            .trustworthy()
    }

    /// Runs cases one after another in a single process, under one set of limits. A program takes only one.
    pub(super) async fn execute_many(
        &self,
        executable: &Executable,
        inputs: &[Blob],
        limits: &Limits,
    ) -> Result<Execution, HostError> {
        let _slot = self.slots.acquire().await;
        self.execute_now(executable, inputs, limits).await
    }

    async fn execute_now(
        &self,
        executable: &Executable,
        inputs: &[Blob],
        limits: &Limits,
    ) -> Result<Execution, HostError> {
        let output = MemoryFile::empty()?;
        let sink = Stream::shared(&output)?;
        let (streams, file_size) = if executable.has_harness {
            let cases = Stream::File(marked(inputs)?.into());
            (
                vec![Stream::Null, Stream::Log, Stream::Log, cases, sink],
                Bytes(limits.output.0 + limits.output.0 / 1000 + 16),
            )
        } else {
            (
                vec![
                    Stream::File(MemoryFile::sealed(inputs[0].reader())?.into()),
                    sink,
                    Stream::Log,
                ],
                limits.output,
            )
        };
        let command = Command {
            streams,
            env: Vec::from_iter(
                executable
                    .has_line_tables
                    .then(|| ("RUST_BACKTRACE", "full".into())),
            ),
            ..Command::new(
                Program::Open(executable.file.as_fd()),
                sandbox_limits(limits, file_size),
            )
        };
        let outcome = self.in_cell(command).await?;
        let output = Blob::whole(output)?;
        let (answers, written) = if executable.has_harness && output.len() <= file_size.0 {
            unchunked(&output, inputs.len())?
        } else {
            (
                Vec::from_iter((!executable.has_harness).then(|| output.clone())),
                Bytes(output.len()),
            )
        };
        let mut execution = Execution {
            answers,
            ..Execution::new(&outcome, written, executable, limits)
        };
        if execution.answers.len() < inputs.len() {
            execution.failure.get_or_insert(Failure {
                verdict: Verdict::RuntimeError,
                reason: "it exited without returning an answer".into(),
            });
        }
        Ok(execution)
    }
}
