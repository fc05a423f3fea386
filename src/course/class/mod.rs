//! Grades a whole class: decides what to judge, judges what is new, and writes the results.

mod comparing;
mod earlier;
mod jobs;
mod marking;
mod planning;
mod revealing;
mod run;
mod settings;
mod spool;

pub use earlier::EarlierTerm;
pub use run::Graded;
pub use settings::{Grading, Stage};
