//! From a TOML file to a checked [`Problem`], and the bundled catalogue.
//!
//! This crate is a part of `rjudge`, and any release may change it. Programs use `rjudge` itself.

pub mod catalogue;
pub mod compare;
mod files;
mod format;
mod load;
mod model;
pub mod solvers;
pub mod submission;
pub mod value;
pub mod variation;

pub use files::folder::Folder;
pub use files::{archive, folder, unpack};
pub use format::error::{Fault, ProblemError};
pub use format::place::Place;
pub use format::spec::{self, Difficulty, Edition, Protocol, Scoring, Strictness};
pub use format::versioned::parse_versioned;
pub use load::settings::{PACKAGE_KEYS, parse_duration};
pub use model::codec::{Calls, Codec, Stdin};
pub use model::crate_exercise::{
    Check, CrateExercise, Driver, Placement, Program, RustEntry, Selection,
};
pub use model::example::Example;
pub use model::group::{Group, GroupId};
pub use model::helper::Helper;
pub use model::kind::Kind;
pub use model::pictures::Picture;
pub use model::problem::{
    GeneratedBlock, KnownSolution, MAX_TESTS, Problem, Reference, TestData, WrittenTest, rounded,
};
pub use model::rules::{ForbiddenItem, Rules};
pub use model::settings::{
    BuildSettings, Dependency, HELPER_FOLDER, Limits, PackageLayout, Surroundings,
};
pub use model::text::Text;
pub use model::verdict::Verdict;
