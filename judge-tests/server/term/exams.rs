//! Closing times, clocks, attempts, and results that are withheld.

use std::collections::{BTreeMap, VecDeque};

use serde_json::json;

use super::in_hours;
use crate::rig::{Client, RIGHT, SUM, Site, WRONG, assignment, slowed};

const BROKEN: &str = "fn sum(a: i64, b: i64) -> i64 { c }";

pub fn start(student: &Client) -> serde_json::Value {
    student
        .post_json("/api/v1/assignments/exam/start", json!({}))
        .is(200)
        .json()
}

#[test]
fn each_student_has_their_own_clock_and_attempts() {
    let conditions = format!(
        "opens = {}\ncloses = {}\nduration = '90m'\nattempts = 2\nextra-time.listed = '30m'",
        in_hours(-9),
        in_hours(9)
    );
    let site = Site::teaching(&[("exam.toml", &assignment("sum", &conditions))], &[]);
    let [plain, listed, granted] =
        ["plain", "listed", "granted"].map(|name| site.token_holder(name, "student"));
    let teacher = site.instructor();
    plain.offer("sum", RIGHT).is(404);
    plain
        .get("/api/v1/assignments")
        .shows("not-started")
        .hides("sum");
    let started = start(&plain)["started"].take();
    assert_eq!(start(&plain)["started"], started);

    // Of five at once, only as many as the limit are taken.
    plain.judged("sum", BROKEN);
    let statuses = std::thread::scope(|scope| {
        let offers = [(); 5].map(|()| scope.spawn(|| plain.offer("sum", WRONG).status));
        offers.map(|offer| offer.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|status| **status == 202).count(), 2);
    plain.offer("sum", RIGHT).is(403).shows("no attempts left");

    assert_eq!(start(&listed)["duration_seconds"], 7200);
    start(&granted);
    site.pass_minutes(100);
    listed.judged("sum", RIGHT);
    granted.offer("sum", RIGHT).is(403).shows("ran out");
    let extra = [("student", "GRANTED"), ("extra-time", "15m")];
    teacher.carry_out("/teach/assignments/exam/extensions", &extra);
    granted.judged("sum", RIGHT);
    assert_eq!(
        teacher.totals("exam"),
        ["granted 10.0", "listed 10.0", "plain 0.0"]
    );

    // A new name for the file keeps the clocks and the extra time.
    let workspace = &site.workspace;
    std::fs::rename(
        workspace.path("course/exam.toml"),
        workspace.path("course/final.toml"),
    )
    .unwrap();
    crate::support::eventually("it is renamed", || teacher.assignment_ids() == ["final"]);
    assert_eq!(
        teacher.totals("final"),
        ["granted 10.0", "listed 10.0", "plain 0.0"]
    );
}

#[test]
fn only_work_between_opening_and_closing_counts() {
    let site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    site.pass_minutes(-300);
    let practice = student.submit("sum", RIGHT);
    student.report(practice);
    site.pass_minutes(300);
    teacher.publish(
        "exam.toml",
        assignment("sum", &format!("opens = {}", in_hours(1))),
    );
    assert_eq!(teacher.totals("exam"), ["student 0.0"]);

    let closed = format!("opens = {}\ncloses = {}", in_hours(-2), in_hours(-1));
    teacher.publish("exam.toml", assignment("sum", &closed));
    student
        .get(&format!("/submissions/{practice}"))
        .shows("before the assignment opened");
    student
        .offer("sum", RIGHT)
        .is(403)
        .shows("Week 1 closed at");
    student.trial("sum", RIGHT, None).is(200);
    let extension = [("student", "student"), ("extension", "2h")];
    teacher.carry_out("/teach/assignments/exam/extensions", &extension);
    student.judged("sum", RIGHT);
    assert_eq!(teacher.totals("exam"), ["student 10.0"]);
}

#[test]
fn results_stay_withheld_when_an_exam_is_put_off_or_released_on_its_closing_day() {
    let site = Site::with_sum();
    let student = site.token_holder("student", "student");
    let teacher = site.instructor();
    let exam = |keys: String| {
        assignment(
            "sum",
            &format!("time-zone = 'UTC'\nfeedback = 'examples'\n{keys}"),
        )
    };
    teacher.publish("exam.toml", exam(format!("opens = {}", in_hours(-1))));
    let id = student.submit("sum", WRONG);
    student.report(id);
    teacher.publish("exam.toml", exam(format!("opens = {}", in_hours(9))));
    assert_eq!(student.report(id)["withheld"], true);

    teacher.publish(
        "exam.toml",
        exam("closes = '2999-01-20 12:00'\nrelease = '2999-01-20'".into()),
    );
    assert_eq!(
        student.get("/api/v1/assignments").json()[0]["release"],
        "2999-01-20T12:01:00Z"
    );
    let extended = format!(
        "due = {}\nrelease = {}\nextensions.student = '1d'",
        in_hours(-2),
        in_hours(-1)
    );
    teacher.publish("exam.toml", exam(extended));
    assert_eq!(student.report(id)["withheld"], true);
    let misplaced =
        exam("closes = 2999-01-20\n[extra-time]\nstudent = '1h'\nduration = '90m'".into());
    teacher
        .preview("exam.toml", misplaced)
        .1
        .shows("move it above the first table");
}

/// Fetches every page that a student can reach by links, and every route of the API.
fn everything(student: &Client, own: &[String]) -> BTreeMap<String, String> {
    let api = [
        "assignments",
        "assignments/exam/grades",
        "problems",
        "problems/sum",
        "problems/sum/statement",
        "problems/sum/handout",
        "me",
    ];
    let others = [
        "/",
        "/metrics",
        "/teach/gradebook/grades.csv?assignment=exam",
        "/assignments/exam/scoreboard",
    ];
    let mut pending: VecDeque<String> = api.map(|path| format!("/api/v1/{path}")).into();
    pending.extend(others.map(str::to_owned));
    pending.extend(own.iter().cloned());
    let mut pages = BTreeMap::new();
    while let Some(path) = pending.pop_front() {
        if pages.contains_key(&path) || path.starts_with("/assets/") || path.contains("lang=") {
            continue;
        }
        let text = student.get(&path).text;
        let links = text
            .split("href=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap());
        pending.extend(
            links
                .filter(|link| link.starts_with('/'))
                .map(|link| link.replace("&amp;", "&")),
        );
        pages.insert(path, text);
    }
    pages
}

/// Takes out what differs from one request to the next: random fields, and measured times and sizes.
fn steady(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !".-_".contains(letter));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let is_measured = |at: usize| {
        let before = at.checked_sub(1).map_or("", |before| words[before]);
        let after = words.get(at + 1).copied().unwrap_or("");
        words[at].len() >= 16
            || before.starts_with("data-")
            || after == "ms"
            || after.ends_with("iB")
    };
    let kept = (0..words.len()).filter(|at| !is_measured(*at));
    kept.map(|at| words[at]).collect::<Vec<_>>().join(" ")
}

/// The student's solution passes the first version of the problem and fails the second. While results
/// are withheld, nothing that the student can fetch may tell the two apart.
#[test]
fn nothing_that_a_student_can_fetch_depends_on_withheld_results() {
    let more = "editorial = 'Use a plus sign.'\ngenerate = []\nconstraints = { a = '0..=999999999', b = '0..=9' }\n";
    let hard = format!("{SUM}{more}");
    let exam = |release| {
        assignment(
            "sum",
            &format!("feedback = 'examples'\nattempts = 5\nscoreboard = true\n{release}"),
        )
    };
    // The other assignment withholds nothing itself, and must not give the exam away.
    let homework = assignment("sum", "scoreboard = true").replace("Week 1", "Homework");
    let easy = hard.replace("918273640", "5");
    let site = Site::teaching(
        &[
            ("sum.toml", &easy),
            ("exam.toml", &exam("")),
            ("homework.toml", &homework),
        ],
        &[],
    );
    let student = site.student("student");
    let teacher = site.instructor();

    let id = student.submit("sum", &slowed(WRONG, 500));
    assert_eq!(student.wait_until(id, "running")["progress"], json!(null));
    let report = student.report(id);
    assert_eq!(
        (&report["examples_only"], &report["total"]),
        (&json!(true), &json!(1))
    );
    let run = student.trial("sum", WRONG, Some("a = 4000, b = 7"));
    run.words()
        .shows("withheld")
        .hides("4007")
        .hides("wrong answer");
    let own = [
        format!("/api/v1/submissions/{id}"),
        format!("/api/v1/submissions/{id}?redacted=false"),
        format!("/submissions/{id}?panel"),
        format!("/submissions/{id}?earlier=1"),
        "/trials/1".to_owned(),
        "/problems/sum/standing".to_owned(),
        "/problems/sum/draft".to_owned(),
        "/problems/sum/versions".to_owned(),
        "/problems/sum/tests".to_owned(),
    ];
    assert_eq!(teacher.totals("exam"), ["student 10.0"]);
    let passing = everything(&student, &own);

    site.edit("sum.toml", Some(&hard));
    teacher.carry_out("/teach/problems/sum/rejudge", &[]);
    student.report(id);
    assert_eq!(teacher.totals("exam"), ["student 0.0"]);
    let comment = [("text", "It fails on large numbers")];
    teacher
        .post(&format!("/teach/submissions/{id}/comments"), &comment)
        .is(303);
    let adjustment = [
        ("assignment", "exam"),
        ("problem", "sum"),
        ("change", "3"),
        ("reason", "Nearly right"),
    ];
    teacher.post("/teach/students/1", &adjustment).is(303);
    let failing = everything(&student, &own);

    assert!(passing.keys().eq(failing.keys()));
    for path in [
        "/problems/sum",
        "/assignments/homework/scoreboard",
        "/submissions",
    ] {
        assert!(failing.contains_key(path), "{path}");
    }
    for (path, text) in &failing {
        let [before, after] = [&passing[path], text].map(|text| match serde_json::from_str(text) {
            Ok(json) => without_measurements(json).to_string(),
            Err(_) => steady(text),
        });
        assert_eq!(before, after, "{path}");
        assert!(
            !text.contains("plus sign") && !text.contains("hidden 1"),
            "{path}"
        );
    }

    site.edit(
        "exam.toml",
        Some(&exam(&format!("release = {}", in_hours(-1)))),
    );
    assert_eq!(student.report(id)["verdict"], "wrong-answer");
    student
        .get(&format!("/submissions/{id}"))
        .shows("It fails on large numbers")
        .words()
        .shows("changed the points for this problem to 3: Nearly right");
    student
        .get("/")
        .shows("3 of 10 points")
        .shows("Nearly right");
    student
        .get("/assignments/exam/scoreboard")
        .words()
        .shows("1 student you 3");
}

fn without_measurements(json: serde_json::Value) -> serde_json::Value {
    let is_measured =
        |key: &str| ["time_ms", "memory_kib", "version", "problem_version"].contains(&key);
    match json {
        serde_json::Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(key, _)| !is_measured(key));
            kept.map(|(key, value)| (key, without_measurements(value)))
                .collect()
        }
        serde_json::Value::Array(items) => items.into_iter().map(without_measurements).collect(),
        other => other,
    }
}

#[test]
fn a_scoreboard_ranks_by_points_and_then_by_time_and_announcements_reach_their_readers() {
    let week = assignment(
        "sum",
        &format!("opens = {}\nscoreboard = true", in_hours(-1)),
    );
    let later = assignment("sum", &format!("opens = {}", in_hours(1))).replace("Week 1", "Week 2");
    let site = Site::teaching(&[("week.toml", &week), ("later.toml", &later)], &[]);
    let [quick, slow, wrong] = ["quick", "after", "wrong"].map(|name| site.student(name));
    for (student, source) in [
        (&quick, RIGHT),
        (&slow, RIGHT),
        (&wrong, WRONG),
        (&quick, RIGHT),
    ] {
        student.judged("sum", source);
    }
    let board = wrong.get("/assignments/week/scoreboard").words();
    board
        .shows("1 quick 10 1:00:")
        .shows("2 after 10 1:00:")
        .hides("3 wrong");

    let teacher = site.instructor();
    for (text, about) in [
        ("No class on Friday", ""),
        ("No class on Friday", ""),
        ("The numbers may be negative", "week"),
        ("Mind the overflow", "later"),
    ] {
        teacher
            .post(
                "/teach/announcements",
                &[("text", text), ("assignment", about)],
            )
            .is(303);
    }
    let home = quick.get("/").hides("overflow");
    assert_eq!(home.text.matches("No class on Friday").count(), 1);
    quick
        .get("/problems/sum")
        .shows("may be negative")
        .shows("Friday")
        .hides("overflow");
}

#[test]
fn an_exam_shows_every_announcement_since_its_clock_started() {
    let conditions = format!("opens = {}\nduration = '90m'", in_hours(-1));
    let site = Site::teaching(&[("exam.toml", &assignment("sum", &conditions))], &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let announce = |text: &str| {
        let form = [("text", text), ("assignment", "")];
        teacher.post("/teach/announcements", &form).is(303);
    };
    announce("No class on Friday");
    site.pass_minutes(61);
    student.post("/assignments/exam/start", &[]).is(303);
    student.get("/problems/sum").is(200).hides("Friday");
    announce("Please leave the room");
    announce("Or rather stay");
    site.pass_minutes(70);
    student
        .get("/problems/sum/standing")
        .shows("Please leave the room")
        .shows("Or rather stay");
}
