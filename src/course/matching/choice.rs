//! Chooses among the files that may be the solution to one problem.

use std::collections::BTreeSet;
use std::path::Path;

use super::crates::FileId;
use super::matcher::{Matcher, Rival, Solution, Tie};
use super::tie_break::MAX_RIVALS;
use crate::grading::{Lateness, Level, Percent, TaskId};
use crate::names;

/// The most files of one attempt that are weighed against each other for one problem.
const MAX_COMPARED: usize = 100;

impl Matcher<'_> {
    /// Returns what is to be judged for a problem. The best result counts.
    pub fn choose(&mut self, task: TaskId) -> Vec<Solution> {
        self.drop_relatives(task);
        self.drop_unlikely(task);
        let why = "it is too late to earn anything; an earlier one counts";
        self.narrow(task, Level::Review, why, &|matcher, rival| {
            matcher.penalty(rival.file) < Percent::ALL
        });

        // A later attempt replaces an earlier one only if it is no more late. Otherwise both are
        // judged, and the one that earns more counts.
        let mut rivals = std::mem::take(&mut self.rivals[task.0]);
        let penalty = |rival: &Rival| self.penalty(rival.file).0;
        rivals.sort_by(|a, b| penalty(a).total_cmp(&penalty(b)));
        let by_penalty: Vec<&[Rival]> = rivals.chunk_by(|a, b| penalty(a) == penalty(b)).collect();
        let mut solutions = Vec::new();
        for equally_late in by_penalty {
            self.rivals[task.0] = equally_late.to_vec();
            self.keep_latest(task);
            solutions.extend(self.settle(task));
        }

        self.passed_over[task.0] = rivals
            .iter()
            .rev()
            .filter(|rival| rival.has_function() && self.file(rival.file).checkout.is_some())
            .filter(|rival| solutions.iter().all(|chosen| chosen.file != rival.file))
            .take(MAX_RIVALS)
            .map(|rival| self.solution(rival.file, task))
            .collect();
        solutions
    }

    /// Keeps the problem's rivals that have the highest `rank`, and notes the others.
    fn narrow<R: Ord>(
        &mut self,
        task: TaskId,
        level: Level,
        why: &str,
        rank: &dyn Fn(&Self, Rival) -> R,
    ) {
        let rivals = std::mem::take(&mut self.rivals[task.0]);
        let best = rivals.iter().map(|rival| rank(self, *rival)).max();
        for rival in rivals {
            if Some(rank(self, rival)) == best {
                self.rivals[task.0].push(rival);
            } else {
                let why = format!("it is not used for {}, as {why}", self.id(task));
                self.note(rival.file, level, why);
            }
        }
    }

    /// A file without the function is no rival of its own module or crate that has it.
    fn drop_relatives(&mut self, task: TaskId) {
        let defining: BTreeSet<FileId> = self.rivals[task.0]
            .iter()
            .filter(|rival| rival.has_function())
            .map(|rival| rival.file)
            .collect();
        let their_modules: BTreeSet<&FileId> = defining
            .iter()
            .flat_map(|file| &self.crates[file.0].modules)
            .collect();
        let is_related = |file: FileId| {
            let modules = &self.crates[file.0].modules;
            their_modules.contains(&file) || modules.iter().any(|it| defining.contains(it))
        };
        self.rivals[task.0].retain(|rival| rival.has_function() || !is_related(rival.file));
    }

    /// Drops files that were probably not meant for the problem, if another file was.
    fn drop_unlikely(&mut self, task: TaskId) {
        let rivals = &self.rivals[task.0];
        let has_proper_tie = rivals.iter().any(|rival| rival.tie >= Tie::Function);
        let has_meant_file = rivals.iter().any(|rival| self.is_meant(*rival));
        if has_proper_tie {
            let why = "it is named after another problem";
            self.narrow(task, Level::Routine, why, &|_, rival| {
                rival.tie != Tie::Stray
            });
        }
        if has_meant_file {
            let why = "it is not a .rs file, and another file has the function";
            self.narrow(task, Level::Review, why, &|matcher, rival| {
                !matcher.file(rival.file).is_pasted || matcher.is_meant(rival)
            });
        }
    }

    /// Notes may quote the function, so a text file must also be named after the problem.
    fn is_meant(&self, rival: Rival) -> bool {
        if self.file(rival.file).is_pasted {
            rival.tie == Tie::NameAndFunction
        } else {
            rival.has_function()
        }
    }

    /// Chooses among rivals that lose the same to lateness.
    fn keep_latest(&mut self, task: TaskId) {
        let why = "a later attempt counts";
        self.narrow(task, Level::Routine, why, &|matcher, rival| {
            matcher.file(rival.file).attempt
        });

        if let Some(last) = self.rivals[task.0].get(MAX_COMPARED - 1).copied() {
            let why = "there are too many others";
            self.narrow(task, Level::Review, why, &|_, rival| {
                rival.file <= last.file
            });
        }

        let all = self.rivals[task.0].clone();
        let why = "a later version counts";
        self.narrow(task, Level::Routine, why, &|matcher, rival| {
            !all.iter()
                .any(|other| matcher.replaces(other.file, rival.file, task))
        });

        self.keep_project_roots(task);

        if self.rivals[task.0].iter().any(Rival::has_function) {
            let why = "it lacks the function, which another has";
            // A project's other half, or its tests, lack the function as a matter of course.
            self.narrow(task, Level::Routine, why, &|matcher, rival| {
                rival.has_function() || !matcher.is_in_project(rival.file)
            });
            self.narrow(task, Level::Review, why, &|_, rival| rival.has_function());
        }

        let why = "another file is named after the problem";
        self.narrow(task, Level::Review, why, &|_, rival| rival.tie);

        let why = "a later upload counts";
        self.narrow(task, Level::Review, why, &|matcher, rival| {
            matcher.file(rival.file).upload
        });
    }

    /// Drops the tests and the other targets of a project whose root is a rival too.
    fn keep_project_roots(&mut self, task: TaskId) {
        let all = self.rivals[task.0].clone();
        let why = "it holds the tests of a project that has the solution";
        self.narrow(task, Level::Routine, why, &|matcher, rival| {
            let mut as_likely = all
                .iter()
                .filter(|it| it.has_function() >= rival.has_function());
            !as_likely.any(|other| matcher.is_test_of(rival.file, other.file))
        });

        let all = self.rivals[task.0].clone();
        let why = "its project has another file as the root of the crate";
        self.narrow(task, Level::Review, why, &|matcher, rival| {
            let mut less_likely = all
                .iter()
                .filter(|it| rival.has_function() && !it.has_function());
            !less_likely.any(|other| matcher.is_root_beside(*other, rival, task))
        });
        self.narrow(task, Level::Routine, why, &|matcher, rival| {
            !all.iter()
                .any(|other| matcher.is_root_beside(*other, rival, task))
        });
    }

    /// Whether `newer` is a resubmission of `older` for `task`.
    fn replaces(&self, newer: FileId, older: FileId, task: TaskId) -> bool {
        let mut parts = self.path(newer).split('/').zip(self.path(older).split('/'));
        let (new_name, old_name) = parts.find(|(a, b)| a != b).unwrap_or_default();
        let (new_base, new_numbers) = names::versions(new_name);
        let (old_base, old_numbers) = names::versions(old_name);
        let is_named = |name: &str| self.intake.names.problem_named(name) == Some(task);
        // Every program has a `main`, so `part-2.rs` may be for another problem than `part-1.rs`.
        let may_be_another = self.is_program(task)
            && self.tasks.len() > 1
            && !self.path(newer).split('/').any(is_named);
        let is_same_work =
            (new_base == old_base && !may_be_another) || (is_named(new_name) && is_named(old_name));
        let is_later =
            (self.file(newer).upload, new_numbers) > (self.file(older).upload, old_numbers);
        is_same_work && is_later
    }

    /// Whether `file` lies in the `tests` folder of the project in whose `src` folder `code` lies.
    fn is_test_of(&self, file: FileId, code: FileId) -> bool {
        let mut folders = Path::new(self.path(code)).ancestors();
        let source = folders.find(|it| it.ends_with("src"));
        source.is_some_and(|it| Path::new(self.path(file)).starts_with(it.with_file_name("tests")))
    }

    /// Whether `root` is the root of a crate problem's project, and `rival` is another target of it.
    fn is_root_beside(&self, root: Rival, rival: Rival, task: TaskId) -> bool {
        let (path, other) = (
            Path::new(self.path(root.file)),
            Path::new(self.path(rival.file)),
        );
        let roots = self.entry(task).roots();
        roots.is_some_and(|[own, outranked]| {
            // One project may hold a program for each of several problems.
            let is_spare_program =
                other.starts_with(path.with_file_name("bin")) && root.tie >= rival.tie;
            path.ends_with(Path::new("src").join(own))
                && (other == path.with_file_name(outranked) || is_spare_program)
        })
    }

    fn is_in_project(&self, file: FileId) -> bool {
        let mut parts = self.path(file).rsplit('/');
        let name = parts.next().unwrap_or("");
        let folder = parts.next().unwrap_or("");
        ["lib.rs", "main.rs"].contains(&name) || ["tests", "benches", "examples"].contains(&folder)
    }

    /// What lateness costs a file, as far as the LMS tells. A time in the roster holds for all
    /// files, so it does not tell them apart.
    fn penalty(&self, file: FileId) -> Percent {
        let schedule = &self.intake.assignment.schedule;
        let extension = self.submission.extension;
        let attempt = self.file(file).attempt;
        let late = if self.submission.stated_time.is_some() {
            None
        } else if let Some(time) = attempt.time {
            schedule.lateness(extension, time)
        } else if attempt.is_flagged_late == Some(true) {
            schedule.flagged_lateness(extension)
        } else {
            None
        };
        Lateness::penalty_of(late)
    }
}
