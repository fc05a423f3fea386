//! A whole term: assignments, exams, grades that move, and people.

mod browser;
mod exams;
mod grades;
mod people;
mod publishing;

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
