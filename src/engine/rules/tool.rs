//! The parts of a Rust installation that only some problems need.

use std::fmt;
use std::path::PathBuf;

use rjudge_base::HostError;

use crate::build::toolchain::Toolchain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Clippy,
    Rustfmt,
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Clippy => "clippy",
            Self::Rustfmt => "rustfmt",
        })
    }
}

impl Tool {
    /// Its program, which must belong to the same installation as the compiler.
    pub fn find(self, toolchain: &Toolchain) -> Option<PathBuf> {
        let program = toolchain.program(match self {
            Self::Clippy => "clippy-driver",
            Self::Rustfmt => "rustfmt",
        });
        program.is_file().then_some(program)
    }

    pub fn cure(self) -> String {
        format!("run `rustup component add {self}`")
    }

    pub(super) fn require(self, toolchain: &Toolchain) -> Result<PathBuf, HostError> {
        self.find(toolchain).ok_or_else(|| {
            HostError(format!(
                "this problem's rules need {self}, which is not installed; {}",
                self.cure()
            ))
        })
    }
}
