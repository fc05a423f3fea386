//! The problems and assignments that the server has published.

pub mod bundle;
pub mod bundle_cache;
pub mod catalogue;
