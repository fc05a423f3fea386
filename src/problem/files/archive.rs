//! The one reader of zip files, and the rules for the names in any archive.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use encoding_rs::Encoding;
use rjudge_base::{Bytes, text};
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use crate::submission::tidy_path;

pub const MAX_FOLDER_DEPTH: usize = 32;
pub const MAX_PATH_BYTES: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// This is also how a file that is cut short may fail.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Damaged(ZipError),
    #[error("a file is larger than it says")]
    FalseSize,
    #[error("it has more entries than the limit of {0}")]
    TooManyEntries(usize),
}

impl From<ZipError> for ArchiveError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => Self::Io(error),
            error => Self::Damaged(error),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPath {
    #[error("the path leads out of the archive")]
    Outside,
    #[error("it lies deeper than the limit of {MAX_FOLDER_DEPTH} folders")]
    TooDeep,
    #[error("its path is too long")]
    TooLong,
}

/// Decodes a file name so that it looks the same whichever system wrote it. `encoding` is for a
/// name that is not in UTF-8.
pub fn decoded_name(name: &[u8], encoding: Option<&'static Encoding>) -> Option<String> {
    let text: Cow<str> = match str::from_utf8(name) {
        Ok(text) => text.into(),
        Err(_) => encoding?.decode_without_bom_handling(name).0,
    };
    Some(text.nfc().collect())
}

/// The names of the folders and the file in an entry's path, with either kind of slash.
pub fn path_parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\'])
        .filter(|part| !["", "."].contains(part))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.get(1..3), Some(":/" | ":\\"))
}

pub fn check_path(path: &str) -> Result<(), BadPath> {
    if is_absolute(path) || path_parts(path).any(|part| part == "..") {
        Err(BadPath::Outside)
    } else if path.len() > MAX_PATH_BYTES {
        Err(BadPath::TooLong)
    } else if path_parts(path).count() > MAX_FOLDER_DEPTH {
        Err(BadPath::TooDeep)
    } else {
        Ok(())
    }
}

/// What becomes of a link to a file or a folder in the same archive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// It reads as a copy. This is for an archive that one person made.
    Follow,
    /// This is for an archive of many people's work, where a link could reach a classmate's.
    Refuse,
}

#[derive(Clone, Copy)]
pub struct ZipFile {
    index: usize,
    pub size: Bytes,
}

pub struct ZipEntry {
    /// It has forward slashes, and ends in one for a folder. It is not checked yet.
    pub path: String,
    /// This is `None` for a link that is not followed.
    pub file: Option<ZipFile>,
}

pub struct ZipListing {
    pub entries: Vec<ZipEntry>,
    /// Whether some name is neither in UTF-8 nor in the given encoding.
    pub has_guessed_names: bool,
    /// Whether several files have one name. Only the last of them is listed.
    pub has_duplicate_names: bool,
}

pub struct ZipReader<R> {
    archive: ZipArchive<R>,
    max_entries: usize,
}

impl<R: Read + Seek> ZipReader<R> {
    pub fn open(mut reader: R, max_entries: usize) -> Result<Self, ArchiveError> {
        // The count is at the end of the file, so a huge index is refused before it is loaded.
        if ZipIterable::try_new(&mut reader, Default::default())?.len() > max_entries {
            return Err(ArchiveError::TooManyEntries(max_entries));
        }
        Ok(Self {
            archive: ZipArchive::new(reader)?,
            max_entries,
        })
    }

    pub fn list(
        &mut self,
        encoding: Option<&'static Encoding>,
        links: Links,
    ) -> Result<ZipListing, ArchiveError> {
        let metadata = self.archive.metadata();
        let mut has_guessed_names = false;
        let mut entries = Vec::new();
        let mut targets = Vec::new();
        for index in 0..self.archive.len() {
            let entry = metadata.entry(index)?;
            let raw = entry.name_raw();
            let path = decoded_name(raw, encoding).unwrap_or_else(|| {
                has_guessed_names = true;
                let guess = entry.name().map(String::from);
                guess.unwrap_or_else(|_| String::from_utf8_lossy(raw).into_owned())
            });
            let path = path.replace('\\', "/");
            let size = Bytes(entry.size());
            let file = Some(ZipFile { index, size }).filter(|_| !entry.is_symlink());
            if file.is_none() && links == Links::Follow {
                let target = self.archive.by_index(index)?;
                let target = text::read_limited(target, Bytes(MAX_PATH_BYTES as u64)).ok();
                targets.push((path, target.and_then(|it| decoded_name(&it, encoding))));
            } else {
                entries.push(ZipEntry { path, file });
            }
        }
        self.follow(targets, &mut entries)?;
        Ok(ZipListing {
            entries,
            has_guessed_names,
            has_duplicate_names: self.archive.has_duplicate_names(),
        })
    }

    /// Adds an entry for each file that a link leads to. `links` has each link's path and target.
    fn follow(
        &self,
        mut links: Vec<(String, Option<String>)>,
        entries: &mut Vec<ZipEntry>,
    ) -> Result<(), ArchiveError> {
        const MAX_LINKS_IN_A_ROW: usize = 8;
        let tidy = |path: &Path| tidy_path(path).to_string_lossy().into_owned();
        for _ in 0..MAX_LINKS_IN_A_ROW {
            if links.is_empty() {
                break;
            }
            let named = entries.iter().filter(|entry| !entry.path.ends_with('/'));
            let files: BTreeMap<String, ZipFile> = named
                .filter_map(|entry| Some((tidy(Path::new(&entry.path)), entry.file?)))
                .collect();
            links.retain(|(path, target)| {
                let Some(target) = target
                    .as_ref()
                    .filter(|_| entries.len() <= self.max_entries)
                else {
                    return true;
                };
                let target = tidy(&Path::new(path).with_file_name(target));
                let folder = format!("{target}/");
                let below = files.range(folder.clone()..);
                let below = below.take_while(|(name, _)| name.starts_with(&folder));
                let before = entries.len();
                for (name, file) in files.get_key_value(&target).into_iter().chain(below) {
                    entries.push(ZipEntry {
                        path: format!("{path}{}", &name[target.len()..]),
                        file: Some(*file),
                    });
                }
                entries.len() == before
            });
            if entries.len() > self.max_entries {
                return Err(ArchiveError::TooManyEntries(self.max_entries));
            }
        }
        let unfollowed = links.into_iter();
        entries.extend(unfollowed.map(|(path, _)| ZipEntry { path, file: None }));
        Ok(())
    }

    /// Copies no more than the size that the archive states, whatever it really holds.
    pub fn copy(&mut self, file: ZipFile, writer: &mut impl Write) -> Result<(), ArchiveError> {
        let contents = self.archive.by_index(file.index)?;
        if io::copy(&mut contents.take(file.size.0 + 1), writer)? > file.size.0 {
            return Err(ArchiveError::FalseSize);
        }
        Ok(())
    }
}
