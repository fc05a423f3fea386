//! A problem and the files that it names, as one value with a content hash.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::{Bytes, text};
use rjudge_engine::exercise::Prepared;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::folder::stays_below;
use rjudge_problem::submission::tidy_path;
use rjudge_problem::{Problem, ProblemError};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::{Context, Error, Result};

pub const MAX_BUNDLE: Bytes = Bytes::mib(512);
const MAX_ID_CHARS: usize = 100;

/// The hash of a bundle's paths and contents.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct Version(String);

impl Version {
    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The problem file comes first, in a folder named by the problem's id.
pub struct Bundle(Vec<(PathBuf, Vec<u8>)>);

/// A bundle on disk, loaded. Its files never change, and go when it is dropped.
pub struct Unpacked {
    pub version: Version,
    pub problem: Arc<Problem>,
    pub prepared: Prepared,
    file: PathBuf,
    _folder: TempDir,
}

impl Unpacked {
    /// Another copy, for a caller that must own one. It is good for as long as this is.
    pub fn load_again(&self) -> Result<Problem, ProblemError> {
        load(&self.file)
    }
}

fn load(file: &Path) -> Result<Problem, ProblemError> {
    let mut problem = ProblemFile::on_disk(file).load()?;
    problem.file.name = format!("{}/{PROBLEM_FILE}", problem.id());
    Ok(problem)
}

/// An id goes into addresses and file names.
pub fn check_id(id: &str) -> Result<()> {
    let is_plain = id
        .chars()
        .all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    if is_plain && !id.starts_with('.') && (1..=MAX_ID_CHARS).contains(&id.chars().count()) {
        Ok(())
    } else {
        Err(Error::Invalid(format!(
            "{id:?} cannot be an id; name the file or its folder with up to {MAX_ID_CHARS} letters, digits and dashes"
        )))
    }
}

impl Bundle {
    pub fn of(problem: &Problem) -> Result<Self> {
        check_id(problem.id())?;
        // Each `..` needs a folder to lead to.
        let above = problem.owned_files.climbs().saturating_sub(1);
        let home: PathBuf = std::iter::repeat_n("_", above)
            .chain([problem.id()])
            .collect();
        let mut files = vec![(
            home.join(PROBLEM_FILE),
            problem.file.text.clone().into_bytes(),
        )];
        let mut room = MAX_BUNDLE;
        let mut seen = BTreeSet::new();
        for path in problem.owned_files.all() {
            let refused = |why: &dyn fmt::Display| {
                Error::Invalid(format!("cannot use {}: {why}", path.display()))
            };
            if path.is_absolute() {
                return Err(refused(
                    &"workers have no such path; write it from the problem file's folder",
                ));
            }
            let place = tidy_path(&home.join(path));
            if !seen.insert(place.clone()) {
                continue;
            }
            let contents = problem
                .folder
                .read(path, room)
                .map_err(|error| match error.kind() {
                    std::io::ErrorKind::FileTooLarge => {
                        refused(&format!("a problem may have {MAX_BUNDLE} of files"))
                    }
                    _ => refused(&error),
                })?;
            room.0 -= contents.len() as u64;
            files.push((place, contents));
        }
        Ok(Self(files))
    }

    pub fn version(&self) -> Version {
        let mut hasher = blake3::Hasher::new();
        for (path, contents) in &self.0 {
            hasher.update(blake3::hash(path.as_os_str().as_encoded_bytes()).as_bytes());
            hasher.update(blake3::hash(contents).as_bytes());
        }
        Version(hasher.finalize().to_string())
    }

    pub fn to_zip(&self) -> Result<Vec<u8>> {
        let write = || {
            let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for (path, contents) in &self.0 {
                let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
                zip.start_file(path.to_string_lossy(), options)?;
                zip.write_all(contents)?;
            }
            zip.finish().map(Cursor::into_inner)
        };
        write().doing("pack a problem")
    }

    /// Refuses an archive that is not that of `version`.
    pub fn from_zip(archive: &[u8], version: &Version) -> Result<Self> {
        let read = || {
            let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
            let mut room = Bytes(2 * MAX_BUNDLE.0);
            let count = zip.len();
            let file = |position: usize| {
                let mut entry = zip.by_index(position)?;
                let contents = text::read_limited(&mut entry, room)?;
                room.0 -= contents.len() as u64;
                Ok((
                    PathBuf::from(String::from_utf8_lossy(entry.name_raw()).as_ref()),
                    contents,
                ))
            };
            (0..count)
                .map(file)
                .collect::<zip::result::ZipResult<Vec<_>>>()
        };
        let bundle = Self(read().doing(format!("read problem version {version}"))?);
        let stays_inside = bundle.0.iter().all(|(path, _)| stays_below(path));
        if bundle.version() == *version && !bundle.0.is_empty() && stays_inside {
            Ok(bundle)
        } else {
            Err(Error::Host(format!(
                "the copy of problem version {version} is damaged"
            )))
        }
    }

    pub fn unpack(&self, scratch: &Path) -> Result<Unpacked> {
        let write = || {
            let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let folder = tempfile::Builder::new()
                .prefix("rjudge-problem-")
                .permissions(owner_only)
                .tempdir_in(scratch)?;
            for (path, contents) in &self.0 {
                std::fs::create_dir_all(folder.path().join(path).with_file_name(""))?;
                std::fs::write(folder.path().join(path), contents)?;
            }
            std::io::Result::Ok(folder)
        };
        let folder = write().doing(format!("unpack a problem in {}", scratch.display()))?;
        let file = folder.path().join(&self.0[0].0);
        let problem = Arc::new(load(&file)?);

        Ok(Unpacked {
            version: self.version(),
            prepared: Prepared::new(problem.clone()),
            problem,
            file,
            _folder: folder,
        })
    }
}

#[cfg(test)]
mod tests {
    use rjudge_problem::catalogue;

    use super::*;

    fn assert_survives(problem: &Problem) {
        let bundle = Bundle::of(problem).unwrap();
        let scratch = tempfile::tempdir().unwrap();
        let copy = Bundle::from_zip(&bundle.to_zip().unwrap(), &bundle.version()).unwrap();
        let copy = copy.unpack(scratch.path()).unwrap();
        assert_eq!(
            (copy.problem.id(), copy.problem.fingerprint().unwrap()),
            (problem.id(), problem.fingerprint().unwrap())
        );
    }

    #[test]
    fn every_bundled_problem_survives_packing_and_unpacking() {
        let problems = concat!(env!("CARGO_MANIFEST_DIR"), "/../../problems");
        let entries = catalogue::in_folder(Path::new(problems)).unwrap();
        assert!(!entries.is_empty());
        entries
            .iter()
            .for_each(|entry| assert_survives(&entry.load().unwrap()));
    }

    /// The first of `files` is the problem's.
    fn assert_takes(count: usize, files: &[(&str, &str)]) {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(root.path().join(path).with_file_name("")).unwrap();
            std::fs::write(root.path().join(path), text).unwrap();
        }
        let problem = ProblemFile::on_disk(&root.path().join(files[0].0))
            .load()
            .unwrap();
        assert_survives(&problem);
        let bundle = Bundle::of(&problem).unwrap();
        assert_eq!(bundle.0.len(), count);
        assert!(Bundle::from_zip(&bundle.to_zip().unwrap(), &Version("another".into())).is_err());
    }

    #[test]
    fn files_above_the_problem_come_along_and_others_stay() {
        let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\n[reference]\nfile = '../../shared/echo.rs'\n\
                       [[tests]]\nfiles = 'data/*.in'";
        assert_takes(
            3,
            &[
                ("a/b/p.toml", problem),
                ("shared/echo.rs", ""),
                ("a/b/data/1.in", "1"),
                ("a/b/notes.txt", ""),
            ],
        );
    }

    #[test]
    fn a_checker_in_another_language_brings_its_headers() {
        for (name, count) in [("check/main.cpp", 3), ("check/", 4)] {
            let problem = format!(
                "format = 1\ntitle = 'T'\nstatement = 'S'\ntests = [{{ input = '1', output = '1' }}]\n\
                 compare.checker = {{ file = '{name}', protocol = 'icpc' }}"
            );
            let files = [
                ("p.toml", &*problem),
                ("check/main.cpp", ""),
                ("check/a.h", ""),
                ("check/more/b.h", ""),
            ];
            assert_takes(count, &files);
        }
    }
}
