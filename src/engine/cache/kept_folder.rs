//! A working folder in the cache, for a tool that is quicker when it finds its earlier work.
//!
//! The compiler and Cargo use that work only at the path where they made it, so it cannot be copied
//! out of an ordinary entry.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cache, Key, lock, size_of_files};

/// What a finished use has left. Without it, or if the size differs, the work counts as damaged.
#[derive(Serialize, Deserialize)]
struct Stamp {
    size: u64,
    notes: Vec<String>,
}

/// It has one user at a time. Dropping it without [`Self::keep`] removes all that it holds.
pub struct KeptFolder {
    cache: Cache,
    key: Key,
    path: PathBuf,
    /// The stamp of the earlier work, if there is any.
    found: Option<Stamp>,
    is_kept: bool,
    _lock: File,
}

impl KeptFolder {
    /// The only name in the folder that lasts from one use to the next.
    pub const WORK: &str = "__kept";

    /// Returns `None` if there is no cache, or if the folder is in use.
    pub fn take(cache: &Cache, key: Key) -> Option<Self> {
        let path = cache.path(&key)?.with_extension("folder");
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700).create(&path).ok()?;
        let held = lock(&path).ok()?;
        let work = path.join(Self::WORK);
        let stamp = cache
            .get(&key)
            .and_then(|it| postcard::from_bytes(&it).ok());
        let is_plain = work.symlink_metadata().is_ok_and(|it| it.is_dir());
        let mut folder = Self {
            cache: cache.clone(),
            key,
            path,
            found: stamp.filter(|it: &Stamp| is_plain && it.size == size_of_files(&work)),
            is_kept: false,
            _lock: held,
        };
        // If the judge is killed from here on, the next user finds no stamp.
        let _ = fs::remove_file(cache.path(&key)?);
        match folder.found {
            Some(_) => folder.clear(true).ok()?,
            None => folder.start_again().ok()?,
        }
        Some(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the last user gave to [`Self::keep`]. No tool can have changed it.
    pub fn notes(&self) -> &[String] {
        self.found.as_ref().map_or(&[], |it| &it.notes)
    }

    /// Forgets the earlier work.
    pub fn start_again(&mut self) -> io::Result<()> {
        self.found = None;
        self.clear(false)?;
        fs::create_dir(self.path.join(Self::WORK))
    }

    /// Leaves the work for the next user, unless it would crowd the cache.
    pub fn keep(mut self, notes: Vec<String>) {
        let size = size_of_files(&self.path.join(Self::WORK));
        self.is_kept = size <= self.cache.limit.0 / 4;
        if let Ok(stamp) = postcard::to_stdvec(&Stamp { size, notes }) {
            self.cache.put(&self.key, &stamp);
        }
        let before = self.found.as_ref().map_or(0, |it| it.size);
        let _ = self
            .cache
            .trim_sometimes(&self.key, size.saturating_sub(before));
    }

    fn clear(&self, spares_work: bool) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if !(spares_work && entry.file_name() == Self::WORK) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Drop for KeptFolder {
    fn drop(&mut self) {
        let _ = if self.is_kept {
            self.clear(true)
        } else {
            fs::remove_dir_all(&self.path)
        };
    }
}
