//! The folder that `grade` writes: its outputs, and the reports that let a later run skip what is judged already.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::error::InputError;
use super::{gradebook, pages};
use crate::base::HostError;
use crate::base::cache::Key;
use crate::grading::changes::{self, Change};
use crate::grading::results::{FORMAT, Results};
use crate::grading::{StudentId, folded};
use crate::report::{Report, json};

pub const GRADES: &str = "grades.csv";
pub const REPORT: &str = "report.html";
pub const NOTES: &str = "notes.csv";
pub const CHANGES: &str = "changes.csv";
const RESULTS: &str = "results.json";
const FEEDBACK: &str = "feedback";
const JUDGED: &str = ".rjudge/judged";
const STAGING: &str = ".rjudge/staging";
const MAX_PAGE_NAME_BYTES: usize = 120;

type Render = fn(&Results, &[Change]) -> String;

/// `results.json` is last: the next run takes it to mean that the others are in place.
const FILES: [(&str, Render); 8] = [
    (GRADES, |results, _| gradebook::grades(results)),
    ("canvas.csv", |results, _| gradebook::canvas(results)),
    ("moodle.csv", |results, _| gradebook::moodle(results)),
    ("brightspace.csv", |results, _| {
        gradebook::brightspace(results)
    }),
    (NOTES, |results, _| gradebook::notes(results)),
    (CHANGES, |_, changes| gradebook::changes(changes)),
    (REPORT, |results, _| pages::class_report(results)),
    (RESULTS, |results, _| json::render(results)),
];

/// Only one run at a time can hold a folder.
pub struct Outputs {
    folder: PathBuf,
    _lock: File,
    /// Each staged file, and where it goes.
    staged: Vec<(PathBuf, PathBuf)>,
    /// As a file system that ignores letter case sees them.
    page_names: HashSet<String>,
}

impl Outputs {
    /// Whether a run into `folder` would replace the file at `path`.
    pub fn would_replace(folder: &Path, path: &Path) -> bool {
        let real = path.canonicalize().ok();
        real.is_some()
            && FILES
                .iter()
                .any(|(name, _)| folder.join(name).canonicalize().ok() == real)
    }

    pub fn open(folder: &Path) -> Result<Self, InputError> {
        let failed = |error: io::Error| {
            InputError(format!(
                "cannot write in {}: {error}; choose another --out",
                folder.display()
            ))
        };
        fs::create_dir_all(folder.join(JUDGED)).map_err(failed)?;
        let lock = File::create(folder.join(JUDGED).with_file_name("lock")).map_err(failed)?;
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
            page_names: HashSet::new(),
        })
    }

    fn failed(&self, error: io::Error) -> HostError {
        HostError(format!(
            "cannot write in {}: {error}; make room there, and run again to resume",
            self.folder.display()
        ))
    }

    /// The results of the last run that finished.
    pub fn previous(&self) -> Result<Option<Results>, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
            serde_json::from_reader(BufReader::new(File::open(path).ok()?)).ok()
        }
        let path = self.folder.join(RESULTS);
        match read::<Results>(&path).filter(|results| results.format <= FORMAT) {
            None if read::<Version>(&path).is_some_and(|it| it.format > FORMAT) => {
                Err(InputError(format!(
                    "{} was written by a newer rjudge; update rjudge, or choose another --out",
                    path.display()
                )))
            }
            results => Ok(results),
        }
    }

    /// A file with no name, on the same disk as the outputs.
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
    pub fn report(&self, key: &Key) -> Option<Report> {
        serde_json::from_slice(&fs::read(self.report_path(key)).ok()?).ok()
    }

    pub fn keep(&self, key: &Key, report: &Report) -> Result<(), HostError> {
        let unfinished = self.folder.join(STAGING).join("report");
        let written = serde_json::to_vec(report)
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

    /// Returns the page's path from the folder. A name that had to be changed, or is taken, gains a hash of the id.
    pub fn stage_page(&mut self, student: &StudentId, page: &str) -> Result<String, HostError> {
        let plain = student.0.replace(
            |letter: char| !letter.is_alphanumeric() && !" ,.-_@".contains(letter),
            "_",
        );
        let plain = plain.trim_start_matches([' ', '.', '-']);
        let mut name = plain[..plain.floor_char_boundary(MAX_PAGE_NAME_BYTES)].to_owned();
        if name != student.0 || name.is_empty() || !self.page_names.insert(folded(&name)) {
            name = format!(
                "{name}~{}",
                &blake3::hash(student.0.as_bytes()).to_hex()[..12]
            );
        }
        let path = format!("{FEEDBACK}/{name}.html");
        self.stage(&path, page, false).map(|()| path)
    }

    /// Writes everything aside first, then moves each file into place. `in_use` are the reports to keep.
    pub fn publish(
        mut self,
        results: &Results,
        previous: Option<Results>,
        in_use: &HashSet<Key>,
    ) -> Result<Vec<Change>, HostError> {
        let changes = changes::between(previous.as_ref(), results);
        let pages: HashSet<&String> = results
            .students
            .iter()
            .filter_map(|result| result.feedback.as_ref())
            .collect();
        let old_pages = previous
            .into_iter()
            .flat_map(|previous| previous.students)
            .filter_map(|result| result.feedback);
        let stale: Vec<String> = old_pages.filter(|page| !pages.contains(page)).collect();
        FILES
            .iter()
            .try_for_each(|(name, render)| self.stage(name, &render(results, &changes), true))?;
        fs::create_dir_all(self.folder.join(FEEDBACK)).map_err(|error| self.failed(error))?;
        for page in stale
            .iter()
            .map(Path::new)
            .filter(|page| page.parent() == Some(Path::new(FEEDBACK)))
        {
            let _ = fs::remove_file(self.folder.join(page));
        }
        self.staged
            .iter()
            .try_for_each(|(from, to)| fs::rename(from, to))
            .map_err(|error| self.failed(error))?;
        let kept: HashSet<PathBuf> = in_use.iter().map(|key| self.report_path(key)).collect();
        let stored = fs::read_dir(self.folder.join(JUDGED))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        stored
            .filter(|path| !kept.contains(path))
            .for_each(|path| drop(fs::remove_file(path)));
        Ok(changes)
    }
}
