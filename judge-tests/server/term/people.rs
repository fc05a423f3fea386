//! Rosters, extensions, assistants and leavers.

use super::in_hours;
use crate::rig::{Client, HIDDEN, PASSWORD, RIGHT, Reply, Site, WRONG, assignment};

const ROSTER: &str = "id,name,email,section\ns1,Émile One,one@example.edu,A\ns2,Student Two,two@example.edu,B\nTotal,2,,\n";

fn overdue(extensions: &str) -> String {
    let schedule = format!(
        "due = {}\nlate.percent-per-day = 50\nextensions = {{ {extensions} }}",
        in_hours(-1)
    );
    assignment("sum", &schedule)
}

/// Applies a roster through the site's form, and returns its preview.
#[track_caller]
fn enrol(teacher: &Client, roster: impl AsRef<[u8]>, more: &[(&str, &str)]) -> Reply {
    let (address, preview) =
        teacher.preview_of(teacher.upload("/teach/rosters", "class.csv", roster));
    teacher
        .follow(teacher.post(&address, more))
        .shows("The roster is applied");
    preview.words()
}

#[test]
fn a_roster_is_previewed_and_merged() {
    let site = Site::teaching(&[("week.toml", &overdue("'one@example.edu' = '2d'"))], &[]);
    let teacher = site.instructor();
    teacher
        .get("/teach/gradebook")
        .shows("one@example.edu")
        .shows("fits no account");
    let [one, two] = ["s1", "s2"].map(|name| site.token_holder(name, "student"));
    one.judged("sum", RIGHT);
    two.judged("sum", RIGHT);
    enrol(&teacher, ROSTER, &[])
        .shows("line 4: Total")
        .shows("email: none → one@example.edu");
    teacher.get("/teach/gradebook").hides("fits no account");
    teacher
        .get("/teach/log/2")
        .words()
        .shows("s1 Émile One Week 1 Sum 5 10");

    enrol(&teacher, "id\ns1\ns2\n", &[]).shows("adds 0 accounts, changes 0");
    let worksheet = "Identifier,Full name,Email address,Grade,Last modified (grade)\n\
                     Participant 31,Émile One,ONE@example.edu,,-\nParticipant 32,Student Two,two@example.edu,,-\n";
    enrol(&teacher, worksheet, &[]).shows("adds 0 accounts, changes 2");
    enrol(
        &teacher,
        "id,email\ns1,new@example.edu\n",
        &[("leavers", "on")],
    )
    .shows("Not on this roster s2");
    assert_eq!(teacher.totals("week"), ["s1 10.0"]);
    teacher
        .get("/teach/gradebook?leavers=on")
        .shows(">s2 (left)<");

    teacher
        .get("/teach/people?find=ONE+%C3%A9m")
        .shows(">s1<")
        .hides(">s2<");
    teacher
        .get("/teach/people?find=two%40ex")
        .shows(">s2<")
        .hides(">s1<");
    let export = teacher.get("/teach/gradebook/canvas.csv?assignment=week&section=A&leavers=on");
    assert!(
        export.text.starts_with('\u{feff}')
            && export
                .header("content-disposition")
                .contains("week-A-canvas.csv")
    );
    export.shows("Émile One").hides("Student Two");

    enrol(&teacher, "id,name\ns2,\nteacher,Another Name\n", &[])
        .shows("are in the course again")
        .shows("as they are staff teacher");
    assert_eq!(teacher.totals("week"), ["s1 10.0", "s2 5.0"]);
    teacher.get("/teach/people").hides("Another Name");

    let latin = b"id,name\ns3,Ren\xe9e Three\n";
    teacher
        .upload("/teach/rosters", "class.csv", latin)
        .is(400)
        .shows("choose its encoding");
    let part = |name: &str| format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"");
    let start = format!(
        "{}\r\n\r\n{}\r\n{}\r\n\r\nwindows-1252\r\n{}; filename=\"class.csv\"\r\n\r\n",
        part("csrf"),
        teacher.form_token(),
        part("encoding"),
        part("file")
    );
    let body = [start.as_bytes(), latin, b"\r\n--cut--\r\n"].concat();
    let kind = [("content-type", "multipart/form-data; boundary=cut")];
    teacher
        .follow(teacher.send("POST", "/teach/rosters", &kind, &body))
        .shows("Renée Three");
}

#[test]
fn a_name_that_a_student_picks_claims_no_extension() {
    let site = Site::teaching(&[("week.toml", &overdue("excused = '2d'"))], &[]);
    let teacher = site.instructor();
    let link = teacher.invite("student", 2);
    let student = site.nobody();
    student
        .post(
            &link,
            &[
                ("name", "Excused"),
                ("full_name", "Student One"),
                ("password", PASSWORD),
            ],
        )
        .is(303);
    let token = site.admin(&["add-token", "excused"]).exits(0).stdout;
    student.with_token(token.trim()).judged("sum", RIGHT);
    assert_eq!(teacher.totals("week"), ["Excused 5.0"]);
    teacher
        .get("/teach/assignments/week")
        .shows("A student picked this name");
    let by_full_name = [("student", "Student One"), ("extension", "1d")];
    teacher
        .post("/teach/assignments/week/extensions", &by_full_name)
        .is(400)
        .shows("not clear who");

    teacher
        .post(
            "/teach/people/2",
            &[("role", "student"), ("confirms_name", "on")],
        )
        .is(303);
    assert_eq!(teacher.totals("week"), ["Excused 10.0"]);

    teacher
        .post("/teach/people/2/delete", &[])
        .is(400)
        .shows("has handed in work");
    let mistaken = site.student("mistake");
    mistaken.trial("sum", RIGHT, None).is(200);
    teacher.post("/teach/people/3/delete", &[]).is(303);
    mistaken.get("/api/v1/me").is(401);
    teacher.get("/teach/people").hides("mistake");
}

#[test]
fn an_assistant_has_their_sections_and_nothing_that_is_not_open() {
    let exam =
        assignment("exam-q", &format!("opens = {}", in_hours(1))).replace("Week 1", "Surprise");
    let week = assignment("sum", "feedback = 'examples'");
    let site = Site::teaching(
        &[
            ("week.toml", &week),
            ("exam.toml", &exam),
            ("exam-q.toml", crate::rig::SUM),
        ],
        &[],
    );
    let assistant = site.member("helper", "assistant");
    let teacher = site.instructor();
    let [own, other] =
        ["s1", "s2"].map(|name| site.token_holder(name, "student").submit("sum", WRONG));
    enrol(&teacher, ROSTER, &[]);
    teacher.report(own);
    teacher.report(other);
    assert!(assistant.totals("week").is_empty());
    teacher
        .post(
            "/teach/people/1",
            &[("role", "assistant"), ("assists", "A")],
        )
        .is(303);

    assert_eq!(assistant.totals("week"), ["s1 0.0"]);
    assert_eq!(assistant.report(own)["verdict"], "wrong-answer");
    assistant.get(&format!("/submissions/{other}")).is(404);
    assert_eq!(assistant.assignment_ids(), ["week"]);
    for path in [
        "/",
        "/submissions",
        "/submissions?name=s2",
        &format!("/submissions/{own}"),
        "/teach/students/3",
        "/teach/gradebook",
        "/teach/gradebook?assignment=",
        "/teach/gradebook?section=B",
        "/teach/gradebook/term.csv",
        "/teach/gradebook/report.html",
        "/teach/gradebook/results.json?assignment=week&find=two",
    ] {
        let page = assistant.get(path).is(200);
        page.hides("Surprise")
            .hides("exam-q")
            .hides(HIDDEN)
            .hides("Student Two")
            .hides(">s2<");
    }
}
