//! Turns source into a program, inside the sandbox: toolchain, glue, harness, diagnostics and cache.

mod crates;
mod diagnostics;
mod foreign;
mod glue;
#[cfg(test)]
#[expect(
    dead_code,
    unsafe_code,
    reason = "it is compiled apart, and is a module only so that lints see it"
)]
mod harness;
pub mod lines;
mod muted;
pub mod nodes;
pub mod project;
mod rustc;
pub mod toolchain;
pub mod unit_test;

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OnceCell};

use crate::base::HostError;
use crate::base::cache::{Cache, Key};
use crate::problem::BuildSettings;
use crate::sandbox::{MemoryFile, Sandbox, SandboxError};
use crate::submission::Source;
use toolchain::Toolchain;

pub use foreign::ForeignProgram;
pub use glue::Role;
pub use rustc::tool_limits;

/// Where a source's files go in the compiler's folder. The names are odd enough to be replaced in any message.
const SOURCE_FOLDER: &str = "__rjudge/";
const MAIN_FILE: &str = "__main.rs";

impl From<SandboxError> for HostError {
    fn from(error: SandboxError) -> Self {
        Self(error.0)
    }
}

/// What to tell the author of source that does not compile.
#[derive(Clone, Debug)]
pub struct CompileError(pub String);

pub type Built<T> = Result<Result<T, CompileError>, HostError>;

/// A static executable, held in memory.
#[derive(Clone, Debug)]
pub struct Executable {
    pub file: Arc<File>,
    /// Whether it takes its cases through the harness rather than on stdin.
    pub has_harness: bool,
    pub has_line_tables: bool,
    pub source_name: String,
}

impl Executable {
    /// `log` with the source's files under the names that its author knows.
    pub fn relabel(&self, log: &str) -> String {
        relabel_as(log, &self.source_name)
    }
}

fn relabel(text: &str, source: &Source) -> String {
    relabel_as(text, &source.name)
}

fn relabel_as(text: &str, name: &str) -> String {
    let folder = Path::new(name).with_file_name("");
    text.replace(&format!("{SOURCE_FOLDER}{MAIN_FILE}"), name)
        .replace(SOURCE_FOLDER, &folder.to_string_lossy())
}

/// Whether `source` has the function that `role` would call.
pub fn defines(source: &Source, role: &Role) -> bool {
    role.entry(&project::locate(source).0).is_some()
}

pub struct Builder {
    pub toolchain: Toolchain,
    pub sandbox: Sandbox,
    pub cache: Cache,
    harness: OnceCell<Vec<u8>>,
    libraries: Mutex<HashMap<Key, Arc<crates::Libraries>>>,
}

impl Builder {
    pub async fn new(sandbox: Option<Sandbox>) -> Result<Self, HostError> {
        let cache = Cache::from_environment();
        let (sandbox, toolchain) = tokio::join!(Sandbox::choose(sandbox), Toolchain::find(&cache));
        Ok(Self {
            sandbox: sandbox?,
            toolchain: toolchain?,
            cache,
            harness: OnceCell::new(),
            libraries: Mutex::default(),
        })
    }

    pub async fn build(
        &self,
        source: &Source,
        role: &Role,
        settings: &BuildSettings,
        time: Duration,
    ) -> Built<Executable> {
        let description = format!(
            "{role:?} {settings:?} {time:?} {}",
            self.sandbox == Sandbox::None
        );
        let key = Key::new(
            "program",
            &[
                self.toolchain.id.as_bytes(),
                source.hash().as_bytes(),
                description.as_bytes(),
            ],
        );
        let bytes = match self.cache.get(&key) {
            Some(bytes) => bytes,
            None => match self.compile(source, role, settings, time).await? {
                Ok(bytes) => {
                    self.cache.put(&key, &bytes);
                    bytes
                }
                Err(error) => return Ok(Err(error)),
            },
        };
        let file = Arc::new(MemoryFile::executable(&bytes)?);
        Ok(Ok(Executable {
            file,
            has_harness: role.signature().is_some(),
            has_line_tables: settings.line_tables,
            source_name: source.name.clone(),
        }))
    }
}
