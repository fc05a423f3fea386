//! A problem's written and generated cases, with their answers.

mod assemble;
mod case;
mod generation;
mod generator;
mod oracle;
mod pack;

pub use assemble::cases;
pub use case::{Case, clip, start_of};
pub use generator::call_generator;
pub use oracle::{Oracle, Unanswered};
