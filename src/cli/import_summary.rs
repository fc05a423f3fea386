//! What `rjudge import` prints when it has finished.

use std::fmt::Write;
use std::path::Path;

use rjudge_author::import::Imported;
use rjudge_author::import::courses::{ImportedCourse, ImportedExercise};
use rjudge_base::counted;
use rjudge_engine::report::human;
use rjudge_engine::report::terminal::{WARNING, indent, inert, inert_line, paint};

use super::output::shown;

pub fn of_package(imported: &Imported, out: &Path) -> String {
    let out = shown(out);
    let mut text = format!(
        "Wrote {out}: {}, {}, {}, {}, and a time limit of {}.\n",
        counted(imported.examples, "example"),
        counted(imported.hidden_tests, "hidden test"),
        counted(imported.groups, "group"),
        counted(imported.solutions, "Rust solution"),
        human::duration(imported.time_limit_ms as f64)
    );
    if !imported.left_out.is_empty() {
        text += "Not carried over:\n";
        text += &indent(&inert(&imported.left_out.join("\n")), 2);
    }
    text += &warnings(&imported.warnings);
    format!("{text}Check it with `rjudge verify {out}`.\n")
}

pub fn of_course(course: &ImportedCourse, out: &Path) -> String {
    let out = shown(out);
    if let [problem] = &course.problems[..]
        && course.assignments.is_empty()
    {
        return format!(
            "Wrote {out}: {}, and a time limit of {}.\n{}Check it with `rjudge verify {out}`.\n",
            tests(problem.examples, problem.hidden_tests),
            human::duration(problem.time_limit_ms as f64),
            notes(problem)
        );
    }
    let mut text = String::new();
    for problem in &course.problems {
        let notes = notes(problem);
        if !notes.is_empty() {
            let _ = write!(text, "{}\n{}", inert_line(&problem.id), indent(&notes, 2));
        }
    }
    text += &left_out(&course.left_out);
    for failed in &course.failed {
        let _ = write!(
            text,
            "{} {}: {}",
            paint(WARNING, "Not imported:"),
            inert_line(&failed.id),
            indent(&inert(&failed.reason), 2).trim_start()
        );
    }
    let problems = course.problems.iter();
    let _ = writeln!(
        text,
        "Wrote {out}: {} of {}, with {}.",
        course.problems.len(),
        counted(course.problems.len() + course.failed.len(), "exercise"),
        tests(
            problems.clone().map(|it| it.examples).sum(),
            problems.map(|it| it.hidden_tests).sum()
        )
    );
    for name in &course.assignments {
        let _ = writeln!(text, "{out}/{name} lists them in the course's order.");
    }
    text
}

fn tests(public: usize, hidden: usize) -> String {
    let public = counted(public, "public test");
    format!("{public}, {}", counted(hidden, "hidden test"))
}

fn left_out(things: &[String]) -> String {
    let line = |thing: &String| format!("Not carried over: {}\n", inert_line(thing));
    things.iter().map(line).collect()
}

fn notes(problem: &ImportedExercise) -> String {
    left_out(&problem.notes.left_out) + &warnings(&problem.notes.warnings)
}

fn warnings(warnings: &[String]) -> String {
    let mut text = String::new();
    for warning in warnings {
        let warning = indent(&inert(warning), 2);
        let _ = write!(
            text,
            "{} {}",
            paint(WARNING, "warning:"),
            warning.trim_start()
        );
    }
    text
}
