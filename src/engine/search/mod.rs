//! What can be learnt beyond the verdict: a small failing input, and how the time grows.

mod counterexample;
mod exponent;
mod findings;
mod growth;
mod input_source;
mod investigate;
pub mod varying;
mod witness;

pub use findings::{Findings, SearchOptions};
pub(crate) use findings::{Growth, Witness};
pub(crate) use investigate::investigate;
pub use investigate::spot_check;
pub use witness::attempt;
