//! A faulty problem, a broken toolchain, and results that must stay with their owners.

use std::process::Command;

use super::exams::start;
use super::{THREE_NUMBERS, in_hours};
use crate::rig::{Client, RIGHT, SUM, Site, WRONG, assignment, fresh};
use crate::support::{Workspace, eventually};

fn attempts_left(student: &Client) -> serde_json::Value {
    student.sitting("exam")["problems"][0]["attempts_left"].take()
}

fn rejudge(site: &Site, teacher: &Client, choices: &[(&str, &str)]) {
    let preview = teacher.preview_of(teacher.post("/teach/problems/sum/rejudge", &[]));
    teacher.confirm(&preview, choices);
    eventually("all is judged", || site.unfinished_jobs() == 0);
}

#[test]
fn a_rejudge_uses_no_attempt_and_can_make_up_for_a_faulty_version() {
    let site = Site::start(Workspace::new(), &["--no-bundled"]);
    let student = site.student("student");
    let teacher = site.instructor();
    teacher.publish("sum.toml", THREE_NUMBERS);
    teacher.publish("exam.toml", assignment("sum", "attempts = 2"));
    for _ in 0..2 {
        assert_eq!(student.judged("sum", WRONG)["verdict"], "compile-error");
    }
    teacher
        .publish("sum.toml", SUM.replace("918273640", "5"))
        .shows("2 results from an older version");
    rejudge(&site, &teacher, &[]);
    assert_eq!(
        (attempts_left(&student), teacher.totals("exam")),
        (2.into(), vec!["student 10.0".into()])
    );

    let last = student.submit("sum", WRONG);
    student.report(last);
    assert_eq!(attempts_left(&student), 1);
    teacher.publish("sum.toml", SUM);
    rejudge(
        &site,
        &teacher,
        &[("return-attempts", "on"), ("keep-better", "on")],
    );
    assert_eq!(
        (attempts_left(&student), teacher.totals("exam")),
        (2.into(), vec!["student 10.0".into()])
    );
    assert_eq!(student.report(last)["verdict"], "accepted");
    teacher.get("/teach/gradebook").hides("older version");
    teacher.get("/teach/log").shows("Gave back the attempts");

    let more = [("student", "student"), ("attempts", "3")];
    teacher
        .carry_out("/teach/assignments/exam/extensions", &more)
        .words()
        .shows("student, sum: 2 left → 5 left");
    student
        .get("/assignments/exam")
        .shows("You have 5 attempts");
}

#[test]
fn a_result_stays_withheld_everywhere_while_its_owner_can_work() {
    let keys = format!(
        "opens = {}\ncloses = {}\nduration = '30m'\nfeedback = 'examples'\nscoreboard = true\nextra-time.slow = '1h'",
        in_hours(-1),
        in_hours(5)
    );
    let site = Site::with_sum();
    let [quick, slow, absent] = ["quick", "slow", "absent"].map(|name| site.student(name));
    let teacher = site.instructor();
    teacher.publish("exam.toml", assignment("sum", &keys));
    let [early, late] = [&quick, &slow].map(|student| {
        start(student);
        let id = student.submit("sum", RIGHT);
        student.report(id);
        id
    });
    site.pass_minutes(45);
    teacher
        .carry_out("/teach/assignments/exam", &[("step", "release")])
        .shows("Shows 1 student their withheld results")
        .shows("Keeps the results from 2 students");
    assert_eq!(quick.report(early)["total"], 2);
    assert_eq!(slow.report(late)["withheld"], true);
    let board = || quick.get("/assignments/exam/scoreboard").words();
    board().shows("quick you 10").hides("slow");
    start(&absent);
    assert_eq!(absent.judged("sum", WRONG)["withheld"], true);
    site.pass_minutes(50);
    board().shows("slow 10");

    // A copy has the same problem, and withholds only the work that is done for it.
    let form = teacher.get("/teach/assignment-form?copy=exam");
    let opens = form.field("opens");
    let copy = [
        ("title", "Resit"),
        ("time-zone", "UTC"),
        ("opens", &opens),
        ("withholds", "on"),
        ("problem", "sum"),
        ("points", "10"),
    ];
    teacher
        .follow(teacher.post("/teach/assignment-form", &copy))
        .shows("This is done");
    site.pass_minutes(2);
    assert_eq!(quick.judged("sum", WRONG)["withheld"], true);
    assert_eq!(quick.sitting("exam")["points"], 10.0);
    assert_eq!(quick.report(early)["total"], 2);
    board().shows("quick you 10");
}

#[test]
fn a_broken_toolchain_gives_no_zero_and_its_work_is_judged_after_the_repair() {
    let workspace = Workspace::new();
    let script = r#"sysroot=$(rustc --print sysroot); target=lib/rustlib/$(rustc --print host-tuple)
        cp -rs "$sysroot" tools
        cp --remove-destination "$sysroot"/bin/rustc tools/bin
        cp --remove-destination "$sysroot"/lib/*.so* tools/lib
        cp -r --remove-destination "$sysroot/$target" tools/lib/rustlib
        echo "tools/$target/lib""#;
    let copied = Command::new("sh")
        .args(["-ec", script])
        .current_dir(workspace.path(""))
        .output()
        .unwrap();
    let library = workspace.path(String::from_utf8(copied.stdout).unwrap().trim());
    let away = workspace.path("away");
    let site = Site::start(workspace, &["--no-bundled"]);
    let student = site.student("student");
    let teacher = site.instructor();
    teacher.publish("sum.toml", SUM);
    teacher.publish("exam.toml", assignment("sum", "attempts = 1"));

    std::fs::rename(&library, &away).unwrap();
    let id = student.submit("sum", &fresh(RIGHT));
    assert_eq!(student.report(id)["verdict"], "judge-error");
    assert_eq!(teacher.totals("exam"), ["student null"]);
    site.wait_until_readiness_says("the toolchain is broken");

    std::fs::rename(&away, &library).unwrap();
    eventually("it is judged again", || {
        teacher.totals("exam") == ["student 10.0"]
    });
    site.wait_until_readiness_says("ready");
    teacher
        .get("/teach/log")
        .words()
        .shows("while the toolchain was broken. 1");
}
