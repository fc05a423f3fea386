//! Matches all of one student's files, and gathers the notes on them.

use std::collections::BTreeSet;
use std::path::Path;

use rjudge_problem::HELPER_FOLDER;

use super::crates;
use super::matcher::{Matcher, Solution};
use crate::grading::{Level, Note, Obstacle, TaskId};
use crate::intake::files::{File, Files};
use crate::intake::{Intake, Submission};

/// A longer list of notes on one student ends in a count.
const MAX_NOTES: usize = 100;

pub struct Matched {
    pub files: Vec<File>,
    /// For each problem, what to judge. The best result counts.
    pub solutions: Vec<Vec<Solution>>,
    /// For each problem, older versions in a git checkout. Their times are not known yet, so one
    /// may still earn more than a chosen solution that turns out to be late.
    pub passed_over: Vec<Vec<Solution>>,
    pub notes: Vec<Note>,
    /// Whether the project asks Cargo for something that the judge does not do, such as running a
    /// build script or fetching a dependency.
    needs_cargo: bool,
}

impl Matched {
    /// What may be to blame if `solution` does not compile, as far as that is known before judging.
    pub fn obstacle(&self, solution: &Solution) -> Option<Obstacle> {
        if self.files[solution.file.0].is_pasted {
            Some(Obstacle::Pasted)
        } else if self.needs_cargo {
            Some(Obstacle::NeedsCargo)
        } else {
            None
        }
    }
}

/// What `rjudge start` and Cargo put in a project beside the student's code. It needs no note.
const STARTED_FILES: [&str; 7] = [
    ".gitignore",
    "Cargo.lock",
    "Cargo.toml",
    "README.md",
    HELPER_FOLDER,
    "target",
    "tests",
];

/// The folder of `manifest`, if `rjudge start` wrote it.
fn started_project(manifest: &File) -> Option<&Path> {
    let table: toml::Table = manifest.source.text.parse().ok()?;
    table.get("package")?.get("metadata")?.get("rjudge")?;
    Path::new(&manifest.source.name).parent()
}

fn needs_cargo(manifest: &File) -> bool {
    let manifest: toml::Table = manifest.source.text.parse().unwrap_or_default();
    let has = |table| {
        manifest
            .get(table)
            .and_then(toml::Value::as_table)
            .is_some_and(|it| !it.is_empty())
    };
    let edition = manifest
        .get("package")
        .and_then(|package| package.get("edition")?.as_str());
    has("dependencies") || has("features") || matches!(edition, Some("2015" | "2018"))
}

pub fn match_files(intake: &Intake, mut files: Files, submission: &Submission) -> Matched {
    let tasks = &intake.assignment.tasks;
    let mut matcher = Matcher {
        intake,
        tasks,
        submission,
        notes: std::mem::take(&mut files.notes),
        all_files: &files,
        files: &files.rust,
        crates: crates::of(&files),
        rivals: vec![Vec::new(); tasks.len()],
        passed_over: tasks.iter().map(|_| Vec::new()).collect(),
        accounted_for: BTreeSet::new(),
    };
    matcher.tie_files();
    let solutions: Vec<Vec<Solution>> = (0..tasks.len())
        .map(|task| matcher.choose(TaskId(task)))
        .collect();
    let lacks_one = solutions.iter().any(Vec::is_empty);
    let level = if lacks_one {
        Level::Review
    } else {
        Level::Routine
    };
    let projects: Vec<&Path> = files.manifests.iter().filter_map(started_project).collect();
    let is_given = |path: &str| {
        let mut places = projects
            .iter()
            .filter_map(|it| Path::new(path).strip_prefix(it).ok());
        places.any(|place| STARTED_FILES.iter().any(|it| place.starts_with(it)))
    };
    for file in matcher.file_ids() {
        if !matcher.accounted_for.contains(&file) && !is_given(matcher.path(file)) {
            let why = "it is not named after a problem, and does not define one's function";
            matcher.note(file, level, why.to_owned());
        }
    }
    let mut notes = matcher.notes;
    notes.retain(|note| note.needs_review() || !is_given(&note.file) || files.rust.is_empty());
    if files.rust.is_empty() && !notes.is_empty() && !notes.iter().any(Note::needs_review) {
        notes.push(Note::review(
            "",
            "none of the files that were handed in is a Rust file",
        ));
    } else if lacks_one && let Some(path) = files.unread.first() {
        notes.push(Note::review(
            path,
            "a problem has no solution, and this file is not read",
        ));
    }
    Matched {
        solutions,
        passed_over: matcher.passed_over,
        notes: shortened(notes),
        needs_cargo: files.has_build_script || files.manifests.iter().any(needs_cargo),
        files: files.rust,
    }
}

/// Puts the notes to review first, and cuts off a list that is too long.
fn shortened(mut notes: Vec<Note>) -> Vec<Note> {
    notes.sort_by_key(|note| note.level);
    if let Some(first_cut) = notes.get(MAX_NOTES) {
        let why = format!("{} more notes are left out", notes.len() - MAX_NOTES);
        let last = Note::new(first_cut.level, "", why);
        notes.splice(MAX_NOTES.., [last]);
    }
    notes.shrink_to_fit();
    notes
}
