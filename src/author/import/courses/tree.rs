//! The files of an exercise, by their paths in its package.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, Mistake, text};
use rjudge_problem::folder::natural_key;
use rjudge_problem::submission::{self, MAX_SOURCE, Source, tidy_path};

pub const MANIFEST: &str = "Cargo.toml";
const MAX_FILES: usize = 10_000;
const MAX_DEPTH: usize = 16;
const MAX_FILE: Bytes = Bytes::mib(64);

/// A solution's tree is the starter's with the solution's files laid over it.
#[derive(Clone, Default)]
pub struct Tree {
    files: BTreeMap<String, PathBuf>,
}

/// What lies in `folder`, in natural order, without hidden files and Cargo's output.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| !name_of(path).starts_with('.') && !path.ends_with("target"));
    paths.sort_by_cached_key(|path| natural_key(&name_of(path)));
    paths
}

pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub fn stem_of(path: impl AsRef<Path>) -> String {
    let stem = path.as_ref().file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// The path of `place`, which starts at the folder of `file`.
pub fn beside(file: &str, place: &str) -> String {
    let path = tidy_path(&Path::new(file).with_file_name(place));
    path.to_string_lossy().into_owned()
}

/// Whether `path` exists, and no link leads it out of `fence`, which is a real path.
pub fn is_within(path: &Path, fence: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|real| real.starts_with(fence))
}

/// The text of a file, if it is within `fence`.
pub fn read_text(path: &Path, fence: &Path) -> Result<Option<String>, Mistake> {
    if !path.is_file() || !is_within(path, fence) {
        return Ok(None);
    }
    let text = text::read_file(path, MAX_SOURCE);
    text.map(Some)
        .map_err(|error| format!("cannot read {}: {error}", name_of(path)).into())
}

/// Reads the file at `path`, which an error calls `name`.
fn read_up_to(path: &Path, name: &str, limit: Bytes) -> Result<Vec<u8>, Mistake> {
    File::open(path)
        .and_then(|file| text::read_limited(file, limit))
        .map_err(|error| format!("cannot read {name}: {error}").into())
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Mistake> {
    read_up_to(path, &name_of(path), MAX_FILE)
}

impl Tree {
    /// Lists `folder`. Files that a link takes out of `fence` are left out, as students would get
    /// a copy of them.
    pub fn of(folder: &Path, fence: &Path) -> Result<Self, Mistake> {
        let mut tree = Self::default();
        let mut pending = vec![(folder.to_owned(), String::new(), 0)];
        let mut count = 0;
        while let Some((folder, prefix, depth)) = pending.pop() {
            for path in children(&folder) {
                count += 1;
                if count > MAX_FILES {
                    return Err(format!("it has more than the limit of {MAX_FILES} files").into());
                }
                let place = format!("{prefix}{}", name_of(&path));
                if !is_within(&path, fence) {
                    continue;
                }
                if path.is_file() {
                    tree.files.insert(place, path);
                } else if depth < MAX_DEPTH && !path.join(MANIFEST).exists() {
                    pending.push((path, format!("{place}/"), depth + 1));
                }
            }
        }
        Ok(tree)
    }

    pub fn insert(&mut self, place: &str, file: PathBuf) {
        self.files.insert(place.to_owned(), file);
    }

    /// Lays the files of `other` over these, with `prefix` before each path.
    pub fn overlay(&mut self, prefix: &str, other: Self) {
        for place in other.files.keys() {
            // Cargo refuses a module that has a file at both of its paths.
            let moved = submission::other_module_path(&format!("{prefix}{place}"));
            if let Some(moved) = moved {
                self.files.remove(&moved);
            }
        }
        let added = other.files.into_iter();
        self.files
            .extend(added.map(|(place, file)| (format!("{prefix}{place}"), file)));
    }

    /// Forgets the files at or below `path` on the disk.
    pub fn remove(&mut self, path: &Path) {
        self.files.retain(|_, file| !file.starts_with(path));
    }

    pub fn has(&self, place: &str) -> bool {
        self.files.contains_key(place)
    }

    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn bytes(&self, place: &str) -> Result<Vec<u8>, Mistake> {
        self.read(place, MAX_FILE)
    }

    fn read(&self, place: &str, limit: Bytes) -> Result<Vec<u8>, Mistake> {
        let file = self.files.get(place);
        let file = file.ok_or_else(|| format!("there is no file {place}"))?;
        read_up_to(file, place, limit)
    }

    pub fn text(&self, place: &str) -> Result<String, Mistake> {
        Ok(Source::new(place, self.read(place, MAX_SOURCE)?).text)
    }

    /// The file at `place`, with its modules and the files that it includes.
    pub fn source(&self, place: &str) -> Result<Source, Mistake> {
        self.gather(Source::new(place, self.text(place)?), None)
    }

    /// Adds the files that `main` reaches, as if it lay at the place that is its name. A file that
    /// `edited` has is taken from there.
    pub fn gather(&self, main: Source, edited: Option<&Source>) -> Result<Source, Mistake> {
        self.gather_with(main, edited, false)
    }

    /// The same, and with `is_starter` also the files of the modules that it comments out.
    pub fn gather_with(
        &self,
        main: Source,
        edited: Option<&Source>,
        is_starter: bool,
    ) -> Result<Source, Mistake> {
        let name = main.name.clone();
        let read = |path: &str| {
            let place = beside(&name, path);
            if let Some((edited, file)) = edited.and_then(|it| Some((it, it.file_at(path)?))) {
                return Ok(Some(Source::new(path, edited.text_of(file))));
            }
            if path == submission::MANIFEST || !self.has(&place) {
                return Ok(None);
            }
            let text = self.text(&place).map_err(std::io::Error::other)?;
            Ok(Some(Source::new(path, text)))
        };
        let mut source = submission::with_modules(main, read);
        if is_starter {
            source = source.and_then(|it| submission::with_commented_modules(it, read));
        }
        source.map_err(|error| format!("{name}: {error}").into())
    }
}
