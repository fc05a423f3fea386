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

/// An item's score and its maximum as whole numbers. Rounding never turns part of the points into
/// all of them.
fn whole(item: &Item) -> [u64; 2] {
    let score = item.score.unwrap_or(0.0);
    let most = item.max_score.round() as u64;
    [
        if score < item.max_score {
            (score.round() as u64).min(most.saturating_sub(1))
        } else {
            most
        },
        most,
    ]
}

/// `variable` looks up the environment.
pub fn render(sheet: &Sheet, variable: impl Fn(&str) -> Option<String>, now: Timestamp) -> String {
    let test = |item: &Item| {
        let [score, most] = whole(item);
        json!({
            "test-name": inert_line(&item.problem),
            "passed": item.is_accepted(),
            "score": score,
            "max-score": most,
            "output": item.as_text(),
        })
    };
    let mut result = json!({ "schema": "classroom50/result/v1" });
    for (field, name) in PASSED_IN {
        result[field] = inert_line(&variable(name).unwrap_or_default()).into();
    }
    let sum = |part: usize| {
        sheet
            .problems
            .iter()
            .map(|item| whole(item)[part])
            .sum::<u64>()
    };
    result["datetime"] = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into();
    (result["score"], result["max-score"]) = (sum(0).into(), sum(1).into());
    result["tests"] = sheet.problems.iter().map(test).collect();
    json::render(&result)
}
