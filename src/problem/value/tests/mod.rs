//! Seeded tests that use several parts of the module.

mod graphs;
mod hostile;
pub mod mutations;
mod properties;
