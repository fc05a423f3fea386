//! Starts servers and visits them. The benchmark uses it too.
#![allow(
    dead_code,
    unused_imports,
    reason = "the tests and the benchmark each use a part"
)]

mod client;
mod course;
mod daemon;
mod fleet;
mod forms;
mod site;

pub use client::{Client, PASSWORD, Reply, SubmissionId};
pub use course::*;
pub use daemon::{Daemon, free_port};
pub use fleet::{Broker, Worker};
pub use site::{Database, Site};
