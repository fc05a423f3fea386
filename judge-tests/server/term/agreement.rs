//! `grade`, `check` and the server give one class the same grades and the same doubts.

use jiff::SignedDuration;

use super::in_hours;
use crate::rig::{RIGHT, SUM, Site, WRONG, assignment};

const NEEDS_A_CRATE: &str = "use itertools::Itertools;\nfn sum(a: i64, b: i64) -> i64 { [a, b].into_iter().sum1().unwrap() }";

/// Each student's id, name, solution, how many hours after the due time it comes, and its points.
const CLASS: [(&str, &str, &str, i64, f64); 6] = [
    ("0042", "Padded Number", RIGHT, 30, 10.0),
    ("s2", "Turned Name", RIGHT, 30, 10.0),
    ("s3", "No Extension", RIGHT, 30, 6.0),
    ("s4", "Extra Time", RIGHT, 31, 8.0),
    ("s5", "Wrong Answer", WRONG, 31, 0.0),
    ("s6", "Missing Crate", NEEDS_A_CRATE, 31, 0.0),
];

#[test]
fn grade_check_and_the_server_agree_on_one_class() {
    let due = in_hours(0);
    let keys = format!(
        "due = {due}\nlate.percent-per-day = 20\nextra-time.S4 = '12h'\n\
         extensions = {{ 42 = '2d', 'Name, Turned' = '2d' }}"
    );
    let week = assignment("sum.toml", &keys);
    let site = Site::teaching(&[("sum.toml", SUM), ("week.toml", &week)], &[]);
    let workspace = &site.workspace;
    let students = CLASS.map(|(id, ..)| site.token_holder(id, "student"));
    let teacher = site.instructor();
    let handed_in =
        |hours: i64| due.parse::<jiff::Timestamp>().unwrap() + SignedDuration::from_hours(hours);
    let rows = CLASS.map(|(id, name, _, hours, _)| format!("{id},{name},{}\n", handed_in(hours)));
    let roster = format!("id,name,submitted\n{}", rows.concat());
    teacher.enrol(&roster);
    workspace.write("roster.csv", roster);

    let mut passed = 0;
    for ((id, name, source, hours, points), student) in CLASS.into_iter().zip(&students) {
        site.pass_minutes((hours - std::mem::replace(&mut passed, hours)) * 60);
        student.judged("sum", source);
        assert_eq!(
            student.sitting("week")["points"],
            points,
            "{id} on the server"
        );

        let metadata = serde_json::json!({ "created_at": handed_in(hours).to_string(), "users": [{ "name": name, "sid": id }] });
        workspace
            .write(&format!("class/{id}/sum.rs"), source)
            .write("metadata.json", metadata.to_string());
        let command = format!(
            "check course/week.toml class/{id} --gradescope-metadata metadata.json --format=json"
        );
        let checked =
            crate::support::Run::of(&mut workspace.command(&Vec::from_iter(command.split(' '))));
        assert_eq!(checked.json()["score"], points, "{id} in check");
        assert_eq!(
            checked.stdout.contains("perhaps because"),
            source == NEEDS_A_CRATE
        );
    }

    let command = "grade course/week.toml class --roster roster.csv --out grades";
    crate::support::Run::of(&mut workspace.command(&Vec::from_iter(command.split(' '))));
    let summary = |results: serde_json::Value| {
        let one = |it: &serde_json::Value| {
            (
                it["student"]["id"].clone(),
                it["total"].clone(),
                it["notes"]
                    .to_string()
                    .contains("perhaps because it imports a crate"),
            )
        };
        Vec::from_iter(results["students"].as_array().unwrap().iter().map(one))
    };
    let expected =
        CLASS.map(|(id, _, source, _, points)| (id.into(), points.into(), source == NEEDS_A_CRATE));
    assert_eq!(
        summary(serde_json::from_str(&workspace.read("grades/results.json")).unwrap()),
        expected
    );
    assert_eq!(
        summary(
            teacher
                .get("/teach/gradebook/results.json?assignment=week")
                .json()
        ),
        expected
    );
}
