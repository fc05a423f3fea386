//! What every other module needs: sizes, text, suggestions, errors of the host, and the cache.

mod bytes;
pub mod cache;
mod host_error;
mod location;
pub mod text;
mod words;

pub use bytes::Bytes;
pub use host_error::HostError;
pub use location::Location;
pub use words::{counted, nearest, shorten, suggest};
