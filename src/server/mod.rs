//! The online judge: web pages, a JSON API, the database, the queue and the workers.

mod bundle;
mod bundle_cache;
mod catalogue;
mod data;
mod engine_thread;
mod error;
mod grades;
mod health;
mod job;
mod judging;
mod language;
mod locked;
mod metrics;
mod moment;
mod nats;
mod publish;
mod queue;
mod roster;
mod secret;
mod serve;
mod store;
mod term;
mod web;
mod worker_pool;

pub use data::DataFolder;
pub use engine_thread::EngineSettings;
pub use error::Error;
pub use nats::{BrokerSettings, work};
pub use serve::{Greeting, Settings, serve};
pub use store::{CredentialKind, Quota, Role, Store, User, UserName};
pub use web::messages;
