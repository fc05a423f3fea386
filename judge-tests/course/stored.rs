//! Files that an earlier release wrote, or was given, still open.

use std::fs;

use crate::class::*;
use crate::support::{Workspace, repository};

fn sample(name: &str) -> String {
    fs::read_to_string(repository(&format!("judge-tests/formats/course/{name}"))).unwrap()
}

/// The class from which the stored results were made, except that `wrong` has mended a solution.
fn class() -> Workspace {
    let course = course();
    course
        .write("week.toml", sample("assignment-1.toml"))
        .write_all(
            "class",
            &[
                ("W_extended_attempt_2027-01-19-12-00-00_echo.rs", RIGHT_ECHO),
                ("W_late_attempt_2027-01-19-12-00-00_echo.rs", RIGHT_ECHO),
                ("W_late_attempt_2027-01-19-12-00-00_notes.rs", ""),
                ("W_wrong_attempt_2027-01-10-12-00-00_p1.rs", RIGHT_SIZE),
            ],
        );
    course
}

#[test]
fn an_assignment_and_results_of_format_1_open() {
    let course = class();
    course
        .write("out/results.json", sample("results-1.json"))
        .grade(&[])
        .exits(0);
    assert_eq!(
        course.grades(),
        ["extended,0,6,6", "late,0,4.8,4.8", "wrong,4.5,0,4.5"]
    );
    assert_eq!(
        course.rows("changes.csv"),
        ["wrong,word-size,0,4.5,the submission changed"]
    );
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let course = class();
    let newer = r#"{ "format": 2 }"#;
    course
        .write("out/results.json", newer)
        .grade(&[])
        .exits(2)
        .says("newer rjudge");
    assert_eq!(course.read("out/results.json"), newer);
    course.write(
        "week.toml",
        sample("assignment-1.toml").replace("format = 1", "format = 2"),
    );
    course
        .run(&["check", "week.toml"])
        .exits(2)
        .says("format 2");
}
