//! The state of matching one student's files to problems.

use std::collections::BTreeSet;

use rjudge_problem::submission::{EntryPoint, Source};

use super::crates::{self, Crate, FileId};
use crate::grading::{Level, Note, Task, TaskId};
use crate::intake::files::{File, Files};
use crate::intake::{Intake, Submission};

/// What ties a file to a problem, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It lacks the function, so judging it only gets the compiler to say so.
    NameAlone,
    /// It defines the function, but is named after another problem.
    Stray,
    Function,
    NameAndFunction,
}

/// A file that may be the solution to a problem.
#[derive(Clone, Copy)]
pub struct Rival {
    pub file: FileId,
    pub tie: Tie,
}

impl Rival {
    pub fn has_function(&self) -> bool {
        self.tie > Tie::NameAlone
    }
}

pub struct Solution {
    /// The main file.
    pub file: FileId,
    pub modules: Vec<FileId>,
    /// The main file with its modules.
    pub source: Source,
}

pub struct Matcher<'a> {
    pub intake: &'a Intake<'a>,
    pub tasks: &'a [Task],
    pub submission: &'a Submission,
    pub all_files: &'a Files,
    /// The Rust files among them.
    pub files: &'a [File],
    /// Each file as the root of a crate, in the same order.
    pub crates: Vec<Crate>,
    /// For each problem, the files that may be its solution.
    pub rivals: Vec<Vec<Rival>>,
    /// For each problem, the files of a git checkout that have the function but were passed over.
    pub passed_over: Vec<Vec<Solution>>,
    /// The files that are judged, or have a note already.
    pub accounted_for: BTreeSet<FileId>,
    pub notes: Vec<Note>,
}

impl Matcher<'_> {
    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(FileId)
    }

    pub fn file(&self, file: FileId) -> &File {
        &self.files[file.0]
    }

    pub fn crate_of(&self, root: FileId) -> &Crate {
        &self.crates[root.0]
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.file(file).source.name
    }

    /// Names a file in a note: by its path, and by its attempt if there are several.
    pub fn shown(&self, file: FileId) -> String {
        let path = self.path(file);
        let attempt = self.file(file).attempt;
        if self.files.iter().all(|other| other.attempt == attempt) {
            path.to_owned()
        } else if let Some(time) = attempt.time {
            format!("{path} of {}", self.intake.assignment.schedule.show(time))
        } else if let Some(time) = attempt.local_time {
            format!("{path} of {}", time.strftime("%F %T"))
        } else if attempt.repeat > 0 {
            format!("{path} of attempt {}", attempt.repeat)
        } else {
            path.to_owned()
        }
    }

    /// Makes a note that accounts for `file`.
    pub fn note(&mut self, file: FileId, level: Level, reason: String) {
        self.accounted_for.insert(file);
        self.notes.push(Note::new(level, &self.shown(file), reason));
    }

    pub fn solution(&self, file: FileId, task: TaskId) -> Solution {
        let entry = self.entry(task);
        let package = (entry.package_files())
            .and_then(|wanted| crates::with_package_files(self.all_files, file, wanted));
        let whole = package.as_ref().unwrap_or(self.crate_of(file));
        Solution {
            file,
            modules: whole.modules.clone(),
            source: whole.source.clone(),
        }
    }

    pub fn id(&self, task: TaskId) -> &str {
        self.tasks[task.0].problem.id()
    }

    pub fn entry(&self, task: TaskId) -> EntryPoint {
        self.tasks[task.0].problem.kind.entry_point()
    }

    pub fn is_program(&self, task: TaskId) -> bool {
        self.entry(task) == EntryPoint::Main
    }
}
