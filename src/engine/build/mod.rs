//! Turns source into something that can run, or into typed diagnostics, inside the sandbox.

mod builder;
mod compiler;
mod diagnostics;
mod inspection;
mod library;
mod program;
mod quick_link;

pub use builder::{Builder, StartError, tool_limits};
pub(crate) use builder::{GENEROUS_TIME, write_file};
pub use compiler::history::History;
pub use compiler::layout::{Area, FileNames};
pub(crate) use compiler::platform::PLATFORM;
pub use compiler::probe::BODY_MARK;
pub(crate) use compiler::probe::{CLIPPY_SETTINGS, Probe};
pub use compiler::rustc::{check_toolchain, links_quickly, prove_toolchain};
pub(crate) use compiler::sanitizer;
pub use compiler::toolchain;
pub(crate) use compiler::unit::Variant;
pub use diagnostics::backtrace;
pub(crate) use diagnostics::compile_error::Built;
pub use diagnostics::compile_error::{Advice, CompileError};
pub use diagnostics::error_index::ErrorCode;
pub use inspection::{Form, inspect};
pub(crate) use inspection::{Inspected, Lint, probed_file};
pub(crate) use library::crate_uses::{CrateUse, TestPlace};
pub use library::doctests::{DoctestFile, doctests};
pub(crate) use library::expansion::expand_tests;
pub(crate) use library::interference::Interference;
pub(crate) use library::joint::Joint;
pub(crate) use library::own_crate::{CrateRecipe, OwnCrate, build_crate};
pub(crate) use library::recovery::is_in_prelude;
pub(crate) use library::refused::Refused;
pub(crate) use library::return_types::{TypedFunction, with_own_types};
pub(crate) use library::test_program::{
    Objection, Rejection, TestProgram, build_rejected, build_tests,
};
pub(crate) use library::test_unit::{TestRecipe, with_test_module};
pub use program::executable::Channel;
pub(crate) use program::executable::{Executable, ProgramFolder};
pub(crate) use program::foreign::ForeignProgram;
pub use program::foreign::build_foreign;
pub(crate) use program::glue::RENAMED_MAIN;
pub use program::nodes;
pub(crate) use program::recipe::{Recipe, build_program};
pub use program::role::Role;
