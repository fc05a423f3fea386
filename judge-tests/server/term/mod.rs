//! A whole term: assignments, exams, grades that move, and people.

mod agreement;
mod browser;
mod corrections;
mod exams;
mod grades;
mod marking;
mod marking_in_browser;
mod marks;
mod model;
mod more_time;
mod people;
mod publishing;
mod slip_days;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::rig::{Client, Reply};

/// A time for an assignment file, some hours from now.
fn in_hours(hours: i64) -> String {
    format!(
        "{:.0}",
        Timestamp::now() + SignedDuration::from_hours(hours)
    )
}

/// A version of the problem for which the usual solutions do not compile, and a solution to it.
const THREE_NUMBERS: &str = r#"format = 1
title = "Sum"
statement = "Return $a + b + c$."
signature = "fn sum(a: i64, b: i64, c: i64) -> i64"
limits.time = "20s"
reference.source = "fn sum(a: i64, b: i64, c: i64) -> i64 { a + b + c }"
examples = [{ input = { a = 3, b = 4, c = 5 } }]
tests = [{ input = { a = 918273640, b = 1, c = 2 } }]
"#;
const ADDS_THREE: &str = "fn sum(a: i64, b: i64, c: i64) -> i64 { a + b + c }";

impl Client {
    /// Each student's total on an assignment, as "name total".
    #[track_caller]
    fn totals(&self, assignment: &str) -> Vec<String> {
        let path = format!("/api/v1/assignments/{assignment}/grades");
        let grades = self.get(&path).is(200).json();
        let total = |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["total"]);
        grades["students"]
            .as_array()
            .unwrap()
            .iter()
            .map(total)
            .collect()
    }

    /// The API's account of one assignment, which is null if the user may not know of it.
    #[track_caller]
    fn sitting(&self, id: &str) -> Value {
        let all = self.get("/api/v1/assignments").is(200).json();
        let found = all.as_array().unwrap().iter().find(|it| it["id"] == id);
        found.cloned().unwrap_or_default()
    }

    #[track_caller]
    fn assignment_ids(&self) -> Vec<String> {
        let all = self.get("/api/v1/assignments").is(200).json();
        let id = |it: &Value| it["id"].as_str().unwrap().to_owned();
        all.as_array().unwrap().iter().map(id).collect()
    }
}

impl Reply {
    /// The words of the page, without its markup and with single spaces.
    fn words(mut self) -> Self {
        let pieces = self
            .text
            .split('<')
            .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
        let words: Vec<&str> = pieces.flat_map(str::split_whitespace).collect();
        self.text = words.join(" ");
        self
    }
}
