//! Says which builds are versions of one piece of work.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The versions of one author's code. A build may use what the compiler made in an earlier one of the
/// same history, so the code of two people must never share one.
#[derive(Clone, Copy, Debug)]
pub struct History(blake3::Hash);

impl History {
    pub fn named(name: &[u8]) -> Self {
        Self(blake3::hash(name))
    }

    /// The edits of a file. Another folder that is made at the same path has another history.
    pub fn of_file(path: &Path) -> Option<Self> {
        let path = path.canonicalize().ok().filter(|it| it.is_file())?;
        let folder = path.parent()?.metadata().ok()?;
        let identity = (&path, folder.ino(), folder.created().ok());
        Some(Self::named(format!("{identity:?}").as_bytes()))
    }

    /// The history of the same code when it is compiled together with `other`.
    pub(crate) fn with(self, other: blake3::Hash) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), other.as_bytes()))
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}
