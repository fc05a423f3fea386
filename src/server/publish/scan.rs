//! Finds the problem and assignment files in a folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, text};
use rjudge_course::LoadedAssignment;
use rjudge_course::assignment::ASSIGNMENT_FILE;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};

use crate::common::moment::Moment;
use crate::data_folder::DATABASE;
use crate::error::{Error, Result};

const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 200_000;
const MAX_ASSIGNMENT: Bytes = Bytes::mib(4);
const OTHER_TOML: [&str; 5] = ["cargo", "rustfmt", "rust-toolchain", "clippy", "book"];

#[derive(Default)]
pub struct FolderScan {
    /// The files that claim each id. More than one file for an id is a mistake.
    pub problems: BTreeMap<String, Vec<PathBuf>>,
    pub assignments: BTreeMap<String, Vec<AssignmentFile>>,
    /// The ids of the files that are taken for problems only because they are nothing else. One that
    /// fails may be a badly broken assignment.
    pub unrecognised: Vec<String>,
    /// The files that do not end in `.toml`.
    others: Vec<PathBuf>,
    /// When the file of each assignment last changed.
    changed: BTreeMap<String, Moment>,
}

pub struct AssignmentFile {
    pub text: String,
    pub title: Option<String>,
    /// Whether `names` is sure to be all that its author meant to list.
    pub lists_clearly: bool,
    /// Each problem that it names, with its id if the name is a path to a file.
    pub names: BTreeMap<String, Option<String>>,
}

/// Returns every file below `root`, except hidden files, Cargo's output and data folders.
fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = vec![(root.to_owned(), 0)];
    let mut files = Vec::new();
    let mut count = 0;
    while let Some((folder, depth)) = folders.pop() {
        let unreadable =
            |error| Error::Invalid(format!("cannot read {}: {error}", folder.display()));
        for item in fs::read_dir(&folder).map_err(unreadable)? {
            let path = item.map_err(unreadable)?.path();
            count += 1;
            if count > MAX_FILES {
                return Err(Error::Invalid(format!(
                    "{} has over {MAX_FILES} files; keep fewer there",
                    root.display()
                )));
            }
            let is_hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if is_hidden {
                continue;
            }
            if !path.is_dir() {
                files.push(path);
            } else if depth != MAX_DEPTH
                && !path.join("CACHEDIR.TAG").exists()
                && !path.join(DATABASE).exists()
            {
                folders.push((path, depth + 1));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Returns a hash that changes when any file below `root` does. Unlike change notifications, this
/// also works on network file systems.
pub fn stamp(root: &Path) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for path in files(root)? {
        let state = path
            .metadata()
            .ok()
            .map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()));
        hasher.update(format!("{path:?} {state:?}").as_bytes());
    }
    Ok(hasher.finalize())
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|it| it.eq_ignore_ascii_case(name))
}

/// Returns an empty text for a file that cannot be read, or is too large for an assignment.
fn text_of(path: &Path) -> String {
    let bytes = fs::File::open(path).and_then(|file| text::read_limited(file, MAX_ASSIGNMENT));
    text::decode(&bytes.unwrap_or_default()).unwrap_or_else(|lossy| lossy.text)
}

fn has_line(text: &str, start: &str) -> bool {
    text.lines()
        .any(|line| line.trim_start().starts_with(start))
}

/// Whether a file is meant as an assignment, even if it has a syntax error or a misspelt header.
fn is_assignment(path: &Path, text: &str) -> bool {
    has_line(text, "[[problem") || is_named(path, ASSIGNMENT_FILE) || LoadedAssignment::is_at(path)
}

impl FolderScan {
    /// With `is_confined`, an assignment cannot name a problem outside `root`.
    pub fn under(root: &Path, is_confined: bool) -> Result<Self> {
        let files = files(root)?;
        let mut found = Self::default();
        let homes: Vec<&Path> = files
            .iter()
            .filter(|it| is_named(it, PROBLEM_FILE))
            .filter_map(|it| it.parent())
            .collect();
        let is_toml = |path: &&PathBuf| {
            path.extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
                && !OTHER_TOML.contains(&stem(path).to_lowercase().as_str())
        };
        found.others = files
            .iter()
            .filter(|path| !is_toml(path))
            .cloned()
            .collect();
        for path in files.iter().filter(is_toml) {
            if is_named(path, PROBLEM_FILE) {
                found.add_problem(path);
                continue;
            }
            let text = text_of(path);
            if is_assignment(path, &text) {
                found.add_assignment(path, text, is_confined.then_some(root));
            } else if !homes
                .iter()
                .any(|home| *home != root && path.starts_with(home))
            {
                let id = found.add_problem(path);
                if !has_line(&text, "statement") && !has_line(&text, "[statement") {
                    found.note_change(&id, path);
                    found.unrecognised.push(id);
                }
            }
        }
        Ok(found)
    }

    fn add_problem(&mut self, path: &Path) -> String {
        let id = ProblemFile::on_disk(path).id;
        let claims = self.problems.entry(id.clone()).or_default();
        if !claims
            .iter()
            .any(|known| known.canonicalize().ok() == path.canonicalize().ok())
        {
            claims.push(path.to_owned());
        }
        id
    }

    fn add_assignment(&mut self, path: &Path, text: String, fence: Option<&Path>) {
        let folder = path.parent().unwrap_or(path);
        let is_allowed = |file: &PathBuf| {
            file.is_file()
                && fence
                    .is_none_or(|root| file.canonicalize().is_ok_and(|real| real.starts_with(root)))
        };
        let mut names = BTreeMap::new();
        let table: toml::Table = text.parse().unwrap_or_default();
        let entries = table.get("problems").and_then(toml::Value::as_array);
        let listed: Vec<Option<&str>> = entries
            .into_iter()
            .flatten()
            .map(|entry| entry.get("problem")?.as_str())
            .collect();
        for name in listed.iter().flatten() {
            let named = folder.join(name.replace('\\', "/"));
            let file = [named.join(PROBLEM_FILE), named]
                .into_iter()
                .find(is_allowed);
            names.insert(name.to_string(), file.map(|file| self.add_problem(&file)));
        }
        let id = if is_named(path, ASSIGNMENT_FILE) {
            folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        } else {
            stem(path)
        };
        self.note_change(&id, path);
        let title = table.get("title").and_then(toml::Value::as_str);
        // A misspelt `[[problem]]` beside a right one makes a list of its own.
        let has_one_list = table.values().filter(|value| value.is_array()).count() == 1;
        let file = AssignmentFile {
            title: title.map(str::to_owned),
            lists_clearly: has_one_list && !listed.is_empty() && !listed.contains(&None),
            text,
            names,
        };
        self.assignments.entry(id).or_default().push(file);
    }

    /// The time of the last change of status is used, because copying a file cannot set it back.
    fn note_change(&mut self, id: &str, path: &Path) {
        let seconds = path.metadata().ok().map(|it| it.ctime());
        let time = seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
        self.changed
            .extend(time.map(|time| (id.to_owned(), time.into())));
    }

    /// Tells since when an assignment's file has been as it is, which may be while the server was down.
    pub fn unchanged_since(&self, id: &str) -> Moment {
        let now = Moment::now();
        self.changed
            .get(id)
            .map_or(now, |changed| now.min(*changed))
    }

    /// Whether some file is, or may be meant as, this assignment's.
    pub fn has_assignment(&self, id: &str) -> bool {
        self.assignments.contains_key(id) || self.unrecognised.iter().any(|it| it == id)
    }

    /// Returns a file that holds this assignment under a wrong ending, such as `exam.toml.txt`.
    pub fn misnamed(&self, id: &str) -> Option<&Path> {
        let has_the_name = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let rest = name.strip_prefix(id);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut others = self.others.iter().map(PathBuf::as_path);
        others.find(|path| has_the_name(path) && has_line(&text_of(path), "[[problem"))
    }
}
