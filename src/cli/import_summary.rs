//! What `rjudge import` says of the Rust exercises that it has imported.

use std::fmt::Write;
use std::path::Path;

use crate::author::import::courses::{ImportedCourse, ImportedExercise};
use crate::base::counted;
use crate::report::human;
use crate::report::terminal::{WARNING, indent, inert, inert_line, paint};

pub fn of_course(course: &ImportedCourse, out: &Path) -> String {
    let out = inert_line(&out.to_string_lossy());
    if let ([problem], true) = (&course.problems[..], course.assignments.is_empty()) {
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
    let mut text = left_out(&problem.notes.left_out);
    for warning in &problem.notes.warnings {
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
