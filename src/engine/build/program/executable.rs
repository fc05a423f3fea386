//! A program that is ready to run.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_sandbox::{Command, ForkableId, Program, RunLimits};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::build::compiler::layout::FileNames;
use crate::build::compiler::unit::Variant;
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
    /// The shared libraries that it loads. Only a sanitized program has any.
    pub libraries: Vec<PathBuf>,
    /// The student's programs, if it may start them.
    pub programs: Option<Arc<ProgramFolder>>,
}

/// The programs of a student's package, each in a file that has its name.
#[derive(Debug)]
pub struct ProgramFolder {
    folder: TempDir,
    names: Vec<String>,
    /// The names of the programs' source files.
    pub(crate) files: FileNames,
}

impl ProgramFolder {
    pub fn new<'a>(programs: impl Iterator<Item = (&'a str, &'a Executable)>) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("rjudge-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let mut names = Vec::new();
        let mut files = FileNames::default();
        for (name, program) in programs {
            let path = folder.path().join(name);
            fs::write(&path, program.bytes()?)?;
            fs::set_permissions(path, Permissions::from_mode(0o755))?;
            names.push(name.to_owned());
            files = files.with([&program.names]);
        }
        Ok(Self {
            folder,
            names,
            files,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Cargo's variable for each program, for a test that finds them in `folder`.
    pub fn variables(&self, folder: &Path) -> Vec<(String, String)> {
        let variable = |name: &String| {
            (
                format!("CARGO_BIN_EXE_{name}"),
                folder.join(name).display().to_string(),
            )
        };
        self.names.iter().map(variable).collect()
    }
}

impl Executable {
    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.file.metadata()?.len() as usize];
        self.file.read_exact_at(&mut bytes, 0)?;
        Ok(bytes)
    }

    pub fn command(&self, limits: RunLimits) -> Command<'_> {
        Command {
            forkable: self.forkable,
            ..Command::new(Program::Open(self.file.as_fd()), limits)
        }
    }
}
