//! Folders and archives as one kind of tree. No file is written under its own name, and no link is
//! followed.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use rjudge_base::{Bytes, text};
use rjudge_problem::archive::{ZipFile, ZipReader, decoded_name};
use rjudge_problem::compare::visible;
use unicode_normalization::UnicodeNormalization;

use super::read_error::{Owner, ReadError};

/// The most entries in one folder on disk, and in the archive of a whole class.
pub const MAX_CLASS_ENTRIES: usize = 200_000;

pub const TOO_DEEP: &str = "it lies deeper than the limit of 32 folders";
pub const NOT_A_FILE: &str = "it is not an ordinary file";
pub const LITTER: &str = "it is hidden, or was left by a tool";

/// A bare `.gz` counts too, because an LMS renames `a.tar.gz` to `a.tar-1.gz`.
const ARCHIVE_ENDINGS: [&str; 7] = [".zip", ".7z", ".tar", ".gz", ".tgz", ".xz", ".txz"];
const UNSUPPORTED_ARCHIVE_ENDINGS: [&str; 4] = [".rar", ".bz2", ".tbz2", ".zst"];

#[derive(Clone)]
pub struct Node {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Folder(PathBuf),
    File(PathBuf),
    Link(PathBuf),
    ArchiveFolder(Rc<[Node]>),
    ZipFile {
        zip: Rc<Zip>,
        file: ZipFile,
    },
    /// A file of a tar or 7z archive, which has been copied to a range of a temporary file.
    Stored {
        store: Rc<File>,
        start: u64,
        size: Bytes,
    },
    /// A file of a tar or 7z archive that is too large to be a source, and so was not copied.
    Skipped {
        size: Bytes,
    },
    Refused(&'static str),
}

pub struct Zip {
    pub reader: RefCell<ZipReader<BufReader<File>>>,
    pub owner: Owner,
}

/// Joins two parts of a path, either of which may be empty.
pub fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        format!("{folder}/{name}")
    }
}

pub fn has_ending(name: &str, endings: &[&str]) -> bool {
    let name = name.to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn is_archive_name(name: &str) -> bool {
    has_ending(name, &ARCHIVE_ENDINGS)
}

impl Node {
    /// The instructor names `path`, so it may be a link.
    pub fn at(path: &Path) -> io::Result<Self> {
        let real = path.canonicalize()?;
        let name = path
            .file_name()
            .or(real.file_name())
            .unwrap_or_default()
            .to_string_lossy()
            .nfc()
            .collect();
        Ok(Self {
            name,
            kind: Kind::on_disk(fs::metadata(&real)?.file_type(), real),
        })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder(_) | Kind::ArchiveFolder(_))
    }

    pub fn is_file(&self) -> bool {
        matches!(
            self.kind,
            Kind::File(_) | Kind::ZipFile { .. } | Kind::Stored { .. } | Kind::Skipped { .. }
        )
    }

    pub fn is_archive(&self) -> bool {
        self.is_file() && is_archive_name(&self.name)
    }

    pub fn is_unsupported_archive(&self) -> bool {
        has_ending(&self.name, &UNSUPPORTED_ARCHIVE_ENDINGS)
    }

    /// Whether this may hold a student's files, or a class's.
    pub fn is_container(&self) -> bool {
        (self.is_folder() || self.is_archive()) && !self.is_litter()
    }

    pub fn is_rust(&self) -> bool {
        !self.is_folder() && has_ending(&self.name, &[".rs", ".rs.txt"])
    }

    /// Whether this is something that a system or a tool leaves among people's files.
    pub fn is_litter(&self) -> bool {
        let is_hidden = self.name.starts_with('.') && !matches!(self.kind, Kind::Refused(_));
        is_hidden || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&self.name.as_str())
    }

    pub fn path_on_disk(&self) -> Option<&Path> {
        if let Kind::Folder(path) | Kind::File(path) = &self.kind {
            Some(path)
        } else {
            None
        }
    }

    /// Lists what a folder holds, sorted by name.
    pub fn children(&self, encoding: Option<&'static Encoding>) -> Result<Vec<Self>, ReadError> {
        let path = match &self.kind {
            Kind::Folder(path) => path,
            Kind::ArchiveFolder(children) => return Ok(children.to_vec()),
            _ => return Ok(Vec::new()),
        };
        let node = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let raw = entry.file_name().into_encoded_bytes();
            let name = decoded_name(&raw, encoding).unwrap_or_else(|| visible(&raw));
            Ok(Self {
                name,
                kind: Kind::on_disk(entry.file_type()?, entry.path()),
            })
        };
        let mut nodes: Vec<Self> = fs::read_dir(path)?
            .take(MAX_CLASS_ENTRIES + 1)
            .map(node)
            .collect::<io::Result<_>>()?;
        if nodes.len() > MAX_CLASS_ENTRIES {
            return Err(ReadError::too_many_entries(MAX_CLASS_ENTRIES));
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(nodes)
    }

    pub fn read(&self, limit: Bytes) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        self.copy_to(&mut bytes, limit).map(|()| bytes)
    }

    pub fn size(&self) -> Bytes {
        match &self.kind {
            Kind::File(path) => Bytes(fs::metadata(path).map_or(0, |it| it.len())),
            Kind::ZipFile { file, .. } => file.size,
            Kind::Stored { size, .. } | Kind::Skipped { size } => *size,
            _ => Bytes(0),
        }
    }

    /// Copies no more than [`Self::size`], whatever an archive really holds.
    pub fn copy_to(&self, writer: &mut impl Write, limit: Bytes) -> Result<(), ReadError> {
        let size = self.size();
        if size > limit {
            return Err(text::too_large(limit).into());
        }
        match &self.kind {
            Kind::File(path) => {
                io::copy(&mut File::open(path)?.take(size.0), writer)?;
                Ok(())
            }
            Kind::ZipFile { zip, file } => {
                let copied = zip.reader.borrow_mut().copy(*file, writer);
                copied.map_err(|error| zip.owner.blame_zip(error))
            }
            Kind::Stored { store, start, .. } => {
                let mut file: &File = store;
                file.seek(SeekFrom::Start(*start))?;
                io::copy(&mut file.take(size.0), writer)?;
                Ok(())
            }
            Kind::Refused(why) => Err(ReadError::Refused((*why).to_owned())),
            _ => Err(ReadError::Refused(NOT_A_FILE.to_owned())),
        }
    }
}

impl Kind {
    fn on_disk(kind: fs::FileType, path: PathBuf) -> Self {
        if kind.is_dir() {
            Self::Folder(path)
        } else if kind.is_file() {
            Self::File(path)
        } else if kind.is_symlink() {
            Self::Link(path)
        } else {
            Self::Refused(NOT_A_FILE)
        }
    }
}
