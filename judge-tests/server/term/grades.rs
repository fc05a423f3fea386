//! What a submission is worth, the gradebook, and the record of grades that moved.

use serde_json::json;

use super::in_hours;
use crate::rig::{Database, RIGHT, SUM, Site, WRONG, assignment, slowed};
use crate::support::{Run, Workspace, eventually, repository};

#[test]
fn a_submission_says_what_it_is_worth_and_whether_it_counts() {
    let late = format!(
        "due = {}\nlate = {{ percent-per-day = 10, max-days = 1 }}",
        in_hours(-30)
    );
    let other = assignment("sum", "").replace("Week 1", "Revision");
    let site = Site::teaching(
        &[
            ("week.toml", &assignment("sum", &late)),
            ("revision.toml", &other),
        ],
        &[],
    );
    let student = site.student("student");
    student.get("/").shows("more than 1 day late earns nothing");
    let mut submit = site
        .workspace
        .write("sum.rs", RIGHT)
        .command(&["submit", "sum", "sum.rs"]);
    submit
        .env("RJUDGE_SERVER", &site.url)
        .env("RJUDGE_TOKEN", student.token.as_ref().unwrap());
    Run::of(&mut submit)
        .exits(0)
        .says("Week 1: 0 of 10 points, 2 days late, 100% off; this submission counts.")
        .says("Revision: 10 of 10 points; this submission counts.");

    // The total stays while the next one is judged, and on a tie the later one counts.
    let second = student.submit("sum", &slowed(RIGHT, 300));
    student.get("/").shows("10 of 10 points");
    let credit = student.wait_until(second, "done")["assignments"][1].take();
    assert_eq!(
        (&credit["points"], &credit["late"]["days"]),
        (&json!(0.0), &json!(2))
    );
    let first = student.get("/submissions/1").words();
    first.shows("Revision : 10 of 10 points. It does not count, because #2 does");
    let teacher = site.instructor();
    teacher
        .get("/submissions?name=stud&problem=ADD")
        .words()
        .shows("Week 1: 0/10, counts 2 days late");
    teacher
        .get("/teach/gradebook/report.html?assignment=week")
        .shows("href=\"/submissions/2\"");
    teacher
        .get("/teach/gradebook")
        .words()
        .shows("Week 1 of 10 Revision of 10 student 10 0 late 10");
}

#[test]
fn a_rejudge_is_pending_while_it_runs_and_then_lists_the_grades_that_moved() {
    let easy = SUM.replace("918273640", "5");
    let mut site = Site::teaching(
        &[("sum.toml", &easy), ("week.toml", &assignment("sum", ""))],
        &[],
    );
    let [lucky, right] = ["lucky", "right"].map(|name| site.student(name));
    let teacher = site.instructor();
    lucky.judged("sum", &slowed(WRONG, 1000));
    right.judged("sum", RIGHT);
    site.edit("sum.toml", Some(SUM));
    teacher
        .get("/teach/gradebook")
        .shows("2 results from an older version");
    teacher
        .get("/teach/gradebook?assignment=week")
        .words()
        .shows("10 older version");
    lucky
        .get("/submissions/1")
        .shows("The problem has changed since");

    let (address, preview) = teacher.preview_of(teacher.post("/teach/problems/sum/rejudge", &[]));
    let seal = preview
        .shows("May move the grades of 2 students")
        .field("seal");
    let started = teacher.post(&address, &[("seal", &seal)]).is(303);
    let export = teacher
        .get("/teach/gradebook/grades.csv?assignment=week")
        .shows("lucky,pending,pending");
    assert!(
        export
            .header("content-disposition")
            .contains("filename=week-pending-grades.csv")
    );
    teacher
        .get("/teach/gradebook/term.csv")
        .shows("lucky,,,,pending,pending");
    let meanwhile = [
        ("assignment", "week"),
        ("problem", "sum"),
        ("change", "1"),
        ("reason", "Early"),
    ];
    teacher.post("/teach/students/1", &meanwhile).is(303);
    site.restart();
    let change = || teacher.get(started.header("location")).is(200);
    eventually("the rejudge is over", || {
        !change().text.contains("data-pending")
    });
    change()
        .words()
        .shows("1 grade moved")
        .shows("lucky Week 1 Sum 10 1")
        .hides("right Week 1");
    teacher
        .get("/teach/gradebook")
        .hides("older version")
        .hides("pending");
    lucky
        .get("/assignments/week")
        .words()
        .shows("Sum It was judged again 10 1");

    // A student's own progress is not put down to a change, and a change in the folder is logged.
    lucky.judged("sum", RIGHT);
    let due = format!("due = {}\nlate.percent-per-day = 25", in_hours(-1));
    site.edit("week.toml", Some(&assignment("sum", &due)));
    let log = teacher.get("/teach/log");
    let newest = teacher.get(&format!(
        "/teach/log/{}",
        log.between("href=\"/teach/log/", "\"")
    ));
    newest
        .words()
        .shows("2 grades moved")
        .shows("lucky Week 1 Sum 11 8.5")
        .shows("late day: none → 25%");
}

#[test]
fn staff_adjust_and_comment_and_the_student_and_the_log_see_it() {
    let site = Site::teaching(&[("week.toml", &assignment("sum", ""))], &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let assistant = site.member("helper", "assistant");
    let id = student.submit("sum", &format!("// Adds.\n{RIGHT}"));
    student.report(id);
    let cell = [("assignment", "week"), ("problem", "sum")];
    let adjust = |by: &crate::rig::Client, more: &[(&str, &str)]| {
        by.post("/teach/students/1", &[more, &cell].concat())
    };
    adjust(&assistant, &[("change", "-1,5")])
        .is(400)
        .shows("Give a reason")
        .shows("value=\"-1,5\"");
    for _ in 0..2 {
        adjust(&assistant, &[("change", "-1,5"), ("reason", "No <tests>")]).is(303);
    }
    student
        .get("/")
        .shows("8.5 of 10 points")
        .shows("No &#60;tests&#62;");
    teacher
        .get("/teach/gradebook/moodle.csv?assignment=week")
        .shows("took off 1.5");
    adjust(&teacher, &[("points", "2"), ("reason", "Copied")])
        .is(400)
        .shows("has adjusted these points meanwhile");
    let version = teacher.get("/teach/students/1").field("version");
    adjust(&teacher, &[("remove", "on"), ("version", &version)]).is(303);
    assert_eq!(teacher.totals("week"), ["student 10.0"]);

    let comments = format!("/teach/submissions/{id}/comments");
    assistant
        .post(&comments, &[("text", "Why?"), ("line", "3")])
        .is(400)
        .shows("has no line 3");
    for _ in 0..2 {
        assistant
            .post(&comments, &[("text", "Say <what>."), ("line", "1")])
            .is(303);
    }
    student.get("/submissions").shows("1 comment<");
    student
        .get(&format!("/submissions/{id}"))
        .words()
        .shows("// Adds. solution.rs:1, helper")
        .shows("Say &lt;what&gt;.");
    let log = teacher.get("/teach/log").words();
    assert_eq!(
        log.text
            .matches("helper Adjusted the points of student")
            .count(),
        1
    );
    log.shows("teacher Removed the adjustment")
        .shows("helper Commented on submission 1");
}

#[test]
fn the_class_report_has_the_similar_pairs() {
    let problem = "predict-the-winner";
    let site = Site::teaching(&[("week.toml", &assignment(problem, ""))], &[]);
    let solution = |name: &str| {
        std::fs::read_to_string(repository(&format!(
            "problems/{problem}/solutions/{name}.rs"
        )))
        .unwrap()
    };
    let copy = format!("// All my own work.\n{}", solution("table"));
    let handed_in = [
        ("author", solution("table")),
        ("copier", copy),
        ("other", solution("greedy")),
    ]
    .map(|(name, source)| {
        let student = site.token_holder(name, "student");
        (student.submit(problem, &source), student)
    });
    for (id, student) in &handed_in {
        student.report(*id);
    }
    let teacher = site.instructor();
    let pairs = teacher.get("/teach/gradebook/similarity.csv?assignment=week");
    pairs
        .shows(&format!("{problem},author,copier,1.000"))
        .hides("other");
    teacher
        .get("/teach/gradebook/report.html?assignment=week")
        .shows("Side by side")
        .hides("Choose another");
    let page = |id: &str| teacher.get(&format!("/teach/gradebook/report.html?problem={id}"));
    page(problem).shows("Side by side").shows("problem=sum");
    page("sum")
        .is(200)
        .hides("Side by side")
        .shows("1 problem,");
    page("nowhere").is(404);
}

#[test]
fn an_upgrade_lists_the_grades_that_early_work_had_earned() {
    let workspace = Workspace::new();
    let released = std::fs::read(repository("judge-tests/formats/server/database-1.db")).unwrap();
    workspace.write("rjudge-data/rjudge.db", released);
    Database::open(&workspace.path("rjudge-data/rjudge.db")).execute(
        "UPDATE assignments SET text = 'opens = 2999-01-01T00:00:00Z' || char(10) || text",
    );
    let site = Site::start(workspace, &[]);
    let page = site
        .member("second", "instructor")
        .get("/teach/log/1")
        .words();
    page.shows("Upgraded the server")
        .shows("student Week 1 Sum 10 0");
}
