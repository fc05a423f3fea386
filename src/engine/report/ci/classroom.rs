//! Classroom 50's `result.json`: a test for each problem, in whole points.

use jiff::Timestamp;
use serde_json::json;

use super::sheet::{Item, Sheet};
use crate::report::json;
use crate::report::terminal::inert_line;

/// The fields that the platform passes in, and the variables that hold them.
const PASSED_IN: [(&str, &str); 6] = [
    ("classroom", "CLASSROOM"),
    ("assignment", "ASSIGNMENT"),
    ("submission", "SUBMISSION_TAG"),
    ("commit", "COMMIT_URL"),
    ("release", "RELEASE_URL"),
    ("review", "REVIEW_URL"),
];

fn whole_max_score(item: &Item) -> u64 {
    item.max_score.round() as u64
}

/// Rounding never turns part of the points into all of them.
fn whole_score(item: &Item) -> u64 {
    let score = item.score.unwrap_or(0.0);
    let most = whole_max_score(item);
    if score < item.max_score {
        (score.round() as u64).min(most.saturating_sub(1))
    } else {
        most
    }
}

/// `variable` looks up the environment.
pub fn render(sheet: &Sheet, variable: impl Fn(&str) -> Option<String>, now: Timestamp) -> String {
    let test = |item: &Item| {
        json!({
            "test-name": inert_line(&item.problem),
            "passed": item.is_accepted(),
            "score": whole_score(item),
            "max-score": whole_max_score(item),
            "output": item.as_text(),
        })
    };
    let mut result = json!({ "schema": "classroom50/result/v1" });
    for (field, name) in PASSED_IN {
        result[field] = inert_line(&variable(name).unwrap_or_default()).into();
    }
    let sum = |points: fn(&Item) -> u64| sheet.problems.iter().map(points).sum::<u64>();
    result["datetime"] = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into();
    result["score"] = sum(whole_score).into();
    result["max-score"] = sum(whole_max_score).into();
    result["tests"] = sheet.problems.iter().map(test).collect();
    json::render(&result)
}
