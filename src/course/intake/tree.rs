//! Folders and zip archives as one kind of tree. Nothing is unpacked under its own name, and no link is followed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::base::{Bytes, text};

/// In one folder on disk, and in the archive of a whole class.
pub const MAX_CLASS_ENTRIES: usize = 200_000;
pub const MAX_CLASS_ARCHIVE: Bytes = Bytes::mib(16 << 10);
/// An archive within that one is copied out first, before it is known to be a class's and not a student's.
pub const MAX_INNER_ARCHIVE: Bytes = Bytes::mib(1024);
pub const MAX_FOLDER_DEPTH: usize = 32;
const MAX_PATH_BYTES: usize = 1024;

pub const TOO_DEEP: &str = "it lies deeper than the limit of 32 folders";
const LEAVES_FOLDER: &str = "its path leaves the student's folder";
const DUPLICATE_NAMES: &str =
    "it holds several files of the same name, of which only the last is read";
const OLD_ENCODING: &str =
    "some names in it are not in UTF-8; if they look wrong, name their encoding with --encoding";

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
    ZipFolder(Rc<[Node]>),
    ZipFile {
        archive: Rc<Archive>,
        index: usize,
        size: Bytes,
    },
    Refused(&'static str),
}

pub struct Archive {
    zip: RefCell<ZipArchive<BufReader<File>>>,
    owner: Owner,
}

/// Who made an archive, and so whose loss it is if the archive is damaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Instructor,
    Student,
}

/// Why something cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    /// What was handed in is at fault.
    #[error("{0}")]
    Refused(String),
    /// The host or the download is, so no grade may rest on it.
    #[error("{0}")]
    Host(String),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge => Self::Refused(error.to_string()),
            _ => Self::Host(error.to_string()),
        }
    }
}

impl Owner {
    fn damaged(self, error: impl Into<ZipError>) -> Trouble {
        match (self, error.into()) {
            (_, ZipError::Io(error))
                if error
                    .raw_os_error()
                    .is_some_and(|code| code != libc::EINVAL) =>
            {
                error.into()
            }
            (Self::Student, error) => {
                Trouble::Refused(format!("the archive cannot be read ({error})"))
            }
            (Self::Instructor, error) => Trouble::Host(format!(
                "the archive cannot be read ({error}); download it again, or unpack it first"
            )),
        }
    }
}

/// How to open an archive.
#[derive(Clone, Copy)]
pub struct Unzipping {
    pub owner: Owner,
    pub max_size: Bytes,
    pub max_entries: usize,
    /// For names that are not in UTF-8.
    pub encoding: Option<&'static Encoding>,
}

pub struct Unzipped {
    pub nodes: Vec<Node>,
    /// What a reader should know of the archive as a whole.
    pub doubts: Vec<&'static str>,
}

/// The same name looks the same whichever system wrote it.
fn decoded(name: &[u8], encoding: Option<&'static Encoding>) -> Option<String> {
    let other = || encoding.map(|encoding| encoding.decode_without_bom_handling(name).0);
    Some(
        str::from_utf8(name)
            .ok()
            .map(Into::into)
            .or_else(other)?
            .nfc()
            .collect(),
    )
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
        matches!(self.kind, Kind::Folder(_) | Kind::ZipFolder(_))
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.kind, Kind::File(_) | Kind::ZipFile { .. })
            && self.name.to_lowercase().ends_with(".zip")
    }

    pub fn is_rust(&self) -> bool {
        let name = self.name.to_lowercase();
        !self.is_folder() && (name.ends_with(".rs") || name.ends_with(".rs.txt"))
    }

    /// What systems and tools leave among people's files.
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

    /// What a folder holds, by name.
    pub fn children(&self, encoding: Option<&'static Encoding>) -> Result<Vec<Self>, Trouble> {
        let path = match &self.kind {
            Kind::Folder(path) => path,
            Kind::ZipFolder(children) => return Ok(children.to_vec()),
            _ => return Ok(Vec::new()),
        };
        let node = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let raw = entry.file_name().into_encoded_bytes();
            let name = decoded(&raw, encoding).unwrap_or_else(|| crate::compare::visible(&raw));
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
            return Err(too_many(MAX_CLASS_ENTRIES));
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(nodes)
    }

    pub fn read(&self, limit: Bytes) -> Result<Vec<u8>, Trouble> {
        let mut bytes = Vec::new();
        self.copy_to(&mut bytes, limit).map(|()| bytes)
    }

    pub fn size(&self) -> Bytes {
        match &self.kind {
            Kind::File(path) => Bytes(fs::metadata(path).map_or(0, |it| it.len())),
            Kind::ZipFile { size, .. } => *size,
            _ => Bytes(0),
        }
    }

    /// Copies no more than [`Self::size`], whatever an archive really holds.
    fn copy_to(&self, writer: &mut impl Write, limit: Bytes) -> Result<(), Trouble> {
        let size = self.size();
        if size > limit {
            return Err(text::too_large(limit).into());
        }
        match &self.kind {
            Kind::File(path) => {
                Ok(io::copy(&mut File::open(path)?.take(size.0), writer).map(drop)?)
            }
            Kind::ZipFile { archive, index, .. } => {
                let mut zip = archive.zip.borrow_mut();
                let owner = archive.owner;
                let member = zip.by_index(*index).map_err(|error| owner.damaged(error))?;
                match io::copy(&mut member.take(size.0 + 1), writer)
                    .map_err(|error| owner.damaged(error))?
                {
                    copied if copied > size.0 => {
                        Err(owner.damaged(io::Error::other("a file is larger than it says")))
                    }
                    _ => Ok(()),
                }
            }
            Kind::Refused(why) => Err(Trouble::Refused((*why).to_owned())),
            _ => Err(Trouble::Refused("it is not an ordinary file".to_owned())),
        }
    }

    pub fn unzip(&self, how: Unzipping) -> Result<Unzipped, Trouble> {
        let file = match &self.kind {
            Kind::File(path) if self.size() <= how.max_size => File::open(path)?,
            _ => {
                let mut copy = tempfile::tempfile()?;
                self.copy_to(&mut copy, how.max_size).map(|()| copy)?
            }
        };
        let mut reader = BufReader::new(file);
        let damaged = |error: ZipError| how.owner.damaged(error);
        // The count is at the end of the file, so a huge index is refused before it is loaded.
        let index = zip::unstable::read::ZipIterable::try_new(&mut reader, Default::default())
            .map_err(damaged)?;
        if index.len() > how.max_entries {
            return Err(too_many(how.max_entries));
        }
        let zip = ZipArchive::new(reader).map_err(damaged)?;
        let entries = zip.len();
        let metadata = zip.metadata();
        let mut doubts = Vec::from_iter(zip.has_duplicate_names().then_some(DUPLICATE_NAMES));
        let archive = Rc::new(Archive {
            zip: RefCell::new(zip),
            owner: how.owner,
        });
        let mut root = Branch::default();
        for index in 0..entries {
            let entry = metadata.entry(index).map_err(damaged)?;
            let name = decoded(entry.name_raw(), how.encoding).unwrap_or_else(|| {
                doubts.extend((!doubts.contains(&OLD_ENCODING)).then_some(OLD_ENCODING));
                entry
                    .name()
                    .map_or_else(|_| crate::compare::visible(entry.name_raw()), String::from)
            });
            let kind = if entry.is_symlink() {
                Kind::Refused("a link in an archive is not followed")
            } else {
                Kind::ZipFile {
                    archive: archive.clone(),
                    index,
                    size: Bytes(entry.size()),
                }
            };
            let kind = if name.len() > MAX_PATH_BYTES {
                Kind::Refused("its path is too long")
            } else {
                kind
            };
            root.insert(
                &name[..name.floor_char_boundary(MAX_PATH_BYTES)].replace('\\', "/"),
                kind,
            );
        }
        Ok(Unzipped {
            nodes: root.into_nodes(),
            doubts,
        })
    }
}

fn too_many(limit: usize) -> Trouble {
    Trouble::Refused(format!("it has more entries than the limit of {limit}"))
}

impl Kind {
    fn on_disk(kind: fs::FileType, path: PathBuf) -> Self {
        match kind {
            _ if kind.is_dir() => Self::Folder(path),
            _ if kind.is_file() => Self::File(path),
            _ if kind.is_symlink() => Self::Link(path),
            _ => Self::Refused("it is not an ordinary file"),
        }
    }
}

/// A folder of an archive, while the index is read.
#[derive(Default)]
struct Branch {
    folders: BTreeMap<String, Branch>,
    files: Vec<Node>,
}

impl Branch {
    fn insert(&mut self, path: &str, kind: Kind) {
        let parts: Vec<&str> = path
            .split('/')
            .filter(|part| !["", "."].contains(part))
            .collect();
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        let (depth, kind) = match parts.iter().position(|part| *part == "..") {
            _ if parts.is_empty() => return,
            _ if is_absolute => {
                return self.files.push(Node {
                    name: path.to_owned(),
                    kind: Kind::Refused(LEAVES_FOLDER),
                });
            }
            Some(at) => (at.min(MAX_FOLDER_DEPTH), Kind::Refused(LEAVES_FOLDER)),
            None if parts.len() > MAX_FOLDER_DEPTH => {
                (MAX_FOLDER_DEPTH - 1, Kind::Refused(TOO_DEEP))
            }
            None => (parts.len() - usize::from(!path.ends_with('/')), kind),
        };
        let folder = parts[..depth].iter().fold(self, |folder, name| {
            folder.folders.entry((*name).to_owned()).or_default()
        });
        folder.files.extend((depth < parts.len()).then(|| Node {
            name: parts[depth..].join("/"),
            kind,
        }));
    }

    fn into_nodes(self) -> Vec<Node> {
        let folder = |(name, branch): (String, Self)| Node {
            name,
            kind: Kind::ZipFolder(branch.into_nodes().into()),
        };
        let mut nodes: Vec<Node> = self
            .folders
            .into_iter()
            .map(folder)
            .chain(self.files)
            .collect();
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        nodes
    }
}
