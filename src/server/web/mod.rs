//! The pages and the JSON API. `routes.rs` decides who may use each of them.

mod api;
mod app;
mod assets;
mod assignments_api;
mod claims;
mod guard;
mod handouts_api;
mod headers;
mod idempotency;
mod json_body;
mod limits;
mod listen;
mod locale;
mod markdown;
pub mod messages;
mod middleware;
mod pages;
mod proposals;
mod readiness;
mod routes;
mod terminal_api;
mod visitor;

use app::Shared;

pub use app::App;
pub use idempotency::Replies;
pub use limits::RateLimits;
pub use listen::listen;
