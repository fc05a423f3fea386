//! Runs a command under limits and returns an [`Outcome`]. This module knows nothing of problems.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.
#![allow(
    unsafe_code,
    reason = "forking and confining a process have no safe interface"
)]

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("rjudge needs Linux or macOS. On Windows, install it inside WSL 2.");

mod access;
mod cell;
mod choice;
mod clock;
mod command;
mod limits;
#[cfg(target_os = "linux")]
mod linux;
mod log;
mod outcome;
mod portable;
mod private_folder;
mod reap;
mod route;
pub mod signal;

pub use access::{Access, Grants, PROGRAM_FOLDER, Processes};
pub use cell::Cell;
pub use command::{Command, ForkableId, Program, Stream};
pub use limits::MAX_SCRATCH_ENTRIES;
pub use limits::{MAX_THREADS, RunLimits};
#[cfg(target_os = "linux")]
pub use linux::MemoryFile;
pub use log::WHOLE_LOG;
pub use outcome::{Ending, Outcome, Stop};
#[cfg(not(target_os = "linux"))]
pub use portable::MemoryFile;
pub use route::Sandbox;

/// The modules `fork_server` and `fork_server_terms`, as source. A program that is compiled with
/// them can be started once and then forked for each run.
pub const FORK_SERVER_SOURCE: &str = concat!(
    "mod fork_server {\n",
    include_str!("linux/fork_server_source.rs"),
    "}\nmod fork_server_terms {\n",
    include_str!("linux/fork_server_terms.rs"),
    "}"
);
