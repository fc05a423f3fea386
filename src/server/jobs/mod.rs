//! Jobs, the queue that holds them, and the workers that carry them out.

pub mod engine_thread;
pub mod job;
pub mod judging;
pub mod local_workers;
pub mod queue;
pub mod repair;
pub mod worker_pool;
