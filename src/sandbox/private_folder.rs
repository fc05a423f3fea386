//! The working folder of a cell.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rjudge_base::{Context, HostError};
use tempfile::TempDir;

pub struct PrivateFolder {
    path: PathBuf,
    _guard: Option<TempDir>,
}

impl PrivateFolder {
    /// A new folder, which is removed when this is dropped.
    pub fn new() -> Result<Self, HostError> {
        let action = format!(
            "make a folder in {} (set TMPDIR to a writable one)",
            std::env::temp_dir().display()
        );
        let guard = tempfile::Builder::new()
            .prefix("rjudge-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context(&action)?;
        Ok(Self {
            path: guard.path().canonicalize().context(&action)?,
            _guard: Some(guard),
        })
    }

    /// A folder of the caller's, which stays.
    pub fn borrowed(path: &Path) -> Result<Self, HostError> {
        let action = format!("open {}", path.display());
        Ok(Self {
            path: path.canonicalize().context(&action)?,
            _guard: None,
        })
    }

    /// The path has no links in it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}
