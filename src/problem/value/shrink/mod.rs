//! Makes a failing input simpler.

pub mod candidates;
pub mod graphs;
pub mod ranges;
