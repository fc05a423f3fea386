//! The folder that `rjudge start` writes for an assignment. It has a Cargo project for each problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::{Bytes, counted, text};
use rjudge_course::LoadedAssignment;
use rjudge_problem::submission::{self, Source};
use rjudge_problem::{Problem, parse_versioned};
use serde::Deserialize;

use super::solved::{Record, State};
use super::status::Failed;
use crate::bundled::BUNDLED;

/// The file that marks the folder, and names its assignment.
pub const MARKER_FILE: &str = "rjudge.toml";
const FORMAT: i64 = 1;
const MAX_MARKER: Bytes = Bytes::mib(1);

#[derive(Deserialize)]
struct Marker {
    assignment: PathBuf,
}

/// The text of the marker file. `assignment` is a bundled name, or a path from the folder.
pub fn marker(assignment: &str) -> String {
    format!(
        "# `rjudge start` wrote this. It tells the other commands which assignment this folder is for.\n\
         format = {FORMAT}\nassignment = {}\n",
        toml::Value::from(assignment)
    )
}

/// A name for the folder, made of the assignment's title.
pub fn folder_name(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> = title
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        "exercises".to_owned()
    } else {
        words.join("-")
    }
}

/// Says what `start` has done to `folder`, in which it wrote `added` projects.
pub fn news(folder: &str, is_new: bool, added: usize) -> String {
    if is_new {
        format!("Wrote {folder}, with a Cargo project for each exercise.")
    } else if added == 0 {
        format!("{folder} has every exercise already, and your work is unchanged.")
    } else {
        let added = counted(added, "missing exercise");
        format!("Added {added} to {folder}. Your other work is unchanged.")
    }
}

/// The nearest folder from `start` upwards that passes `is_wanted`, as a path from the current folder.
pub fn nearest_folder(start: &Path, is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let depth = start
        .join(".")
        .canonicalize()
        .ok()?
        .ancestors()
        .position(is_wanted)?;
    Some((0..depth).fold(start.to_owned(), |path, _| parent(path)))
}

/// The folder that holds `folder`, in the shortest form, as students see it in messages.
fn parent(mut folder: PathBuf) -> PathBuf {
    let plain: PathBuf = folder.components().collect();
    if plain.file_name().is_some() && !plain.is_symlink() {
        folder.pop();
    } else {
        folder.push("..");
    }
    folder
}

pub fn is_at(folder: &Path) -> bool {
    folder.join(MARKER_FILE).is_file()
}

/// The workbook's folder, if `start` is inside one.
pub fn around(start: &Path) -> Option<PathBuf> {
    nearest_folder(start, is_at)
}

/// The assignment's name as the marker in `folder` gives it.
pub fn noted_assignment(folder: &Path) -> Result<PathBuf, Failed> {
    let path = folder.join(MARKER_FILE);
    let text = text::read_file(&path, MAX_MARKER)
        .map_err(|error| Failed::Usage(format!("cannot read {}: {error}", path.display())))?;
    let marker: Marker = parse_versioned(&Source::new(&path.display().to_string(), text), FORMAT)?;
    Ok(marker.assignment)
}

/// What other commands take as the name of the assignment of the workbook in `folder`.
pub fn assignment_of(folder: &Path) -> Result<PathBuf, Failed> {
    let name = noted_assignment(folder)?;
    let path = folder.join(&name);
    if path.exists() {
        Ok(path)
    } else if LoadedAssignment::is_bundled(&name) {
        Ok(name)
    } else {
        Err(Failed::Usage(format!(
            "the assignment {} is not there any more; put it back, or correct its path in {}",
            path.display(),
            folder.join(MARKER_FILE).display()
        )))
    }
}

pub struct Exercise {
    pub problem: Arc<Problem>,
    pub project: PathBuf,
}

impl Exercise {
    /// The solution, or why it cannot be read.
    pub fn read(&self) -> Result<Source, String> {
        if !self.project.exists() {
            return Err(format!(
                "the folder {} is missing; run `rjudge start` to write it again",
                self.project.display()
            ));
        }
        let entry = self.problem.kind.entry_point();
        submission::read(&self.project, &entry, &|| self.problem.secret_files()).map_err(|error| {
            format!(
                "cannot read the solution {}: {error}",
                self.project.display()
            )
        })
    }
}

/// What [`Exercise::read`] gave for each exercise, in order.
pub type Solutions = Vec<Result<Source, String>>;

pub struct AssignmentFolder {
    pub folder: PathBuf,
    pub title: String,
    /// There is at least one.
    pub exercises: Vec<Exercise>,
}

impl AssignmentFolder {
    pub fn open(folder: &Path) -> Result<Self, Failed> {
        let assignment = LoadedAssignment::load(&assignment_of(folder)?, None, BUNDLED)?.assignment;
        let exercises = assignment.tasks.iter().map(|task| Exercise {
            problem: task.problem.clone(),
            project: folder.join(task.problem.id()),
        });
        Ok(Self {
            folder: folder.to_owned(),
            exercises: exercises.collect(),
            title: assignment.title,
        })
    }

    pub fn solutions(&self) -> Solutions {
        self.exercises.iter().map(Exercise::read).collect()
    }

    /// The position of the exercise whose project holds `path`.
    pub fn exercise_at(&self, path: &Path) -> Option<usize> {
        let real = path.join(".").canonicalize().ok()?;
        self.exercises.iter().position(|exercise| {
            let project = exercise.project.canonicalize();
            project.is_ok_and(|project| real.starts_with(project))
        })
    }

    pub fn standing(&self, record: &Record, solutions: &Solutions) -> Standing {
        let states = self
            .exercises
            .iter()
            .zip(solutions)
            .map(|(exercise, source)| record.state(&exercise.problem, source.as_ref().ok()));
        let is_last =
            |exercise: &Exercise| record.stopped_at.as_deref() == Some(exercise.problem.id());
        Standing {
            states: states.collect(),
            stopped_at: self.exercises.iter().position(is_last).unwrap_or(0),
        }
    }

    /// The standing of the files as they are now.
    pub fn present_standing(&self) -> Standing {
        self.standing(&Record::read(&self.folder), &self.solutions())
    }
}

/// How far a student has come.
pub struct Standing {
    /// There is one for each exercise.
    pub states: Vec<State>,
    pub stopped_at: usize,
}

impl Standing {
    pub fn solved(&self) -> usize {
        let states = self.states.iter();
        states.filter(|state| **state == State::Solved).count()
    }

    /// The first exercise from `start` on that is not solved. After the last comes the first.
    pub fn unsolved_from(&self, start: usize) -> Option<usize> {
        let count = self.states.len();
        (start..start + count)
            .map(|at| at % count)
            .find(|at| self.states[*at] != State::Solved)
    }

    /// The exercise to work on. One that was changed after it was solved comes first.
    pub fn current(&self) -> Option<usize> {
        let mut states = self.states.iter();
        states
            .position(|state| *state == State::Changed)
            .or_else(|| self.unsolved_from(self.stopped_at))
    }
}

#[cfg(test)]
mod tests {
    use super::State::{Changed, Solved, Unsolved};
    use super::*;

    fn current(states: &[State], stopped_at: usize) -> Option<usize> {
        let states = states.to_vec();
        Standing { states, stopped_at }.current()
    }

    #[test]
    fn work_goes_on_from_where_it_stopped_and_returns_to_what_was_skipped() {
        assert_eq!(current(&[Unsolved, Solved, Unsolved], 1), Some(2));
        assert_eq!(current(&[Unsolved, Solved, Solved], 1), Some(0));
        assert_eq!(current(&[Changed, Solved, Unsolved], 2), Some(0));
        assert_eq!(current(&[Solved, Solved], 1), None);
    }
}
