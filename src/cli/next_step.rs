//! Tells a student in an assignment's folder how far they are, and what to do next.

use std::path::{Path, PathBuf};

use rjudge_base::counted;
use rjudge_engine::report::terminal::{FAINT, GOOD, STRONG, inert_line, paint, table};
use rjudge_problem::submission::Source;

use super::assignment_folder::{self, AssignmentFolder, Exercise, Standing};
use super::common::{self, Status};
use super::origin;
use super::output::shown;
use super::project::Resolved;
use super::solved::{Record, State};

const BAR_WIDTH: usize = 22;
/// With more files to edit than this, their folder is named instead.
const MAX_NAMED_FILES: usize = 3;

/// What a student must know of a folder from a server. It is empty for any other.
fn reminder(folder: &Path) -> String {
    if !origin::is_at(folder) {
        return String::new();
    }
    let mut text =
        "Only the examples are judged here. Nothing counts until you run `rjudge submit`.\n"
            .to_owned();
    let others = origin::without_copies(folder);
    if !others.is_empty() {
        let ids = inert_line(&others.join(", "));
        text += &format!("Also part of this assignment, but judged only on the server: {ids}\n");
    }
    text
}

pub fn progress(workbook: &AssignmentFolder, standing: &Standing) -> String {
    let solved = standing.solved();
    let total = workbook.exercises.len();
    let filled = BAR_WIDTH * solved / total;
    let reminder = reminder(&workbook.folder);
    format!(
        "{} [{}{}] {solved} of {total} solved\n{reminder}",
        paint(STRONG, inert_line(&workbook.title)),
        paint(GOOD, "#".repeat(filled)),
        "-".repeat(BAR_WIDTH - filled)
    )
}

fn title(exercise: &Exercise) -> String {
    let title = &exercise.problem.about.title;
    inert_line(title.in_language(&common::language(None)))
}

/// The files of a solution that are the student's to change.
fn files_to_edit(exercise: &Exercise, source: &Source) -> Vec<PathBuf> {
    let kind = exercise.problem.kind.as_crate();
    let is_open = |path: Option<&str>| {
        let is_fixed = kind.is_some_and(|it| it.fixed.iter().any(|it| it.as_deref() == path));
        !is_fixed && !path.is_some_and(|path| path.starts_with(".."))
    };
    source
        .rust_files()
        .filter(|file| is_open(source.path_of(*file)))
        .map(|file| source.name_of(file).into())
        .collect()
}

/// Names the exercise at position `at`, its files and the way to its hints.
pub fn task(workbook: &AssignmentFolder, at: usize) -> String {
    let exercise = &workbook.exercises[at];
    let mut text = format!("Exercise {}: {}\n", at + 1, paint(STRONG, title(exercise)));
    let Ok(source) = exercise.read() else {
        return text;
    };
    let files = files_to_edit(exercise, &source);
    let files = if (1..=MAX_NAMED_FILES).contains(&files.len()) {
        let names: Vec<String> = files.iter().map(|file| shown(file)).collect();
        names.join(", ")
    } else {
        format!("the files in {}", shown(&exercise.project.join("src")))
    };
    text += &format!("  read  {}\n", shown(&exercise.project.join("README.md")));
    text += &format!("  edit  {}\n", paint(STRONG, files));
    if !exercise.problem.about.hints.is_empty() {
        let id = inert_line(exercise.problem.id());
        text += &format!("  hint  rjudge show {id} --hint\n");
    }
    text
}

pub fn all_done(workbook: &AssignmentFolder) -> String {
    let count = counted(workbook.exercises.len(), "exercise");
    let mut text = paint(GOOD, format!("All done: you have solved {count}.")) + "\n";
    let mut exercises = workbook.exercises.iter();
    if exercises.any(|exercise| exercise.problem.is_examples_only) {
        text += "This copy has only the public tests. Your work may still fail hidden ones when it is graded.\n";
    }
    text
}

/// The progress, and then the exercise to work on or the news that none is left.
fn next_step(workbook: &AssignmentFolder, standing: &Standing) -> String {
    let step = match standing.current() {
        Some(at) => task(workbook, at),
        None => all_done(workbook),
    };
    progress(workbook, standing) + &step
}

/// If `rjudge run` judged an exercise of the assignment's folder around `place`, records the
/// result, and returns the next step.
pub fn after_run(
    place: &Path,
    resolved: &Resolved,
    source: &Source,
    status: Status,
) -> Option<String> {
    let workbook = AssignmentFolder::open(&assignment_folder::around(place)?).ok()?;
    let at = workbook.exercise_at(&resolved.solution)?;
    let mut record = Record::read(&workbook.folder);
    if status == Status::Fine {
        record.pass(&resolved.problem, source);
    } else {
        record.fail(&resolved.problem);
    }
    record.save(&workbook.folder);
    let standing = workbook.standing(&record, &workbook.solutions());
    Some(if status == Status::Fine {
        next_step(&workbook, &standing)
    } else {
        progress(&workbook, &standing) + &task(&workbook, at)
    })
}

fn state(standing: &Standing, at: usize) -> String {
    match standing.states[at] {
        State::Solved => paint(GOOD, "solved"),
        State::Changed => "changed".to_owned(),
        State::Unsolved if standing.current() == Some(at) => paint(STRONG, "current"),
        State::Unsolved => paint(FAINT, "to do"),
    }
}

/// A line for the exercise at each of `positions`.
pub fn overview(
    workbook: &AssignmentFolder,
    standing: &Standing,
    positions: impl Iterator<Item = usize>,
    language: &str,
) -> String {
    let row = |at: usize| {
        let problem = &workbook.exercises[at].problem;
        vec![
            (at + 1).to_string(),
            inert_line(problem.id()),
            inert_line(problem.about.title.in_language(language)),
            state(standing, at),
        ]
    };
    table(&positions.map(row).collect::<Vec<_>>())
}
