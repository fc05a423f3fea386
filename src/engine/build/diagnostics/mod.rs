//! What the compiler says, placed in the authors' own files.

pub mod backtrace;
pub mod compile_error;
pub mod error_index;
pub mod messages;
pub mod refusals;
pub mod snippet;
