//! The class report and a student's feedback, as HTML that needs no other file.

use askama::Template;
use rjudge_base::counted;
use rjudge_engine::report::terminal::{inert, inert_line};
use rjudge_engine::report::{Report, ci, human};
use rjudge_problem::Verdict;
use rjudge_problem::submission::Source;

use super::exhibits::{Exhibits, ListingId, Similarity};
use super::insight::{self, Pattern};
use super::listing;
use crate::grading::results::{ProblemSummary, Results, RevealedTest, StudentResult};
use crate::grading::similarity::{Line, WorkId};
use crate::grading::{Mark, Note, Points, Status, StudentId, TaskId, TestName};

/// Rarer patterns than the first few are folded away.
const OPEN_PATTERNS: usize = 5;

#[derive(Template)]
#[template(path = "class.html")]
struct ClassPage<'a> {
    results: &'a Results,
    exhibits: &'a Exhibits,
    /// Each figure has its label.
    figures: Vec<(String, &'static str)>,
    bars: Vec<Bar>,
    problems: Vec<ProblemView<'a>>,
    to_review: Vec<(Option<&'a StudentId>, &'a Note)>,
    routine: Vec<(Option<&'a StudentId>, &'a Note)>,
}

struct Bar {
    label: String,
    count: usize,
    percent: usize,
}

struct ProblemView<'a> {
    summary: &'a ProblemSummary,
    accepted: usize,
    handed_in: usize,
    tests: Vec<TestView<'a>>,
    patterns: Vec<Pattern<'a>>,
}

/// A test that many students fail.
struct TestView<'a> {
    name: TestName,
    bar: Bar,
    revealed: Option<&'a RevealedTest>,
}

#[derive(Template)]
#[template(path = "feedback.html")]
struct FeedbackPage<'a> {
    results: &'a Results,
    result: &'a StudentResult,
    parts: Vec<FeedbackPart<'a>>,
}

/// What a feedback page says about one problem.
struct FeedbackPart<'a> {
    problem: &'a ProblemSummary,
    mark: &'a Mark,
    /// The report as plain text.
    account: Option<String>,
    /// The source as HTML.
    listing: Option<String>,
}

/// The solution that counted for a problem, and its report unless the judge failed.
pub struct CountedSolution {
    pub source: Source,
    pub report: Option<Report>,
}

impl ClassPage<'_> {
    fn listing(&self, student: usize, task: usize) -> Option<ListingId> {
        self.exhibits.counted(student, TaskId(task))
    }

    fn link(&self, student: usize, task: usize) -> Option<&str> {
        self.exhibits.link_to(student, TaskId(task))
    }

    fn similar_pairs(&self) -> usize {
        self.exhibits
            .similarities
            .iter()
            .map(|found| found.pairs.len())
            .sum()
    }
}

impl Similarity {
    /// Names the student or the team that handed in a solution.
    fn author(&self, work: &WorkId) -> String {
        inert_line(&self.authors[work.0].join(" + "))
    }
}

fn numbers(lines: &[Line]) -> String {
    let numbers: Vec<String> = lines.iter().map(|line| line.0.to_string()).collect();
    numbers.join(" ")
}

impl Mark {
    /// The CSS class that colours the mark.
    fn tone(&self) -> &'static str {
        match (self.status, &self.judged) {
            (Status::Ungraded, _) => "ungraded",
            (_, None) => "missing",
            (_, Some(judged)) if judged.verdict == Verdict::Accepted => "full",
            (_, Some(judged)) if judged.earned > Points::ZERO => "part",
            _ => "none",
        }
    }
}

impl StudentResult {
    fn needs_review(&self) -> bool {
        self.notes.iter().any(Note::needs_review)
    }
}

/// The number by which a cell is sorted. An ungraded one comes below every number.
fn rank(points: &Option<Points>) -> f64 {
    points.map_or(-1.0, f64::from)
}

fn percent(part: usize, whole: usize) -> usize {
    (100 * part).checked_div(whole).unwrap_or(0)
}

fn figures(results: &Results) -> Vec<(String, &'static str)> {
    let totals: Vec<f64> = insight::totals(results)
        .into_iter()
        .map(f64::from)
        .collect();
    let count = |is_one: fn(&StudentResult) -> bool| {
        results
            .students
            .iter()
            .filter(|it| is_one(it))
            .count()
            .to_string()
    };
    let mut figures = vec![(results.students.len().to_string(), "students")];
    if !totals.is_empty() {
        let median = (totals[(totals.len() - 1) / 2] + totals[totals.len() / 2]) / 2.0;
        let mean = totals.iter().sum::<f64>() / totals.len() as f64;
        figures.extend([
            (human::points(mean), "mean"),
            (human::points(median), "median"),
        ]);
    }
    figures.extend([
        (
            count(|it| it.marks.iter().all(|mark| mark.status == Status::Missing)),
            "with no solution",
        ),
        (
            count(|it| it.marks.iter().any(|mark| mark.late.is_some())),
            "late",
        ),
        (
            count(|it| it.total.is_none() && !it.is_unmarked()),
            "ungraded",
        ),
    ]);
    if results.problems.iter().any(|it| !it.rubric.is_empty()) {
        figures.push((count(StudentResult::is_unmarked), "unmarked"));
    }
    figures
}

fn bars(results: &Results) -> Vec<Bar> {
    let bins = insight::histogram(results);
    let tallest = bins.into_iter().max().unwrap_or(0);
    let bar = |(at, count): (usize, usize)| {
        let label = if at + 1 == bins.len() {
            "100%".to_owned()
        } else {
            format!("{}–{}%", 10 * at, 10 * at + 9)
        };
        Bar {
            label,
            count,
            percent: percent(count, tallest),
        }
    };
    bins.into_iter().enumerate().map(bar).collect()
}

fn problem_view(results: &Results, task: TaskId) -> ProblemView<'_> {
    let summary = &results.problems[task.0];
    let verdicts = || insight::judged(results, task).map(|(_, it)| it.verdict);
    let compiled = verdicts()
        .filter(|verdict| *verdict != Verdict::CompileError)
        .count();
    let test = |(name, count): (TestName, usize)| TestView {
        name,
        bar: Bar {
            label: format!("{count} of {compiled}"),
            count,
            percent: percent(count, compiled),
        },
        revealed: summary.revealed.iter().find(|it| it.test == name),
    };
    ProblemView {
        summary,
        accepted: verdicts()
            .filter(|verdict| *verdict == Verdict::Accepted)
            .count(),
        handed_in: verdicts().count(),
        tests: insight::most_failed(results, task)
            .into_iter()
            .map(test)
            .collect(),
        patterns: insight::patterns(results, task),
    }
}

/// Writes the instructor's report. Its style, its script and the sources are all in the one file.
///
/// A browser does not parse a source until it is asked for, so a large class opens quickly.
pub fn class_report(results: &Results, exhibits: &Exhibits) -> String {
    let (to_review, routine) = results
        .all_notes()
        .partition(|(_, note)| note.needs_review());
    let problems = (0..results.problems.len())
        .map(|task| problem_view(results, TaskId(task)))
        .collect();
    ClassPage {
        results,
        exhibits,
        figures: figures(results),
        bars: bars(results),
        problems,
        to_review,
        routine,
    }
    .to_string()
}

/// Writes one student's page. `shown` has a place for each problem. `results` gives only the title
/// and the problems, so nothing about a classmate can appear.
pub fn feedback(
    results: &Results,
    result: &StudentResult,
    shown: Vec<Option<CountedSolution>>,
) -> String {
    let mut parts = Vec::new();
    for ((problem, mark), shown) in results.problems.iter().zip(&result.marks).zip(shown) {
        let (source, report) = shown.map(|shown| (shown.source, shown.report)).unzip();
        let mut report = report.flatten();
        // The advice stands beside the source, and so is not repeated in the account.
        let advice = report
            .as_mut()
            .map(|report| std::mem::take(&mut report.advice));
        parts.push(FeedbackPart {
            problem,
            mark,
            account: report
                .map(|report| ci::account_as_text(&report, problem.judged_points().into())),
            listing: source.map(|source| listing::html(&source, &advice.unwrap_or_default())),
        });
    }
    FeedbackPage {
        results,
        result,
        parts,
    }
    .to_string()
}
