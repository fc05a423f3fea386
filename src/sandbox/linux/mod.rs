//! The sandbox, which needs Linux.
//!
//! A [`Cell`] is a temporary folder and a launcher. The launcher is this same executable, started
//! again as a small process with one thread. It sets up the sandbox once, and then forks a child
//! for each command. While the child runs, the launcher measures it (`watchdog`) and answers its
//! system calls that name a file (`broker`).

// The types that the judge and the launcher share.
mod fork_server_terms;
mod protocol;

// The code that runs in the judge.
mod cell;
mod cleanup;
mod memory_file;
mod probe;

// The code that runs in the launcher.
mod broker;
mod calls;
mod child;
mod child_filter;
mod file_call;
mod filter;
mod folder;
mod fork_server;
mod landlock;
mod launcher;
mod listener;
mod namespaces;
mod process;
mod procfs;
mod project;
mod rules;
mod scratch;
mod tool_rename;
mod watchdog;

#[cfg(test)]
mod tests;

pub use cell::Cell;
pub use memory_file::MemoryFile;
pub use probe::{choose, probe};
pub use protocol::KernelFeatures;
