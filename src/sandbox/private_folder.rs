//! Makes the working folder of a cell.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rjudge_base::{Context, HostError};
use tempfile::TempDir;

/// Returns a guard that removes the folder when it is dropped, and the folder's real path.
pub fn private_folder() -> Result<(TempDir, PathBuf), HostError> {
    let action = format!(
        "make a folder in {} (set TMPDIR to a writable one)",
        std::env::temp_dir().display()
    );
    let guard = tempfile::Builder::new()
        .prefix("rjudge-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .context(&action)?;
    let folder = guard.path().canonicalize().context(&action)?;
    Ok((guard, folder))
}
