//! Derives an id from the judge's own source, so that a changed judge never trusts an older one's cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        (path, fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries
        .iter()
        .try_for_each(|entry| hash_tree(entry, hasher))
}

fn main() -> io::Result<()> {
    // The problems are embedded by a macro, which cannot tell Cargo about new files.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=src");
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=RJUDGE_SOURCE_ID={:016x}", hasher.finish());
    Ok(())
}
