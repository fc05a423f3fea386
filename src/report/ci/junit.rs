//! JUnit XML, as GitLab and Jenkins read it: a suite for each problem, and a case for each test.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite, XmlString};

use super::sheet::{Item, Sheet, plain};
use crate::problem::Verdict;
use crate::report::{TestReport, human};

/// XML forbids these two besides the control characters, even when escaped.
fn xml(text: &str) -> XmlString {
    XmlString::new(
        plain(text)
            .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
            .replace('\t', "    "),
    )
}

fn unsuccessful(kind: NonSuccessKind, message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(xml(&message.replace(' ', "-")))
        .set_message(xml(message))
        .set_description(xml(description));
    status
}

pub fn render(sheet: &Sheet) -> String {
    let mut document = quick_junit::Report::new(xml(&sheet.title));
    document.add_test_suites(sheet.problems.iter().map(|item| suite(sheet, item)));
    document.to_string().unwrap_or_default()
}

fn suite(sheet: &Sheet, item: &Item) -> TestSuite {
    // Jenkins splits a class name at its last dot.
    let class = [&sheet.title, &item.problem]
        .map(|part| part.replace('.', "_"))
        .join(".");
    let case = |name: &str, status: TestCaseStatus, time_ms: f64| {
        let mut case = TestCase::new(xml(name), status);
        case.set_classname(xml(&class))
            .set_time(Duration::try_from_secs_f64(time_ms / 1000.0).unwrap_or_default());
        case.extra
            .extend(item.file.iter().map(|file| ("file".into(), xml(file))));
        case
    };
    let whole = |kind| {
        unsuccessful(
            kind,
            &item.outcome(),
            &format!("{}\n{}", item.as_text(), sheet.notes_as_text()),
        )
    };
    let mut suite = TestSuite::new(xml(&item.problem));
    suite.add_properties(
        item.score
            .map(|score| ("score".to_owned(), human::points(score))),
    );
    suite.add_property(("max-score".to_owned(), human::points(item.max_score)));
    let Some(report) = &item.report else {
        suite.add_test_case(case("submission", whole(NonSuccessKind::Failure), 0.0));
        return suite;
    };
    if report.examples_only {
        suite.add_property(("examples-only", "true"));
    }
    if !human::advice(report).is_empty() {
        suite.set_system_out(xml(human::advice(report).trim()));
    }
    // The first failure carries the whole account, with the counterexample.
    let first = report
        .tests
        .iter()
        .position(|test| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped))
        .filter(|_| report.verdict != Verdict::RuleViolation);
    suite.add_test_cases(match report.verdict {
        Verdict::JudgeError => Some(case("judging", whole(NonSuccessKind::Error), 0.0)),
        Verdict::CompileError if report.is_untested() => {
            Some(case("compilation", whole(NonSuccessKind::Failure), 0.0))
        }
        Verdict::RuleViolation => Some(case("rules", whole(NonSuccessKind::Failure), 0.0)),
        Verdict::Accepted if !item.is_accepted() => {
            Some(case("stress test", whole(NonSuccessKind::Failure), 0.0))
        }
        _ => None,
    });
    suite.add_test_cases(report.tests.iter().enumerate().map(|(at, test)| {
        case(
            &test.name,
            if first == Some(at) {
                whole(NonSuccessKind::Failure)
            } else {
                status(test)
            },
            test.time_ms,
        )
    }));
    suite
}

fn status(test: &TestReport) -> TestCaseStatus {
    match test.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        verdict => unsuccessful(
            NonSuccessKind::Failure,
            &human::words(verdict),
            &human::failure_as_text(test),
        ),
    }
}
