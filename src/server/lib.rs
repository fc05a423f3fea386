//! The online judge: web pages, a JSON API, the database, the queue and the workers.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

mod common;
mod data_folder;
mod error;
mod grades;
mod jobs;
mod language;
mod lms;
mod monitoring;
mod nats;
mod publish;
mod published;
mod remote;
mod roster;
mod serve;
mod sign_in;
mod store;
mod term;
mod unfinished;
mod web;

pub use data_folder::DataFolder;
pub use error::Error;
pub use jobs::engine_thread::EngineSettings;
pub use lms::{Services, sync_roster};
pub use nats::{BrokerSettings, work};
pub use remote::address::{Address, Sites};
pub use remote::http_client::agent;
pub use roster::enrol;
pub use serve::{Greeting, Settings, serve};
pub use sign_in::oidc;
pub use store::{
    CredentialKind, Platform, Provider, Quota, Registration, Role, Store, User, UserName,
};
pub use web::messages;
