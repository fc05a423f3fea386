//! The folder that `grade` writes. It holds the outputs, and the reports that let a later run skip
//! what is judged already.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Component, Path, PathBuf};

use rjudge_base::HostError;
use rjudge_engine::cache::Key;
use rjudge_engine::report::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::InputError;
use super::exhibits::Exhibits;
use super::exports::{EXPORTS, RESULTS};
use super::judging::Assessed;
use super::{gradebook, source_export};
use crate::grading::changes::{self, Change};
use crate::grading::results::{FORMAT, Results};
use crate::grading::{StudentId, folded};

pub const NOTES: &str = "notes.csv";
pub const CHANGES: &str = "changes.csv";
const FEEDBACK: &str = "feedback";
const JUDGED: &str = ".rjudge/judged";
const LOCK: &str = ".rjudge/lock";
const STAGING: &str = ".rjudge/staging";
/// This file lists the sources that the last run exported.
const EXPORTED: &str = ".rjudge/exported.json";
const MAX_NAME_BYTES: usize = 120;

/// Only one run at a time can hold a folder.
pub struct Outputs {
    folder: PathBuf,
    _lock: File,
    /// Each staged file, and where it goes.
    staged: Vec<(PathBuf, PathBuf)>,
    /// The paths that students' files have, as a file system that ignores letter case sees them.
    taken_names: HashSet<String>,
    exported: BTreeSet<String>,
}

impl Outputs {
    /// Whether a run into `folder` could replace something at `path`.
    pub fn would_replace(folder: &Path, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else {
            return false;
        };
        let names =
            EXPORTS
                .iter()
                .map(|export| export.file)
                .chain([NOTES, CHANGES, source_export::FOLDER]);
        let mut outputs = names.filter_map(|name| folder.join(name).canonicalize().ok());
        outputs.any(|output| real.starts_with(output))
    }

    pub fn open(folder: &Path) -> Result<Self, InputError> {
        let failed = |error: io::Error| {
            InputError(format!(
                "cannot write in {}: {error}; choose another --out",
                folder.display()
            ))
        };
        fs::create_dir_all(folder.join(JUDGED)).map_err(failed)?;
        let lock = File::create(folder.join(LOCK)).map_err(failed)?;
        // A file system without locks is no reason not to grade.
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(InputError(format!(
                "another run is writing in {}; wait for it, or choose another --out",
                folder.display()
            )));
        }
        let _ = fs::remove_dir_all(folder.join(STAGING));
        fs::create_dir_all(folder.join(STAGING)).map_err(failed)?;
        Ok(Self {
            folder: folder.to_owned(),
            _lock: lock,
            staged: Vec::new(),
            taken_names: HashSet::new(),
            exported: BTreeSet::new(),
        })
    }

    fn failed(&self, error: io::Error) -> HostError {
        HostError(format!(
            "cannot write in {}: {error}; make room there, and run again to resume",
            self.folder.display()
        ))
    }

    /// Reads the results of the last run that finished.
    pub fn previous(&self) -> Result<Option<Results>, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = self.folder.join(RESULTS);
        match read_json::<Results>(&path).filter(|results| results.format <= FORMAT) {
            None if read_json::<Version>(&path).is_some_and(|it| it.format > FORMAT) => {
                Err(InputError(format!(
                    "{} was written by a newer rjudge; update rjudge, or choose another --out",
                    path.display()
                )))
            }
            results => Ok(results),
        }
    }

    /// Makes a file with no name, on the same disk as the outputs.
    pub fn scratch_file(&self) -> Result<File, HostError> {
        tempfile::tempfile_in(self.folder.join(STAGING)).map_err(|error| self.failed(error))
    }

    fn report_path(&self, key: &Key) -> PathBuf {
        self.folder.join(JUDGED).join(
            key.as_bytes()
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>(),
        )
    }

    /// A report that is missing or damaged is judged again.
    pub fn assessed(&self, key: &Key) -> Option<Assessed> {
        serde_json::from_slice(&fs::read(self.report_path(key)).ok()?).ok()
    }

    pub fn keep(&self, key: &Key, assessed: &Assessed) -> Result<(), HostError> {
        let unfinished = self.folder.join(STAGING).join("report");
        let written = serde_json::to_vec(assessed)
            .map_err(io::Error::from)
            .and_then(|bytes| fs::write(&unfinished, bytes));
        written
            .and_then(|()| fs::rename(unfinished, self.report_path(key)))
            .map_err(|error| self.failed(error))
    }

    /// Prepares to put `contents` at `name`, unless they are there already.
    fn stage(&mut self, name: &str, contents: &str, must_last: bool) -> Result<(), HostError> {
        let staged = self
            .folder
            .join(STAGING)
            .join(self.staged.len().to_string());
        let target = self.folder.join(name);
        let is_as_long =
            fs::metadata(&target).is_ok_and(|it| it.is_file() && it.len() == contents.len() as u64);
        if is_as_long && fs::read(&target).is_ok_and(|bytes| bytes == contents.as_bytes()) {
            return Ok(());
        }
        let write = |mut file: File| {
            file.write_all(contents.as_bytes())?;
            if must_last { file.sync_all() } else { Ok(()) }
        };
        File::create(&staged)
            .and_then(write)
            .map_err(|error| self.failed(error))?;
        self.staged.push((staged, target));
        Ok(())
    }

    /// Makes a file's name from a student's id. A name that had to be changed, or that is taken in
    /// `folder`, gains a hash of the id.
    fn file_name(&mut self, folder: &str, student: &str) -> String {
        let plain = student.replace(
            |letter: char| !letter.is_alphanumeric() && !" ,.-_@".contains(letter),
            "_",
        );
        let plain = plain.trim_start_matches([' ', '.', '-']);
        let name = &plain[..plain.floor_char_boundary(MAX_NAME_BYTES)];
        let is_usable = name == student
            && !name.is_empty()
            && self.taken_names.insert(folded(&format!("{folder}/{name}")));
        if is_usable {
            name.to_owned()
        } else {
            format!(
                "{name}~{}",
                &blake3::hash(student.as_bytes()).to_hex()[..12]
            )
        }
    }

    /// Returns the page's path from the folder.
    pub fn stage_page(&mut self, student: &StudentId, page: &str) -> Result<String, HostError> {
        let path = format!("{FEEDBACK}/{}.html", self.file_name(FEEDBACK, &student.0));
        self.stage(&path, page, false).map(|()| path)
    }

    pub fn stage_source(
        &mut self,
        problem: &str,
        student: &str,
        text: &str,
    ) -> Result<(), HostError> {
        let name = self.file_name(&format!("{}/{problem}", source_export::FOLDER), student);
        self.stage_export(source_export::source_path(problem, &name), text)
    }

    pub fn stage_export(&mut self, path: String, text: &str) -> Result<(), HostError> {
        self.stage(&path, text, false)?;
        self.exported.insert(path);
        Ok(())
    }

    /// Lists the pages and the sources that the last run wrote and this one does not. The folders
    /// may hold the instructor's own files too, so nothing else is ever removed.
    fn stale(&self, results: &Results, previous: Option<Results>) -> Vec<PathBuf> {
        let pages: HashSet<&String> = results
            .students
            .iter()
            .filter_map(|result| result.feedback.as_ref())
            .collect();
        let old_pages = previous
            .into_iter()
            .flat_map(|previous| previous.students)
            .filter_map(|result| result.feedback)
            .filter(|page| !pages.contains(page));
        let old_exports = read_json::<Vec<String>>(&self.folder.join(EXPORTED))
            .into_iter()
            .flatten()
            .filter(|path| !self.exported.contains(path));
        old_pages
            .chain(old_exports)
            .map(PathBuf::from)
            .filter(|path| {
                path.components()
                    .all(|part| matches!(part, Component::Normal(_)))
            })
            .filter(|path| path.starts_with(FEEDBACK) || path.starts_with(source_export::FOLDER))
            .collect()
    }

    /// Writes everything aside first, and then moves each file into place.
    ///
    /// `in_use` are the keys of the reports to keep for the next run.
    pub fn publish<'a>(
        mut self,
        results: &Results,
        exhibits: &Exhibits,
        previous: Option<Results>,
        in_use: impl Iterator<Item = &'a Key>,
    ) -> Result<Vec<Change>, HostError> {
        let changes = changes::between(previous.as_ref(), results);
        let stale = self.stale(results, previous);
        self.stage(EXPORTED, &json::render(&self.exported), false)?;
        self.stage(NOTES, &gradebook::notes(results), true)?;
        self.stage(CHANGES, &gradebook::changes(&changes), true)?;
        for export in EXPORTS {
            self.stage(export.file, &(export.render)(results, exhibits), true)?;
        }
        self.move_into_place(&stale)
            .map_err(|error| self.failed(error))?;
        self.remove_reports_except(&in_use.map(|key| self.report_path(key)).collect());
        Ok(changes)
    }

    fn move_into_place(&self, stale: &[PathBuf]) -> io::Result<()> {
        let folders: HashSet<&Path> = self
            .staged
            .iter()
            .filter_map(|(_, to)| to.parent())
            .collect();
        for folder in folders {
            fs::create_dir_all(folder)?;
        }
        for path in stale {
            let _ = fs::remove_file(self.folder.join(path));
        }
        for (from, to) in &self.staged {
            fs::rename(from, to)?;
        }
        Ok(())
    }

    /// A report that cannot be removed only takes up room, so errors are ignored.
    fn remove_reports_except(&self, kept: &HashSet<PathBuf>) {
        let Ok(entries) = fs::read_dir(self.folder.join(JUDGED)) else {
            return;
        };
        for path in entries.flatten().map(|entry| entry.path()) {
            if !kept.contains(&path) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_reader(BufReader::new(File::open(path).ok()?)).ok()
}
