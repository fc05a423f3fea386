//! Where a source's files go in the compiler's folder, and how to get their own names back.

use std::path::Path;

use rjudge_problem::submission::{FileId, MAX_CLIMBS, Source, tidy_path};

const MAIN_FILE: &str = "__main.rs";
/// The glue's module that `super` leads to from the crate's root. It has the same length as
/// `super`, so that no position moves.
pub const PARENT_MODULE: &str = "sup3r";

/// Whose code a file holds. Each has a folder of its own, with a name that is odd enough to be
/// replaced in any message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Solution,
    Tests,
    Driver,
    Harness,
}

impl Area {
    pub(crate) fn top(self) -> &'static str {
        match self {
            Self::Solution => "__rjudge/",
            Self::Tests => "__tests/",
            Self::Driver => "__driver/",
            Self::Harness => "__harness/",
        }
    }

    /// The folder of the main file. It lies deep enough for every `..` that a source may have.
    fn folder(self) -> String {
        format!("{}{}", self.top(), "_/".repeat(MAX_CLIMBS))
    }

    pub fn main_path(self) -> String {
        self.folder() + MAIN_FILE
    }

    pub fn path_of(self, source: &Source, file: FileId) -> String {
        self.folder() + source.path_of(file).unwrap_or(MAIN_FILE)
    }

    /// The file of `source` that the compiler means by `path`.
    pub fn file_at(self, source: &Source, path: &str) -> Option<FileId> {
        let path = tidy_path(Path::new(path));
        source
            .files()
            .find(|file| tidy_path(Path::new(&self.path_of(source, *file))) == path)
    }
}

/// Gives the files of one build the names that their authors know.
#[derive(Clone, Debug, Default)]
pub struct FileNames {
    mains: Vec<(Area, String)>,
    /// The path of a module that was written as the main file of the tests.
    moved_tests: Option<String>,
}

impl FileNames {
    pub fn of<'a>(sources: impl IntoIterator<Item = (Area, &'a Source)>) -> Self {
        let mains = sources
            .into_iter()
            .map(|(area, source)| (area, source.name.clone()));
        Self {
            mains: mains.collect(),
            moved_tests: None,
        }
    }

    /// The names for `tests`, which were compiled as the module in `file`.
    pub(crate) fn with_tests_moved(mut self, tests: &Source, file: &str) -> Self {
        self.mains.retain(|(area, _)| *area != Area::Tests);
        self.mains.insert(0, (Area::Tests, tests.name.clone()));
        self.moved_tests = Some(Area::Tests.folder() + file);
        self
    }

    /// Adds the names of other builds, for text that their programs have printed. A main file keeps
    /// its name only if no other has its place.
    pub fn with<'a>(mut self, others: impl IntoIterator<Item = &'a Self>) -> Self {
        for (area, name) in others.into_iter().flat_map(|it| &it.mains) {
            match self.mains.iter_mut().find(|(known, _)| known == area) {
                None => self.mains.push((*area, name.clone())),
                Some((_, known)) if known != name => *known = "(a program)".to_owned(),
                Some(_) => {}
            }
        }
        self
    }

    /// The area of a path that a program or its debug information names, and the author's name
    /// for that file.
    pub fn find(&self, path: &str) -> Option<(Area, String)> {
        self.mains
            .iter()
            .find_map(|(area, _)| Some((*area, self.relabel(&path[path.find(&area.folder())?..]))))
    }

    /// `text` with the authors' names in place of the judge's.
    pub fn relabel(&self, text: &str) -> String {
        let mut text = text.replace(PARENT_MODULE, "super");
        if let Some(moved) = &self.moved_tests {
            text = text.replace(moved, &Area::Tests.main_path());
        }
        for (area, name) in &self.mains {
            let folder = Path::new(name).with_file_name("");
            text = text
                .replace(&area.main_path(), name)
                .replace(&area.folder(), &folder.to_string_lossy());
        }
        text
    }
}
