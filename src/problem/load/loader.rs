//! What every step of loading shares: the problem file, its errors, and the files that it names.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rjudge_base::Bytes;

use crate::files::folder::Folder;
use crate::files::owned_files::{OwnedFiles, Purpose};
use crate::format::error::ProblemError;
use crate::format::spec::{At, FORMAT, Spec};
use crate::format::{secrecy, versioned};
use crate::submission::{Source, tidy_path};

pub const MAX_CODE_FILE: Bytes = Bytes::mib(4);

pub type Loaded<T> = Result<T, ProblemError>;

pub struct Loader<'a> {
    pub file: &'a Source,
    pub folder: &'a Folder,
    owned: RefCell<OwnedFiles>,
}

impl<'a> Loader<'a> {
    pub fn new(file: &'a Source, folder: &'a Folder) -> Self {
        Self {
            file,
            folder,
            owned: RefCell::default(),
        }
    }

    pub fn parse(&self) -> Loaded<Spec> {
        versioned::parse(&self.file.text, FORMAT).map_err(|mistake| {
            secrecy::error(self.file, &mistake.place, &mistake.vague, &mistake.message)
        })
    }

    /// `message` is shown to everyone, so it must hold no data of a test.
    pub fn error<T>(&self, at: &At<T>, message: &str) -> ProblemError {
        secrecy::error(self.file, &at.place(), message, message)
    }

    /// Notes that `written` is a path or a pattern, and returns it with forward slashes.
    pub fn path(&self, written: &At<String>) -> String {
        let path = written.replace('\\', "/");
        self.owned.borrow_mut().mention(written.place(), &path);
        path
    }

    /// Records a file that is read only later, such as a test's data.
    pub fn own(&self, path: &Path, purpose: Purpose) {
        self.owned.borrow_mut().add(path, purpose);
    }

    /// Reads and records a file of code that `at` leads to.
    pub fn read(&self, at: &At<String>, path: &Path, purpose: Purpose) -> Loaded<Vec<u8>> {
        self.own(path, purpose);
        self.folder.read(path, MAX_CODE_FILE).map_err(|error| {
            let message = format!(
                "cannot read {}: {error}; a path starts at the problem file's folder",
                path.display()
            );
            self.error(at, &message)
        })
    }

    /// The files at any depth below `folder`, without those whose names start with a dot.
    pub fn files_below(&self, folder: &str) -> Vec<PathBuf> {
        let pattern = format!(
            "{}/**/*",
            glob::Pattern::escape(folder.trim_end_matches('/'))
        );
        self.folder.glob(&pattern).unwrap_or_default()
    }

    /// Whether `path` is one of the files so far that students must not read.
    pub fn is_secret(&self, path: &Path) -> bool {
        let owned = self.owned.borrow();
        owned.secret().any(|it| tidy_path(it) == path)
    }

    pub fn take_owned_files(&self) -> OwnedFiles {
        self.owned.take()
    }
}
