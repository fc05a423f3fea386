//! Slips in adjustments, rosters and exports that must move no grade.

use crate::rig::{RIGHT, Site, assignment};

#[test]
fn an_adjustment_is_just_what_was_typed() {
    let site = Site::teaching(&[("week.toml", &assignment("sum", ""))], &[]);
    let _student = site.student("student");
    let teacher = site.instructor();
    let assistant = site.member("assistant", "assistant");
    let page = || teacher.get("/teach/students/1?assignment=week");
    let adjust = |staff: &crate::rig::Client, more: &[(&str, &str)]| {
        let version = page().field("version");
        let usual = [
            ("assignment", "week"),
            ("problem", "sum"),
            ("reason", "Neat"),
            ("version", &version),
        ];
        staff.post("/teach/students/1", &[more, &usual].concat())
    };
    adjust(&assistant, &[("change", "1,5")]).is(303);
    assert_eq!(page().field("change"), "");
    adjust(&teacher, &[("points", "10"), ("change", "1.5")]).is(400);
    adjust(&teacher, &[("points", "1,500")])
        .is(400)
        .shows("thousands or decimals");
    adjust(&teacher, &[("points", "40")])
        .is(400)
        .shows("I mean more than 10");
    assert_eq!(teacher.totals("week"), ["student 1.5"]);
    adjust(&teacher, &[("points", "40"), ("sure", "on")]).is(303);
    adjust(&assistant, &[("points", "3")]).is(403);
    adjust(&assistant, &[("remove", "on")]).is(403);
    assert_eq!(teacher.totals("week"), ["student 40.0"]);
}

#[test]
fn a_roster_keeps_leading_zeros_and_a_corrected_name() {
    let site = Site::with_sum();
    let teacher = site.instructor();
    teacher.enrol("id,name,sis id,email\ns1,Studnet One,001001,one@example.edu\n");
    let corrected = [("full_name", "Student One"), ("role", "student")];
    teacher.post("/teach/people/2", &corrected).is(303);
    teacher.enrol("id,name,sis id,email\ns1,Studnet One,1001,new@example.edu\n");
    teacher
        .get("/teach/gradebook/results.json")
        .shows("001001")
        .shows("Student One")
        .shows("new@example.edu");
    let renamed = teacher.upload("/teach/rosters", "class.csv", "id,name\ns1,Another Name\n");
    teacher.follow(renamed).shows("Student One → Another Name");
}

#[test]
fn exports_hold_the_opened_work_of_the_class_and_pairs_across_sections() {
    let later = assignment("sum", "opens = 2999-01-01T00:00:00Z").replace("Week 1", "Later");
    let site = Site::teaching(
        &[
            ("week.toml", &assignment("sum", "")),
            ("later.toml", &later),
        ],
        &[],
    );
    let [one, two, other, _leaver] =
        ["one", "two", "other", "leaver"].map(|name| site.student(name));
    let teacher = site.instructor();
    let assistant = site.member("assistant", "assistant");
    teacher.enrol("id,section\none,A\ntwo,B\nother,B\nleaver,A\n");
    teacher
        .post(
            "/teach/people/6",
            &[("role", "assistant"), ("assists", "A")],
        )
        .is(303);
    teacher
        .post("/teach/people/4/access", &[("disabled", "true")])
        .is(303);
    let copied = "fn sum(a: i64, b: i64) -> i64 {
        let mut digits = Vec::new();
        let (mut left, mut right, mut carry) = (a, b, 0);
        while left > 0 || right > 0 || carry > 0 {
            let column = left % 10 + right % 10 + carry;
            digits.push(column % 10);
            carry = column / 10;
            left /= 10;
            right /= 10;
        }
        let mut total = 0;
        for digit in digits.iter().rev() {
            total = total * 10 + digit;
        }
        total
    }";
    for (student, source) in [(&one, copied), (&two, copied), (&other, RIGHT)] {
        student.judged("sum", source);
    }
    teacher
        .get("/teach/gradebook")
        .shows("1 disabled account")
        .words()
        .shows("Total of 10");
    teacher
        .get("/teach/gradebook/term.csv")
        .hides("Later")
        .hides("leaver");
    teacher
        .get("/teach/gradebook/term.csv?assignment=week&section=B")
        .shows("two,10,10")
        .hides("one");
    let pairs = "/teach/gradebook/similarity.csv?assignment=week&section=A";
    teacher.get(pairs).shows("sum,one,two");
    assistant
        .get(pairs)
        .shows("sum,one,a student of another section")
        .hides("two");
}
