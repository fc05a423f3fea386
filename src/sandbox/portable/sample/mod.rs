//! Looks at a running process. This is the part of the runner that each system does in its own way.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

#[cfg(target_os = "linux")]
pub use linux::{resident_stack, sample};
#[cfg(target_os = "macos")]
pub use macos::{resident_stack, sample};

use std::time::Duration;

use rjudge_base::Bytes;

#[derive(Default)]
pub struct Sample {
    /// Whether it runs, or waits only for the machine.
    pub is_runnable: bool,
    pub cpu: Duration,
    pub resident: Bytes,
    pub threads: u64,
}
