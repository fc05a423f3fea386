//! What can be learnt beyond the verdict: a small failing input, and how the time grows.

mod counterexample;
mod findings;
mod growth;
mod investigate;
mod witness;

pub use findings::{Findings, SearchOptions, Witness};
pub use investigate::investigate;
pub use witness::attempt;
