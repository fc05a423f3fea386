//! How a command ended, and what it used.

use std::time::Duration;

use rjudge_base::Bytes;
use serde::{Deserialize, Serialize};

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
    /// It slept or was blocked for too long.
    Idle,
    /// It was ready to run, but the machine gave it almost no time. This is not its own fault.
    Starved,
    Memory {
        mostly_stack: bool,
    },
    Threads,
    /// It had more processes at once than this limit.
    Processes(u32),
    /// It put too many bytes or too many entries in its scratch folder.
    Scratch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub cpu: Duration,
    /// An estimate of how long it was ready to run but had no processor.
    pub waited_for_processor: Duration,
    pub memory: Bytes,
    /// The start and the end of what went to [`Stream::Log`](super::Stream::Log).
    pub log: Vec<u8>,
    /// The first path that the program tried to open and was refused, cut to 200 characters.
    ///
    /// The program chooses this text, so on a hidden test it is as secret as the log.
    pub refused_file: Option<String>,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    pub fn log_text(&self) -> String {
        String::from_utf8_lossy(&self.log).into_owned()
    }
}
