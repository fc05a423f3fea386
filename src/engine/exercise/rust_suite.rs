//! The tests of a crate problem, as the problem lists them and as they are built for one solution.

use rjudge_base::Location;
use rjudge_problem::Edition;
use rjudge_problem::submission::Source;

use crate::build::{CompileError, Executable, Rejection, TestProgram};

/// It is empty for the other kinds of exercise.
#[derive(Default)]
pub struct RustSuite {
    pub tests: Vec<RustTest>,
    pub batches: Vec<Batch>,
}

pub struct RustTest {
    /// The name in reports, which is unique in the problem.
    pub name: String,
    /// The name by which its executable knows it.
    pub path: String,
    pub location: Option<Location>,
    /// A position in the problem's entries.
    pub entry: usize,
    /// A position in [`RustSuite::batches`].
    pub batch: usize,
}

/// Tests that are compiled together. They are all public or all hidden.
pub struct Batch {
    /// The position of the first entry that has tests in it.
    pub entry: usize,
    /// The entry's code without the tests that are not in this batch.
    pub source: Option<Source>,
    /// The edition in which it compiled with the reference.
    pub edition: Option<Edition>,
    /// The paths of its tests.
    pub tests: Vec<String>,
}

/// A batch, built against one solution.
pub enum BuiltBatch {
    Tests(TestProgram),
    Rejection(Rejection),
    Program(Result<Executable, CompileError>),
    /// The crate compiled, which is all that the batch asks.
    Compiled,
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
