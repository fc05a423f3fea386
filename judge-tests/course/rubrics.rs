//! Points that are marked by hand, in `grade` and `check`.

use crate::class::*;
use crate::support::{Run, Workspace};

fn class(schedule: &str) -> Workspace {
    let course = course();
    let rubric = "[{ item = 'Clear names', points = 2 }, { item = 'Proof', points = 1 }]";
    course.write(
        "week.toml",
        format!(
            "format = 1\ntitle = 'Week 1'\n{schedule}\n\
             [[problems]]\nproblem = 'echo.toml'\npoints = 6\nrubric = {rubric}\n"
        ),
    );
    course.write_all(
        "class",
        &[("one/echo.rs", RIGHT_ECHO), ("two/echo.rs", RIGHT_ECHO)],
    );
    course
}

fn mark(course: &Workspace, rows: &str, options: &[&str]) -> Run {
    course
        .write("marks.csv", format!("student,item,points,comment\n{rows}"))
        .grade(&[&["--adjustments", "marks.csv"], options].concat())
}

#[test]
fn a_total_is_a_number_only_when_every_item_has_a_mark() {
    let course = class("");
    course.write("roster.csv", "id\none\ntwo\nabsent\n");
    let rows = "one,clear  NAMES,\"1,5\",Say what v is\none,Proof,1,\ntwo,Proof,0,\n";
    let marked = ["absent,0,0", "one,8.5,8.5", "two,unmarked,unmarked"];
    mark(&course, rows, &ROSTER).exits(0).says("1 unmarked");
    assert_eq!(course.grades(), marked);
    assert!(course.rows("brightspace.csv").contains(&",#two,,#".into()));
    assert!(
        course
            .read("out/feedback/one.html")
            .contains("Say what v is")
    );

    course.grade(&ROSTER).exits(0).says("No grade moved");
    course.write("class/one/echo.rs", WRONG_ECHO);
    course
        .grade(&ROSTER)
        .exits(0)
        .says("one: ")
        .says("to review");
    assert_eq!(course.grades()[1], "one,2.5,2.5");
}

#[test]
fn a_mark_that_does_not_fit_the_rubric_stops_the_run() {
    let course = class("");
    for (rows, words) in [
        ("one,Clear name,1,\n", "Clear names"),
        ("one,Proof,2,\n", "is worth 1"),
        ("one,Proof,1,\none,proof,0,\n", "line 2 marks"),
    ] {
        mark(&course, rows, &[]).exits(2).says(words);
    }
}

#[test]
fn late_work_loses_the_same_share_of_its_marks_and_slip_days_get_a_note() {
    let course = class(
        "time-zone = 'UTC'\ndue = '2027-01-10'\nlate = { percent-per-day = 50, slip-days = 1 }",
    );
    course.write("roster.csv", "id,submitted\none,2027-01-11 08:00\n");
    mark(&course, "one,Clear names,2,\none,Proof,1,\n", &ROSTER)
        .exits(0)
        .says("slip days are not applied");
    assert_eq!(course.grades()[0], "one,4.5,4.5");
}

#[test]
fn check_counts_only_what_the_judge_can_and_says_so() {
    class("")
        .run(&["check", "week.toml", "class/one"])
        .exits(0)
        .says("3 more points are marked by hand");
}

#[test]
fn a_late_resubmission_does_not_lower_a_marked_total() {
    let course = class("time-zone = 'UTC'\ndue = '2027-01-10'\nlate.percent-per-day = 80");
    let hand_in = |time: &str, source: &str| {
        course.write(&format!("download/week_one_attempt_{time}_echo.rs"), source);
    };
    let grade = |options: &[&str]| {
        let command = ["grade", "week.toml", "download", "--out=out"];
        course.run(&[&command, options].concat()).exits(0);
    };
    hand_in(
        "2027-01-09-12-00-00",
        "pub fn echo(_: u32) -> u32 { todo!() }",
    );
    grade(&[]);
    hand_in("2027-01-11-12-00-00", RIGHT_ECHO);
    course.write(
        "marks.csv",
        "student,item,points\none,Clear names,2\none,Proof,1\n",
    );
    grade(&["--adjustments=marks.csv"]);
    assert_eq!(course.grades(), ["one,3,3"]);
}
