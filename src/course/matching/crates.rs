//! Gives each of a student's files the other files that it uses: its modules, what it includes, its
//! project's library and the student's helper crates.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use rjudge_base::Bytes;
use rjudge_problem::submission::{
    self, LIBRARY_FILE, MANIFEST, MAX_SOURCE, PackageFiles, Source, TEST_FOLDER, helper_crates,
    tidy_path,
};

use crate::intake::Attempt;
use crate::intake::files::{File, Files, OtherFile};
use crate::names;

/// Many files may declare the same large module, so a student's crates have a limit together.
const MAX_MODULE_BYTES: Bytes = Bytes::mib(16);

/// A position in [`Files::rust`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileId(pub usize);

/// A file as the root of a crate.
pub struct Crate {
    pub source: Source,
    pub modules: Vec<FileId>,
    /// Whether the files that it uses passed a limit, and are left out.
    pub is_cut_short: bool,
}

/// Where a `mod` declaration finds a file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    attempt: Attempt,
    folder: String,
    /// This is in lower case, and has no ending or version.
    name: String,
}

/// Returns a file's place and its version. An LMS renames a file that is handed in again, so
/// `util-1.rs` is `mod util`.
fn place(attempt: Attempt, path: &str) -> (Place, u32) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = names::stem(name);
    let (base, number) = names::version(stem)
        .filter(|_| stem.contains(['-', '(']))
        .unwrap_or((stem, 0));
    let place = Place {
        attempt,
        folder: folder.to_owned(),
        name: base.to_lowercase(),
    };
    (place, number)
}

/// Finds files by their paths.
struct Index<'a> {
    /// The newest file in each place, with its upload, its version and its position.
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

/// If `file` is a binary of a Cargo project with a library, returns the library's folder and the
/// manifest's position.
fn library_for(file: &File, rust: &Index, manifests: &Index) -> Option<(PathBuf, usize)> {
    let path = Path::new(&file.source.name);
    let (own_place, _) = place(file.attempt, &file.source.name);
    let is_binary = own_place.name == "main" || path.parent()?.ends_with("bin");
    if !is_binary {
        return None;
    }
    let mut folders = path.ancestors().skip(1);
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

/// Reads the files that one crate uses, within the limits.
struct Reader<'a> {
    files: &'a Files,
    rust: Index<'a>,
    manifests: Index<'a>,
    others: BTreeMap<(Attempt, &'a str), &'a OtherFile>,
    /// How much has been read for all crates so far.
    spent: Bytes,
    /// How much has been read for this crate.
    size: Bytes,
    /// The Rust files that have been read for this crate.
    used: BTreeSet<FileId>,
}

impl<'a> Reader<'a> {
    fn new(files: &'a Files) -> Self {
        let others = files
            .others
            .iter()
            .map(|other| ((other.attempt, other.path.as_str()), other));
        Self {
            files,
            rust: Index::of(&files.rust),
            manifests: Index::of(&files.manifests),
            others: others.collect(),
            spent: Bytes(0),
            size: Bytes(0),
            used: BTreeSet::new(),
        }
    }

    /// Reads the file at `path` in the student's folder, for the crate whose root is `root`.
    fn read(&mut self, root: usize, path: &Path) -> io::Result<Option<Source>> {
        let attempt = self.files.rust[root].attempt;
        let path = tidy_path(path);
        if path.ends_with("Cargo.toml") {
            let found = self.manifests.find(attempt, &path);
            return Ok(found.map(|at| self.files.manifests[at].source.clone()));
        }
        let source = if path.extension().is_some_and(|ending| ending == "rs") {
            let found = self.rust.find(attempt, &path).filter(|at| *at != root);
            self.used.extend(found.map(FileId));
            found.map(|at| self.files.rust[at].source.clone())
        } else {
            let found = self
                .others
                .get(&(attempt, &*path.to_string_lossy()))
                .copied();
            found.map(OtherFile::read).transpose()?
        };
        let length = source.as_ref().map_or(0, |source| source.text.len() as u64);
        self.size.0 += length;
        self.spent.0 += length;
        if length > 0 && (self.size > MAX_SOURCE || self.spent > MAX_MODULE_BYTES) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(source)
    }

    fn assemble(&mut self, root: usize, wanted: Option<&PackageFiles>) -> io::Result<Crate> {
        let files = self.files;
        let file = &files.rust[root];
        let own = Path::new(&file.source.name);
        let library = library_for(file, &self.rust, &self.manifests);
        self.size = Bytes(file.source.text.len() as u64);
        self.used.clear();
        let mut source = submission::with_modules(file.source.clone(), |relative| {
            if relative == MANIFEST {
                return Ok(library
                    .as_ref()
                    .map(|(_, at)| files.manifests[*at].source.clone()));
            }
            match (self.read(root, &own.with_file_name(relative))?, &library) {
                (None, Some((folder, _))) => self.read(root, &folder.join(relative)),
                (found, _) => Ok(found),
            }
        })?;
        if let Some(wanted) = wanted {
            let folder = tidy_path(&own.with_file_name(TEST_FOLDER));
            let others = files.rust.iter().filter(|it| it.attempt == file.attempt);
            let tests = others.filter_map(|it| {
                Path::new(&it.source.name)
                    .strip_prefix(&folder)
                    .ok()?
                    .to_str()
            });
            let tests = Vec::from_iter(tests.map(str::to_owned));
            source = submission::with_package_files(source, wanted, &tests, |relative| {
                self.read(root, &own.with_file_name(relative))
            })?;
        }
        let source =
            helper_crates::with_helpers(source, helper_crates::Members::Used, |relative| {
                self.read(root, &own.with_file_name(relative))
            })?;
        Ok(Crate {
            source,
            modules: self.used.iter().copied().collect(),
            is_cut_short: false,
        })
    }
}

/// The crate at `root` with the `wanted` files of its package, unless those pass a limit.
pub fn with_package_files(files: &Files, root: FileId, wanted: &PackageFiles) -> Option<Crate> {
    Reader::new(files).assemble(root.0, Some(wanted)).ok()
}

/// Makes a crate of each of the student's Rust files.
pub fn of(files: &Files) -> Vec<Crate> {
    let mut reader = Reader::new(files);
    let assemble = |(root, file): (usize, &File)| {
        reader.assemble(root, None).unwrap_or_else(|_| Crate {
            source: file.source.clone(),
            modules: Vec::new(),
            is_cut_short: true,
        })
    };
    files.rust.iter().enumerate().map(assemble).collect()
}
