//! One student's files, once they have been read.

use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use rjudge_problem::submission::{MAX_SOURCE, Source};

use super::node::Node;
use super::submission::Attempt;
use crate::grading::Note;

pub struct File {
    /// It is named by its path in the student's folder, and does not have its modules yet.
    pub source: Source,
    pub attempt: Attempt,
    /// Canvas's number for the upload, which rises with time.
    pub upload: u64,
    pub checkout: Option<Rc<Checkout>>,
    /// Whether the code was found in a text file or a text box, and not in a `.rs` file.
    pub is_pasted: bool,
}

pub struct OtherFile {
    /// Its path in the student's folder.
    pub path: String,
    pub attempt: Attempt,
    pub(super) node: Node,
}

impl OtherFile {
    pub fn read(&self) -> io::Result<Source> {
        let bytes = self.node.read(MAX_SOURCE).map_err(io::Error::other)?;
        Ok(Source::new(&self.path, bytes))
    }
}

/// A git checkout on disk.
pub struct Checkout {
    pub git_folder: PathBuf,
    /// Its root's path in the student's folder.
    pub root: String,
}

#[derive(Default)]
pub struct Files {
    pub rust: Vec<File>,
    /// Each `Cargo.toml`, which gives only the names and the places of the student's crates.
    pub manifests: Vec<File>,
    /// The files that are not named as Rust. One is read only if the code includes it.
    pub others: Vec<OtherFile>,
    /// The paths of files that are not read, but in which a student might hand in a solution.
    pub unread: Vec<String>,
    pub has_build_script: bool,
    pub notes: Vec<Note>,
}
