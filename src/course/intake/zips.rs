//! Lists a zip archive. Its files are unpacked only when they are read.

use std::cell::RefCell;
use std::fs::File;
use std::io::BufReader;
use std::rc::Rc;

use rjudge_base::Bytes;
use rjudge_problem::archive::{Links, ZipReader};

use super::listing::{Contents, DUPLICATE_NAMES, LINK, Listing, OLD_ENCODING, Opening};
use super::node::{Kind, Zip};
use super::read_error::{Owner, ReadError};

pub fn open(reader: BufReader<File>, how: Opening) -> Result<Contents, ReadError> {
    let unreadable = |error| how.owner.blame_zip(error);
    let mut reader = ZipReader::open(reader, how.max_entries).map_err(unreadable)?;
    let links = match how.owner {
        Owner::Student => Links::Follow,
        Owner::Instructor => Links::Refuse,
    };
    let found = reader.list(how.encoding, links).map_err(unreadable)?;
    let mut listing = Listing::default();
    if found.has_duplicate_names {
        listing.doubt(DUPLICATE_NAMES);
    }
    if found.has_guessed_names {
        listing.doubt(OLD_ENCODING);
    }
    let zip = Rc::new(Zip {
        reader: RefCell::new(reader),
        owner: how.owner,
    });
    for entry in found.entries {
        let kind = entry
            .file
            .map_or(Kind::Refused(LINK), |file| Kind::ZipFile {
                zip: zip.clone(),
                file,
            });
        listing.add(&entry.path, kind);
    }
    Ok(listing.finish(Bytes(0)))
}
