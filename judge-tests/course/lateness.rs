//! Due times, penalties and extensions, from each source of the time of handing in.

use crate::class::*;
use crate::support::{Run, Workspace};

const SCHEDULE: &str = r#"time-zone = "America/New_York"
due = "2027-01-17 23:59"
late = { grace = "10m", percent-per-day = 10, max-days = 2 }
extensions = { extended = "3d" }
"#;

#[test]
fn an_attempts_time_decides_its_penalty() {
    let course = course_with(SCHEDULE);
    let files = [
        ("W_closed_attempt_2027-01-20-00-10-00_echo.rs", RIGHT_ECHO),
        ("W_extended_attempt_2027-01-20-23-59-00_echo.rs", RIGHT_ECHO),
        ("W_grace_attempt_2027-01-18-00-09-59_echo.rs", RIGHT_ECHO),
        ("W_late_attempt_2027-01-18-00-10-00_echo.rs", RIGHT_ECHO),
        ("W_later_attempt_2027-01-19-12-00-00_echo.rs", RIGHT_ECHO),
        ("W_twice_attempt_2027-01-17-12-00-00_echo.rs", RIGHT_ECHO),
        ("W_twice_attempt_2027-02-01-12-00-00_echo.rs", WRONG_ECHO),
    ];
    course
        .grade_download(&files, &[])
        .exits(0)
        .says("too late to earn anything; an earlier one counts");
    assert_eq!(
        course.grades(),
        [
            "closed,0,0,0",
            "extended,0,6,6",
            "grace,0,6,6",
            "late,0,5.4,5.4",
            "later,0,4.8,4.8",
            "twice,0,6,6"
        ]
    );
    assert!(
        course
            .read("out/feedback/later.html")
            .contains("2 days late, 20% off")
    );
}

#[test]
fn grade_and_check_give_nothing_for_work_after_closing() {
    let course = course_with(
        "time-zone = 'UTC'\ncloses = '2027-01-17 12:00'\n\
         duration = '1h'\nextra-time.slow = '30m'\n",
    );
    let files = [
        ("W_after_attempt_2027-01-17-12-01-00_echo.rs", RIGHT_ECHO),
        ("W_before_attempt_2027-01-17-12-00-59_echo.rs", RIGHT_ECHO),
        ("W_slow_attempt_2027-01-17-12-30-00_echo.rs", RIGHT_ECHO),
    ];
    course.grade_download(&files, &[]).exits(0);
    assert_eq!(
        course.grades(),
        ["after,0,0,0", "before,0,6,6", "slow,0,6,6"]
    );
    course
        .write("mine/echo.rs", RIGHT_ECHO)
        .run(&[
            "check",
            "week.toml",
            "mine",
            "--submitted-at",
            "2027-01-17 12:01",
        ])
        .says("after closing, so it earns nothing");
}

#[test]
fn a_due_time_includes_the_whole_minute_or_second_that_it_names() {
    for due in [
        "'2027-01-17 23:59'",
        "2027-01-17T23:59",
        "2027-01-17",
        "'2027-01-17 23:59:59'",
    ] {
        let course = course_with(&format!(
            "time-zone = 'UTC'\ndue = {due}\nlate.percent-per-day = 50"
        ));
        course.write_all(
            "class",
            &[("a/echo.rs", RIGHT_ECHO), ("b/echo.rs", RIGHT_ECHO)],
        );
        course.write(
            "times.csv",
            "id,submitted\na,2027-01-17 23:59:59.9\nb,2027-01-18 00:00\n",
        );
        course.grade(&["--roster", "times.csv"]).exits(0);
        assert_eq!(course.grades(), ["a,0,6,6", "b,0,3,3"], "{due}");
    }
}

#[test]
fn of_attempts_on_both_sides_of_the_due_time_the_one_that_earns_more_counts() {
    let course = course_with(SCHEDULE);
    let files = [
        ("W_broken_attempt_2027-01-17-12-00-00_echo.rs", RIGHT_ECHO),
        ("W_broken_attempt_2027-01-18-12-00-00_echo.rs", WRONG_ECHO),
        ("W_mended_attempt_2027-01-17-12-00-00_echo.rs", WRONG_ECHO),
        ("W_mended_attempt_2027-01-18-12-00-00_echo.rs", RIGHT_ECHO),
        ("W_polished_attempt_2027-01-17-12-00-00_echo.rs", RIGHT_ECHO),
        ("W_polished_attempt_2027-01-18-12-00-00_echo.rs", RIGHT_ECHO),
    ];
    course.grade_download(&files, &[]).exits(0);
    assert_eq!(
        course.grades(),
        ["broken,0,6,6", "mended,0,5.4,5.4", "polished,0,6,6"]
    );
    let files = [
        ("one_412_1_echo.rs", RIGHT_ECHO),
        ("one_LATE_412_2_echo-1.rs", RIGHT_ECHO),
    ];
    course.grade_download(&files, &[]).exits(0);
    assert_eq!(course.grades(), ["one,0,6,6"]);
}

#[test]
fn an_extension_that_fits_nobody_is_reported_with_the_nearest_names() {
    let course = course_with(SCHEDULE);
    course.write_all(
        "class",
        &[
            ("extendid/echo.rs", RIGHT_ECHO),
            ("zed/echo.rs", RIGHT_ECHO),
        ],
    );
    course
        .grade(&[])
        .exits(0)
        .says("`extended` fits no student; did you mean `extendid`?");
}

#[test]
fn github_classrooms_timestamp_decides_lateness() {
    let course = course_with(SCHEDULE);
    course.write_all(
        "class",
        &[
            ("w1-ann/echo.rs", RIGHT_ECHO),
            ("w1-bo-1/echo.rs", RIGHT_ECHO),
        ],
    );
    course.write(
        "grades.csv",
        "assignment_name,github_username,roster_identifier,\
         student_repository_name,submission_timestamp
W1,ann,ann@example.edu,w1-ann,2027-01-18 05:00:00 UTC
W1,bo,Student Two,w1-bo-1,2027-01-18T06:00:00Z\n",
    );
    course.grade(&["--roster", "grades.csv"]).exits(0);
    assert_eq!(course.grades(), ["ann,0,6,6", "bo,0,5.4,5.4"]);
}

#[test]
fn without_a_time_the_assumption_is_stated_and_a_roster_overrides_it() {
    let course = course_with(SCHEDULE);
    course.write_all(
        "class",
        &[
            ("one_LATE_412_1_echo.rs", RIGHT_ECHO),
            ("two/echo.rs", RIGHT_ECHO),
        ],
    );
    let run = course
        .grade(&[])
        .exits(0)
        .says("counts as one day late")
        .says("nothing tells when 1 student handed in");
    run.says("the extension for `extended` fits no student");
    assert_eq!(course.grades(), ["one,0,5.4,5.4", "two,0,6,6"]);
    course.write(
        "times.csv",
        "id,submitted\none,2027-01-17 20:00\ntwo,2027-01-19T05:30:00Z\n",
    );
    course
        .grade(&["--roster", "times.csv"])
        .exits(0)
        .says("the late penalty changed")
        .says("0 solutions judged");
    assert_eq!(course.grades(), ["one,0,6,6", "two,0,4.8,4.8"]);
    for (one, two) in [
        ("1/2/2027 8:00 PM", "1/19/2027 0:30"),
        ("02/01/2027 20:00", "19/01/2027 00:30"),
    ] {
        course.write("times.csv", format!("id,submitted\none,{one}\ntwo,{two}\n"));
        course
            .grade(&["--roster", "times.csv"])
            .exits(0)
            .says("No grade moved");
    }
    course.write("times.csv", "id,submitted\none,01/02/2027\n");
    course
        .grade(&["--roster", "times.csv"])
        .exits(2)
        .says("times.csv:2")
        .says("year first");
}

fn commit(course: &Workspace, checkout: &str, (name, text): (&str, &str), time: &str) {
    course.write(&format!("{checkout}/{name}"), text);
    let identity = [
        "-c",
        "user.name=Student",
        "-c",
        "user.email=student@example.edu",
        "-c",
        "commit.gpgsign=false",
    ];
    for action in [
        &["init", "--quiet"][..],
        &["add", "."],
        &["commit", "--quiet", "--message=Work"],
    ] {
        let mut git = course.program("git");
        Run::of(
            git.args(["-C", checkout])
                .args(identity)
                .args(action)
                .env("GIT_COMMITTER_DATE", time),
        )
        .exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn a_checkout_is_as_late_as_the_last_commit_to_each_solution() {
    let course = course_with(SCHEDULE);
    let early = "2027-01-17T12:00:00Z";
    let late = "2027-01-18T12:00:00Z";
    commit(&course, "class/one", ("echo.rs", RIGHT_ECHO), early);
    commit(&course, "class/one", ("word_size.rs", RIGHT_SIZE), late);
    commit(
        &course,
        "class/two/repository",
        ("src/main.rs", "mod all;\nfn main() { all::echo() }"),
        early,
    );
    commit(
        &course,
        "class/two/repository",
        ("src/all.rs", &RIGHT_ECHO.replace("fn main", "pub fn echo")),
        late,
    );
    commit(&course, "class/versions", ("echo.rs", RIGHT_ECHO), early);
    commit(&course, "class/versions", ("echo_v2.rs", RIGHT_ECHO), late);
    course.write_all(
        "class/unreadable",
        &[(".git/HEAD", ""), ("echo.rs", RIGHT_ECHO)],
    );
    course
        .grade(&[])
        .exits(0)
        .says("unreadable: git cannot tell when this was committed");
    assert_eq!(
        course.grades(),
        [
            "one,3.6,6,9.6",
            "two,0,5.4,5.4",
            "unreadable,0,6,6",
            "versions,0,6,6"
        ]
    );
}

#[test]
fn check_is_late_only_by_a_stated_time() {
    let course = course_with(SCHEDULE);
    course.write_all("mine", &[("echo.rs", RIGHT_ECHO), ("p1.rs", RIGHT_SIZE)]);
    let check = |options: &[&str]| course.run(&[&["check", "week.toml", "mine"], options].concat());
    check(&[]).exits(0);
    check(&["--submitted-at", "2027-01-18 09:00"])
        .exits(1)
        .says("Week 1: 9/10")
        .says("1 day late");
    check(&[
        "--submitted-at",
        "2027-01-18 09:00",
        "--student",
        "Extended",
    ])
    .exits(0);
}

#[test]
fn a_faulty_assignment_is_refused_with_its_place_and_cure() {
    for (schedule, words) in [
        ("due = '2027-01-17 23:59'", "add one to the assignment"),
        (
            "time-zone = 'Europe/Berlinn'",
            "did you mean `Europe/Berlin`",
        ),
        ("due = '01/02/2027'", "year first"),
        ("late.percent-per-day = 10", "add `due`"),
        ("dew = 2027-01-17", "due"),
        (
            "extensions.one = 2027-01-01\ndue = 2027-01-17T12:00:00Z",
            "ends before",
        ),
    ] {
        course_with(schedule)
            .run(&["check", "week.toml"])
            .exits(2)
            .says("week.toml:4")
            .says(words);
    }
}

#[test]
#[ignore = "needs git"]
fn neither_a_moved_file_nor_a_shallow_clone_makes_work_late() {
    let course = course_with(SCHEDULE);
    let late = "2027-01-18T12:00:00Z";
    for (student, ending) in [("changed", "// More\n"), ("moved", "")] {
        let checkout = format!("class/{student}");
        commit(
            &course,
            &checkout,
            ("echo.rs", RIGHT_ECHO),
            "2027-01-17T12:00:00Z",
        );
        std::fs::remove_file(course.path(&format!("{checkout}/echo.rs"))).unwrap();
        commit(
            &course,
            &checkout,
            ("week 1/echo.rs", &format!("{RIGHT_ECHO}{ending}")),
            late,
        );
    }
    let clone = [
        "clone",
        "--no-local",
        "--depth=1",
        "class/moved",
        "class/shallow",
    ];
    Run::of(course.program("git").args(clone)).exits(0);
    course.grade(&[]).exits(0).says("it is a shallow clone");
    let results: serde_json::Value =
        serde_json::from_str(&course.read("out/results.json")).unwrap();
    let students = results["students"].as_array().unwrap().iter();
    let are_late = students.map(|it| it["marks"].to_string().contains("\"late\""));
    assert_eq!(Vec::from_iter(are_late), [true, false, false]);
}
