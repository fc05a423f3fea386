//! Finds the problems that each file may be a solution to.

use super::matcher::{Matcher, Tie, entry, is_program};
use crate::course::names;
use crate::grading::{Level, Note, Task, TaskId};
use crate::submission::{Outline, Source};

/// The problems whose entry point a file defines.
fn defined_by(source: &Source, tasks: &[Task]) -> Vec<TaskId> {
    let outline = Outline::of(source);
    let is_defined = |position: &usize| entry(&tasks[*position]).is_defined_in(source, &outline);
    (0..tasks.len()).filter(is_defined).map(TaskId).collect()
}

impl Matcher<'_> {
    pub fn tie_files(&mut self) {
        let mut undecided = Vec::new();
        for file in 0..self.files.len() {
            if self.crates[file].is_cut_short {
                self.notes.push(Note::review(
                    &self.shown(file),
                    "the files that it uses are left out, as they are too many or too large",
                ));
            }
            let defined = defined_by(&self.files[file].source, self.tasks);
            let named = self.named(file, &defined);
            if let Some(task) = named {
                self.ties[task.0].push((
                    file,
                    if defined.contains(&task) {
                        Tie::NameAndFunction
                    } else {
                        Tie::NameAlone
                    },
                ));
            }
            // A solution may have a `main` just to try its function.
            let has_other_use =
                named.is_some() || defined.iter().any(|task| !is_program(&self.tasks[task.0]));
            let mut others: Vec<TaskId> = defined
                .into_iter()
                .filter(|task| {
                    let is_spoken_for = named.is_some_and(|named| {
                        entry(&self.tasks[named.0]) == entry(&self.tasks[task.0])
                    });
                    !(is_spoken_for || (has_other_use && is_program(&self.tasks[task.0])))
                })
                .collect();
            others.sort_by_key(|task| entry(&self.tasks[task.0]));
            for alike in others.chunk_by(|a, b| entry(&self.tasks[a.0]) == entry(&self.tasks[b.0]))
            {
                match alike {
                    [only] => self.ties[only.0].push((
                        file,
                        if named.is_some() {
                            Tie::Stray
                        } else {
                            Tie::Function
                        },
                    )),
                    _ => undecided.push((file, alike.to_vec())),
                }
            }
        }
        self.settle_undecided(undecided);
        // With one problem and one Rust file, there is no doubt what was meant.
        let mut rust_files = (0..self.files.len()).filter(|file| !self.files[*file].is_pasted);
        let only = rust_files.next().filter(|_| rust_files.next().is_none());
        if let ([ties], Some(only)) = (
            &mut self.ties[..],
            only.or((self.files.len() == 1).then_some(0)),
        ) && ties.is_empty()
        {
            ties.push((only, Tie::NameAlone));
        }
    }

    /// Each of `undecided` is a file, and the problems that it fits equally well.
    fn settle_undecided(&mut self, undecided: Vec<(usize, Vec<TaskId>)>) {
        let unsolved: Vec<bool> = self
            .ties
            .iter()
            .map(|ties| ties.iter().all(|(_, tie)| *tie == Tie::NameAlone))
            .collect();
        for (file, alike) in undecided {
            let ids: Vec<&str> = alike.iter().map(|task| self.id(*task)).collect();
            let doubt = format!("it is ambiguous, as it could be for {}", ids.join(" or "));
            match alike
                .into_iter()
                .filter(|task| unsolved[task.0])
                .collect::<Vec<_>>()[..]
            {
                [only] => {
                    self.ties[only.0].push((file, Tie::Function));
                    self.note(
                        file,
                        Level::Review,
                        format!(
                            "{doubt}; it is taken for {}, which has no other file",
                            self.id(only)
                        ),
                    );
                }
                _ => self.note(
                    file,
                    Level::Review,
                    format!("{doubt}; name it after its problem"),
                ),
            }
        }
    }

    /// The problem that a file is named after, or failing that one of its folders.
    fn named(&self, file: usize, defined: &[TaskId]) -> Option<TaskId> {
        let names = &self.intake.names;
        let path = self.path(file);
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_crate_root = ["lib", "main", "solution"].contains(&names::versions(name).0.as_str());
        let by_folder = || {
            folders
                .rsplit('/')
                .find_map(|folder| names.problem_named(folder))
        };
        let in_part = || {
            path.rsplit('/')
                .find_map(|part| Some(names.problem_within(names::stem(part))?.0))
        };
        // A longer name, such as `sum_old.rs`, only settles what the function leaves open.
        let is_shared = |task: &TaskId| {
            defined.contains(task)
                && defined.iter().any(|other| {
                    other != task && entry(&self.tasks[other.0]) == entry(&self.tasks[task.0])
                })
        };
        names
            .problem_named(name)
            .or_else(|| by_folder().filter(|task| defined.contains(task) || is_crate_root))
            .or_else(|| in_part().filter(is_shared))
    }
}
