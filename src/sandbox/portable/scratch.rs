//! Measures how much a command has put in its folder.

use std::path::{Path, PathBuf};

use rjudge_base::Bytes;

use crate::limits::MAX_SCRATCH_ENTRIES;

/// The most that a scratch folder may hold.
#[derive(Clone)]
pub struct ScratchLimit {
    root: PathBuf,
    most: Contents,
}

impl ScratchLimit {
    /// What `root` holds now does not count against the allowance.
    pub fn new(root: &Path, allowance: Bytes) -> Self {
        let fixtures = Contents::measure(root);
        Self {
            root: root.to_owned(),
            most: Contents {
                bytes: fixtures.bytes.saturating_add(allowance.0),
                entries: fixtures.entries + MAX_SCRATCH_ENTRIES,
            },
        }
    }

    pub fn is_exceeded(&self) -> bool {
        let contents = Contents::measure(&self.root);
        contents.bytes > self.most.bytes || contents.entries > self.most.entries
    }
}

#[derive(Clone, Default)]
struct Contents {
    bytes: u64,
    entries: u64,
}

impl Contents {
    /// It follows no link, and skips what vanishes meanwhile or cannot be read.
    fn measure(root: &Path) -> Self {
        let mut contents = Self::default();
        let mut pending = vec![root.to_owned()];
        while let Some(folder) = pending.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                contents.entries += 1;
                match entry.metadata() {
                    Ok(metadata) if metadata.is_dir() => pending.push(entry.path()),
                    Ok(metadata) => contents.bytes += metadata.len(),
                    Err(_) => {}
                }
            }
        }
        contents
    }
}
