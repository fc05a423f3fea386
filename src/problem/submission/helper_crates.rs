//! The student's own crates that a package depends on by path, as in a workspace.
//!
//! Their files join the source as modules do. One more file lists them, so that the list goes
//! wherever a source goes: into its hash, to the server and to a worker.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::modules::{MAX_CLIMBS, add, gather, is_module_path};
use super::source::{FileId, Source, tidy_path};

/// Each helper crate takes one more call of the compiler.
const MAX_HELPERS: usize = 8;
/// The most manifests that are read for one source.
const MAX_MANIFESTS: usize = 32;
pub const LIST_FILE: &str = "helper-crates.json";
/// The folder that holds the helper crates, in every project that the judge writes.
pub const MEMBER_FOLDER: &str = "crates";
/// A crate with one of these names would replace what the judge's own code relies on.
const RESERVED_NAMES: [&str; 6] = ["std", "core", "alloc", "test", "proc_macro", "solution"];
const RESERVED_STARTS: [&str; 2] = ["rjudge", "own_library"];

#[derive(Serialize, Deserialize)]
struct Listed {
    name: String,
    /// The path of the crate's root from the main file's folder.
    root: String,
}

pub struct HelperCrate {
    /// The name by which code refers to it.
    pub name: String,
    pub root: FileId,
}

fn is_allowed_name(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !RESERVED_NAMES.contains(&name)
        && !RESERVED_STARTS.iter().any(|start| name.starts_with(start))
}

/// Lists the helper crates of `source`, each after those that it depends on.
///
/// Anyone can send a source to the server, so the list is checked again here.
pub fn of(source: &Source) -> Vec<HelperCrate> {
    let list = source
        .file_at(LIST_FILE)
        .map_or("", |file| source.text_of(file));
    let listed: Vec<Listed> = serde_json::from_str(list).unwrap_or_default();
    let checked = listed
        .into_iter()
        .take(MAX_HELPERS)
        .filter_map(|Listed { name, root }| {
            let root = source.file_at(&root)?;
            is_allowed_name(&name).then_some(HelperCrate { name, root })
        });
    checked.collect()
}

/// A helper crate as a source of its own, with the name by which code refers to it.
pub type Member = (String, Source);

/// Takes the helper crates out of `source`.
pub fn split(source: &Source) -> (Source, Vec<Member>) {
    let mut rest = source.clone();
    rest.modules.retain(|(path, _)| path != LIST_FILE);
    let member = |HelperCrate { name, root }| {
        let root_path = Path::new(source.path_of(root).unwrap_or_default());
        let folder = root_path.with_file_name("");
        let package = folder.parent().filter(|_| folder.ends_with("src"));
        let mut member = Source::new(&source.name_of(root), source.text_of(root));
        for (path, text) in std::mem::take(&mut rest.modules) {
            let place = Path::new(&path);
            let in_package = || Some(Path::new("..").join(place.strip_prefix(package?).ok()?));
            match place
                .strip_prefix(&folder)
                .ok()
                .map(PathBuf::from)
                .or_else(in_package)
            {
                _ if place == root_path => {}
                Some(own) => member.modules.push((own.display().to_string(), text)),
                None => rest.modules.push((path, text)),
            }
        }
        (name, member)
    };
    let members = of(source).into_iter().map(member).collect();
    (rest, members)
}

/// Puts `members`, each after those that it depends on, into a source that has no helper crate.
pub fn joined(mut source: Source, members: Vec<Member>) -> Source {
    let mut listed = Vec::new();
    for (name, member) in members {
        let root = format!("../{MEMBER_FOLDER}/{name}/src/lib.rs");
        for file in member.files() {
            let path = Path::new(&root).with_file_name(member.path_of(file).unwrap_or("lib.rs"));
            let path = tidy_path(&path).display().to_string();
            source.modules.retain(|(known, _)| *known != path);
            source.modules.push((path, member.text_of(file).to_owned()));
        }
        listed.push(Listed { name, root });
    }
    if !listed.is_empty() {
        let list = serde_json::to_string(&listed).unwrap_or_default();
        source.modules.push((LIST_FILE.to_owned(), list));
    }
    source
}

struct Package {
    /// Its folder, from the main file's folder.
    folder: PathBuf,
    manifest: Table,
}

impl Package {
    fn text(&self, table: &str, key: &str) -> Option<&str> {
        self.manifest.get(table)?.get(key)?.as_str()
    }
}

/// Which of the crates that a package depends on by path join its source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Members {
    /// A crate that a solution does not use must not stop it from compiling.
    Used,
    /// A starter does not use them yet.
    All,
}

struct Finder<R> {
    source: Source,
    read: R,
    wanted: Members,
    listed: Vec<Listed>,
    /// The folders of the packages that have been looked at. This also ends a cycle.
    visited: Vec<PathBuf>,
}

impl<R: FnMut(&str) -> io::Result<Option<Source>>> Finder<R> {
    fn package_in(&mut self, folder: &Path) -> io::Result<Option<Package>> {
        let path = tidy_path(&folder.join("Cargo.toml"));
        let file = (self.read)(&path.to_string_lossy())?;
        let manifest = file.and_then(|file| file.text.parse().ok());
        Ok(manifest.map(|manifest| Package {
            folder: tidy_path(folder),
            manifest,
        }))
    }

    /// Finds the nearest manifest that has `table`, in `folder` or above it.
    fn nearest(&mut self, folder: &Path, table: &str) -> io::Result<Option<Package>> {
        for climbs in 0..=MAX_CLIMBS {
            let package = self.package_in(&folder.join("../".repeat(climbs)))?;
            if package
                .as_ref()
                .is_some_and(|package| package.manifest.contains_key(table))
            {
                return Ok(package);
            }
        }
        Ok(None)
    }

    /// Returns each dependency's key, its folder, and whether the key renames it.
    fn path_dependencies(&mut self, package: &Package) -> io::Result<Vec<(String, PathBuf, bool)>> {
        let Some(dependencies) = package
            .manifest
            .get("dependencies")
            .and_then(Value::as_table)
        else {
            return Ok(Vec::new());
        };
        let is_inherited = |entry: &Value| entry.get("workspace").is_some();
        let workspace = if dependencies.values().any(is_inherited) {
            self.nearest(&package.folder, "workspace")?
        } else {
            None
        };
        let located = dependencies.iter().filter_map(|(key, entry)| {
            let (owner, entry) = match workspace.as_ref().filter(|_| is_inherited(entry)) {
                Some(root) => (
                    root,
                    root.manifest["workspace"].get("dependencies")?.get(key)?,
                ),
                None => (package, entry),
            };
            let path = entry.get("path")?.as_str()?.replace('\\', "/");
            let folder = tidy_path(&owner.folder.join(path));
            folder
                .is_relative()
                .then(|| (key.clone(), folder, entry.get("package").is_some()))
        });
        Ok(located.collect())
    }

    fn add_dependencies(&mut self, package: &Package) -> io::Result<()> {
        for (key, folder, is_renamed) in self.path_dependencies(package)? {
            if self.visited.contains(&folder) || self.visited.len() == MAX_MANIFESTS {
                continue;
            }
            self.visited.push(folder.clone());
            let Some(helper) = self.package_in(&folder)? else {
                continue;
            };
            let name = helper
                .text("lib", "name")
                .filter(|_| !is_renamed)
                .unwrap_or(&key);
            let name = name.replace('-', "_");
            let root = tidy_path(&folder.join(helper.text("lib", "path").unwrap_or("src/lib.rs")));
            let root = root.to_string_lossy().into_owned();
            let is_wanted = is_allowed_name(&name)
                && (self.wanted == Members::All || self.source.mentions(&name));
            if !is_wanted || !is_module_path(&root) || self.source.file_at(&root).is_some() {
                continue;
            }
            let Some(file) = (self.read)(&root)? else {
                continue;
            };
            let file = add(&mut self.source, root.clone(), file)?;
            gather(&mut self.source, vec![file], &mut self.read)?;
            self.add_dependencies(&helper)?;
            if self.listed.len() == MAX_HELPERS {
                return Err(io::Error::other(format!(
                    "it has more than the limit of {MAX_HELPERS} crates of its own"
                )));
            }
            self.listed.push(Listed { name, root });
        }
        Ok(())
    }
}

/// Adds to `source` the crates that its package depends on by path.
///
/// `read` gives the file at a path from the main file's folder, if there is one and it is the
/// student's.
pub fn with_helpers(
    source: Source,
    wanted: Members,
    read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<Source> {
    let mut finder = Finder {
        source,
        wanted,
        read,
        listed: Vec::new(),
        visited: Vec::new(),
    };
    if let Some(package) = finder.nearest(Path::new(""), "package")? {
        finder.add_dependencies(&package)?;
    }
    if !finder.listed.is_empty() {
        let list = Source::new(LIST_FILE, serde_json::to_vec(&finder.listed)?);
        add(&mut finder.source, LIST_FILE.to_owned(), list)?;
    }
    Ok(finder.source)
}
