//! The databases in `judge-tests/formats/term-*` still open, as do the files of their students.

use std::fs::{self, File};
use std::path::PathBuf;

use crate::rig::{PASSWORD, Site, SubmissionId};
use crate::support::{Run, Workspace, repository};

fn sample(name: &str) -> PathBuf {
    repository("judge-tests/formats/term-2").join(name)
}

fn check_the_teachers_pages(site: &Site) {
    let teacher = site.nobody();
    teacher.log_in("teacher", PASSWORD).is(303);
    for (page, words) in [
        (
            "/teach/gradebook/grades.csv?assignment=week",
            "student-1,2.75,0,5,7.75",
        ),
        (
            "/teach/gradebook/grades.csv?assignment=exam",
            "student-1,3,3",
        ),
        ("/teach/assignments/exam", "A long journey"),
        ("/teach/people", "Student Two"),
        ("/teach/log", "roster.csv"),
        ("/teach/log", "No class on Friday"),
        ("/teach/lms", "1234"),
        ("/teach/sign-in", "student_number"),
        ("/submissions/1", "Why round down?"),
    ] {
        teacher.get(page).is(200).shows(words);
    }
}

fn check_the_students_pages(site: &Site, token: &str) {
    let student = site.nobody().with_token(token);
    student.log_in("student-1", PASSWORD).is(303);
    let scores = [1, 2].map(|id| student.report(SubmissionId(id))["score"].take());
    assert_eq!(scores, [42.5, 50.0]);
    assert_eq!(student.report(SubmissionId(3))["withheld"], true);

    let exam = &student.get("/api/v1/assignments").json()[0];
    assert!(exam["started"].is_string(), "{exam}");
    assert_eq!(exam["duration_seconds"], 7200);
    assert_eq!(exam["problems"][0]["attempts_left"], 9);

    let draft = student.get("/problems/roads/draft").json();
    assert_eq!(draft["files"][0]["text"], "// Half done");
    student.get("/problems/roads/pictures/0").shows("<svg");
}

#[test]
fn a_stored_term_goes_on() {
    let workspace = Workspace::new();
    let database = sample("database.db");
    workspace
        .run(&["admin", "restore", database.to_str().unwrap()])
        .exits(0);
    let site = Site::start(workspace, &[]);
    let login = fs::read_to_string(sample("login.toml")).unwrap();
    let stored: toml::Table = login.parse().unwrap();
    check_the_teachers_pages(&site);
    check_the_students_pages(&site, stored["token"].as_str().unwrap());

    let home = Workspace::new();
    let started = File::open(sample("started-from-server.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(started).unwrap();
    zip.extract(home.path("")).unwrap();
    // The server now has another port.
    let moved = |text: String| text.replace(stored["server"].as_str().unwrap(), &site.url);
    let note = "week/.rjudge/server.toml";
    home.write(note, moved(home.read(note)))
        .write("../config/rjudge/login.toml", moved(login));

    let solution = fs::read(sample("class/student-1/sheet.rs")).unwrap();
    home.write("week/sheet/src/main.rs", solution);
    let run = |args: &[&str]| Run::of(home.command(args).current_dir(home.path("week")));
    run(&["run", "sheet"]).exits(0);
    let report = run(&["submit", "--format=json"]).exits(1).json();
    assert_eq!(report["problem"], "sheet");
    assert_eq!(report["passed"], 15);
}

#[test]
fn stored_marks_comments_and_slip_days_are_kept() {
    let workspace = Workspace::new();
    let database = repository("judge-tests/formats/term-3/database.db");
    workspace
        .run(&["admin", "restore", database.to_str().unwrap()])
        .exits(0);
    let site = Site::start(workspace, &[]);
    let [teacher, student] = ["teacher", "student-1"].map(|name| {
        let client = site.nobody();
        client.log_in(name, PASSWORD).is(303);
        client
    });
    teacher
        .get("/teach/gradebook/grades.csv?assignment=week")
        .shows("student-1,12.5,12.5")
        .shows("student-2,unmarked");
    student
        .get("/submissions/1")
        .shows("Name the <strong>rule</strong>")
        .shows("<strong>1.5</strong>");
    student.get("/assignments/week").shows("2 slip days left");
    teacher.get("/submissions/2").shows("fn counterexample");
}
