//! Turns source into something that can run, or into typed diagnostics, inside the sandbox.

mod builder;
mod compile_error;
mod crates;
mod diagnostics;
mod entry;
mod foreign;
mod glue;
#[cfg(test)]
#[expect(
    dead_code,
    unsafe_code,
    reason = "it is compiled apart, and is a module only so that lints see it"
)]
mod harness;
mod layout;
pub mod lines;
mod muted;
pub mod nodes;
mod own_libraries;
mod program;
mod role;
mod rustc;
mod snippet;
pub mod toolchain;
mod unit;

pub use builder::{Builder, tool_limits};
pub use compile_error::{Advice, Built, CompileError};
pub use foreign::{ForeignProgram, build_foreign};
pub use layout::FileNames;
pub use program::{Channel, Executable, Recipe, Variant, build_program};
pub use role::Role;
pub use rustc::prove_toolchain;
