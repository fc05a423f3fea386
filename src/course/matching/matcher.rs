//! The state of matching one student's files to problems.

use std::collections::BTreeSet;

use super::crates::Crate;
use crate::course::intake::files::File;
use crate::course::intake::{Intake, Submission};
use crate::grading::{Level, Note, Task, TaskId};
use crate::submission::{EntryPoint, Source};

/// What ties a file to a problem, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It lacks the function, so judging it only gets the compiler to say so.
    NameAlone,
    /// It defines the function, but is named after another problem.
    Stray,
    Function,
    NameAndFunction,
}

pub struct Solution {
    /// The position of the main file among the student's Rust files.
    pub file: usize,
    /// The positions of its modules.
    pub modules: Vec<usize>,
    /// The main file with its modules.
    pub source: Source,
}

pub fn entry(task: &Task) -> EntryPoint {
    task.problem.kind.entry_point()
}

pub fn is_program(task: &Task) -> bool {
    entry(task) == EntryPoint::Main
}

pub struct Matcher<'a> {
    pub intake: &'a Intake<'a>,
    pub tasks: &'a [Task],
    pub submission: &'a Submission,
    pub files: &'a [File],
    /// Each file as the root of a crate, in the same order.
    pub crates: Vec<Crate>,
    /// For each problem, the files that may be its solution.
    pub ties: Vec<Vec<(usize, Tie)>>,
    /// For each problem, the files of a git checkout that have the function but were passed over.
    pub passed_over: Vec<Vec<Solution>>,
    /// The files that are judged, or have a note already.
    pub accounted_for: BTreeSet<usize>,
    pub notes: Vec<Note>,
}

impl Matcher<'_> {
    pub fn path(&self, file: usize) -> &str {
        &self.files[file].source.name
    }

    /// Names a file in a note: by its path, and by its attempt if there are several.
    pub fn shown(&self, file: usize) -> String {
        let attempt = self.files[file].attempt;
        let time = attempt
            .time
            .map(|time| self.intake.assignment.schedule.show(time));
        let time = time.or(attempt
            .local_time
            .map(|time| time.strftime("%F %T").to_string()));
        let time = time.or((attempt.repeat > 0).then(|| format!("attempt {}", attempt.repeat)));
        match time.filter(|_| self.files.iter().any(|other| other.attempt != attempt)) {
            Some(time) => format!("{} of {time}", self.path(file)),
            None => self.path(file).to_owned(),
        }
    }

    pub fn note(&mut self, file: usize, level: Level, reason: String) {
        self.accounted_for.insert(file);
        self.notes.push(Note {
            level,
            ..Note::review(&self.shown(file), reason)
        });
    }

    pub fn solution(&self, file: usize) -> Solution {
        Solution {
            file,
            modules: self.crates[file].modules.clone(),
            source: self.crates[file].source.clone(),
        }
    }

    pub fn id(&self, task: TaskId) -> &str {
        self.tasks[task.0].problem.id()
    }
}
