//! Finds the problems that each file may be a solution to.

use rjudge_problem::submission::Outline;

use super::crates::FileId;
use super::matcher::{Matcher, Rival, Tie};
use crate::grading::{Level, Note, TaskId};
use crate::names;
use crate::sole_match::only;

/// A file, and several problems that it fits equally well.
struct Undecided {
    file: FileId,
    tasks: Vec<TaskId>,
}

impl Matcher<'_> {
    pub fn tie_files(&mut self) {
        let mut undecided = Vec::new();
        for file in self.file_ids() {
            if self.crate_of(file).is_cut_short {
                let why = "the files that it uses are left out, as they are too many or too large";
                self.notes.push(Note::review(&self.shown(file), why));
            }
            undecided.extend(self.tie_file(file));
        }
        self.tie_undecided(undecided);
        self.tie_only_file();
    }

    fn tie(&mut self, file: FileId, task: TaskId, tie: Tie) {
        self.rivals[task.0].push(Rival { file, tie });
    }

    /// Makes the ties of which there is no doubt, and returns the others.
    fn tie_file(&mut self, file: FileId) -> Vec<Undecided> {
        let defined = self.defined_by(file);
        let named = self.named(file, &defined);
        match named {
            Some(task) if defined.contains(&task) => self.tie(file, task, Tie::NameAndFunction),
            Some(task) => self.tie(file, task, Tie::NameAlone),
            None => {}
        }

        // A solution may have a `main` just to try its function.
        let has_other_use = named.is_some() || defined.iter().any(|task| !self.is_program(*task));
        let mut others = defined;
        others.retain(|task| {
            let is_settled_by_name =
                named.is_some_and(|named| self.entry(named) == self.entry(*task));
            let is_spare_main = has_other_use && self.is_program(*task);
            !is_settled_by_name && !is_spare_main
        });
        others.sort_by_key(|task| self.entry(*task));
        let by_entry: Vec<&[TaskId]> = others
            .chunk_by(|a, b| self.entry(*a) == self.entry(*b))
            .collect();

        let mut undecided = Vec::new();
        for tasks in by_entry {
            match *tasks {
                [task] if named.is_some() => self.tie(file, task, Tie::Stray),
                [task] => self.tie(file, task, Tie::Function),
                _ => undecided.push(Undecided {
                    file,
                    tasks: tasks.to_vec(),
                }),
            }
        }
        undecided
    }

    /// A file is taken for one of its problems if all the others have a solution already.
    fn tie_undecided(&mut self, undecided: Vec<Undecided>) {
        let is_solved: Vec<bool> = self
            .rivals
            .iter()
            .map(|rivals| rivals.iter().any(Rival::has_function))
            .collect();
        for Undecided { file, tasks } in undecided {
            let ids: Vec<&str> = tasks.iter().map(|task| self.id(*task)).collect();
            let doubt = format!("it is ambiguous, as it could be for {}", ids.join(" or "));
            let unsolved = tasks.into_iter().filter(|task| !is_solved[task.0]);
            let outcome = match only(unsolved) {
                Some(task) => {
                    self.tie(file, task, Tie::Function);
                    format!("it is taken for {}, which has no other file", self.id(task))
                }
                None => "name it after its problem".to_owned(),
            };
            self.note(file, Level::Review, format!("{doubt}; {outcome}"));
        }
    }

    /// With one problem and one Rust file, there is no doubt what was meant.
    fn tie_only_file(&mut self) {
        let named_as_rust = self.file_ids().filter(|file| !self.file(*file).is_pasted);
        let file = only(named_as_rust).or(only(self.file_ids()));
        if let Some(file) = file
            && let [rivals] = &self.rivals[..]
            && rivals.is_empty()
        {
            self.tie(file, TaskId(0), Tie::NameAlone);
        }
    }

    /// The problems whose entry point a file defines.
    fn defined_by(&self, file: FileId) -> Vec<TaskId> {
        let source = &self.file(file).source;
        let outline = Outline::of(source);
        (0..self.tasks.len())
            .map(TaskId)
            .filter(|task| self.entry(*task).is_defined_in(source, &outline))
            .collect()
    }

    /// The problem that a file is named after, or failing that one of its folders.
    fn named(&self, file: FileId, defined: &[TaskId]) -> Option<TaskId> {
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
                && defined
                    .iter()
                    .any(|other| other != task && self.entry(*other) == self.entry(*task))
        };
        names
            .problem_named(name)
            .or_else(|| by_folder().filter(|task| defined.contains(task) || is_crate_root))
            .or_else(|| in_part().filter(is_shared))
    }
}
