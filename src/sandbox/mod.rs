//! Runs a command under limits and returns an [`Outcome`]. This module knows nothing of problems.
//!
//! A [`Cell`] is a temporary folder and a launcher. The launcher is this same executable, started
//! again as a small process with one thread. It sets up the sandbox once, and then forks a child
//! for each command. While the child runs, the launcher measures it (`watchdog`) and answers its
//! system calls that name a file (`broker`).
#![allow(
    unsafe_code,
    reason = "forking and confining a process have no safe interface"
)]

// The types that the judge and the launcher share.
mod access;
mod error;
mod limits;
mod outcome;
mod protocol;
mod route;

// The code that runs in the judge.
mod cell;
mod cleanup;
mod command;
mod memory_file;
mod probe;

// The code that runs in the launcher.
mod broker;
mod calls;
mod child;
mod child_filter;
mod clock;
mod file_call;
mod filter;
mod folder;
mod landlock;
mod launcher;
mod listener;
mod log;
mod namespaces;
mod process;
mod procfs;
mod rules;
mod scratch;
mod tool_rename;
mod watchdog;

#[cfg(test)]
mod tests;

pub use access::Access;
pub use cell::Cell;
pub use command::{Command, Program, Stream};
pub use error::SandboxError;
pub use limits::MAX_SCRATCH_ENTRIES;
pub use limits::{MAX_THREADS, RunLimits};
pub use memory_file::MemoryFile;
pub use outcome::{Ending, Outcome, Stop};
pub use route::Sandbox;
