//! Other servers: their addresses, and how they are called.

pub mod address;
pub mod connections;
pub mod http_client;
