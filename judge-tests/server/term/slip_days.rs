//! Slip days, and the pages that tell a student where they stand.

use serde_json::json;

use super::in_hours;
use crate::rig::{Client, RIGHT, Reply, SUM, Site, assignment};
use crate::support::{Workspace, repository};

fn spend(student: &Client, assignment: &str, days: i32) -> Reply {
    student.post_json(
        &format!("/api/v1/assignments/{assignment}/slip-days"),
        json!({ "days": days }),
    )
}

fn late_week(title: &str, more: &str) -> String {
    let keys = format!(
        "due = {}\n{more}\nlate = {{ percent-per-day = 20, slip-days = 2 }}",
        in_hours(-30)
    );
    assignment("sum", &keys).replace("Week 1", title)
}

#[test]
fn a_slip_day_wins_back_a_penalty_within_both_limits_and_can_be_returned() {
    let closing = late_week("Closing", &format!("closes = {}", in_hours(-20)));
    let files = [
        ("one.toml", late_week("One", "")),
        ("two.toml", late_week("Two", "")),
        ("closing.toml", closing),
    ];
    let site = Site::teaching(
        &Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_str()))),
        &[],
    );
    let student = site.student("student");
    let teacher = site.instructor();
    let assistant = site.member("assistant", "assistant");
    spend(&student, "one", 1)
        .is(403)
        .shows("that many slip days left");
    site.admin(&["slip-days", "3"]).exits(0);
    student
        .get("/problems/sum")
        .shows("It can earn 6 of 10 points");
    student.judged("sum", RIGHT);
    student
        .get("/assignments/one")
        .shows("3 slip days left")
        .shows("wins back 2 of");

    spend(&student, "one", 0).is(400);
    spend(&student, "one", 3).is(403).shows("no more than 2");
    assert_eq!(spend(&student, "one", 2).is(200).json()["points"], 10.0);
    spend(&student, "closing", 2).is(403);
    // Of several at once, only the one day that is left is spent.
    let statuses = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| spend(&student, "two", 1).status))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 1);
    teacher
        .get("/teach/gradebook")
        .words()
        .shows("10 2 slip days 8 1 slip day late");

    assistant
        .carry_out("/teach/students/1/slip-days", &[("assignment", "one")])
        .shows("2 of 3 spent");
    assert_eq!(teacher.totals("one"), ["student 8.0"]);
    teacher
        .get("/teach/gradebook")
        .words()
        .shows("8 1 slip day late 8 1 slip day late");
    student
        .get("/assignments/one")
        .words()
        .shows("Your slip days changed 10 8");
    spend(&student, "closing", 1).is(200);
    student
        .get("/assignments/closing")
        .shows("0 slip days left");
    site.admin(&["slip-days", "9"]).exits(0);
    spend(&student, "closing", 1)
        .is(403)
        .shows("after the closing time");
}

#[test]
fn a_team_spends_its_slip_days_together() {
    let site = Site::teaching(
        &[
            ("one.toml", &late_week("One", "")),
            ("two.toml", &late_week("Two", "")),
        ],
        &[],
    );
    let [first, second, other] = ["first", "second", "other"].map(|name| site.student(name));
    let teacher = site.instructor();
    teacher.post("/teach/slip-days", &[("days", "2")]).is(303);
    spend(&second, "two", 1).is(200);
    teacher.enrol("id,group\nfirst,Red\nsecond,red\nother,Blue\n");
    spend(&first, "one", 2)
        .is(403)
        .shows("second does not have");
    first.post("/assignments/one/slip-days", &[]).is(303);
    let spent =
        || [&first, &second, &other].map(|it| it.sitting("one")["slip_days"]["spent"].take());
    assert_eq!(spent(), [1, 1, 0]);
    teacher.carry_out("/teach/students/2/slip-days", &[("assignment", "one")]);
    assert_eq!(spent(), [0, 0, 0]);
}

#[test]
fn home_leads_with_what_is_due_next_and_then_has_the_course_in_order() {
    let site = Site::start(Workspace::new(), &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    teacher.publish(
        "sum.toml",
        format!("practice = true\ntags = ['arithmetic']\n{SUM}"),
    );
    for (file, title, problem, hours) in [
        ("a.toml", "Far", "stone-game", 90),
        ("b.toml", "Near", "divisor-game", 9),
    ] {
        teacher.publish(
            file,
            assignment(problem, &format!("due = {}", in_hours(hours))).replace("Week 1", title),
        );
    }
    let course: toml::Table = std::fs::read_to_string(repository("problems/assignment.toml"))
        .unwrap()
        .parse()
        .unwrap();
    let ids = Vec::from_iter(
        course["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["problem"].as_str().unwrap()),
    );
    let mut wanted = Vec::from(
        [
            "Next up",
            ">Near<",
            ">Far<",
            "/problems/sum\"",
            "Rust by Games",
        ]
        .map(str::to_owned),
    );
    wanted.extend(ids.iter().map(|id| format!("/problems/{id}\"")));
    let home = student.get("/").text;
    assert!(
        wanted
            .iter()
            .map(|words| home.find(words).unwrap())
            .is_sorted()
    );

    student
        .get("/?find=games")
        .shows(ids[0])
        .hides("/problems/sum\"");
    student
        .get("/?tag=arithmetic")
        .shows("/problems/sum\"")
        .hides(ids[0]);
    student.judged("sum", RIGHT);
    student
        .get("/?solved=yes")
        .shows("/problems/sum\"")
        .hides(ids[0]);
    student
        .get("/?difficulty=hard&solved=yes")
        .shows("No open problem matches");

    let right = "pub fn divisor_game(n: i32) -> bool { n % 2 == 0 }";
    teacher.publish(
        "b.toml",
        format!(
            "{}[[problems]]\nproblem = 'stone-game'\npoints = 1",
            assignment("divisor-game", "")
        ),
    );
    let id = student.submit("divisor-game", right);
    student.report(id);
    student
        .get(&format!("/submissions/{id}?panel"))
        .shows("Next: <a href=\"/problems/stone-game\"");
    let lost = student.send(
        "GET",
        "/problems/nope",
        &[("referer", &format!("{}/submissions?x=1", site.url))],
        b"",
    );
    lost.is(404)
        .shows("href=\"/submissions?x=1\">Go back")
        .hides("`");
}
