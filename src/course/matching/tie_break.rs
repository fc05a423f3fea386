//! Chooses which files to judge when several match one problem equally well.

use rjudge_problem::submission::Outline;

use super::crates::{Crate, FileId};
use super::matcher::{Matcher, Rival, Solution, Tie};
use crate::grading::{Level, Note, TaskId};

/// The most files that are judged for one problem when nothing tells which is meant.
pub const MAX_RIVALS: usize = 4;

impl Matcher<'_> {
    /// Takes the rivals that are left for `task`.
    pub fn settle(&mut self, task: TaskId) -> Vec<Solution> {
        let kept = self.distinct_files(task);
        if let [first, others @ ..] = &kept[..]
            && !others.is_empty()
        {
            let others: Vec<&str> = others.iter().map(|file| self.path(*file)).collect();
            let why = format!(
                "it is ambiguous whether this or {} is for {}; \
                 each is judged, and the best counts",
                others.join(" or "),
                self.id(task)
            );
            self.note(*first, Level::Review, why);
        }
        let mut solutions = Vec::new();
        for file in self.roots_of(&kept, task).into_iter().chain(kept) {
            let solution = self.solution(file, task);
            self.accounted_for.insert(file);
            self.accounted_for.extend(&solution.modules);
            solutions.push(solution);
        }
        solutions
    }

    /// Leaves out copies, and the files past the limit.
    fn distinct_files(&mut self, task: TaskId) -> Vec<FileId> {
        let mut kept = Vec::<FileId>::new();
        for rival in std::mem::take(&mut self.rivals[task.0]) {
            let hash = |file: FileId| self.crate_of(file).source.hash();
            let original = kept.iter().find(|file| hash(**file) == hash(rival.file));
            if let Some(original) = original {
                let why = format!("it is a copy of {}", self.path(*original));
                self.note(rival.file, Level::Routine, why);
            } else if kept.len() == MAX_RIVALS {
                let id = self.id(task);
                let why = format!("it is not used for {id}, as {MAX_RIVALS} other files are tried");
                self.note(rival.file, Level::Review, why);
            } else {
                kept.push(rival.file);
                self.explain_tie(rival, task);
            }
        }
        kept
    }

    /// Says why a file is taken for a problem that it is not named after.
    fn explain_tie(&mut self, Rival { file, tie }: Rival, task: TaskId) {
        let why = format!(
            "it is taken for {}, as it defines `{}`",
            self.id(task),
            self.entry(task)
        );
        if tie == Tie::Stray {
            let why = format!("{why}, though it is named after another problem");
            self.note(file, Level::Review, why);
        } else if tie == Tie::Function && !self.accounted_for.contains(&file) {
            self.notes.push(Note::routine(&self.shown(file), why));
        }
    }

    /// Lists the crates of which one of `kept` is a module. A module may need its crate around it,
    /// or may be the only part of it that compiles, so both are tried.
    fn roots_of(&self, kept: &[FileId], task: TaskId) -> Vec<FileId> {
        let is_root = |root: &FileId| {
            let Crate {
                source, modules, ..
            } = self.crate_of(*root);
            !kept.contains(root)
                && kept.iter().any(|file| modules.contains(file))
                && !self.crates.iter().any(|other| other.modules.contains(root))
                && self.entry(task).is_defined_in(source, &Outline::of(source))
        };
        self.file_ids().filter(is_root).take(MAX_RIVALS).collect()
    }
}
