//! A file for each kind of exercise, which says how it is built, tested, described and started.
//!
//! [`kinds`] holds every `match` that leads to those files. The other files are what kinds share.

mod assess;
mod checkpoints;
mod context;
mod design;
mod detail;
mod dialogue;
mod foreign;
mod function;
mod interactive;
pub mod kinds;
mod library;
mod printing;
mod program;
mod reference;
mod rust_suite;
mod sanitizing;
mod solution;
mod starter;
mod statement;
mod test;
mod tools;
mod trace;
mod trial;
mod unit_test;
mod variation;

pub use assess::assess;
pub use checkpoints::shared_function;
pub use context::{Exercise, Prepared};
pub use detail::Cause;
pub use detail::Detail;
pub(crate) use detail::diff_of_values;
pub use library::public_tests;
pub use library::survey::{SurveyedEntry, SurveyedTest, survey};
pub(crate) use library::{
    Observations, Observed, Probe, UNCOUNTED_TEST, hosts, right_crate, run_new_test,
};
pub use library::{PublicFile, public_files};
pub(crate) use reference::ask_reference;
pub use reference::{cases, explain, reference};
pub use rust_suite::{CHECKS, RustSuite, Scope};
pub(crate) use solution::Runnable;
pub use solution::Solution;
pub use starter::{answered_examples, cargo_project, crates_to_give, lacks_answers};
pub use statement::Task;
pub use test::{Test, tests};
pub use tools::Tools;
pub(crate) use trace::trace;
pub(crate) use trial::Assessment;
pub use trial::Trial;
pub(crate) use variation::{Host, Variation};
