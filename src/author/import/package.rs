//! The files of a package. It remembers which were used, so that the rest can be named.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, Mistake, counted, text};
use rjudge_problem::MAX_TESTS;
use rjudge_problem::folder::is_inside;

pub const MAX_FILES: usize = 3 * MAX_TESTS;
const MAX_DEPTH: usize = 32;
const MAX_TEXT: Bytes = Bytes::mib(4);
/// More unused files than this in one folder are counted rather than listed.
const LISTED_PER_FOLDER: usize = 6;

pub struct Package {
    root: PathBuf,
    /// The path of each file from the root of the package, with `/` between folders.
    files: BTreeSet<String>,
    used: RefCell<BTreeSet<String>>,
    pub constants: BTreeMap<String, String>,
}

/// Splits a path into its folder and its file name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl Package {
    /// A link may lead to a place inside the package, or inside one of the `shared` folders.
    pub fn open(root: &Path, shared: &[PathBuf]) -> Result<Self, Mistake> {
        let real = |folder: &PathBuf| {
            folder.canonicalize().map_err(|error| {
                format!(
                    "cannot read {}: {error}; correct --links-into",
                    folder.display()
                )
            })
        };
        let shared: Vec<PathBuf> = shared.iter().map(real).collect::<Result<_, _>>()?;
        let is_shared = |path: &str| {
            root.join(path)
                .canonicalize()
                .is_ok_and(|real| shared.iter().any(|folder| real.starts_with(folder)))
        };
        let mut files = BTreeSet::new();
        let mut pending = vec![String::new()];
        let mut visited = 0;
        while let Some(folder) = pending.pop() {
            let listing =
                fs::read_dir(root.join(&folder)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            for entry in listing.map_err(|error| format!("cannot read {folder}: {error}"))? {
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = format!("{folder}{name}");
                if name.starts_with(['.', '-']) && path != ".timelimit" {
                    continue;
                }
                if !is_inside(root, Path::new(&path)) && !is_shared(&path) {
                    return Err(format!(
                        "{path} is not a file inside the package; replace the link with a copy, \
                         or name the folder that it leads into with --links-into"
                    )
                    .into());
                }
                visited += 1;
                if visited > MAX_FILES || path.matches('/').count() > MAX_DEPTH {
                    return Err(format!(
                        "{path} is past the limit of {MAX_FILES} files, {MAX_DEPTH} folders deep"
                    )
                    .into());
                }
                if entry.path().is_dir() {
                    pending.push(path + "/");
                } else if entry.path().is_file() {
                    files.insert(path);
                }
            }
        }
        Ok(Self {
            root: root.to_owned(),
            files,
            used: RefCell::default(),
            constants: BTreeMap::new(),
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    /// Returns the files at any depth in `folder`. If `folder` names a file, it returns that file.
    pub fn under(&self, folder: &str) -> Vec<&str> {
        let inside = self.files.range(format!("{folder}/")..format!("{folder}0"));
        self.files
            .get(folder)
            .into_iter()
            .chain(inside)
            .map(String::as_str)
            .collect()
    }

    /// The paths of the files and folders directly in `folder`.
    pub fn children(&self, folder: &str) -> Vec<&str> {
        let paths = self.under(folder).into_iter();
        let mut children: Vec<&str> = paths
            .filter_map(|path| {
                let inside = path.get(folder.len() + 1..)?;
                let deeper = inside.find('/').map_or("", |slash| &inside[slash..]);
                path.strip_suffix(deeper)
            })
            .collect();
        children.sort_unstable();
        children.dedup();
        children
    }

    /// Returns where a file is on disk, and marks it as used.
    pub fn take(&self, path: &str) -> PathBuf {
        self.used.borrow_mut().insert(path.to_owned());
        self.root.join(path)
    }

    /// Returns a file's text, with the package's constants filled in.
    pub fn text(&self, path: &str) -> Result<String, Mistake> {
        let bytes =
            fs::File::open(self.take(path)).and_then(|file| text::read_limited(file, MAX_TEXT));
        // Older packages have Latin-1 in comments and names, which is no reason to refuse them.
        let text = text::decode(&bytes.map_err(|error| format!("cannot read {path}: {error}"))?);
        let fill = |text: String, (name, value): (&String, &String)| {
            let filled = text
                .replace(&format!("{{{{{name}}}}}"), value)
                .replace(&format!("\\constant{{{name}}}"), value);
            (filled.len() as u64 <= MAX_TEXT.0)
                .then_some(filled)
                .ok_or_else(|| format!("{path}: {}", text::too_large(MAX_TEXT)))
        };
        Ok(self
            .constants
            .iter()
            .try_fold(text.unwrap_or_else(|lossy| lossy.text), fill)?)
    }

    /// Describes the unused files, with one line for each folder.
    pub fn unused(&self) -> Vec<String> {
        let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let used = self.used.borrow();
        for (folder, name) in self.files.difference(&used).map(|path| split(path)) {
            by_folder.entry(folder).or_default().push(name);
        }
        let line = |(folder, names): (&str, Vec<&str>)| {
            let paths = names
                .iter()
                .take(LISTED_PER_FOLDER)
                .map(|name| Path::new(folder).join(name).display().to_string());
            let more = names.len().saturating_sub(LISTED_PER_FOLDER);
            let more = (more > 0).then(|| format!("and {} there", counted(more, "more file")));
            paths.chain(more).collect::<Vec<_>>().join(", ")
        };
        by_folder.into_iter().map(line).collect()
    }
}
