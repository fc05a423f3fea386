//! Rubrics: marks, who may give them, and when students and exports get them.

use super::in_hours;
use crate::rig::{Client, RIGHT, Reply, Site, WRONG, assignment};

pub const ITEMS: [&str; 3] = ["Clear names", "No clones", "A proof"];

/// An assignment whose problem has a rubric of 2, 2 and 1 points.
pub fn with_rubric(schedule: &str) -> String {
    let items = ITEMS
        .iter()
        .zip([2, 2, 1])
        .map(|(item, points)| format!("{{ item = '{item}', points = {points} }}"));
    format!(
        "{}rubric = [{}]\n",
        assignment("sum", schedule),
        Vec::from_iter(items).join(", ")
    )
}

/// Sends the form of a marking screen that was opened earlier.
pub fn send(marker: &Client, address: &str, version: &str, points: [&str; 3]) -> Reply {
    let names = ITEMS.map(|item| format!("item%3A{}", item.replace(' ', "+")));
    let mut fields = Vec::from_iter(names.iter().map(String::as_str).zip(points));
    fields.push(("version", version));
    marker.post(address, &fields)
}

fn mark(marker: &Client, student: u32, points: [&str; 3]) -> Reply {
    let address = format!("/teach/marking/week/sum?student={student}");
    send(
        marker,
        &address,
        &marker.get(&address).field("version"),
        points,
    )
}

#[test]
fn marks_reach_students_when_they_are_published_and_no_unmarked_total_is_a_number() {
    let site = Site::teaching(&[("week.toml", &with_rubric("scoreboard = true"))], &[]);
    let [one, two, _idle] = ["one", "two", "idle"].map(|name| site.student(name));
    let teacher = site.instructor();
    let first = one.submit("sum", RIGHT);
    one.report(first);
    two.judged("sum", RIGHT);
    mark(&teacher, 1, ["2", "3", "1"])
        .is(400)
        .shows("No clones takes from 0 to 2");
    mark(&teacher, 1, ["2", "1,5", "1"]).is(303);
    mark(&teacher, 2, ["2", "", ""]).is(303);
    let comment = [("text", "Name the **sum**."), ("line", "1")];
    teacher
        .post(&format!("/teach/submissions/{first}/comments"), &comment)
        .is(303);

    assert_eq!(teacher.totals("week"), ["idle 0.0", "one 14.5", "two null"]);
    let export = |file: &str| teacher.get(&format!("/teach/gradebook/{file}")).is(200);
    export("grades.csv?assignment=week")
        .shows("one,14.5,14.5")
        .shows("two,unmarked,unmarked");
    export("term.csv").shows("two,,,,unmarked,unmarked");
    export("brightspace.csv?assignment=week").shows("#two,,#");

    let pages = [
        "/",
        "/assignments/week",
        "/assignments/week/scoreboard",
        "/submissions",
        "/submissions/1",
        "/problems/sum",
    ];
    for path in pages {
        one.get(path)
            .words()
            .hides("14.5")
            .hides("Name the")
            .hides("Clear names")
            .hides("1 comment")
            .hides("new marks");
    }
    assert_eq!(one.sitting("week")["points"], 10.0);

    teacher
        .carry_out("/teach/assignments/week", &[("step", "show-marks")])
        .shows("Shows 2 students their marks");
    site.edit(
        "week.toml",
        Some(&with_rubric("scoreboard = true\n# Edited")),
    );
    one.get("/")
        .shows("new marks or comments")
        .shows("14.5 of 15");
    one.get("/submissions/1")
        .shows("<strong>sum</strong>")
        .words()
        .shows("No clones 1.5 /2");
    one.get("/").hides("new marks or comments");

    one.judged("sum", &format!("{RIGHT}\n// More"));
    teacher
        .get("/teach/marking")
        .shows("0 of 2 marked")
        .shows("1 handed in after marking");
    export("results.json?assignment=week").shows("other work on sum counts than was marked");
    mark(&teacher, 1, ["2", "1.5", "1"]).is(303);
    teacher.get("/teach/marking").shows("1 of 2 marked");
}

#[test]
fn two_markers_get_different_students_and_never_overwrite_each_other_unawares() {
    let site = Site::teaching(&[("week.toml", &with_rubric(""))], &[]);
    for (name, source) in [
        ("first-name", WRONG),
        ("second-name", WRONG),
        ("third-name", RIGHT),
    ] {
        site.student(name).judged("sum", source);
    }
    let teacher = site.instructor();
    let [left, right] = ["left", "right"].map(|name| site.member(name, "assistant"));
    let [address, other] = [&left, &right].map(|marker| {
        marker
            .get("/teach/marking/week/sum")
            .is(303)
            .header("location")
            .to_owned()
    });
    assert_ne!(address, other);

    let version = right
        .get(&address)
        .shows("left has this work open")
        .field("version");
    send(&left, &address, &version, ["2", "2", "1"]).is(303);
    let refused = send(&right, &address, &version, ["0", "0", "0"])
        .is(409)
        .shows("saved: 2");
    assert_eq!(teacher.totals("week")[0], "first-name 5.0");
    send(&right, &address, &refused.field("version"), ["1", "1", "1"]).is(303);
    mark(&teacher, 1, ["2", "1", "1"]).is(303);
    mark(&left, 1, ["0", "0", "0"]).is(403);
    assert_eq!(teacher.totals("week")[0], "first-name 4.0");

    let nameless = teacher.get("/teach/marking/week/sum?anonymous=true");
    let number = nameless.header("location").rsplit('=').next().unwrap();
    assert!(!["1", "2", "3"].contains(&number));
    teacher
        .follow(nameless)
        .is(200)
        .hides("second-name")
        .hides("third-name");
    left.get("/teach/marking/week/sum?student=1&anonymous=true")
        .hides("first-name")
        .shows("the 1 other student who failed");
    let together = [
        ("text", "Try large numbers"),
        ("alike", "on"),
        ("save", "on"),
        ("assignment", "week"),
    ];
    left.post("/teach/submissions/1/comments", &together)
        .is(303);
    assert_eq!(
        [1, 2, 3].map(|id| site.count(&format!("comments WHERE submission_id = {id}"))),
        [1, 1, 0]
    );
    right
        .post(
            "/teach/submissions/3/comments",
            &[("saved", "1"), ("line", "1")],
        )
        .is(303);
    assert_eq!(
        site.count("comments WHERE submission_id = 3 AND text = 'Try large numbers'"),
        1
    );
}

#[test]
fn the_form_writes_a_rubric_and_names_the_field_that_is_wrong() {
    let site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    teacher.publish("week.toml", assignment("sum", ""));
    student.judged("sum", RIGHT);
    let save = |more: &[(&str, &str)]| {
        let version = teacher
            .get("/teach/assignment-form?edit=week")
            .field("version");
        let usual = [
            ("id", "week"),
            ("version", &version),
            ("title", "Week 1"),
            ("time-zone", "UTC"),
            ("problem", "sum"),
            ("points", "10"),
        ];
        teacher.post("/teach/assignment-form", &[more, &usual].concat())
    };
    save(&[("rubric", "Clear names")])
        .is(400)
        .shows("<code>Clear names: 2</code>");
    save(&[("duration", "soon")])
        .is(400)
        .shows("Time for each student: this is not")
        .hides("duration =")
        .hides("`");
    let preview = teacher.preview_of(save(&[("rubric", "Names: a to z: 2\r\n\r\nProof: 1,5")]));
    assert!(preview.1.text.contains("Leaves 1 student unmarked"));
    teacher.confirm(&preview, &[]);
    teacher
        .get("/teach/assignment-form?edit=week")
        .shows("Names: a to z: 2\nProof: 1.5");
    assert_eq!(student.sitting("week")["max_points"], 13.5);
}

#[test]
fn late_work_replaces_marked_work_only_if_the_total_rises() {
    let schedule = format!("due = {}\nlate.percent-per-day = 80", in_hours(1));
    let site = Site::teaching(&[("week.toml", &with_rubric(&schedule))], &[]);
    let students = ["high", "low"].map(|name| site.student(name));
    let teacher = site.instructor();
    for student in &students {
        student.judged("sum", WRONG);
    }
    mark(&teacher, 1, ["2", "2", "1"]).is(303);
    mark(&teacher, 2, ["1", "0", "0"]).is(303);
    site.pass_minutes(120);
    for student in &students {
        student.judged("sum", RIGHT);
    }
    assert_eq!(teacher.totals("week"), ["high 5.0", "low 2.2"]);

    // Which submission counts would tell of the marks, so it follows them only once they are published.
    students[0].get("/submissions/3").shows("submission counts");
    teacher.carry_out("/teach/assignments/week", &[("step", "show-marks")]);
    students[0].get("/submissions/1").shows("submission counts");
}

#[test]
fn a_student_sees_only_the_changes_that_follow_the_publishing_of_marks() {
    let site = Site::teaching(&[("week.toml", &with_rubric(""))], &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    student.judged("sum", RIGHT);
    mark(&teacher, 1, ["2", "1.75", "1"]).is(303);
    mark(&teacher, 1, ["1", "0", "0"]).is(303);
    teacher.carry_out("/teach/assignments/week", &[("step", "show-marks")]);
    mark(&teacher, 1, ["1", "1", "0"]).is(303);
    let page = "/teach/students/1?assignment=week";
    let adjustment = [
        ("assignment", "week"),
        ("problem", "sum"),
        ("reason", "Copied"),
        ("change", "-8"),
        ("version", &teacher.get(page).field("version")),
    ];
    teacher.post("/teach/students/1", &adjustment).is(303);
    teacher.get("/teach/log").is(200);

    student
        .get("/assignments/week")
        .words()
        .hides("14.75")
        .shows("It was marked 11 12")
        .shows("changed these points from 12");
    student
        .get("/submissions/1")
        .words()
        .shows("points 4 /15")
        .shows("points for this problem to 4");
}
