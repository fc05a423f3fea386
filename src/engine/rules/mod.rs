//! Checks a submission against a problem's `[rules]`, and collects the advice of Clippy and rustfmt.
//!
//! Nothing in a submission may switch a check off. So `unsafe` and loops are found among the tokens,
//! whatever a `cfg` says, and the other checks compile the code as the judge's own builds do.

mod check;
mod clippy;
mod keywords;
mod recursion;
mod rustfmt;
mod starter_attributes;
mod student_code;
mod subject;
mod tool;
mod variants;
mod violation;
mod words;

pub use check::check;
pub(crate) use check::{Advised, advise, validate};
pub(crate) use keywords::may_define_trait_method;
pub use rustfmt::reformat;
pub(crate) use subject::Subject;
pub use tool::Tool;
pub use violation::{Rule, Violation};
pub use {recursion::count_in_mir, words::each_word};
