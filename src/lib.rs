//! A judge for Rust exercises. It builds a solution, runs it in a sandbox on hidden tests, and says why it fails.
//!
//! ```
//! use rjudge::{Judge, Options, Problem, Source, Verdict};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), rjudge::Error> {
//! let problem = Problem::load("stone-game")?;
//! let solution = Source::new("mine.rs", "fn stone_game(_piles: Vec<i32>) -> bool { true }");
//! let report = Judge::new(Options::default()).await?.run(&problem, &solution).await?;
//! assert_eq!(report.verdict, Verdict::Accepted);
//! # Ok(())
//! # }
//! ```
//!
//! The judge needs a Tokio runtime with I/O and time enabled. It starts the calling executable again as
//! its sandbox launcher, which takes over before `main`, so the library must be linked into that executable.
#![warn(missing_docs)]

mod api;
mod bundled;
mod cli;

pub use api::{Error, Judge, Options, Problem};
#[doc(hidden)]
pub use cli::main as __main;
pub use rjudge_engine::report::{
    Advice, Counterexample, Detail, GroupReport, Report, ReportedLimits, Search, TestReport, Timing,
};
pub use rjudge_engine::rules::{Rule, Violation};
pub use rjudge_problem::submission::Source;
pub use rjudge_problem::{Verdict, solvers};
pub use rjudge_sandbox::Sandbox;
