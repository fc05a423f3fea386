//! One student's result on one problem.

use jiff::Timestamp;
use rjudge_base::shorten;
use rjudge_engine::report::{Report, human};
use rjudge_problem::Verdict;
use serde::{Deserialize, Serialize};

use super::adjustment::{Adjusted, Adjustment};
use super::assignment::Task;
use super::candidate::{Candidate, Outcome};
use super::failed_tests::FailedTests;
use super::note::Note;
use super::obstacle::Obstacle;
use super::points::{PENDING, Points, UNMARKED, shown};
use super::rubric::{ItemMark, RubricItem, RubricScore};
use super::schedule::Lateness;

/// A whole class's failures are held at once, so each keeps only its start.
const MAX_SAMPLE_CHARS: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub problem: String,
    pub status: Status,
    /// The points after any penalty, rubric and adjustment, or `None` when ungraded or unmarked.
    pub points: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The BLAKE3 hash of the source and its modules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<Lateness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<Box<Judged>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjusted: Option<Box<Adjusted>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<Box<Marked>>,
    /// Why the judge gave no points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Whether it is ungraded only until the server has judged it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Graded,
    /// No file was matched to the problem.
    Missing,
    /// The judge failed, which says nothing of the student's work.
    Ungraded,
}

/// The marks on a problem's rubric.
#[derive(Serialize, Deserialize)]
pub struct Marked {
    pub items: Vec<ItemMark>,
    /// Their sum, after any late penalty.
    pub points: Points,
    /// Whether work was handed in, and an item has no mark.
    pub unmarked: bool,
    /// The points that the judge gave, after lateness.
    pub before: Option<Points>,
    /// The hash of the source when the marks were first given.
    pub source_hash: Option<String>,
}

/// What is kept of a report.
#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    /// The points before any penalty.
    pub earned: Points,
    /// This is `None` where the report was not read, as for the server's gradebooks.
    #[serde(flatten)]
    pub tests: Option<TestSummary>,
}

#[derive(Serialize, Deserialize)]
pub struct TestSummary {
    pub passed: usize,
    pub total: usize,
    pub failed: FailedTests,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
}

/// A counterexample, else a failed example, else the compiler's first error.
#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    pub input: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub reason: String,
    /// Whether `reason` says no more than `expected` and `actual` do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restates_answers: bool,
    /// The compiler's code for its error, such as `E0308`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl Mark {
    pub fn missing(task: &Task) -> Self {
        Self {
            problem: task.problem.id().to_owned(),
            status: Status::Missing,
            points: Some(Points::ZERO),
            file: None,
            source_hash: None,
            submitted_at: None,
            late: None,
            judged: None,
            adjusted: None,
            marked: None,
            fault: None,
            pending: false,
        }
    }

    pub fn ungraded(task: &Task, fault: &str) -> Self {
        Self {
            status: Status::Ungraded,
            points: None,
            fault: Some(fault.to_owned()),
            ..Self::missing(task)
        }
    }

    pub fn pending(task: &Task, why: &str) -> Self {
        Self {
            pending: true,
            ..Self::ungraded(task, why)
        }
    }

    /// Writes the points, or the word that stands for them.
    pub fn shown_points(&self) -> String {
        if self.pending {
            PENDING.to_owned()
        } else if self.is_unmarked() {
            UNMARKED.to_owned()
        } else {
            shown(self.points)
        }
    }

    /// Makes a mark that tells the verdict and the points, but nothing about the tests.
    pub fn of_outcome(task: &Task, outcome: Outcome, late: Option<Lateness>) -> Self {
        let candidate = Candidate {
            outcome: Some(outcome),
            late,
        };
        let judged = Judged {
            verdict: outcome.verdict,
            earned: task.points.times(outcome.share),
            tests: None,
        };
        Self {
            status: Status::Graded,
            points: candidate.points(task.points),
            late,
            judged: Some(Box::new(judged)),
            ..Self::missing(task)
        }
    }

    /// The mark takes no data from a hidden test, whoever the report is for. An error of the judge
    /// gives an ungraded mark.
    pub fn graded(task: &Task, report: &Report, late: Option<Lateness>) -> Self {
        let Some(outcome) = Outcome::of(report) else {
            return Self::ungraded(task, &report.message);
        };
        let mut mark = Self::of_outcome(task, outcome, late);
        if let Some(judged) = &mut mark.judged {
            judged.tests = Some(TestSummary::of(report));
        }
        mark
    }

    /// Says so if `obstacle` may be why the work earns nothing.
    pub fn doubt(&self, obstacle: Option<Obstacle>) -> Option<Note> {
        let why = format!(
            "it earns nothing for {}, perhaps because {}",
            self.problem, obstacle?
        );
        let file = self.file.as_deref().unwrap_or("");
        (self.judged.as_ref()?.earned == Points::ZERO).then(|| Note::review(file, why))
    }

    /// Whether only a marker is missing for the points to be known.
    pub fn is_unmarked(&self) -> bool {
        let set = self.adjustment().and_then(|adjustment| adjustment.points);
        self.marked.as_ref().is_some_and(|marked| marked.unmarked)
            && set.or(self.judged_points()).is_some()
    }

    fn recount(&mut self) {
        let by_hand = self.marked.as_ref().map_or(Points::ZERO, |it| it.points);
        let adjustment = self.adjustment().cloned().unwrap_or_default();
        let points = adjustment.applied_to(self.judged_points(), by_hand);
        self.points = points.filter(|_| !self.is_unmarked());
    }

    /// Adds the `marks` on `rubric`, which were given to the source with the hash `given_to`. Returns
    /// what the marker should review.
    pub fn add_marks(
        &mut self,
        rubric: &[RubricItem],
        marks: &[ItemMark],
        given_to: Option<String>,
    ) -> Option<Note> {
        if rubric.is_empty() {
            return None;
        }
        let score = RubricScore::of(rubric, marks, self.late);
        let has_changed = !marks.is_empty() && given_to != self.source_hash;
        self.marked = Some(Box::new(Marked {
            items: marks.to_vec(),
            points: score.points,
            unmarked: score.lacks_a_mark && self.status != Status::Missing,
            before: self.judged_points(),
            source_hash: given_to,
        }));
        self.recount();
        has_changed.then(|| Self::changed_since_marking(&self.problem))
    }

    pub fn changed_since_marking(problem: &str) -> Note {
        Note::review(
            "",
            format!("other work on {problem} counts than was marked, and the marks still apply"),
        )
    }

    pub fn item_marks(&self) -> &[ItemMark] {
        self.marked.as_ref().map_or(&[], |marked| &marked.items)
    }

    /// Applies `adjustment`, which was made to the source with the hash `made_to`. Returns what
    /// the instructor should review.
    pub fn adjust(
        &mut self,
        adjustment: Adjustment,
        made_to: Option<String>,
        worth: Points,
    ) -> Vec<Note> {
        let has_changed = made_to != self.source_hash;
        self.adjusted = Some(Box::new(Adjusted {
            adjustment,
            before: self.judged_points(),
            source_hash: made_to,
        }));
        self.recount();
        let problem = &self.problem;
        let mut notes = Vec::new();
        if has_changed {
            let why = format!(
                "the work on {problem} has changed since its adjustment was made, which still applies"
            );
            notes.push(Note::review("", why));
        }
        if self.points.unwrap_or(Points::ZERO) > worth {
            let why = format!("the adjustment gives {problem} more than its {worth} points");
            notes.push(Note::review("", why));
        }
        notes
    }

    pub fn adjustment(&self) -> Option<&Adjustment> {
        self.adjusted.as_ref().map(|adjusted| &adjusted.adjustment)
    }

    /// The points after any penalty, as they were before any rubric or adjustment.
    pub fn judged_points(&self) -> Option<Points> {
        let before_marks = self.marked.as_ref().map_or(self.points, |it| it.before);
        self.adjusted.as_ref().map_or(before_marks, |it| it.before)
    }

    /// Says in a few words how it went, such as "wrong answer", "missing" or "ungraded".
    pub fn outcome(&self) -> String {
        match (&self.judged, self.status) {
            (Some(judged), _)
                if judged.verdict == Verdict::CompileError && judged.earned > Points::ZERO =>
            {
                human::TESTS_DO_NOT_COMPILE.to_owned()
            }
            (Some(judged), _) => human::words(judged.verdict),
            (None, Status::Missing) => "missing".to_owned(),
            (None, _) if self.pending => PENDING.to_owned(),
            (None, _) => shown(None),
        }
    }
}

impl TestSummary {
    fn of(report: &Report) -> Self {
        let failed = |hidden: bool| {
            let tests = (1..).zip(report.tests.iter().filter(|test| test.hidden == hidden));
            tests
                .filter(|(_, test)| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped))
                .map(|(number, _)| number)
                .collect()
        };
        Self {
            passed: report.passed,
            total: report.total,
            failed: FailedTests {
                examples: failed(false),
                hidden: failed(true),
            },
            sample: Sample::of(report),
        }
    }
}

impl Sample {
    fn of(report: &Report) -> Option<Self> {
        let short = |text: &str| shorten(text.trim_end(), MAX_SAMPLE_CHARS);
        if matches!(
            report.verdict,
            Verdict::CompileError | Verdict::RuleViolation
        ) {
            return Some(Self {
                reason: short(report.message.lines().next().unwrap_or("")),
                code: report.errors.first().and_then(|error| error.code.clone()),
                ..Self::default()
            });
        }
        let detail = match &report.counterexample {
            Some(found) => &found.detail,
            None => report
                .distinct_failures()
                .find(|test| !test.hidden)?
                .detail
                .as_ref()?,
        };
        Some(Self {
            input: Some(short(&detail.input)),
            expected: detail.expected.as_deref().map(short),
            actual: detail.actual.as_deref().map(short),
            reason: short(&detail.reason),
            restates_answers: detail.restates_answers,
            code: None,
        })
    }
}
