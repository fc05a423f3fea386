//! Publishing problems and assignments, rejudging, and grades.

use jiff::{SignedDuration, Timestamp};

use crate::rig::{HIDDEN, RIGHT, SUM, Site, WRONG, assignment, zip};
use crate::support::{Run, Workspace, eventually};

#[test]
fn a_broken_edit_leaves_the_last_good_version() {
    let mut site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    let version = || student.get("/api/v1/problems/sum").is(200).json()["version"].take();
    let good = version();
    let edits = [
        (format!("{SUM}colour = 1"), "colour"),
        (SUM.replace("{ a + b }", "{ a + }"), "does not compile"),
        (
            SUM.replace("b = 4 }", "b = 4 }, output = 8"),
            "expected 7, found 8",
        ),
        (
            format!("{SUM}solutions = [{{ source = '{WRONG}', verdict = 'accepted' }}]"),
            "wrong answer",
        ),
    ];
    for (text, why) in edits {
        site.edit("sum.toml", Some(&text));
        teacher
            .get("/teach/catalogue")
            .shows("was refused")
            .shows(why);
        assert_eq!(version(), good);
    }
    site.restart();
    assert_eq!(
        (version(), student.judged("sum", RIGHT)["verdict"].take()),
        (good.clone(), "accepted".into())
    );
    site.edit("sum.toml", Some(&SUM.replace("\"Sum\"", "\"Total\"")));
    teacher.get("/teach/catalogue").hides("was refused");
    assert_ne!(version(), good);
    site.edit("sum.toml", None);
    student.get("/problems/sum").is(404);
    student.get("/submissions/1").is(200).shows("accepted");
}

#[test]
fn rejudging_keeps_the_earlier_result_and_its_version() {
    let site = Site::teaching(&[("sum.toml", &SUM.replace("918273640", "5"))], &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let id = student.submit("sum", WRONG);
    let before = student.wait_until(id, "done");
    assert_eq!(before["report"]["verdict"], "accepted");
    site.edit("sum.toml", Some(SUM));
    assert_eq!(student.state(id), before);

    teacher.carry_out("/teach/problems/sum/rejudge", &[]);
    let after = student.wait_until(id, "done");
    assert_eq!(after["report"]["verdict"], "wrong-answer");
    assert_eq!(
        after["problem_version"],
        student.get("/api/v1/problems/sum").json()["version"]
    );
    assert_ne!(after["problem_version"], before["problem_version"]);
    let earlier = student
        .get(&format!("/submissions/{id}?earlier=1"))
        .shows("an earlier result")
        .shows("Passed 2 of 2");
    earlier.shows(before["problem_version"].as_str().unwrap());
    teacher
        .get("/teach/gradebook/grades.csv")
        .shows("student,0,0");
}

#[test]
fn an_upload_is_verified_and_stays_in_its_folder() {
    let site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    let echo = "format = 1\ntitle = 'Echo'\nstatement = 'S'\n[[tests]]\nfiles = 'data/*.in'\n";
    let files = [
        ("echo/problem.toml", echo),
        ("echo/data/1.in", "one\r\n"),
        ("echo/data/1.ans", "one\r\n"),
    ];
    teacher.publish("Echo (1).ZIP", zip(&files));
    assert_eq!(
        student.judged("echo", "fn main() { println!(\"one\") }")["verdict"],
        "accepted"
    );
    teacher.publish(
        "C:\\week\\plus.toml",
        format!("\u{feff}{}", SUM.replace('\n', "\r\n")).as_bytes(),
    );
    assert_eq!(student.judged("plus", RIGHT)["verdict"], "accepted");

    let outside = site.workspace.write("outside.rs", RIGHT).path("outside.rs");
    let prying = SUM.replace(
        &format!("source = \"{RIGHT}\""),
        &format!("file = {outside:?}"),
    );
    teacher
        .refusal("prying.toml", prying.as_bytes())
        .shows("inside the problem");
    teacher.refusal(
        "plus.toml",
        SUM.replace("{ a + b }", "{ panic!() }").as_bytes(),
    );
    teacher
        .refusal("sum.toml", SUM.as_bytes())
        .shows("change it there");
    teacher
        .refusal("a.zip", zip(&[("../a.toml", SUM)]))
        .shows("leads out");
    teacher.refusal("a.zip", b"no zip").shows("not a whole zip");
    teacher
        .refusal("a.zip", zip(&[("notes.txt", "")]))
        .shows("holds no problem");
    teacher.refusal("a.pdf", b"").shows(".toml file");
    teacher
        .refusal("week.toml", assignment("nowhere", "").as_bytes())
        .shows("no published problem <code>nowhere</code>");
    let ids = student
        .get("/api/v1/problems")
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].clone())
        .collect();
    assert_eq!(
        serde_json::Value::Array(ids),
        serde_json::json!(["echo", "plus", "sum"])
    );

    teacher.carry_out("/teach/problems/plus/withdraw", &[]);
    student.offer("plus", RIGHT).is(404);
}

#[test]
fn a_problem_is_closed_until_its_assignment_opens() {
    let site = Site::teaching(
        &[("week.toml", &assignment("sum", "opens = 'next week'"))],
        &[],
    );
    let student = site.student("student");
    let teacher = site.instructor();
    student.offer("sum", RIGHT).is(404);
    teacher
        .get("/teach/catalogue")
        .shows("waits until the assignment week is corrected");

    site.edit(
        "week.toml",
        Some(&assignment("sum", "opens = 2999-01-01T00:00:00Z")),
    );
    student.get("/").shows("Opens").hides("/problems/sum");
    student.offer("add", RIGHT).is(404);
    student.offer("sun", RIGHT).is(404).hides("`sum`");
    teacher.submit("sum", RIGHT);
    site.edit("week.toml", Some("format = "));
    student.offer("sum", RIGHT).is(404);

    let soon = Timestamp::now() + SignedDuration::from_secs(4);
    site.edit(
        "week.toml",
        Some(&assignment("sum.toml", &format!("opens = {soon:.0}"))),
    );
    eventually("it opens", || student.get("/problems/sum").status == 200);
    assert!(Timestamp::now().as_second() >= soon.as_second());
}

#[test]
fn a_misspelt_assignment_opens_nothing() {
    let site = Site::teaching(
        &[(
            "week.toml",
            &assignment("sum", "").replace("problems", "problem"),
        )],
        &[],
    );
    site.token_holder("student", "student")
        .offer("sum", RIGHT)
        .is(404);
}

#[test]
fn an_editorial_is_for_those_who_solved_a_problem_that_is_not_graded() {
    let site = Site::teaching(
        &[("sum.toml", &format!("{SUM}editorial = 'Use a plus sign.'"))],
        &[],
    );
    let student = site.student("student");
    student.judged("sum", WRONG);
    student.get("/problems/sum").is(200).hides("plus sign");
    student.judged("sum", RIGHT);
    student.get("/problems/sum").shows("plus sign");
    site.edit("week.toml", Some(&assignment("sum", "")));
    student.get("/problems/sum").is(200).hides("plus sign");
}

#[test]
fn the_best_submission_counts_after_its_late_penalty() {
    let due = Timestamp::now() - SignedDuration::from_hours(30);
    let schedule = format!("due = {due:.0}\nlate.percent-per-day = 10\nextensions.excused = '3d'");
    let site = Site::teaching(&[("week.toml", &assignment("sum", &schedule))], &[]);
    let [early, excused, late] = ["early", "excused", "late"].map(|name| site.student(name));
    early.judged("sum", RIGHT);
    site.database()
        .execute("UPDATE submissions SET created = created - 2 * 86400000");
    for (student, source) in [
        (&early, RIGHT),
        (&excused, RIGHT),
        (&late, WRONG),
        (&late, RIGHT),
        (&late, WRONG),
    ] {
        student.judged("sum", source);
    }
    late.get("/").shows("8 of 10 points").shows("2 days late");
    let teacher = site.instructor();
    let grades = teacher
        .get("/teach/gradebook/grades.csv?assignment=week")
        .text;
    assert_eq!(
        grades,
        "student,sum,total\nearly,10,10\nexcused,10,10\nlate,8,8\n"
    );
    teacher
        .get("/teach/gradebook?assignment=week&find=lat")
        .shows("href=\"/submissions/5\">8<")
        .hides("excused");
}

#[test]
fn a_grade_follows_a_rejudging_to_another_submission() {
    let site = Site::teaching(&[("sum.toml", &SUM.replace("918273640", "5"))], &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let [first, second] = [RIGHT, WRONG].map(|source| student.submit("sum", source));
    let counts = |id| {
        eventually("all is judged", || site.unfinished_jobs() == 0);
        teacher
            .get("/teach/gradebook")
            .shows(&format!("href=\"/submissions/{id}\">100<"));
    };
    counts(second);
    site.edit("sum.toml", Some(SUM));
    teacher.carry_out(&format!("/teach/submissions/{second}/rejudge"), &[]);
    counts(first);
}

#[test]
fn the_exports_are_those_of_grade() {
    let site = Site::teaching(&[("week.toml", &assignment("sum.toml", ""))], &[]);
    let teacher = site.instructor();
    let class = Workspace::new();
    let roster =
        "id,name,email\nabsent,A,a@example.edu\nright,R,r@example.edu\nwrong,W,w@example.edu\n";
    for (name, source) in [("right", RIGHT), ("wrong", WRONG)] {
        site.token_holder(name, "student").judged("sum", source);
        class.write(&format!("in/{name}/sum.rs"), source);
    }
    teacher.enrol(roster);
    let mut grade = class.write("class.csv", roster).command(&["grade"]);
    Run::of(grade.arg(site.workspace.path("course/week.toml")).args([
        "in",
        "--out",
        "out",
        "--roster",
        "class.csv",
    ]))
    .exits(0);
    for file in ["grades.csv", "canvas.csv", "moodle.csv"] {
        let export = teacher.get(&format!("/teach/gradebook/{file}?assignment=week"));
        assert_eq!(export.text, class.read(&format!("out/{file}")), "{file}");
    }
    teacher
        .get("/teach/gradebook/report.html?assignment=week")
        .is(200)
        .shows("hidden 1")
        .hides(HIDDEN);
    let results = teacher
        .get("/teach/gradebook/results.json?assignment=week")
        .json();
    assert_eq!(
        results["students"][2]["marks"][0]["judged"]["verdict"],
        "wrong-answer"
    );
}
