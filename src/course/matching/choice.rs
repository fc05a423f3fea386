//! Chooses among the files that may be the solution to one problem.

use std::collections::BTreeSet;

use super::crates::Crate;
use super::matcher::{Matcher, Solution, Tie, entry, is_program};
use crate::course::names;
use crate::grading::{Level, Note, Percent, TaskId};
use crate::submission::Outline;

/// The most files that are judged for one problem when nothing tells which is meant.
const MAX_RIVALS: usize = 4;
/// The most files of one attempt that are weighed against each other for one problem.
const MAX_COMPARED: usize = 100;

impl Matcher<'_> {
    /// Whether `newer` is a resubmission of `older` for `task`.
    fn replaces(&self, newer: usize, older: usize, task: TaskId) -> bool {
        let parts = self.path(newer).split('/').zip(self.path(older).split('/'));
        let (new_name, old_name) = parts.clone().find(|(a, b)| a != b).unwrap_or_default();
        let (new_base, new_numbers) = names::versions(new_name);
        let (old_base, old_numbers) = names::versions(old_name);
        let is_named = |name: &str| self.intake.names.problem_named(name) == Some(task);
        // Every program has a `main`, so `part-2.rs` may be for another problem than `part-1.rs`.
        let may_be_another = is_program(&self.tasks[task.0])
            && self.tasks.len() > 1
            && !self.path(newer).split('/').any(is_named);
        ((new_base == old_base && !may_be_another) || (is_named(new_name) && is_named(old_name)))
            && (self.files[newer].upload, new_numbers) > (self.files[older].upload, old_numbers)
    }

    /// Keeps the problem's files that have the highest `rank`, and notes the others.
    fn narrow<R: Ord>(
        &mut self,
        task: TaskId,
        level: Level,
        why: &str,
        rank: impl Fn(&Self, usize, Tie) -> R,
    ) {
        let mut rivals = std::mem::take(&mut self.ties[task.0]);
        let best = rivals
            .iter()
            .map(|(file, tie)| rank(self, *file, *tie))
            .max();
        let losers: Vec<_> = rivals
            .extract_if(.., |(file, tie)| Some(rank(self, *file, *tie)) < best)
            .collect();
        for (file, _) in losers {
            self.note(
                file,
                level,
                format!("it is not used for {}, as {why}", self.id(task)),
            );
        }
        self.ties[task.0] = rivals;
    }

    fn is_in_project(&self, file: usize) -> bool {
        let mut parts = self.path(file).rsplit('/');
        let is_root = parts
            .next()
            .is_some_and(|name| ["lib.rs", "main.rs"].contains(&name));
        is_root
            || parts
                .next()
                .is_some_and(|folder| ["tests", "benches", "examples"].contains(&folder))
    }

    /// What lateness costs a file, as far as the LMS tells. A time in the roster holds for all
    /// files, so it does not tell them apart.
    fn penalty(&self, file: usize) -> Percent {
        let schedule = &self.intake.assignment.schedule;
        let extension = self.submission.extension;
        let attempt = self.files[file].attempt;
        let lateness = match attempt.time {
            _ if self.submission.stated_time.is_some() => None,
            Some(time) => schedule.lateness_with(extension, time),
            None => schedule
                .flagged_lateness(extension)
                .filter(|_| attempt.is_flagged_late == Some(true)),
        };
        lateness.map(|late| late.penalty).unwrap_or_default()
    }

    /// Returns what is to be judged for a problem. The best result counts.
    pub fn choose(&mut self, task: TaskId) -> Vec<Solution> {
        let all = self.ties[task.0].clone();
        // A crate's root is not a rival of its own modules, nor are they of it.
        let defining: BTreeSet<usize> = all
            .iter()
            .filter(|it| it.1 > Tie::NameAlone)
            .map(|it| it.0)
            .collect();
        let parts: BTreeSet<&usize> = defining
            .iter()
            .flat_map(|file| &self.crates[*file].modules)
            .collect();
        let is_related = |file: &usize| {
            parts.contains(file)
                || self.crates[*file]
                    .modules
                    .iter()
                    .any(|it| defining.contains(it))
        };
        self.ties[task.0].retain(|(file, tie)| *tie > Tie::NameAlone || !is_related(file));
        if all.iter().any(|(_, tie)| *tie >= Tie::Function) {
            self.narrow(
                task,
                Level::Routine,
                "it is named after another problem",
                |_, _, tie| tie != Tie::Stray,
            );
        }
        // Notes may quote the function, so text that is not named after the problem comes last.
        let is_meant = |it: &Self, file: usize, tie| {
            (!it.files[file].is_pasted || tie == Tie::NameAndFunction) && tie > Tie::NameAlone
        };
        if all.iter().any(|(file, tie)| is_meant(self, *file, *tie)) {
            self.narrow(
                task,
                Level::Review,
                "it is not a .rs file, and another file has the function",
                |it, file, tie| !it.files[file].is_pasted || is_meant(it, file, tie),
            );
        }
        let in_time = |it: &Self, file: usize, _| it.penalty(file) < Percent(100.0);
        self.narrow(
            task,
            Level::Review,
            "it is too late to earn anything; an earlier one counts",
            in_time,
        );
        // A later attempt replaces an earlier one only if it is no more late. Otherwise both are
        // judged, and the one that earns more counts.
        let mut rivals = std::mem::take(&mut self.ties[task.0]);
        rivals.sort_by(|a, b| self.penalty(a.0).0.total_cmp(&self.penalty(b.0).0));
        let equally_late: Vec<Vec<(usize, Tie)>> = rivals
            .chunk_by(|a, b| self.penalty(a.0) == self.penalty(b.0))
            .map(<[_]>::to_vec)
            .collect();
        let mut solutions = Vec::new();
        for rivals in equally_late {
            self.ties[task.0] = rivals;
            solutions.extend(self.choose_latest(task));
        }
        self.passed_over[task.0] = rivals
            .iter()
            .rev()
            .filter(|(file, tie)| *tie > Tie::NameAlone && self.files[*file].checkout.is_some())
            .filter(|(file, _)| solutions.iter().all(|chosen| chosen.file != *file))
            .take(MAX_RIVALS)
            .map(|(file, _)| self.solution(*file))
            .collect();
        solutions
    }

    /// Chooses among files that lose the same to lateness.
    fn choose_latest(&mut self, task: TaskId) -> Vec<Solution> {
        self.narrow(
            task,
            Level::Routine,
            "a later attempt counts",
            |it, file, _| it.files[file].attempt,
        );
        let last_compared = self.ties[task.0]
            .get(MAX_COMPARED - 1)
            .map_or(usize::MAX, |(file, _)| *file);
        self.narrow(
            task,
            Level::Review,
            "there are too many others",
            |_, file, _| file <= last_compared,
        );
        let all = self.ties[task.0].clone();
        let is_newest =
            |it: &Self, file, _| !all.iter().any(|(other, _)| it.replaces(*other, file, task));
        self.narrow(task, Level::Routine, "a later version counts", is_newest);
        // A project's other half, or its tests, lack the function as a matter of course.
        let has_function = self.ties[task.0]
            .iter()
            .any(|(_, tie)| *tie > Tie::NameAlone);
        let is_unexpected =
            |it: &Self, file, tie| tie > Tie::NameAlone || !has_function || !it.is_in_project(file);
        self.narrow(
            task,
            Level::Routine,
            "it lacks the function, which another has",
            is_unexpected,
        );
        self.narrow(
            task,
            Level::Review,
            "it lacks the function, which another has",
            |_, _, tie| tie > Tie::NameAlone,
        );
        self.narrow(
            task,
            Level::Review,
            "another file is named after the problem",
            |_, _, tie| tie,
        );
        self.narrow(
            task,
            Level::Review,
            "a later upload counts",
            |it, file, _| it.files[file].upload,
        );
        self.settle(task)
    }

    /// Turns the files that nothing tells apart into what is judged.
    fn settle(&mut self, task: TaskId) -> Vec<Solution> {
        let id = self.id(task).to_owned();
        let mut kept = Vec::<usize>::new();
        for (file, tie) in std::mem::take(&mut self.ties[task.0]) {
            match kept.iter().find(|earlier| {
                self.crates[**earlier].source.hash() == self.crates[file].source.hash()
            }) {
                Some(earlier) => self.note(
                    file,
                    Level::Routine,
                    format!("it is a copy of {}", self.path(*earlier)),
                ),
                None if kept.len() == MAX_RIVALS => self.note(
                    file,
                    Level::Review,
                    format!("it is not used for {id}, as {MAX_RIVALS} other files are tried"),
                ),
                None => {
                    kept.push(file);
                    let entry = entry(&self.tasks[task.0]);
                    let defines = format!("it is taken for {id}, as it defines `{entry}`");
                    match tie {
                        Tie::Stray => self.note(
                            file,
                            Level::Review,
                            format!("{defines}, though it is named after another problem"),
                        ),
                        Tie::Function if !self.accounted_for.contains(&file) => {
                            self.notes.push(Note::routine(&self.shown(file), defines))
                        }
                        _ => {}
                    }
                }
            }
        }
        if let [first, others @ ..] = &kept[..]
            && !others.is_empty()
        {
            let others: Vec<&str> = others.iter().map(|file| self.path(*file)).collect();
            let why = format!(
                "it is ambiguous whether this or {} is for {id}; \
                 each is judged, and the best counts",
                others.join(" or ")
            );
            self.note(*first, Level::Review, why);
        }
        // A module may need its crate around it, or may be the only part of it that compiles, so
        // both are tried.
        let is_root_of_kept = |root: &usize| {
            let Crate {
                source, modules, ..
            } = &self.crates[*root];
            !kept.contains(root)
                && kept.iter().any(|file| modules.contains(file))
                && !self.crates.iter().any(|other| other.modules.contains(root))
                && entry(&self.tasks[task.0]).is_defined_in(source, &Outline::of(source))
        };
        let roots: Vec<usize> = (0..self.files.len())
            .filter(is_root_of_kept)
            .take(MAX_RIVALS)
            .collect();
        let solutions: Vec<Solution> = roots
            .into_iter()
            .chain(kept)
            .map(|file| self.solution(file))
            .collect();
        for solution in &solutions {
            self.accounted_for
                .extend(solution.modules.iter().chain([&solution.file]));
        }
        solutions
    }
}
