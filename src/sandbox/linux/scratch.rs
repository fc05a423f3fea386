//! Measures how much a command has put in its folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rjudge_base::Bytes;
use rustix::fs::{FileType, OFlags, Stat};
use rustix::io::{Errno, Result};
use rustix::process::Pid;

use super::procfs::ProcFs;
use crate::limits::MAX_SCRATCH_ENTRIES;

#[derive(Default)]
pub struct Contents {
    bytes: u64,
    entries: u64,
    /// An entry that is neither a plain file nor a folder, such as a link.
    pub special_file: Option<PathBuf>,
}

impl Contents {
    /// Measures everything below `root`. It skips entries that vanish meanwhile.
    pub fn measure(proc: ProcFs, root: &Path) -> Result<Self> {
        let mut contents = Self::default();
        let mut pending = proc.list(root)?;
        while let Some(path) = pending.pop() {
            let Some(stat) = unless_vanished(stat(proc, &path, OFlags::NOFOLLOW))? else {
                continue;
            };
            contents.entries += 1;
            match FileType::from_raw_mode(stat.st_mode) {
                FileType::RegularFile => contents.bytes += stat.st_size as u64,
                FileType::Directory => {
                    pending.extend(unless_vanished(proc.list(path))?.unwrap_or_default());
                }
                _ => contents.special_file = Some(path),
            }
        }
        Ok(contents)
    }
}

/// The most that a scratch folder may hold.
pub struct ScratchLimit {
    root: PathBuf,
    bytes: u64,
    entries: u64,
}

impl ScratchLimit {
    pub fn new(root: &Path, fixtures: &Contents, allowance: Bytes) -> Self {
        Self {
            root: root.to_owned(),
            bytes: fixtures.bytes.saturating_add(allowance.0),
            entries: fixtures.entries + MAX_SCRATCH_ENTRIES,
        }
    }

    /// A folder that is too deep to measure counts as too full. `processes` are the command's.
    pub fn is_exceeded(&self, proc: ProcFs, processes: &[Pid]) -> bool {
        // Deleted files come first, so a file that is deleted meanwhile is not counted twice.
        let deleted = self.deleted_bytes(proc, processes).unwrap_or(0);
        match Contents::measure(proc, &self.root) {
            Ok(contents) => {
                contents.bytes + deleted > self.bytes || contents.entries > self.entries
            }
            Err(error) => matches!(error, Errno::NAMETOOLONG | Errno::ACCESS),
        }
    }

    /// A deleted file still takes up room for as long as the command holds it open.
    fn deleted_bytes(&self, proc: ProcFs, processes: &[Pid]) -> Result<u64> {
        let device = stat(proc, &self.root, OFlags::empty())?.st_dev;
        let sizes_by_inode: BTreeMap<_, _> = processes
            .iter()
            .flat_map(|pid| proc.list(format!("{pid}/fd")).unwrap_or_default())
            .filter_map(|descriptor| stat(proc, &descriptor, OFlags::empty()).ok())
            .filter(|file| file.st_nlink == 0 && file.st_dev == device)
            .filter(|file| FileType::from_raw_mode(file.st_mode) == FileType::RegularFile)
            .map(|file| (file.st_ino, file.st_size as u64))
            .collect();
        Ok(sizes_by_inode.values().sum())
    }
}

fn stat(proc: ProcFs, path: &Path, flags: OFlags) -> Result<Stat> {
    rustix::fs::fstat(proc.open(path, OFlags::PATH | flags)?)
}

fn unless_vanished<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Errno::NOENT | Errno::NOTDIR) => Ok(None),
        other => other.map(Some),
    }
}
