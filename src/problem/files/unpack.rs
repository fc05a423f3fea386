//! Unpacks a zip within limits. It writes only ordinary files, and only inside the given folder.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, shorten};

use super::archive::{ArchiveError, BadPath, Links, ZipReader, check_path, path_parts};

#[derive(Clone, Copy, Debug)]
pub struct UnpackLimits {
    pub unpacked: Bytes,
    pub entries: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum UnpackError {
    #[error("it is not a whole zip file ({0})")]
    Damaged(ArchiveError),
    #[error("it has more than the limit of {0} entries")]
    TooManyEntries(usize),
    #[error("unpacked, it is larger than the limit of {0}")]
    TooLarge(Bytes),
    #[error("{0}: {1}")]
    Path(String, BadPath),
    #[error("{0} is a link to something outside the archive")]
    Link(String),
    #[error("{0}: {1}")]
    File(String, ArchiveError),
}

impl From<ArchiveError> for UnpackError {
    fn from(error: ArchiveError) -> Self {
        match error {
            ArchiveError::TooManyEntries(limit) => Self::TooManyEntries(limit),
            error => Self::Damaged(error),
        }
    }
}

/// Unpacks into the empty folder `into`. Returns it, or the one folder inside it that wraps all the
/// rest.
pub fn unpack(
    zip: impl Read + Seek,
    into: &Path,
    limits: UnpackLimits,
) -> Result<PathBuf, UnpackError> {
    let mut zip = ZipReader::open(zip, limits.entries)?;
    let entries = zip.list(None, Links::Follow)?.entries;
    let sizes = entries.iter().filter_map(|entry| entry.file);
    if sizes.map(|file| u128::from(file.size.0)).sum::<u128>() > limits.unpacked.0.into() {
        return Err(UnpackError::TooLarge(limits.unpacked));
    }
    for entry in entries {
        let name = || shorten(&entry.path, 200);
        let place = entry_path(&entry.path).map_err(|why| UnpackError::Path(name(), why))?;
        let Some(place) = place.map(|place| into.join(place)) else {
            continue;
        };
        let file = entry.file.ok_or_else(|| UnpackError::Link(name()))?;
        let mut write = || {
            fs::create_dir_all(place.with_file_name(""))?;
            zip.copy(file, &mut File::create_new(&place)?)
        };
        write().map_err(|error| UnpackError::File(name(), error))?;
    }
    Ok(unwrapped(into))
}

/// Returns a file's path below the folder, or `None` for a folder or a file that macOS adds.
fn entry_path(name: &str) -> Result<Option<PathBuf>, BadPath> {
    check_path(name)?;
    let is_clutter = path_parts(name).any(|part| part == "__MACOSX" || part == ".DS_Store");
    let path: PathBuf = path_parts(name).collect();
    Ok((!is_clutter && !name.ends_with('/') && path.file_name().is_some()).then_some(path))
}

fn unwrapped(folder: &Path) -> PathBuf {
    let items: Vec<fs::DirEntry> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    match &items[..] {
        [only] if only.file_type().is_ok_and(|kind| kind.is_dir()) => only.path(),
        _ => folder.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::write::SimpleFileOptions;

    use super::*;

    /// Contents that start with `->` make a link.
    fn unpacked(entries: &[(&str, &str)]) -> Result<String, UnpackError> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, contents) in entries {
            match contents.strip_prefix("->") {
                Some(target) => zip
                    .add_symlink(*name, target, SimpleFileOptions::default())
                    .unwrap(),
                None => {
                    zip.start_file(*name, SimpleFileOptions::default()).unwrap();
                    zip.write_all(contents.as_bytes()).unwrap();
                }
            }
        }
        let into = tempfile::tempdir().unwrap();
        let root = unpack(
            zip.finish().unwrap(),
            into.path(),
            UnpackLimits {
                unpacked: Bytes(20),
                entries: 3,
            },
        )?;
        Ok(fs::read_to_string(root.join("a")).unwrap())
    }

    #[test]
    fn a_wrapping_folder_and_inner_links_are_followed() {
        assert_eq!(
            unpacked(&[
                ("p/a", "->d/b"),
                ("p\\d\\b", "text"),
                ("__MACOSX/p/._a", "")
            ])
            .unwrap(),
            "text"
        );
    }

    #[test]
    fn a_link_may_lead_to_a_folder_or_to_a_name_that_macos_wrote() {
        let entries = [("a", "->e/\u{e9}"), ("e", "->d"), ("d/e\u{301}", "text")];
        assert_eq!(unpacked(&entries).unwrap(), "text");
    }

    #[test]
    fn every_name_made_of_odd_parts_is_refused_or_stays_below() {
        const PARTS: [&str; 8] = ["a", "..", ".", "/", "//", "", "\0", "__MACOSX"];
        for choice in 0..PARTS.len().pow(5) {
            let name: String = (0..5)
                .map(|at| PARTS[choice / PARTS.len().pow(at) % PARTS.len()])
                .collect();
            if let Ok(Some(path)) = entry_path(&name) {
                assert!(
                    path.is_relative() && path.iter().all(|part| part != ".."),
                    "{name}"
                );
            }
        }
    }

    #[test]
    fn nothing_leaves_the_folder_or_passes_a_limit() {
        let refused = |entries: &[(&str, &str)], why: &str| {
            let error = unpacked(entries).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        };
        refused(&[("../a", "")], "leads out");
        refused(&[("/a", "")], "leads out");
        refused(&[("a", "->..")], "link to something outside");
        refused(
            &[("d", "->.."), ("d/a", "text")],
            "link to something outside",
        );
        refused(&[("a", "->b"), ("b", "->a")], "link to something outside");
        refused(&[("C:\\a", "")], "leads out");
        refused(&[("a", &"x".repeat(21))], "limit of 20");
        refused(
            &[("a", ""), ("b", ""), ("c", ""), ("d", "")],
            "limit of 3 entries",
        );
        refused(&[(&("d/".repeat(40) + "a"), "")], "deeper");
    }
}
