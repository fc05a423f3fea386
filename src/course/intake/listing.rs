//! Builds a tree from the paths in an archive, whatever its format.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use rjudge_base::Bytes;
use rjudge_problem::archive::{
    BadPath, MAX_FOLDER_DEPTH, MAX_PATH_BYTES, check_path, decoded_name, is_absolute, path_parts,
};

use super::node::{Kind, Node, TOO_DEEP};
use super::read_error::Owner;

pub const LINK: &str = "a link in an archive is not followed";
pub const DUPLICATE_NAMES: &str =
    "it holds several files of the same name, of which only the last is read";
const LEAVES_FOLDER: &str = "its path leaves the student's folder";
pub const OLD_ENCODING: &str =
    "some names in it are not in UTF-8; if they look wrong, name their encoding with --encoding";

/// How to open an archive.
#[derive(Clone, Copy)]
pub struct Opening {
    pub owner: Owner,
    /// The limit on the archive's size. For tar and 7z it also limits the unpacked size.
    pub max_size: Bytes,
    pub max_entries: usize,
    /// The encoding of names that are not in UTF-8.
    pub encoding: Option<&'static Encoding>,
}

pub struct Contents {
    pub nodes: Vec<Node>,
    /// What the instructor should know about the archive as a whole.
    pub doubts: Vec<String>,
    /// How much had to be unpacked to list the archive.
    pub unpacked: Bytes,
}

/// The entries of an archive that have been seen so far.
#[derive(Default)]
pub struct Listing {
    root: Branch,
    doubts: Vec<String>,
}

impl Listing {
    pub fn doubt(&mut self, doubt: &str) {
        if !self.doubts.iter().any(|known| known == doubt) {
            self.doubts.push(doubt.to_owned());
        }
    }

    /// Decodes an entry's path. `guess` gives it if it is neither in UTF-8 nor in `encoding`.
    pub fn path(
        &mut self,
        raw: &[u8],
        encoding: Option<&'static Encoding>,
        guess: impl FnOnce() -> String,
    ) -> String {
        decoded_name(raw, encoding).unwrap_or_else(|| {
            self.doubt(OLD_ENCODING);
            guess()
        })
    }

    /// Adds an entry. A path that ends in a slash is a folder, whatever `kind` says.
    pub fn add(&mut self, path: &str, kind: Kind) {
        if self.root.insert(path, kind).is_some() {
            self.doubt(DUPLICATE_NAMES);
        }
    }

    pub fn finish(self, unpacked: Bytes) -> Contents {
        Contents {
            nodes: self.root.into_nodes(),
            doubts: self.doubts,
            unpacked,
        }
    }
}

/// A folder of an archive.
#[derive(Default)]
struct Branch {
    folders: BTreeMap<String, Branch>,
    files: BTreeMap<String, Kind>,
}

impl Branch {
    /// Returns the file that had the same path before, if there was one.
    fn insert(&mut self, path: &str, kind: Kind) -> Option<Kind> {
        let checked = check_path(path);
        let path = &path[..path.floor_char_boundary(MAX_PATH_BYTES)];
        let parts: Vec<&str> = path_parts(path).collect();
        if parts.is_empty() {
            return None;
        }
        // A refused entry stays in the folder of the student who made it, so that a note can name them.
        let last = parts.len().min(MAX_FOLDER_DEPTH) - 1;
        let (depth, kind) = match checked {
            Err(BadPath::Outside) if is_absolute(path) => {
                return self
                    .files
                    .insert(path.to_owned(), Kind::Refused(LEAVES_FOLDER));
            }
            Err(BadPath::Outside) => {
                let climb = parts.iter().position(|part| *part == "..");
                (
                    climb.unwrap_or(last).min(last),
                    Kind::Refused(LEAVES_FOLDER),
                )
            }
            Err(BadPath::TooDeep) => (last, Kind::Refused(TOO_DEEP)),
            Err(BadPath::TooLong) => (last, Kind::Refused("its path is too long")),
            Ok(()) if path.ends_with(['/', '\\']) => (parts.len(), kind),
            Ok(()) => (last, kind),
        };
        let folder = parts[..depth].iter().fold(self, |folder, name| {
            folder.folders.entry((*name).to_owned()).or_default()
        });
        if depth == parts.len() {
            return None;
        }
        folder.files.insert(parts[depth..].join("/"), kind)
    }

    fn into_nodes(self) -> Vec<Node> {
        let folders = self
            .folders
            .into_iter()
            .map(|(name, branch)| (name, Kind::ArchiveFolder(branch.into_nodes().into())));
        let mut nodes: Vec<Node> = folders
            .chain(self.files)
            .map(|(name, kind)| Node { name, kind })
            .collect();
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        nodes
    }
}
