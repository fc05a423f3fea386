//! A private folder, in which one command at a time runs as a child of the judge.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use rjudge_base::{Context, HostError};
use tokio::sync::oneshot;

use super::child::Child;
use super::programs::Programs;
use super::scratch::ScratchLimit;
use super::watchdog::Watchdog;
use crate::access::Access;
use crate::command::{Command, Program};
use crate::outcome::Outcome;
use crate::private_folder::PrivateFolder;

pub struct Cell {
    access: Access,
    /// This is set at the first run, when the caller has filled the folder.
    scratch: Option<ScratchLimit>,
    programs: Arc<Programs>,
    /// The watchdog has a thread of its own, so that a busy judge does not delay a limit.
    watchdog: Option<JoinHandle<()>>,
    folder: PrivateFolder,
}

impl Cell {
    pub fn open(access: Access, folder: PrivateFolder) -> Self {
        Self {
            access,
            folder,
            scratch: None,
            programs: Programs::shared(),
            watchdog: None,
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub async fn run(&mut self, command: Command<'_>) -> Result<Outcome, HostError> {
        if let (None, Some(allowance)) = (&self.scratch, self.access.scratch()) {
            self.scratch = Some(ScratchLimit::new(self.folder.path(), allowance));
        }
        let copy;
        let program = match command.program {
            Program::Open(file) => {
                copy = self
                    .programs
                    .path_of(file)
                    .context("store a program (is TMPDIR full?)")?;
                &**copy
            }
            Program::Path(path) => path,
            // A shell that has no input exits at once.
            #[cfg(target_os = "linux")]
            Program::Nothing => Path::new(super::child::SHELL),
        };
        let limits = command.limits;
        let child = Child::start(program, command, self.folder.path(), &self.access)
            .context(&format!("run {}", program.display()))?;
        let watchdog = Watchdog::new(child, limits, self.scratch.clone());
        let (sender, outcome) = oneshot::channel();
        let watch = move || {
            let result = watchdog.watch(|| sender.is_closed());
            let _ = sender.send(result);
        };
        let thread = std::thread::Builder::new().spawn(watch);
        self.watchdog = Some(thread.context("start a thread")?);
        outcome.await.context("hear from the watchdog")?
    }
}

impl Drop for Cell {
    fn drop(&mut self) {
        // An abandoned command must die first, or it could write to the folder during its removal.
        if let Some(watchdog) = self.watchdog.take() {
            let _ = watchdog.join();
        }
    }
}
