//! Many machines: jobs and results travel through a NATS JetStream work queue.
//!
//! The database stays the record. The broker holds only the next few jobs, and what it loses is sent again.

mod broker;
mod connect;
mod dispatch;
mod worker;

pub use connect::BrokerSettings;
pub use dispatch::dispatch;
pub use worker::work;
