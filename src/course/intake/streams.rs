//! Lists tar and 7z archives.
//!
//! These can only be read from start to end. So the files that may be needed are copied, one after
//! another, into a temporary file that has no name.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use rjudge_base::Bytes;
use rjudge_problem::compare::visible;
use rjudge_problem::submission::MAX_SOURCE;
use sevenz_rust2::{ArchiveEntry, ArchiveReader, EntryDecision, Password};
use tar::EntryType;
use unicode_normalization::UnicodeNormalization;

use super::gradescope::EXPORT_METADATA;
use super::listing::{Contents, LINK, Listing, Opening};
use super::node::{Kind, NOT_A_FILE, is_archive_name};
use super::read_error::{Owner, ReadError};

/// The most memory that a decompressor may ask for. The strongest presets of xz and 7-Zip fit.
pub const MAX_DICTIONARY: Bytes = Bytes::mib(288);
/// The tar reader holds an entry's long name and attributes in memory, so they have a limit.
const MAX_TAR_HEADER: Bytes = Bytes::kib(256);
/// A tar header takes at least this much, so an entry is never free.
const TAR_BLOCK: u64 = 512;

struct Unpacker {
    how: Opening,
    listing: Listing,
    store: Rc<File>,
    stored: u64,
    unpacked: Bytes,
    entries: usize,
}

impl Unpacker {
    fn new(how: Opening) -> Result<Self, ReadError> {
        Ok(Self {
            how,
            listing: Listing::default(),
            store: Rc::new(tempfile::tempfile()?),
            stored: 0,
            unpacked: Bytes(0),
            entries: 0,
        })
    }

    /// Counts the next entry, and says whether it may be read.
    ///
    /// Past a limit, a student keeps the files that came before, because what passes the limit is
    /// usually Cargo's build folder. A class is refused, because whole students would be missing.
    fn admit(&mut self, size: u64) -> Result<bool, ReadError> {
        let unpacked = Bytes(self.unpacked.0.saturating_add(size));
        let why = if self.entries == self.how.max_entries {
            ReadError::too_many_entries(self.how.max_entries).to_string()
        } else if unpacked > self.how.max_size {
            format!(
                "unpacked, it is larger than the limit of {}",
                self.how.max_size
            )
        } else {
            self.entries += 1;
            self.unpacked = unpacked;
            return Ok(true);
        };
        if self.how.owner == Owner::Instructor {
            return Err(ReadError::Refused(why));
        }
        self.listing
            .doubt(&format!("{why}, so only its first files are read"));
        Ok(false)
    }

    fn add_file(&mut self, path: &str, size: Bytes, data: &mut dyn Read) -> Result<(), ReadError> {
        let may_be_read =
            size <= MAX_SOURCE || is_archive_name(path) || path.ends_with(EXPORT_METADATA);
        if !may_be_read {
            self.listing.add(path, Kind::Skipped { size });
            return Ok(());
        }
        let copied = io::copy(&mut Read::take(data, size.0), &mut &*self.store)
            .map_err(|error| self.how.owner.blame(error))?;
        if copied < size.0 {
            return Err(self.how.owner.damaged("it ends too soon"));
        }
        let kind = Kind::Stored {
            store: self.store.clone(),
            start: self.stored,
            size,
        };
        self.listing.add(path, kind);
        self.stored += copied;
        Ok(())
    }

    fn add_folder(&mut self, path: &str) {
        self.listing
            .add(&format!("{path}/"), Kind::ArchiveFolder(Rc::new([])));
    }

    fn finish(self) -> Contents {
        self.listing.finish(self.unpacked)
    }
}

/// A reader that fails once it has given more bytes than it is allowed.
struct Rationed<'a> {
    inner: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance
            .set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(count)
    }
}

/// Reads a tar archive from `stream`, which takes off any compression.
pub fn open_tar(stream: &mut dyn Read, how: Opening) -> Result<Contents, ReadError> {
    let damaged = |error| how.owner.blame(error);
    let allowance = Cell::new(MAX_TAR_HEADER.0);
    let mut archive = tar::Archive::new(Rationed {
        inner: stream,
        allowance: &allowance,
    });
    let mut unpacker = Unpacker::new(how)?;
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let header_size = (MAX_TAR_HEADER.0 - allowance.get()).max(TAR_BLOCK);
        let size = entry.size();
        if !unpacker.admit(size.saturating_add(header_size))? {
            return Ok(unpacker.finish());
        }
        let raw = entry.path_bytes();
        let path = unpacker.listing.path(&raw, how.encoding, || visible(&raw));
        allowance.set(size);
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                unpacker.add_file(&path, Bytes(size), &mut entry)?;
            }
            EntryType::Directory => unpacker.add_folder(&path),
            EntryType::Symlink | EntryType::Link => {
                unpacker.listing.add(&path, Kind::Refused(LINK))
            }
            // `git archive` writes the commit's id in such an entry.
            EntryType::XGlobalHeader => {}
            _ => unpacker.listing.add(&path, Kind::Refused(NOT_A_FILE)),
        }
        io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
        allowance.set(MAX_TAR_HEADER.0);
    }
    // The compression's checksum comes last, and is checked only when it is reached.
    let mut rest = Read::take(archive.into_inner().inner, MAX_SOURCE.0);
    io::copy(&mut rest, &mut io::sink()).map_err(damaged)?;
    Ok(unpacker.finish())
}

pub fn open_7z(reader: BufReader<File>, how: Opening) -> Result<Contents, ReadError> {
    let damaged = |error| match error {
        sevenz_rust2::Error::Io(error, _) => how.owner.blame(error),
        sevenz_rust2::Error::UnsupportedCompressionMethod(method) => how.owner.damaged(format!(
            "it has a password, or a compression that is not read: {method}"
        )),
        error => how.owner.damaged(error),
    };
    let memory_kib = MAX_DICTIONARY.as_kib() as usize;
    let mut archive = ArchiveReader::new_with_memory_limit(reader, Password::empty(), memory_kib)
        .map_err(damaged)?;
    if archive.archive().files.len() > how.max_entries {
        return Err(ReadError::too_many_entries(how.max_entries));
    }
    // Each further thread would hold a dictionary and a block of its own.
    archive.set_thread_count(1);
    let mut unpacker = Unpacker::new(how)?;
    let mut outcome = Ok(true);
    archive
        .for_each_entries_with_decision(|entry, data| {
            outcome = add_7z_entry(&mut unpacker, entry, data);
            Ok(match outcome {
                Ok(true) => EntryDecision::Continue,
                _ => EntryDecision::Stop,
            })
        })
        .map_err(damaged)?;
    outcome.map(|_| unpacker.finish())
}

/// Returns whether to go on to the next entry.
fn add_7z_entry(
    unpacker: &mut Unpacker,
    entry: &ArchiveEntry,
    data: &mut dyn Read,
) -> Result<bool, ReadError> {
    if !unpacker.admit(entry.size)? {
        return Ok(false);
    }
    let path: String = entry.name.nfc().collect();
    // On Unix, 7-Zip keeps a file's mode in the upper half of its Windows attributes.
    let mode = (entry.windows_attributes >> 16) as libc::mode_t;
    let is_link = mode & libc::S_IFMT == libc::S_IFLNK;
    if entry.is_directory {
        unpacker.add_folder(&path);
    } else if is_link {
        unpacker.listing.add(&path, Kind::Refused(LINK));
    } else {
        unpacker.add_file(&path, Bytes(entry.size), data)?;
    }
    Ok(true)
}
