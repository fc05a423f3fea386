//! Runs executables: processor slots, sandboxes and retries. A run that goes wrong gives a typed
//! [`Failure`].

mod blob;
mod execution;
mod failure;
mod panic;
mod runner;
mod slots;
#[cfg(test)]
mod slots_tests;

pub use blob::Blob;
pub use execution::{Execution, HELPER_LIMITS, marked, sandbox_limits, unchunked};
pub use failure::Failure;
pub use panic::{Panic, PanicPlace};
pub use runner::Runner;
pub use slots::Party;
