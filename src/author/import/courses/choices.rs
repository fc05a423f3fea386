//! What cannot be read from an exercise, but is found out by trying it.

use std::collections::BTreeSet;
use std::time::Duration;

use rjudge_base::Bytes;

use super::leaving_out::Failures;
use super::original::Notes;

pub const BASE_TIME: Duration = Duration::from_secs(2);
pub const BASE_MEMORY: Bytes = Bytes::mib(256);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Doctests {
    #[default]
    OfStarter,
    OfSolution,
    LeftOut,
}

#[derive(Clone)]
pub struct Choices {
    /// Features that gate tests, and are turned on beside the default ones.
    pub features: Vec<String>,
    /// The test modules that the student completes, by the prefix of their tests' paths.
    pub own_modules: BTreeSet<String>,
    /// Files of the `tests` folder that are taken from the solution rather than the starter.
    pub solution_files: BTreeSet<String>,
    /// Files of the `tests` folder that the student completes, which must then be in the crate.
    pub own_files: BTreeSet<String>,
    pub doctests: Doctests,
    /// These are false once rustdoc has found no doctest there.
    pub starter_may_have_doctests: bool,
    pub solution_may_have_doctests: bool,
    pub failures: Failures,
    pub runs_main: bool,
    pub optimize: bool,
    pub overflow_checks: bool,
    pub sanitize: bool,
    pub time: Duration,
    pub memory: Bytes,
    pub requires_clippy: bool,
    pub forbids_unsafe: bool,
    /// What the instructor should know of these choices.
    pub notes: Notes,
}
