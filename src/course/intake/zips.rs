//! Lists a zip archive. Its files are unpacked only when they are read.

use std::cell::RefCell;
use std::fs::File;
use std::io::BufReader;
use std::rc::Rc;

use rjudge_base::Bytes;
use rjudge_problem::compare::visible;
use zip::ZipArchive;
use zip::unstable::read::ZipIterable;

use super::listing::{Contents, DUPLICATE_NAMES, LINK, Listing, Opening};
use super::node::{Kind, Zip, zip_trouble};
use super::read_error::Trouble;

pub fn open(mut reader: BufReader<File>, how: Opening) -> Result<Contents, Trouble> {
    let damaged = |error| zip_trouble(how.owner, error);
    // The count is at the end of the file, so a huge index is refused before it is loaded.
    let index = ZipIterable::try_new(&mut reader, Default::default()).map_err(damaged)?;
    if index.len() > how.max_entries {
        return Err(Trouble::too_many_entries(how.max_entries));
    }
    let archive = ZipArchive::new(reader).map_err(damaged)?;
    let entries = archive.len();
    let metadata = archive.metadata();
    let mut listing = Listing::default();
    if archive.has_duplicate_names() {
        listing.doubt(DUPLICATE_NAMES);
    }
    let zip = Rc::new(Zip {
        archive: RefCell::new(archive),
        owner: how.owner,
    });
    for index in 0..entries {
        let entry = metadata.entry(index).map_err(damaged)?;
        let raw = entry.name_raw();
        let path = listing.path(raw, how.encoding, || {
            entry.name().map_or_else(|_| visible(raw), String::from)
        });
        let kind = if entry.is_symlink() {
            Kind::Refused(LINK)
        } else {
            Kind::ZipFile {
                zip: zip.clone(),
                index,
                size: Bytes(entry.size()),
            }
        };
        listing.add(&path, kind);
    }
    Ok(listing.finish(Bytes(0)))
}
