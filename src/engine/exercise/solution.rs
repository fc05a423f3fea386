//! A submission that compiled.

use std::time::Duration;

use rjudge_problem::Problem;
use rjudge_problem::submission::Source;
use tokio::sync::OnceCell;

use super::rust_suite::BuiltBatch;
use crate::build::{Advice, CompileError, Executable, History, OwnCrate, Recipe, Role, Variant};
use crate::run::HELPER_LIMITS;

pub struct Solution {
    pub advice: Vec<Advice>,
    /// A crate may compile and pass some of its tests although its driver does not compile.
    pub runnable: Result<Runnable, CompileError>,
    /// There is an item for each batch of Rust tests, which is `None` for one that is not run.
    pub(super) batches: Vec<Option<BuiltBatch>>,
    /// The solution as a library, if it is a crate.
    pub(crate) own: Option<OwnCrate>,
}

/// What takes a case's input and gives an answer.
pub struct Runnable {
    pub source: Source,
    pub executable: Executable,
    /// The same with its prints left out, once a test has needed that. It holds `None` if the
    /// source does not compile that way.
    pub(super) muted: OnceCell<Option<Executable>>,
    pub(super) sanitized: OnceCell<Result<Executable, CompileError>>,
}

impl Runnable {
    pub(super) fn new(source: &Source, executable: Executable) -> Self {
        Self {
            source: source.clone(),
            executable,
            muted: OnceCell::new(),
            sanitized: OnceCell::new(),
        }
    }
}

/// One build of a solution, or of the problem's own code.
#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub source: &'a Source,
    pub variant: Variant,
    pub time: Duration,
    pub history: Option<History>,
}

impl<'a> BuildRequest<'a> {
    pub fn of_submission(problem: &Problem, source: &'a Source, variant: Variant) -> Self {
        Self {
            source,
            variant,
            time: problem.limits.compile_time,
            history: None,
        }
    }

    /// The problem's limit on compile time is for students, so its own code has a separate one.
    pub fn of_own_code(source: &'a Source) -> Self {
        Self {
            source,
            variant: Variant::Plain,
            time: HELPER_LIMITS.compile_time,
            history: None,
        }
    }

    /// The recipe for a program that is linked with no crate of the student's.
    pub fn recipe(self, problem: &'a Problem, role: &'a Role) -> Recipe<'a> {
        Recipe {
            source: self.source,
            role,
            settings: &problem.build,
            variant: self.variant,
            time: self.time,
            linked: None,
            program_name: None,
        }
    }
}
