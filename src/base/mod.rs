//! What every other module needs: sizes, text, suggestions, errors of the host, and the cache.

mod bytes;
pub mod cache;
mod host_error;
pub mod text;
mod words;

pub use bytes::Bytes;
pub use host_error::HostError;
pub use words::{counted, nearest, shorten, suggest};
