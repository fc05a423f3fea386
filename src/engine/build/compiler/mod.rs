//! Finds the compiler, and calls it in the sandbox.

pub mod crates;
pub mod editions;
#[cfg(test)]
mod editions_tests;
pub mod history;
mod incremental;
pub mod layout;
pub mod own_libraries;
pub mod package;
pub mod platform;
pub mod probe;
pub mod rustc;
pub mod rustc_call;
pub mod sanitizer;
pub mod toolchain;
pub mod unit;
