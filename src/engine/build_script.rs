//! Derives an id from the source that can change a build, a suite or a report. The id is part of
//! every cache key, so a changed judge never trusts the cache of an older one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// What the engine is made of, from its own folder. A package has no other member beside it, but
/// its own `Cargo.lock` holds the checksum of each.
const SOURCES: [&str; 5] = [
    ".",
    "../base",
    "../sandbox",
    "../problem",
    "../../Cargo.lock",
];

/// Whether the file or folder holds only tests, or what Cargo has built.
fn is_ignored(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    ["tests", "fuzz", "properties", "target"].contains(&&*stem) || stem.ends_with("_tests")
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if is_ignored(path) {
        return Ok(());
    }
    if path.is_dir() {
        for entry in sorted_entries(path)? {
            hash_tree(&entry, hasher)?;
        }
    } else {
        // Watching the files is enough, because a new one has no effect until another names it.
        println!("cargo::rerun-if-changed={}", path.display());
        (path, fs::read(path)?).hash(hasher);
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in SOURCES.map(Path::new) {
        if path.exists() {
            hash_tree(path, &mut hasher)?;
        }
    }
    println!("cargo::rustc-env=RJUDGE_SOURCE_ID={:016x}", hasher.finish());
    Ok(())
}
