//! Small types that every part of the server uses.

pub mod expiring_map;
pub mod locked;
pub mod moment;
pub mod secret;
