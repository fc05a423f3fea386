//! The reason why one test does not count as compiled.

use crate::build::diagnostics::compile_error::CompileError;

/// Why a test does not compile against a solution.
#[derive(Clone, Debug)]
pub struct Refused {
    /// It quotes the test, and text that a macro of the solution chose.
    pub error: CompileError,
    /// The word of the test that the compiler first objected to, such as a method's name.
    pub word: Option<String>,
    /// The judge's own reason, which quotes nothing of the test but a name that the solution has.
    pub reason: Option<String>,
}

impl Refused {
    pub fn because(reason: String) -> Self {
        Self {
            error: CompileError::plain(&reason),
            word: None,
            reason: Some(reason),
        }
    }
}

impl From<CompileError> for Refused {
    fn from(error: CompileError) -> Self {
        Self {
            error,
            word: None,
            reason: None,
        }
    }
}
