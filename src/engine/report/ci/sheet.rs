//! One student's results on one or more problems.

use rjudge_problem::{Verdict, rounded};
use serde::Serialize;

use crate::report::human;
use crate::report::model::{FORMAT, Report};
use crate::report::terminal::{BAD, FAINT, STRONG, inert, inert_line, paint, table};

/// One student's results on one or more problems. It serialises to the JSON that `rjudge check` prints.
#[derive(Serialize)]
pub struct Sheet {
    format: u32,
    pub(super) title: String,
    /// `None` while any problem is ungraded.
    pub(super) score: Option<f64>,
    pub(super) max_score: f64,
    pub(super) problems: Vec<Item>,
    /// Files that were skipped, and decisions that were taken.
    pub(super) notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Item {
    pub problem: String,
    /// The points after any penalty. It is `None` when the judge failed.
    pub score: Option<f64>,
    pub max_score: f64,
    /// The solution's path from the current folder.
    pub file: Option<String>,
    /// What the report does not say: that the work is late, or what to hand in.
    pub remark: Option<String>,
    /// `None` when nothing was handed in.
    pub report: Option<Report>,
}

/// The part of its problem's points that a report earned, from 0 to 1.
pub fn share(report: &Report) -> f64 {
    if report.max_score > 0.0 {
        report.score / report.max_score
    } else {
        f64::from(report.verdict == Verdict::Accepted)
    }
}

/// `text` without colours, and with nothing that could act on a CI runner.
pub(super) fn plain(text: &str) -> String {
    inert(&anstream::adapter::strip_str(text).to_string())
}

impl Sheet {
    pub fn new(title: &str, problems: Vec<Item>, notes: Vec<String>) -> Self {
        Self {
            format: FORMAT,
            title: title.to_owned(),
            score: problems
                .iter()
                .map(|item| item.score)
                .sum::<Option<f64>>()
                .map(rounded),
            max_score: rounded(problems.iter().map(|item| item.max_score).sum()),
            problems,
            notes,
        }
    }

    /// A sheet for one solution, with its problem's own points.
    pub fn single(report: Report, file: &str) -> Self {
        let item = Item {
            problem: report.problem.clone(),
            score: (report.verdict != Verdict::JudgeError).then_some(report.score),
            max_score: report.max_score,
            file: Some(file.to_owned()),
            remark: None,
            report: Some(report),
        };
        Self::new(&item.problem.clone(), vec![item], Vec::new())
    }

    pub fn score(&self) -> Option<f64> {
        self.score
    }

    /// Why the first problem that is ungraded is so.
    pub fn fault(&self) -> Option<&str> {
        let ungraded = self.problems.iter().find(|item| item.score.is_none())?;
        Some(&ungraded.report.as_ref()?.message)
    }

    /// The title and the score, as in "Week 1: 7.5/10".
    pub(super) fn headline(&self) -> String {
        let mut reports = self.problems.iter().filter_map(|item| item.report.as_ref());
        let scope = if reports.any(|report| report.examples_only) {
            " on the examples; the hidden tests were not run"
        } else {
            ""
        };
        format!(
            "{}: {}{scope}",
            inert_line(&self.title),
            out_of(self.score, self.max_score)
        )
    }

    pub(super) fn notes_as_text(&self) -> String {
        self.notes
            .iter()
            .map(|note| format!("note: {}\n", inert_line(note)))
            .collect()
    }

    /// For a terminal: what went wrong with each problem, then the scores.
    pub fn human(&self) -> String {
        let troubled = self.problems.iter().filter(|item| item.needs_reading());
        let row = |item: &Item| {
            let outcome = match &item.report {
                Some(report) => human::painted(report.verdict, &item.outcome()),
                None => paint(BAD, item.outcome()),
            };
            vec![
                inert_line(&item.problem),
                out_of(item.score, item.max_score),
                outcome,
                paint(FAINT, inert_line(&item.file_and_remark())),
            ]
        };
        let parts = troubled
            .filter_map(|item| Some(account(item.report.as_ref()?, item.max_score)))
            .chain([
                self.notes_as_text(),
                table(&self.problems.iter().map(row).collect::<Vec<_>>()),
                paint(STRONG, self.headline()) + "\n",
            ]);
        parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

pub(super) fn out_of(score: Option<f64>, most: f64) -> String {
    score.map_or_else(
        || "ungraded".to_owned(),
        |score| format!("{}/{}", human::points(score), human::points(most)),
    )
}

/// The score is out of `points`, the problem's worth in an assignment. A problem with groups keeps
/// its own scale, so that their points add up.
fn account(report: &Report, points: f64) -> String {
    let scaled = report.groups.is_empty().then(|| Report {
        score: share(report) * points,
        max_score: points,
        ..report.clone()
    });
    human::verdict(scaled.as_ref().unwrap_or(report)) + &human::findings(report)
}

/// All that a report tells its reader, as plain text.
pub fn account_as_text(report: &Report, points: f64) -> String {
    plain(&account(report, points))
}

impl Item {
    /// Whether its report says more than that all is well.
    pub(super) fn needs_reading(&self) -> bool {
        self.report
            .as_ref()
            .is_some_and(|report| !self.is_accepted() || !human::advice(report).is_empty())
    }

    /// A stress test can find a failing input although every test passed.
    pub(super) fn is_accepted(&self) -> bool {
        self.report
            .as_ref()
            .is_some_and(|it| it.verdict == Verdict::Accepted && it.counterexample.is_none())
    }

    pub(super) fn outcome(&self) -> String {
        match &self.report {
            Some(report) if report.examples_only && self.is_accepted() => {
                human::EXAMPLES_PASS.to_owned()
            }
            Some(report) => match &report.counterexample {
                Some(found) if report.verdict == Verdict::Accepted => human::words(found.verdict),
                _ => human::result_words(report),
            },
            None => "missing".to_owned(),
        }
    }

    pub(super) fn file_and_remark(&self) -> String {
        let parts = self.file.iter().chain(&self.remark);
        parts.map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn as_text(&self) -> String {
        let remark = self.remark.iter().map(|remark| inert_line(remark) + "\n");
        self.report
            .iter()
            .map(|report| account_as_text(report, self.max_score))
            .chain(remark)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
