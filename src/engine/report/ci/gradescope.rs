//! Gradescope's `results.json`: a test for each problem, and one for each named `#[test]`.

use rjudge_problem::{Verdict, rounded};
use serde_json::json;

use super::sheet::{Item, Sheet, plain};
use crate::report::terminal::inert_line;
use crate::report::{human, json};

/// Gradescope has no way to say "no score", so the text and `extra_data` say it.
const NOT_A_GRADE: &str = "The autograder failed, so this score is not your grade. \
                           Tell your instructor, who can run it again.";

/// The results of a run that judged nothing.
pub fn failure(why: &str) -> String {
    json::render(&json!({
        "score": 0,
        "output": format!("{NOT_A_GRADE}\n{}", plain(why)),
        "output_format": "text",
        "extra_data": { "ungraded": true },
    }))
}

fn entry(name: &str, has_passed: bool, output: &str) -> serde_json::Value {
    json!({
        "name": inert_line(name),
        "status": if has_passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    })
}

/// The problem's own entry, which has the points, and one for each of its tests that has a name.
fn entries(item: &Item) -> Vec<serde_json::Value> {
    let mut own = entry(&item.problem, item.is_accepted(), &item.as_text());
    if let Some(score) = item.score {
        own["score"] = score.into();
        own["max_score"] = item.max_score.into();
    }
    let mut entries = vec![own];
    let tests = item.report.iter().flat_map(|report| &report.tests);
    for test in tests.filter(|test| test.named && test.verdict != Verdict::Skipped) {
        let name = format!("{}: {}", item.problem, test.name);
        let output = if test.has_failed() {
            human::failure_as_text(test)
        } else {
            String::new()
        };
        entries.push(entry(&name, !test.has_failed(), &output));
    }
    entries
}

pub fn render(sheet: &Sheet) -> String {
    let headline = if sheet.score.is_some() {
        sheet.headline()
    } else {
        NOT_A_GRADE.to_owned()
    };
    json::render(&json!({
        "score": rounded(sheet.problems.iter().filter_map(|item| item.score).sum()),
        "output": format!("{headline}\n{}", sheet.notes_as_text()),
        // The default here is HTML, which a file's name could write.
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": { "ungraded": sheet.score.is_none() },
        "tests": sheet.problems.iter().flat_map(entries).collect::<Vec<_>>(),
    }))
}
