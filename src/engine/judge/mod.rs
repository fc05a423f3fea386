//! Schedules a solution's tests and scores them. [`Engine::judge`] is the one entry point for the
//! library, the command line, class grading and the server.

mod engine;
mod judgement;
mod options;
mod rule_check;
mod schedule;
mod score;
#[cfg(test)]
mod tests;

pub use engine::Engine;
pub use judgement::{Judgement, Searched, TestResult};
pub use options::{JudgeOptions, Progress, Skipping};
