//! The problems and assignments that the server has published.

pub mod bundle;
pub mod bundle_cache;
pub mod bundled_course;
pub mod catalogue;
