//! Gives each of a student's files the `mod` files that it declares, and its project's library. Pure.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::intake::Attempt;
use super::intake::files::File;
use super::names;
use crate::base::Bytes;
use crate::submission::Source;
use crate::submission::{self, LIBRARY_FILE, MANIFEST, MAX_SOURCE};

/// Many files may declare the same large module, so there is a limit on all of a student's together.
const MAX_MODULE_BYTES: Bytes = Bytes::mib(16);

/// A file as the root of a crate.
pub struct Crate {
    pub source: Source,
    /// The positions of its modules among the student's files.
    pub modules: Vec<usize>,
    /// Its modules passed a limit, and are left out.
    pub is_cut_short: bool,
}

/// Where a `mod` declaration finds a file: its attempt, its folder and its name.
type Place = (Attempt, String, String);

/// A file's place, and its version. An LMS renames a file that is handed in again, so `util-1.rs` is `mod util`.
fn place(attempt: Attempt, path: &str) -> (Place, u32) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = names::stem(name);
    let (base, number) = names::version(stem)
        .filter(|_| stem.contains(['-', '(']))
        .unwrap_or((stem, 0));
    ((attempt, folder.to_owned(), base.to_lowercase()), number)
}

/// Finds files by their paths.
struct Index<'a> {
    /// Each with its upload, its version and its position.
    newest: BTreeMap<Place, (u64, u32, usize)>,
    exact: BTreeMap<(Attempt, &'a str), usize>,
}

impl<'a> Index<'a> {
    fn of(files: &'a [File]) -> Self {
        let mut newest = BTreeMap::new();
        let mut exact = BTreeMap::new();
        for (at, file) in files.iter().enumerate() {
            let (place, number) = place(file.attempt, &file.source.name);
            let known = newest.entry(place).or_insert((file.upload, number, at));
            *known = (file.upload, number, at).max(*known);
            exact.insert((file.attempt, file.source.name.as_str()), at);
        }
        Self { newest, exact }
    }

    fn find(&self, attempt: Attempt, path: &Path) -> Option<usize> {
        let path = path.to_string_lossy();
        match place(attempt, &path) {
            (place, 0) => self.newest.get(&place).map(|(.., at)| *at),
            // A `#[path]` that names a version means that one.
            _ => self.exact.get(&(attempt, &*path)).copied(),
        }
    }
}

/// For a binary of a Cargo project with a library: the library's folder, and the manifest's position.
fn library_for(file: &File, rust: &Index, manifests: &Index) -> Option<(PathBuf, usize)> {
    let path = Path::new(&file.source.name);
    let is_binary =
        place(file.attempt, &file.source.name).0.2 == "main" || path.parent()?.ends_with("bin");
    let mut folders = path.ancestors().skip(1).filter(|_| is_binary);
    let folder = folders.find(|folder| {
        rust.find(file.attempt, &folder.join(LIBRARY_FILE))
            .is_some()
    })?;
    // An LMS that takes loose files puts the manifest beside the sources.
    let manifest = folder
        .ancestors()
        .take(2)
        .find_map(|at| manifests.find(file.attempt, &at.join("Cargo.toml")))?;
    Some((folder.to_owned(), manifest))
}

/// One for each of `files`.
pub fn of(files: &[File], manifests: &[File]) -> Vec<Crate> {
    let index = Index::of(files);
    let manifest_index = Index::of(manifests);
    let mut spent = Bytes(0);
    let assemble = |(root, file): (usize, &File)| {
        let own = Path::new(&file.source.name);
        let library = library_for(file, &index, &manifest_index);
        let mut found = BTreeMap::new();
        let mut size = file.source.text.len() as u64;
        let read = |relative: &str| {
            if relative == MANIFEST {
                return Ok(library
                    .as_ref()
                    .map(|(_, manifest)| manifests[*manifest].source.clone()));
            }
            let mut paths = [own.with_file_name(relative)]
                .into_iter()
                .chain(library.iter().map(|it| it.0.join(relative)));
            let Some(at) =
                paths.find_map(|path| index.find(file.attempt, &path).filter(|at| *at != root))
            else {
                return Ok(None);
            };
            let length = files[at].source.text.len() as u64;
            (size, spent.0) = (size + length, spent.0 + length);
            if size > MAX_SOURCE.0 || spent > MAX_MODULE_BYTES {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            found.insert(relative.to_owned(), at);
            Ok(Some(files[at].source.clone()))
        };
        match submission::with_modules(file.source.clone(), read) {
            Ok(source) => Crate {
                modules: source.modules.iter().map(|(path, _)| found[path]).collect(),
                source,
                is_cut_short: false,
            },
            Err(_) => Crate {
                source: file.source.clone(),
                modules: Vec::new(),
                is_cut_short: true,
            },
        }
    };
    files.iter().enumerate().map(assemble).collect()
}
