//! The tests of a crate problem, as the problem lists them and as they are built for one solution.

use std::sync::Arc;

use rjudge_base::Location;
use rjudge_problem::submission::Source;
use rjudge_problem::{Edition, RustEntry};
use serde::{Deserialize, Serialize};

use super::checkpoints::Checkpoints;
use crate::build::{
    Advice, CrateUse, Executable, Objection, Refused, Rejection, TestPlace, TestProgram,
    TypedFunction,
};

/// It is empty for the other kinds of exercise.
#[derive(Default)]
pub struct RustSuite {
    /// The problem's entries, with each one for doctests replaced by the entries that it stands for.
    pub entries: Vec<RustEntry>,
    /// The functions that a solution may not give a return type of its own.
    pub(crate) typed_functions: Vec<TypedFunction>,
    pub tests: Vec<RustTest>,
    pub batches: Vec<Batch>,
}

pub struct RustTest {
    /// The name in reports, which is unique in the problem.
    pub name: String,
    /// The name by which its executable knows it.
    pub path: String,
    pub location: Option<Location>,
    /// A position in [`RustSuite::entries`].
    pub entry: usize,
    /// A position in [`RustSuite::batches`].
    pub batch: usize,
    /// Whether it leaks memory with a right solution too.
    pub may_leak: bool,
}

impl RustTest {
    /// A test that is not one of the problem's.
    pub(super) fn named(path: &str) -> Self {
        Self {
            name: path.to_owned(),
            path: path.to_owned(),
            location: None,
            entry: 0,
            batch: 0,
            may_leak: false,
        }
    }
}

/// Tests that are compiled together. They are all public or all hidden.
pub struct Batch {
    /// The position of the first entry that has tests in it.
    pub entry: usize,
    /// The entry's code without the tests that are not in this batch.
    pub source: Option<Source>,
    /// The paths of its tests.
    pub tests: Vec<String>,
    pub(crate) listing: Arc<Listing>,
}

/// The name of the test that stands for the items which no test uses, such as a check of `Send`.
pub const CHECKS: &str = "compile_time_checks";

/// What building the code of one entry with the reference has shown.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Listing {
    /// Every test in the code, selected or not.
    pub tests: Vec<Listed>,
    pub edition: Option<Edition>,
    /// Whether code inside the crate needs a `use super::*` that it does not have.
    pub needs_glob: bool,
    /// The names in the code that mean items of the crate. It is `None` without a reference.
    pub uses: Option<Vec<CrateUse>>,
    /// The items that [`CHECKS`] stands for.
    pub checks: Vec<TestPlace>,
    /// For code that must not compile, the codes of its errors.
    pub objections: Vec<Objection>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listed {
    /// The position of its file among those of the source, and its line.
    pub place: Option<(usize, usize)>,
    pub path: String,
}

/// A batch, built against one solution.
pub enum BuiltBatch {
    Tests(Box<TestProgram>, Vec<Checkpoints>),
    Rejection(Rejection),
    Program(Result<Executable, Refused>, Checkpoints),
    StudentTests(Box<StudentTests>),
    /// The crate compiled, which is all that the batch asks.
    Compiled,
}

/// A student's own tests, once they have been tried on the reference.
pub struct StudentTests {
    /// Their code, without the student's solution.
    pub source: Source,
    pub with_reference: TestProgram,
    /// The paths of those that pass with the reference.
    pub counted: Vec<String>,
    /// A warning for each of the others.
    pub advice: Vec<Advice>,
}

/// Which tests a solution is built for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Everything,
    /// The examples, which earn no points when they are run alone.
    Examples,
    /// No test, but an input of the student's own.
    OwnInput,
}

impl Scope {
    pub fn includes(self, is_public: bool) -> bool {
        match self {
            Self::Everything => true,
            Self::Examples => is_public,
            Self::OwnInput => false,
        }
    }
}
