//! Outages, more time, extensions that follow the due time, and last drafts.

use jiff::Timestamp;

use super::exams::start;
use super::in_hours;
use crate::rig::{Client, RIGHT, Site, WRONG, assignment};
use crate::support::eventually;

const GRANT: &str = "/teach/assignments/exam/extensions";

/// How many minutes from now the time in `field` is, rounded.
fn minutes_to(site: &Site, student: &Client, field: &str) -> i64 {
    let time: Timestamp = student.sitting("exam")[field]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    (time.duration_since(site.now()).as_secs_f64() / 60.0).round() as i64
}

fn timed_exam() -> Site {
    let keys = format!(
        "opens = {}\ncloses = {}\nduration = '1h'",
        in_hours(-1),
        in_hours(3)
    );
    Site::teaching(&[("exam.toml", &assignment("sum", &keys))], &[])
}

#[test]
fn an_outage_gives_running_clocks_and_the_closing_time_its_length_back() {
    let mut site = timed_exam();
    let [done, working, waiting] = ["done", "working", "waiting"].map(|name| site.student(name));
    let teacher = site.instructor();
    start(&done);
    site.pass_minutes(70);
    start(&working);
    site.pass_minutes(50);
    site.be_down_for(25);
    assert_eq!(minutes_to(&site, &working, "ends"), 10);
    assert_eq!(minutes_to(&site, &waiting, "closes"), 60);
    done.offer("sum", RIGHT).is(403);
    working.judged("sum", RIGHT);
    assert_eq!(teacher.totals("exam")[2], "working 10.0");
    teacher
        .get("/teach/log")
        .shows("The server was down for 25m");
    teacher
        .get("/teach/assignments/exam")
        .shows("with the time of outages");

    // Reading the folder again must not take the time away, and a quick restart adds none.
    site.be_down_for(0);
    assert_eq!(minutes_to(&site, &working, "ends"), 10);
}

#[test]
fn more_time_really_gives_that_much_to_each_student() {
    let site = timed_exam();
    let [over, working, last] = ["over", "working", "last"].map(|name| site.student(name));
    let teacher = site.instructor();
    start(&over);
    site.pass_minutes(110);
    start(&working);
    site.pass_minutes(40);
    start(&last);
    teacher
        .carry_out(GRANT, &[("who", "started"), ("extra-time", "10m")])
        .shows("Gave 3 students 10m")
        .shows("Lets 1 student hand in again");
    let left = || [&over, &working, &last].map(|student| minutes_to(&site, student, "ends"));
    assert_eq!(left(), [10, 30, 40]);
    teacher.carry_out(GRANT, &[("student", "over, last"), ("extra-time", "5m")]);
    assert_eq!(left(), [15, 30, 45]);
    over.judged("sum", RIGHT);
    assert_eq!(teacher.totals("exam")[1], "over 10.0");

    let taking_back =
        teacher.preview_of(teacher.post(GRANT, &[("student", "over"), ("remove", "on")]));
    taking_back.1.shows("Lowers the grades of 1 student");
    let later = assignment("sum", &format!("opens = {}\nduration = '1h'", in_hours(9)));
    site.edit("exam.toml", Some(&later));
    let newest = teacher
        .get("/teach/log")
        .between("href=\"/teach/log/", "\"");
    teacher
        .get(&format!("/teach/log/{newest}"))
        .shows("Cancels the clocks of 3 students");
}

#[test]
fn a_step_of_the_clock_does_not_refuse_a_student_who_has_just_started() {
    let site = timed_exam();
    let student = site.student("student");
    start(&student);
    site.pass_minutes(-2);
    student.judged("sum", RIGHT);
    site.pass_minutes(3);
    assert_eq!(student.sitting("exam")["points"], 10.0);
}

#[test]
fn the_last_draft_from_before_the_end_can_be_counted() {
    let site = timed_exam();
    let student = site.student("student");
    let teacher = site.instructor();
    start(&student);
    let save = |sequence: u32, source: &str| {
        let address = format!("/problems/sum/draft?writer=tab&sequence={sequence}");
        student.post(&address, &[("source", source)]).is(200);
    };
    let page = || teacher.get("/teach/students/1/last-draft?assignment=exam&problem=sum");
    site.pass_minutes(59);
    save(1, RIGHT);
    page().is(403);
    site.pass_minutes(2);
    save(2, WRONG);
    page().shows("a + b }").hides("eprintln");
    for _ in 0..2 {
        let wanted = [("assignment", "exam"), ("problem", "sum")];
        let counted = teacher
            .post("/teach/students/1/last-draft", &wanted)
            .is(303);
        assert_eq!(counted.header("location"), "/submissions/1");
    }
    eventually("it counts", || teacher.totals("exam") == ["student 10.0"]);
    teacher
        .get("/teach/log")
        .shows("Counted the draft of student");
    student
        .get("/assignments/exam")
        .words()
        .shows("The staff counted your draft 0 10");
}

#[test]
fn extensions_follow_the_due_time_and_can_be_taken_back() {
    let site = Site::with_sum();
    let [dated, spanned] = ["dated", "spanned"].map(|name| site.student(name));
    let teacher = site.instructor();
    let keys = "time-zone = 'UTC'\ndue = '2099-01-10 12:00'\nextensions = { dated = '2099-01-12 12:00', other = '9d' }";
    teacher.publish("exam.toml", assignment("sum", keys));
    let granted = teacher.post(GRANT, &[("student", "spanned"), ("extension", "2d")]);
    teacher
        .follow(granted)
        .shows("Gave spanned an extension of 2d");

    let version = teacher
        .get("/teach/assignment-form?edit=exam")
        .field("version");
    let form = [
        ("id", "exam"),
        ("version", &version),
        ("title", "Week 1"),
        ("time-zone", "UTC"),
        ("due", "2099-01-15T12:00"),
        ("problem", "sum"),
        ("points", "10"),
    ];
    teacher
        .carry_out("/teach/assignment-form", &form)
        .shows("extension for dated: 2099-01-12 12:00:59 UTC → none");
    let day = |student: &Client| student.sitting("exam")["due"].as_str().unwrap()[..10].to_owned();
    assert_eq!([day(&dated), day(&spanned)], ["2099-01-15", "2099-01-17"]);

    teacher.carry_out(
        "/teach/assignments/exam",
        &[("step", "take-back"), ("student", "other")],
    );
    teacher
        .get("/teach/assignments/exam/download")
        .hides("other");
    teacher.carry_out("/teach/assignments/exam", &[("step", "retire")]);
    teacher
        .post(GRANT, &[("student", "dated"), ("extension", "2d")])
        .is(400)
        .shows("is retired");
}
