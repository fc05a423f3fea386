//! Unpacks a zip of problem files within limits, and keeps everything inside the folder that it
//! goes to.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, shorten, text};

use super::folder::{is_inside, stays_below};

const MAX_DEPTH: usize = 32;
const MAX_LINK: Bytes = Bytes::kib(4);

#[derive(Clone, Copy, Debug)]
pub struct ArchiveLimits {
    pub unpacked: Bytes,
    pub entries: usize,
}

/// Unpacks into the empty folder `into`. Returns it, or the one folder inside it that wraps all the
/// rest.
pub fn unpack(
    zip: impl Read + Seek,
    into: &Path,
    limits: ArchiveLimits,
) -> Result<PathBuf, String> {
    let mut archive = zip::ZipArchive::new(zip)
        .map_err(|error| format!("it is not a whole zip file ({error})"))?;
    if archive.len() > limits.entries {
        return Err(format!(
            "it has more than the limit of {} entries",
            limits.entries
        ));
    }
    let too_large = || format!("unpacked, {}", text::too_large(limits.unpacked));
    if archive
        .decompressed_size()
        .is_some_and(|stated| stated > limits.unpacked.0.into())
    {
        return Err(too_large());
    }
    let mut room = limits.unpacked.0;
    let mut links = Vec::new();
    for position in 0..archive.len() {
        let mut entry = archive
            .by_index(position)
            .map_err(|error| format!("entry {}: {error}", position + 1))?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let failed = |why: &dyn std::fmt::Display| format!("{}: {why}", shorten(&name, 200));
        let Some(path) = entry_path(&name).map_err(|why| failed(&why))? else {
            continue;
        };
        fs::create_dir_all(into.join(&path).with_file_name("")).map_err(|error| failed(&error))?;
        if entry.is_symlink() {
            let target =
                text::read_limited(&mut entry, MAX_LINK).map_err(|error| failed(&error))?;
            links.push((path, String::from_utf8_lossy(&target).into_owned()));
            continue;
        }
        // The stated sizes may be false, so what is written is counted too.
        let written = File::create_new(into.join(&path))
            .and_then(|mut file| io::copy(&mut entry.by_ref().take(room + 1), &mut file));
        room = room
            .checked_sub(written.map_err(|error| failed(&error))?)
            .ok_or_else(too_large)?;
    }
    // Links come last, so that nothing is written through one.
    for (path, target) in &links {
        std::os::unix::fs::symlink(target, into.join(path))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    match links.iter().find(|(path, _)| !is_inside(into, path)) {
        Some((path, _)) => Err(format!(
            "{} is a link to something outside the archive",
            path.display()
        )),
        None => Ok(unwrapped(into)),
    }
}

/// Where a file goes, or `None` for a folder or an archiver's own clutter.
fn entry_path(name: &str) -> Result<Option<PathBuf>, String> {
    let path = Path::new(name);
    if !stays_below(path) {
        return Err("the path leads out of the archive".to_owned());
    }
    if path.components().count() > MAX_DEPTH {
        return Err(format!(
            "it lies deeper than the limit of {MAX_DEPTH} folders"
        ));
    }
    let is_clutter = path
        .iter()
        .any(|part| part == "__MACOSX" || part == ".DS_Store");
    Ok(
        (!is_clutter && !name.ends_with('/') && path.file_name().is_some())
            .then(|| path.to_owned()),
    )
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
    fn unpacked(entries: &[(&str, &str)]) -> Result<String, String> {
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
            ArchiveLimits {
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
            let error = unpacked(entries).unwrap_err();
            assert!(error.contains(why), "{error}");
        };
        refused(&[("../a", "")], "leads out");
        refused(&[("/a", "")], "leads out");
        refused(&[("a", "->..")], "link to something outside");
        refused(&[("d", "->.."), ("d/a", "text")], "exists");
        refused(&[("a", &"x".repeat(21))], "limit of 20");
        refused(
            &[("a", ""), ("b", ""), ("c", ""), ("d", "")],
            "limit of 3 entries",
        );
        refused(&[(&("d/".repeat(40) + "a"), "")], "deeper");
    }
}
