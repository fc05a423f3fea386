//! A private, bounded cache on disk.
//!
//! An entry is one file that ends in a checksum and arrives by a rename, so judges can share the
//! folder without locks. A damaged or missing entry is a miss, and a cache that cannot be written
//! is no cache.

mod kept_folder;

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rjudge_base::Bytes;
use walkdir::WalkDir;

pub(crate) use kept_folder::KeptFolder;

const DEFAULT_LIMIT: Bytes = Bytes::mib(2048);
const CHECKSUM_BYTES: u64 = 32;
/// The folder is measured about this many times while the limit's worth of entries is written.
const TRIMS_PER_FILL: u128 = 64;
/// A half-written entry this old was left by a judge that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    kind: &'static str,
    hash: blake3::Hash,
}

impl Key {
    /// The key covers `parts`, and the judge's own source as far as it can change a result.
    pub fn new(kind: &'static str, parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in [
            env!("RJUDGE_SOURCE_ID").as_bytes(),
            env!("CARGO_PKG_VERSION").as_bytes(),
            kind.as_bytes(),
        ]
        .iter()
        .chain(parts)
        {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        Self {
            kind,
            hash: hasher.finalize(),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.hash.as_bytes()
    }

    fn checksum(&self) -> blake3::Hasher {
        blake3::Hasher::new_keyed(self.hash.as_bytes())
    }
}

#[derive(Clone, Debug)]
pub struct Cache {
    /// The folder of the entries, or the reason why there is no cache.
    pub folder: Result<PathBuf, String>,
    pub limit: Bytes,
}

impl Cache {
    pub fn from_environment() -> Self {
        let variable = |name: &str| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let xdg = || {
            variable("XDG_CACHE_HOME")
                .filter(|path| path.is_absolute())
                .or_else(|| Some(variable("HOME")?.join(".cache")))
        };
        let root = variable("RJUDGE_CACHE_DIR").or_else(|| Some(xdg()?.join("rjudge")));
        let limit = std::env::var("RJUDGE_CACHE_LIMIT")
            .ok()
            .and_then(|text| Bytes::parse(&text));
        let folder = root
            .ok_or_else(|| "HOME is not set".to_owned())
            .and_then(|root| private_folder(&root));
        Self {
            folder,
            limit: limit.unwrap_or(DEFAULT_LIMIT),
        }
    }

    /// A cache that holds nothing and keeps nothing.
    pub fn disabled() -> Self {
        Self {
            folder: Err("the cache is switched off".to_owned()),
            limit: DEFAULT_LIMIT,
        }
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        Some(
            self.folder
                .as_ref()
                .ok()?
                .join(format!("{}-{}", key.kind, key.hash.to_hex())),
        )
    }

    /// An entry whose checksum holds, and the length of its contents.
    pub fn open(&self, key: &Key) -> Option<(File, u64)> {
        let file = File::open(self.path(key)?).ok()?;
        let length = file.metadata().ok()?.len().checked_sub(CHECKSUM_BYTES)?;
        let mut stated = [0; CHECKSUM_BYTES as usize];
        file.read_exact_at(&mut stated, length).ok()?;
        let is_whole = key
            .checksum()
            .update_reader((&file).take(length))
            .ok()?
            .finalize()
            == stated;
        let _ = file.set_modified(SystemTime::now());
        is_whole.then_some((file, length))
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)?).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let stated = bytes.split_off(bytes.len().checked_sub(CHECKSUM_BYTES as usize)?);
        let _ = file.set_modified(SystemTime::now());
        (key.checksum().update(&bytes).finalize() == stated[..]).then_some(bytes)
    }

    pub fn put(&self, key: &Key, bytes: &[u8]) {
        self.put_joined(key, &[], bytes);
    }

    /// Stores `head` and then `body` as one entry, without copying them first.
    pub fn put_joined(&self, key: &Key, head: &[u8], body: &[u8]) {
        let _ = self.store(key, head.chain(body), (head.len() + body.len()) as u64);
    }

    pub fn put_file(&self, key: &Key, mut file: &File) {
        let _ = file
            .rewind()
            .and_then(|()| self.store(key, file, file.metadata()?.len()));
    }

    fn store(&self, key: &Key, mut contents: impl Read, length: u64) -> io::Result<()> {
        let (Ok(folder), Some(path), true) =
            (&self.folder, self.path(key), length <= self.limit.0 / 2)
        else {
            return Ok(());
        };
        let mut entry = tempfile::NamedTempFile::new_in(folder)?;
        let mut checksum = key.checksum();
        let mut buffer = vec![0; 256 << 10];
        while let count @ 1.. = contents.read(&mut buffer)? {
            checksum.update(&buffer[..count]);
            entry.write_all(&buffer[..count])?;
        }
        entry.write_all(checksum.finalize().as_bytes())?;
        entry.persist(path)?;
        self.trim_sometimes(key, length)
    }

    /// Trimming lists the whole folder, so it follows only a random share of the additions. The
    /// key's first byte is the random number.
    fn trim_sometimes(&self, key: &Key, added: u64) -> io::Result<()> {
        let roll = u128::from(key.as_bytes()[0]) * u128::from(self.limit.0) / 256;
        match &self.folder {
            Ok(folder) if roll <= u128::from(added) * TRIMS_PER_FILL => self.trim(folder),
            _ => Ok(()),
        }
    }

    /// Removes the entries used longest ago, until the rest fit.
    fn trim(&self, folder: &Path) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            let size = if metadata.is_dir() {
                size_of_files(&entry.path())
            } else {
                metadata.len()
            };
            Some((metadata.modified().ok()?, size, entry))
        };
        let mut entries: Vec<_> = fs::read_dir(folder)?
            .flatten()
            .filter_map(describe)
            .collect();
        entries.sort_by_key(|(used, ..)| std::cmp::Reverse(*used));
        let mut total = 0;
        for (used, size, entry) in entries {
            let is_unfinished = entry.file_name().as_encoded_bytes().starts_with(b".");
            total += if is_unfinished { 0 } else { size };
            let should_remove = if is_unfinished {
                used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            } else {
                total > self.limit.0
            };
            if should_remove {
                let path = entry.path();
                let _ = if path.is_dir() {
                    lock(&path).and_then(|_held| fs::remove_dir_all(&path))
                } else {
                    fs::remove_file(&path)
                };
            }
        }
        Ok(())
    }
}

/// Opens a folder for one user at a time. The kernel releases it however the process ends.
fn lock(folder: &Path) -> io::Result<File> {
    let file = File::open(folder)?;
    file.try_lock()?;
    Ok(file)
}

fn size_of_files(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum()
}

/// Entries hold hidden tests and programs that get run, so nobody else may read or replace them.
fn private_folder(root: &Path) -> Result<PathBuf, String> {
    let folder = root.join("entries");
    let failed = |error: io::Error| format!("{}: {error}", folder.display());
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .map_err(failed)?;
    let metadata = fs::symlink_metadata(&folder).map_err(failed)?;
    if !metadata.is_dir() || metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(format!("{} is not a folder of this user", folder.display()));
    }
    if metadata.mode() & 0o077 != 0 {
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .map_err(failed)?;
    }
    Ok(folder)
}
