//! What a command may reach.

use std::path::PathBuf;

use rjudge_base::Bytes;
use serde::{Deserialize, Serialize};

/// What the commands in a cell may do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Access {
    /// They may compute, use threads, and use the streams that they are given.
    Nothing,
    /// They may also read and list the cell's folder, which is their working folder.
    ///
    /// The caller fills the folder before the first run, with plain files and folders only.
    Folder(Grants),
    /// They may read and run these paths, write in the cell's folder, and start processes.
    Tool(Vec<PathBuf>),
}

/// What a command may do besides reading its folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants {
    /// With this, it may create, change, rename and delete files and folders there.
    ///
    /// The folder may grow by this many bytes, and by
    /// [`MAX_SCRATCH_ENTRIES`](super::MAX_SCRATCH_ENTRIES) entries, beyond what the caller put
    /// in it. Nothing is undone between runs, so open a fresh cell for each test.
    pub scratch: Option<Bytes>,
    /// The shared libraries of a program that was built with the address sanitizer. Such a program
    /// also gets unlimited address space, because the sanitizer reserves terabytes of it.
    pub sanitizer_libraries: Vec<PathBuf>,
    /// With this, it may start processes, and the cell serves only one command.
    pub processes: Option<Processes>,
    /// Whether it gets a network that holds only its own loopback.
    pub has_loopback: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Processes {
    /// The most processes at once, with the command's own.
    pub most: u32,
    /// The folder of the only programs that it can start. It finds them in [`PROGRAM_FOLDER`].
    pub programs: Option<PathBuf>,
}

/// Where a command in a sandbox finds the programs that it may start.
pub const PROGRAM_FOLDER: &str = "/programs";

impl Grants {
    /// Only namespaces can keep a command's processes and sockets apart from the host's.
    pub fn need_namespaces(&self) -> bool {
        self.processes.is_some() || self.has_loopback
    }
}

impl Access {
    pub(super) fn grants(&self) -> Option<&Grants> {
        match self {
            Self::Folder(grants) => Some(grants),
            Self::Nothing | Self::Tool(_) => None,
        }
    }

    #[cfg(target_os = "linux")]
    pub(super) fn processes(&self) -> Option<&Processes> {
        self.grants()?.processes.as_ref()
    }

    #[cfg(target_os = "linux")]
    pub(super) fn sanitizer_libraries(&self) -> &[PathBuf] {
        self.grants().map_or(&[], |it| &it.sanitizer_libraries)
    }

    pub(super) fn is_tool(&self) -> bool {
        matches!(self, Self::Tool(_))
    }

    #[cfg(target_os = "linux")]
    pub(super) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_))
    }

    /// A cell with a folder serves one test, so a fork server would gain nothing there.
    #[cfg(target_os = "linux")]
    pub(super) fn suits_fork_servers(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    pub(super) fn scratch(&self) -> Option<Bytes> {
        self.grants()?.scratch
    }
}
