//! Finds a counterexample for a crate by varying its tests, with no driver.

mod comparing;
mod corpus;
mod proving;
mod searching;

pub use proving::attempt;
pub use searching::{Failed, Obstacle, obstacle, search};
