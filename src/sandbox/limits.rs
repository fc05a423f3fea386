//! How much a command may use.

use std::time::Duration;

use rjudge_base::Bytes;
use serde::{Deserialize, Serialize};

/// The most threads that a command may have at once.
pub const MAX_THREADS: u32 = 256;

/// The most files and folders that a command may add to a scratch folder.
pub const MAX_SCRATCH_ENTRIES: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunLimits {
    /// The user and system time at which the command is stopped.
    pub cpu: Duration,
    /// The most time in which none of its threads runs or waits for a processor.
    pub idle: Duration,
    /// The largest resident size.
    pub memory: Bytes,
    /// The largest size of any file that it writes, standard output included. If it has a larger
    /// scratch allowance then that is used, so the caller must still check the output's size.
    pub file_size: Bytes,
}
