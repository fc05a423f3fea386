//! Reads the work of an earlier term, which this class's is compared with.

use std::fs;
use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, text};
use rjudge_problem::Fault;
use rjudge_problem::submission::{MAX_SOURCE, Source};

use super::spool::{Spool, Spooled};
use crate::error::InputError;
use crate::grading::TaskId;
use crate::intake::{Intake, Submission};
use crate::matching::match_files;
use crate::roster::MAX_STUDENTS;
use crate::source_export;

pub struct EarlierTerm {
    /// The path as the instructor gave it.
    pub label: String,
    contents: Contents,
}

enum Contents {
    /// The folder of sources that an earlier run exported.
    Export(PathBuf),
    HandIns(Vec<Submission>),
}

pub struct EarlierSolution {
    pub task: TaskId,
    /// The term's label and the student.
    pub author: String,
    pub source: Spooled,
}

impl EarlierTerm {
    /// `path` is what `grade` was given then, or the folder that it wrote.
    pub fn open(intake: &Intake, path: &Path) -> Result<Self, InputError> {
        let export = [path.join(source_export::FOLDER), path.to_owned()]
            .into_iter()
            .find(|folder| source_export::is_at(folder));
        let contents = match export {
            Some(folder) => Contents::Export(folder),
            None => Contents::HandIns(intake.class(path)?.submissions),
        };
        let label = path.display().to_string().trim_end_matches('/').to_owned();
        Ok(Self { label, contents })
    }

    /// Puts each solution to one of this assignment's problems in `spool`. A file that cannot be
    /// read is skipped, as no grade depends on it.
    pub(super) fn read(
        &self,
        intake: &Intake,
        spool: &mut Spool,
    ) -> Result<Vec<EarlierSolution>, Fault> {
        let mut solutions = Vec::new();
        let mut add = |task: usize, student: &str, source: &Source| {
            solutions.push(EarlierSolution {
                task: TaskId(task),
                author: format!("{}/{student}", self.label),
                source: spool.add(source)?,
            });
            Ok::<_, Fault>(())
        };
        match &self.contents {
            Contents::Export(folder) => {
                for (at, task) in intake.assignment.tasks.iter().enumerate() {
                    for path in rust_files_in(&folder.join(task.problem.id())) {
                        let name = path.file_name().unwrap_or_default().to_string_lossy();
                        // An export adds a line above each file of a source.
                        let limit = Bytes(2 * MAX_SOURCE.0);
                        if let Ok(code) = text::read_file(&path, limit) {
                            add(at, name.trim_end_matches(".rs"), &Source::new(&name, code))?;
                        }
                    }
                }
            }
            Contents::HandIns(submissions) => {
                for submission in submissions {
                    let files = intake.files(submission).unwrap_or_default();
                    let matched = match_files(intake, files, submission);
                    for (at, solutions) in matched.solutions.iter().enumerate() {
                        if let Some(latest) = solutions.last() {
                            add(at, &submission.student.id.0, &latest.source)?;
                        }
                    }
                }
            }
        }
        Ok(solutions)
    }
}

fn rust_files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .take(MAX_STUDENTS);
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|ending| ending == "rs"));
    paths.sort();
    paths
}
