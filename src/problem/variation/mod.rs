//! Makes new tests for a crate from the instructor's own. Pure.
//!
//! A test is read as code with holes, and its literals fill those holes. Tests that have the same
//! code make a template. A case is a value for the holes of one template.
//!
//! Only public tests give values. Hidden tests give the limits of each hole, and plain calls of
//! the functions that no public test calls.

mod grouping;
mod parts;
mod plan;
mod reading;
mod secrets;
mod shapes;
mod showing;
mod template;
mod term;
#[cfg(test)]
mod tests;
mod writing;

pub use plan::{Material, Plan, TemplateId, TestFile};
pub use shapes::mutation::Mutator;
pub use showing::ShownType;
pub use template::Template;
pub use writing::{COUNTEREXAMPLE, MARKER, encode};
