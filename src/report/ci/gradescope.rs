//! Gradescope's `results.json`: a test for each problem, and one for each named `#[test]`.

use serde_json::json;

use super::sheet::{Item, Sheet};
use crate::problem::Verdict;
use crate::report::human;
use crate::report::json;
use crate::report::terminal::inert_line;

/// Gradescope has no way to say "no score", so the text and `extra_data` say it.
pub const NOT_A_GRADE: &str = "The autograder failed, so this score is not your grade. Tell your instructor, who can run it again.";

/// The results of a run that judged nothing.
pub fn failure(why: &str) -> String {
    json::render(&json!({
        "score": 0,
        "output": format!("{NOT_A_GRADE}\n{}", super::sheet::plain(why)),
        "output_format": "text",
        "extra_data": { "ungraded": true },
    }))
}

/// The tests that have names. They carry no points, as the problem's own entry has those.
fn named_tests(item: &Item) -> impl Iterator<Item = serde_json::Value> {
    let tests = item.report.iter().flat_map(|report| &report.tests);
    tests.filter(|test| test.named && test.verdict != Verdict::Skipped).map(|test| {
json!({
    "name": inert_line(&format!("{}: {}", item.problem, test.name)),
    "status": if test.has_failed() { "failed" } else { "passed" },
    "output": if test.has_failed() { human::failure_as_text(test) } else { String::new() },
    "output_format": "text",
    "visibility": "visible",
})
})
}

pub fn render(sheet: &Sheet) -> String {
    let test = |item: &Item| {
        let mut test = json!({
            "name": inert_line(&item.problem),
            "status": if item.is_accepted() { "passed" } else { "failed" },
            "output": item.as_text(),
            "output_format": "text",
            "visibility": "visible",
        });
        if let Some(score) = item.score {
            (test["score"], test["max_score"]) = (score.into(), item.max_score.into());
        }
        test
    };
    let headline = if sheet.score.is_some() {
        sheet.headline()
    } else {
        NOT_A_GRADE.to_owned()
    };
    json::render(&json!({
        "score": crate::problem::rounded(sheet.problems.iter().filter_map(|item| item.score).sum()),
        "output": format!("{headline}\n{}", sheet.notes_as_text()),
        // The default here is HTML, which a file's name could write.
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": { "ungraded": sheet.score.is_none() },
        "tests": sheet.problems.iter().flat_map(|item| std::iter::once(test(item)).chain(named_tests(item))).collect::<Vec<_>>(),
    }))
}
