//! Turns source into something that can run, or into typed diagnostics, inside the sandbox.

mod builder;
mod compiler;
mod diagnostics;
mod inspection;
mod library;
mod program;
mod quick_link;

pub use builder::{Builder, GENEROUS_TIME, StartError, tool_limits, write_file};
pub use compiler::layout::{Area, FileNames};
pub use compiler::platform::PLATFORM;
pub use compiler::probe::{BODY_MARK, CLIPPY_SETTINGS, Probe};
pub use compiler::rustc::prove_toolchain;
pub use compiler::toolchain;
pub use diagnostics::backtrace;
pub use diagnostics::compile_error::{Advice, Built, CompileError};
pub use diagnostics::error_index::ErrorCode;
pub use inspection::{Form, Inspected, Lint, inspect, probed_file};
pub use library::own_crate::{CrateRecipe, OwnCrate, build_crate};
pub use library::test_program::{Refused, Rejection, TestProgram, build_rejected, build_tests};
pub use library::test_unit::{TestRecipe, with_written_macros};
pub use program::executable::{Channel, Executable, Variant};
pub use program::foreign::{ForeignProgram, build_foreign};
pub use program::glue::RENAMED_MAIN;
pub use program::nodes;
pub use program::recipe::{Recipe, build_program};
pub use program::role::Role;
