//! A program that is ready to run.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Arc;

use rjudge_sandbox::{Command, ForkableId, Program, RunLimits};
use serde::{Deserialize, Serialize};

use crate::build::compiler::layout::FileNames;
use crate::build::diagnostics::compile_error::Advice;
use crate::build::quick_link::Patch;

/// How an executable gets its input and gives its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// One case on stdin, and its answer on stdout.
    Stdio,
    /// Any number of cases on descriptor 3, and their answers on descriptor 4.
    Harness,
}

/// A solution is built again in another variant when a failure calls for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// This build has line tables, so that a backtrace can be matched to source lines.
    Traced,
    /// In this build, the printing macros print nothing.
    Muted,
}

/// How a program was linked, and so how its compiled bytes become an executable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Link {
    /// The compiled bytes are the whole executable.
    Ordinary,
    /// The compiled bytes are appended to the base, whose fork server runs before their own code.
    Quick(Patch),
}

impl Link {
    pub fn forkable_id(&self) -> Option<ForkableId> {
        matches!(self, Self::Quick(_)).then(ForkableId::unused)
    }
}

/// An executable, held in a file that has no name.
#[derive(Clone, Debug)]
pub struct Executable {
    pub file: Arc<File>,
    pub(crate) forkable: Option<ForkableId>,
    pub channel: Channel,
    pub variant: Variant,
    pub names: FileNames,
    pub advice: Vec<Advice>,
}

impl Executable {
    pub fn command(&self, limits: RunLimits) -> Command<'_> {
        Command {
            forkable: self.forkable,
            ..Command::new(Program::Open(self.file.as_fd()), limits)
        }
    }
}
