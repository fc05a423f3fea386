//! A problem's written and generated cases, with their answers.

mod assemble;
mod case;
mod generation;
mod generator;
mod oracle;
mod pack;

pub use assemble::cases;
pub use case::Case;
pub(crate) use case::Origin;
pub(crate) use case::{clip, start_of};
pub(crate) use generator::call_generator;
pub(crate) use oracle::Oracle;
pub use oracle::Unanswered;
