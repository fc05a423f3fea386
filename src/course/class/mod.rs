//! Grades a whole class: decides what to judge, judges what is new, and writes the results.

mod comparing;
mod earlier_term;
mod failed_test_data;
mod jobs;
mod marking;
mod planning;
mod run;
mod settings;
mod spool;

pub use earlier_term::EarlierTerm;
pub use run::Graded;
pub use settings::{Grading, Stage};
