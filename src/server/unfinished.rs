//! Holds a backup or a restored database until it is whole.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::{NamedTempFile, TempDir};

/// The name is not hidden, so that whoever looks at the folder sees what takes the space.
const PREFIX: &str = "rjudge-unfinished-";

/// A file in a folder of its own, which also takes the journals that SQLite puts beside it.
pub struct Unfinished {
    file: NamedTempFile,
    _folder: TempDir,
    /// The kernel releases this lock however the process ends.
    _lock: File,
}

impl Unfinished {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        // Some network file systems cannot lock a folder. There, `remove_abandoned` removes none.
        let _ = lock.try_lock();
        Ok(Self {
            file: NamedTempFile::new_in(&folder)?,
            _folder: folder,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Moves the file to `path` durably, or fails if that name is taken.
    pub fn persist(self, path: &Path) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(path)?;
        File::open(path.with_file_name("."))?.sync_all()
    }
}

/// Removes what killed processes have left in `parent`.
pub fn remove_abandoned(parent: &Path) {
    let is_ours = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|it| it.is_dir())
    };
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(is_ours) {
        if File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
