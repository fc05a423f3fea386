//! Runs a command under limits and returns an [`Outcome`]. Knows nothing of problems.
//!
//! A [`Cell`] is a temporary folder and a launcher: this same executable, started again as a small
//! single-threaded process. The launcher sets up the fence once, then forks a child for each command.
#![allow(
    unsafe_code,
    reason = "forking and fencing a process have no safe interface"
)]

mod cell;
mod child;
mod child_filter;
mod filter;
mod landlock;
mod launcher;
mod memory_file;
mod namespaces;
mod protocol;
mod watchdog;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Bytes;

pub use cell::{Cell, Command, Program, Stream};
pub use memory_file::MemoryFile;

/// The most threads that a command may have at once.
pub const MAX_THREADS: u32 = 256;

/// How the file system is fenced off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sandbox {
    /// Landlock and seccomp.
    Landlock,
    /// User, mount, process and network namespaces, and seccomp.
    Namespaces,
    /// Limits only. A solution can do whatever its user can.
    None,
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Landlock => "landlock",
            Self::Namespaces => "namespaces",
            Self::None => "none",
        })
    }
}

/// What the commands in a cell may do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Access {
    /// Compute, use threads and use the given streams.
    Nothing,
    /// Also read and run these paths, write in the cell's folder, and start processes.
    Tool(Vec<PathBuf>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunLimits {
    /// User and system time, at which the command is stopped.
    pub cpu: Duration,
    /// Time spent neither running nor waiting for a processor.
    pub idle: Duration,
    /// Resident size.
    pub memory: Bytes,
    /// The size of any file written, standard output included.
    pub file_size: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Stop),
}

/// Why the watchdog ended a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Idle,
    /// It was ready to run, but the machine gave it almost no time.
    Starved,
    Memory {
        mostly_stack: bool,
    },
    Threads,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub cpu: Duration,
    pub memory: Bytes,
    /// The start and the end of what went to [`Stream::Log`].
    pub log: Vec<u8>,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    pub fn log_text(&self) -> String {
        String::from_utf8_lossy(&self.log).into_owned()
    }
}

/// A fault of the host or of the sandbox, never of the command.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{0}")]
pub struct SandboxError(pub String);

trait Context<T> {
    fn doing(self, what: &str) -> Result<T, SandboxError>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn doing(self, what: &str) -> Result<T, SandboxError> {
        self.map_err(|error| SandboxError(format!("cannot {what}: {error}")))
    }
}

impl Sandbox {
    /// Goes through the whole set-up of this route, short of running a program.
    pub(crate) async fn probe(self) -> Result<(), SandboxError> {
        let mut cell = Cell::open(self, Access::Tool(Vec::new()))?;
        let second = Duration::from_secs(1);
        let limits = RunLimits {
            cpu: second,
            idle: 20 * second,
            memory: Bytes::mib(256),
            file_size: Bytes::mib(1),
        };
        match cell
            .run(Command::new(Program::Nothing, limits))
            .await?
            .ending
        {
            Ending::Exited(0) => Ok(()),
            other => Err(SandboxError(format!(
                "a trial process ended with {other:?}"
            ))),
        }
    }

    /// `wanted` if it works, or without a wish the first route that does. Never falls back to no sandbox.
    pub(crate) async fn choose(wanted: Option<Self>) -> Result<Self, SandboxError> {
        let mut reasons = String::new();
        for route in wanted.map_or(vec![Self::Landlock, Self::Namespaces], |route| vec![route]) {
            match route.probe().await {
                Ok(()) => return Ok(route),
                Err(error) => reasons += &format!("\n  {route}: {error}\n    {}", route.cure()),
            }
        }
        Err(SandboxError(format!(
            "the sandbox cannot start{reasons}\n  For code that you trust, `--sandbox none` judges without one."
        )))
    }

    pub(crate) fn cure(self) -> &'static str {
        match self {
            Self::Landlock => {
                "It needs Linux 5.13 or later with `landlock` listed in /sys/kernel/security/lsm."
            }
            Self::Namespaces => {
                "It needs unprivileged user namespaces; see `sysctl user.max_user_namespaces` and your container's seccomp profile."
            }
            Self::None => "It needs /proc and a writable TMPDIR.",
        }
    }
}
