//! Previews of uploads, the form for assignments, and mistakes that must open nothing.

use super::in_hours;
use crate::rig::{Client, RIGHT, SUM, Site, assignment, zip};

const NEVER: &str = "opens = 2999-01-01T00:00:00Z";

fn is_open(student: &Client, problem: &str) -> bool {
    student.get(&format!("/api/v1/problems/{problem}")).status == 200
}

#[test]
fn an_upload_tells_what_it_will_do_and_does_it_once() {
    let site = Site::with_sum();
    let student = site.token_holder("student", "student");
    let teacher = site.instructor();

    let preview = teacher.preview("exam-q (1).zip", zip(&[("problem.toml", SUM)]));
    assert!(preview.1.text.contains("Opens exam-q to students") && !is_open(&teacher, "exam-q"));
    for _ in 0..2 {
        teacher
            .confirm(&preview, &[("reserve", "on")])
            .shows("Adds the problem exam-q")
            .hides("Opens");
    }
    assert!(is_open(&teacher, "exam-q") && !is_open(&student, "exam-q"));

    // An assignment that names a published problem by its path can come alone.
    let exam = assignment("problems/exam-q/problem.toml", NEVER).replace("Week 1", "Exam");
    teacher.publish("assignment.toml", &exam);
    teacher
        .publish("assignment.toml", assignment("sum", ""))
        .shows("Adds the assignment “Week 1” (week-1)");
    assert!(!is_open(&student, "exam-q"));

    let second = teacher.preview(
        "week1-v2.toml",
        assignment("sum", "due = 2999-01-01T00:00:00Z"),
    );
    assert!(
        second
            .1
            .text
            .contains("Replaces the assignment “Week 1” (week-1)")
    );
    assert!(second.1.text.contains("due: none → 2999-01-01"));
    teacher.publish("week-1.toml", assignment("sum", "attempts = 3"));
    let seal = second.1.field("seal");
    teacher
        .post(&second.0, &[("seal", &seal)])
        .is(409)
        .shows("attempts at each problem: 3 → none");
    assert_eq!(teacher.assignment_ids(), ["assignment", "week-1"]);

    let opening = teacher.preview("assignment.toml", exam.replace(NEVER, ""));
    assert!(opening.1.text.contains("Opens exam-q to students") && !is_open(&student, "exam-q"));
}

#[test]
fn an_assignment_is_made_edited_copied_retired_and_withdrawn_on_the_site() {
    let site = Site::teaching(
        &[(
            "owned.toml",
            &assignment("sum", NEVER).replace("Week 1", "Owned"),
        )],
        &[],
    );
    let student = site.student("student");
    let teacher = site.instructor();
    let save = |more: &[(&str, &str)]| {
        let usual = [
            ("title", "Week 1"),
            ("time-zone", "Asia/Tokyo"),
            ("problem", "sum"),
            ("points", "4"),
        ];
        teacher.post("/teach/assignment-form", &[more, &usual].concat())
    };
    save(&[("opens", "2030-01-02T09:00"), ("due", "2030-01-01T09:00")])
        .is(400)
        .shows("due before it opens")
        .shows("2030-01-02T09:00");
    let opening = teacher.preview_of(save(&[
        ("due", "2030-01-01T09:00"),
        ("percent-per-day", "2,5"),
    ]));
    teacher.confirm(&opening, &[]).shows("Opens sum");
    save(&[]).is(400).shows("Another assignment has this title");
    student
        .get("/")
        .shows("2030-01-01T00:00:59")
        .shows("loses 2.5%");
    student.judged("sum", RIGHT);

    let form = teacher
        .get("/teach/assignment-form?edit=week-1")
        .shows("value=\"2030-01-01T09:00\"");
    let version = form.field("version");
    let edit = |due| {
        save(&[
            ("id", "week-1"),
            ("version", &version),
            ("due", due),
            ("max-days", "1"),
        ])
    };
    let mistyped = teacher.preview_of(edit("2020-01-01T09:00"));
    assert!(mistyped.1.text.contains("Lowers the grades of 1 student"));
    assert_eq!(teacher.totals("week-1"), ["student 4.0"]);
    teacher
        .confirm(&mistyped, &[])
        .words()
        .shows("1 grade moved")
        .shows("student Week 1 Sum 4 0");
    edit("2031-01-01T09:00")
        .is(400)
        .shows("has changed since this form was opened");
    let file = teacher
        .get("/teach/assignments/week-1/download")
        .shows("max-days = 1");
    assert!(file.header("content-disposition").contains("week-1.toml"));
    teacher
        .preview("week-1 (2).toml", &file.text)
        .1
        .shows("changes nothing");
    teacher
        .get("/teach/assignment-form?copy=week-1")
        .shows("Week 1 (copy)")
        .hides("2020-01-01");

    let step =
        |id: &str, step| teacher.post(&format!("/teach/assignments/{id}"), &[("step", step)]);
    teacher
        .get(step("owned", "withdraw").header("location"))
        .is(400)
        .shows("change it there");
    let stale = teacher.preview_of(step("week-1", "retire"));
    teacher.publish("week-1.toml", assignment("sum", ""));
    let seal = stale.1.field("seal");
    teacher
        .post(&stale.0, &[("seal", &seal)])
        .is(409)
        .shows("due: none → 2020");
    teacher
        .confirm(&teacher.preview_of(step("week-1", "retire")), &[])
        .shows("No grade moved");
    assert!(!is_open(&student, "sum") && teacher.totals("week-1") == ["student 10.0"]);
    let kept = teacher
        .get("/teach/gradebook/results.json?assignment=week-1")
        .text;
    teacher.publish(
        "resit.toml",
        assignment("sum", "").replace("Week 1", "Resit"),
    );
    student.judged("sum", RIGHT);
    assert_eq!(
        teacher
            .get("/teach/gradebook/results.json?assignment=week-1")
            .text,
        kept
    );
    let withdrawal = teacher.preview_of(step("week-1", "withdraw"));
    assert!(withdrawal.1.text.contains("Its grades leave the gradebook"));
    teacher.confirm(&withdrawal, &[]).shows("1 grade moved");
}

#[test]
fn no_mistake_in_the_folder_opens_an_exam() {
    let exam = assignment("sum", NEVER);
    let site = Site::teaching(&[("exam.toml", &exam)], &[]);
    let student = site.token_holder("student", "student");
    let teacher = site.instructor();
    let stays_closed = |problem: &str, why: &str| {
        assert!(!is_open(&student, problem), "{why}");
        teacher.get("/teach/catalogue").shows(why);
    };

    site.edit(
        "midterm.toml",
        Some(&exam.replace("2999-01-01T00:00:00Z", "'soon'")),
    );
    site.edit("exam.toml", None);
    stays_closed("sum", "stays as it was until the other files are corrected");
    site.edit("midterm.toml", Some(&exam.replace("\"sum\"", "\"sun\"")));
    site.edit(
        "question-2.toml",
        Some(&SUM.replace("\"Sum\"", "\"Second\"")),
    );
    stays_closed("question-2", "question-2");
    site.edit("midterm.toml", Some("[[problms]"));
    stays_closed("question-2", "question-2");
    site.edit("exam.toml", Some(&assignment("sum", "")));
    stays_closed("sum", "would show students more of sum");
    site.edit("question-2.toml", None);
    site.edit("exam.toml", Some(&exam));
    site.edit("midterm.toml", None);

    site.edit("exam.toml.txt", Some(&exam));
    site.edit("exam.toml", None);
    stays_closed("sum", "exam.toml.txt does not end in .toml");
    site.edit("exam.toml", Some(&exam));
    site.edit("sum-old.toml", Some(SUM));
    stays_closed("sum-old", "it has the statement of sum");
    site.edit("sum-old.toml", None);

    // The problem gets a new name, and the exam still has the old one.
    site.edit("sum.toml", None);
    site.edit("renamed.toml", Some(&SUM.replace("\"Sum\"", "\"Renamed\"")));
    stays_closed(
        "renamed",
        "its file has left the folder, but an assignment lists it",
    );

    site.edit(
        "exam.toml",
        Some(&assignment("renamed", &format!("opens = {}", in_hours(-1)))),
    );
    assert!(is_open(&student, "renamed"));
}

#[test]
fn an_exam_whose_file_is_broken_does_not_open_at_its_old_time() {
    let mut site = Site::teaching(&[("exam.toml", &assignment("sum", NEVER))], &[]);
    let student = site.token_holder("student", "student");
    site.server.kill();
    site.workspace.write(
        "course/exam.toml",
        assignment("sum", "opens = 'a week later'"),
    );
    // The old opening time passes while the server is down.
    let opens = in_hours(1);
    site.database().execute(&format!(
        "UPDATE assignments SET text = replace(text, '2999-01-01T00:00:00Z', '{opens}')"
    ));
    site.pass_minutes(120);
    site.restart();
    assert!(!is_open(&student, "sum"));
    site.edit("exam.toml", Some(&assignment("sum", "")));
    assert!(is_open(&student, "sum"));
}

#[test]
fn a_problem_is_closed_until_an_assignment_a_button_or_its_own_key_opens_it() {
    let problem = |title: &str| SUM.replace("\"Sum\"", &format!("\"{title}\""));
    let site = Site::teaching(&[("broken.toml", "[[problms]")], &[]);
    let student = site.token_holder("student", "student");
    let teacher = site.instructor();
    teacher
        .get("/teach/catalogue")
        .shows("one may be meant to keep it closed");
    site.edit("broken.toml", None);
    assert!(
        is_open(&student, "sum"),
        "a server without assignments is for practice"
    );

    site.edit("exam.toml", Some(&assignment("sum", NEVER)));
    site.edit("early.toml", Some(&problem("Early")));
    site.edit(
        "drill.toml",
        Some(&format!("practice = true\n{}", problem("Drill"))),
    );
    site.edit("exam.toml", None);
    let open = || ["sum", "early", "drill"].map(|id| is_open(&student, id));
    assert_eq!(open(), [false, false, true]);

    teacher.carry_out("/teach/problems/early/reserve", &[("reserved", "false")]);
    assert_eq!(open(), [false, true, true]);
    site.edit("exam.toml", Some(&assignment("early", NEVER)));
    site.edit("exam.toml", None);
    assert_eq!(open(), [false, false, true]);

    teacher.publish("kept.toml", problem("Kept"));
    teacher.confirm(
        &teacher.preview("shown.toml", problem("Shown")),
        &[("open", "on")],
    );
    assert!(!is_open(&student, "kept") && is_open(&student, "shown"));
}
