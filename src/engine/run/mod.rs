//! Runs executables: processor slots, sandboxes and retries. A run that goes wrong gives a typed
//! [`Failure`].

mod blob;
mod execution;
mod failure;
mod memory_error;
mod panic;
mod runner;
mod slots;
#[cfg(test)]
mod slots_tests;

pub(crate) use blob::Blob;
pub use execution::marked;
pub(crate) use execution::{Execution, HELPER_LIMITS, sandbox_limits, unchunked};
pub use failure::Failure;
pub use memory_error::{MemoryError, MemoryErrorKind};
pub use panic::{Panic, PanicPlace};
pub(crate) use runner::Runner;
pub use slots::Party;
