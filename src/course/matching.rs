//! Decides which of a student's files is the solution to each problem, and says why the others are not. Pure.

use std::collections::BTreeSet;

use super::crates::{self, Crate};
use super::intake::files::{File, Files};
use super::intake::{Intake, Submission};
use super::names;
use crate::grading::{Level, Note, Percent, Task, TaskId};
use crate::submission::Source;
use crate::submission::{EntryPoint, Outline};

/// The most files that are judged for one problem when nothing tells which is meant.
const MAX_RIVALS: usize = 4;
/// The most files of one attempt that are weighed against each other for one problem.
const MAX_COMPARED: usize = 100;
/// A longer list of notes on one student ends in a count.
const MAX_NOTES: usize = 100;

/// What ties a file to a problem, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// It lacks the function, so judging it only gets the compiler to say so.
    NameAlone,
    /// It defines the function, but is named after another problem.
    Stray,
    Function,
    NameAndFunction,
}

pub struct Matched {
    pub files: Vec<File>,
    /// For each problem, what to judge. The best result counts.
    pub solutions: Vec<Vec<Solution>>,
    pub notes: Vec<Note>,
}

pub struct Solution {
    /// A position in [`Matched::files`].
    pub file: usize,
    /// The positions of its modules.
    pub modules: Vec<usize>,
    /// With its modules.
    pub source: Source,
}

fn entry(task: &Task) -> EntryPoint {
    task.problem.kind.entry_point()
}

fn is_program(task: &Task) -> bool {
    entry(task) == EntryPoint::Main
}

/// The problems whose entry point a file defines.
fn defined_by(source: &Source, tasks: &[Task]) -> Vec<TaskId> {
    let outline = Outline::of(source);
    let is_defined = |position: &usize| entry(&tasks[*position]).is_defined_in(source, &outline);
    (0..tasks.len()).filter(is_defined).map(TaskId).collect()
}

struct Matcher<'a> {
    intake: &'a Intake<'a>,
    tasks: &'a [Task],
    submission: &'a Submission,
    files: &'a [File],
    /// One for each file.
    crates: Vec<Crate>,
    /// For each problem, the files that may be its solution.
    ties: Vec<Vec<(usize, Tie)>>,
    /// The files that are judged, or have a note already.
    accounted_for: BTreeSet<usize>,
    notes: Vec<Note>,
}

impl Intake<'_> {
    pub fn match_files(
        &self,
        Files {
            rust: files,
            manifests,
            notes,
        }: Files,
        submission: &Submission,
    ) -> Matched {
        let tasks = &self.assignment.tasks;
        let crates = crates::of(&files, &manifests);
        let ties = vec![Vec::new(); tasks.len()];
        let accounted_for = BTreeSet::new();
        let mut matcher = Matcher {
            intake: self,
            tasks,
            submission,
            files: &files,
            crates,
            ties,
            accounted_for,
            notes,
        };
        matcher.tie_files();
        let solutions: Vec<Vec<Solution>> = (0..tasks.len())
            .map(|task| matcher.choose(TaskId(task)))
            .collect();
        let note = if solutions.iter().any(Vec::is_empty) {
            Note::review
        } else {
            Note::routine
        };
        for file in (0..files.len()).filter(|file| !matcher.accounted_for.contains(file)) {
            let why = "it is not named after a problem, and does not define one's function";
            matcher.notes.push(note(&matcher.shown(file), why));
        }
        let mut notes = matcher.notes;
        if files.is_empty() && !notes.is_empty() && !notes.iter().any(Note::needs_review) {
            notes.push(Note::review(
                "",
                "none of the files that were handed in is a Rust file",
            ));
        }
        notes.sort_by_key(|note| note.level);
        if let Some(first) = notes.get(MAX_NOTES) {
            let reason = format!("{} more notes are left out", notes.len() - MAX_NOTES);
            let last = Note {
                level: first.level,
                file: String::new(),
                reason,
            };
            notes.splice(MAX_NOTES.., [last]);
        }
        notes.shrink_to_fit();
        Matched {
            files,
            solutions,
            notes,
        }
    }
}

impl Matcher<'_> {
    fn path(&self, file: usize) -> &str {
        &self.files[file].source.name
    }

    /// The path, and the attempt if there are several.
    fn shown(&self, file: usize) -> String {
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

    fn note(&mut self, file: usize, level: Level, reason: String) {
        self.accounted_for.insert(file);
        self.notes.push(Note {
            level,
            ..Note::review(&self.shown(file), reason)
        });
    }

    fn id(&self, task: TaskId) -> &str {
        self.tasks[task.0].problem.id()
    }

    fn tie_files(&mut self) {
        let mut undecided = Vec::new();
        for file in 0..self.files.len() {
            if self.crates[file].is_cut_short {
                self.notes.push(Note::review(
                    &self.shown(file),
                    "its modules are too many or too large, and are left out",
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
        if let ([ties], [_]) = (&mut self.ties[..], self.files)
            && ties.is_empty()
        {
            ties.push((0, Tie::NameAlone));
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

    fn choose(&mut self, task: TaskId) -> Vec<Solution> {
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
        // Notes may quote the function, so text that is not named after the problem is a last resort.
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
                "it is ambiguous whether this or {} is for {id}; each is judged, and the best counts",
                others.join(" or ")
            );
            self.note(*first, Level::Review, why);
        }
        // A module may need its crate around it, or be the only part of it that compiles, so both are tried.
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
        let solution = |file: usize| {
            let Crate {
                source, modules, ..
            } = &self.crates[file];
            self.accounted_for.extend(modules.iter().chain([&file]));
            Solution {
                file,
                modules: modules.clone(),
                source: source.clone(),
            }
        };
        roots.into_iter().chain(kept).map(solution).collect()
    }
}
