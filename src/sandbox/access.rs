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
    Folder {
        /// With this, they may also create, change, rename and delete files and folders there.
        ///
        /// The folder may grow by this many bytes, and by
        /// [`MAX_SCRATCH_ENTRIES`](super::MAX_SCRATCH_ENTRIES) entries, beyond what the caller put
        /// in it. Nothing is undone between runs, so open a fresh cell for each test.
        scratch: Option<Bytes>,
    },
    /// They may read and run these paths, write in the cell's folder, and start processes.
    Tool(Vec<PathBuf>),
}

impl Access {
    pub(super) fn is_tool(&self) -> bool {
        matches!(self, Self::Tool(_))
    }

    #[cfg(target_os = "linux")]
    pub(super) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// A cell with a folder serves one test, so a fork server would gain nothing there.
    #[cfg(target_os = "linux")]
    pub(super) fn suits_fork_servers(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    pub(super) fn scratch(&self) -> Option<Bytes> {
        match self {
            Self::Folder { scratch } => *scratch,
            Self::Nothing | Self::Tool(_) => None,
        }
    }
}
