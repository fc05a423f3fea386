//! Opens an archive in any of the formats that are read.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};

use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::listing::{Contents, Opening};
use super::node::{Kind, Node, has_ending};
use super::read_error::ReadError;
use super::streams::{self, MAX_DICTIONARY};
use super::zips;

/// The first bytes tell the format, because students often give an archive the wrong ending.
pub fn open(node: &Node, how: Opening) -> Result<Contents, ReadError> {
    let file = match &node.kind {
        Kind::File(path) if node.size() <= how.max_size => File::open(path)?,
        _ => {
            let mut copy = tempfile::tempfile()?;
            node.copy_to(&mut copy, how.max_size)?;
            copy.rewind()?;
            copy
        }
    };
    let mut reader = BufReader::new(file);
    let start = reader.fill_buf()?;
    let is_plain_tar = start.get(257..262) == Some(b"ustar")
        || (has_ending(&node.name, &[".tar"]) && !start.starts_with(b"PK"));
    if start.starts_with(b"\x1f\x8b") {
        streams::open_tar(&mut MultiGzDecoder::new(reader), how)
    } else if start.starts_with(b"\xfd7zXZ\0") {
        let memory_kib = MAX_DICTIONARY.as_kib() as u32;
        streams::open_tar(&mut XzReader::new_mem_limit(reader, true, memory_kib), how)
    } else if start.starts_with(b"7z\xbc\xaf\x27\x1c") {
        streams::open_7z(reader, how)
    } else if is_plain_tar {
        streams::open_tar(&mut reader, how)
    } else {
        zips::open(reader, how)
    }
}
