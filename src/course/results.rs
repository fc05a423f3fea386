//! A class's grades in memory, and as `results.json`. Every export and the class report are made from this alone.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::schedule::Lateness;
use super::{Assignment, Points, Student, StudentId, Task};
use crate::base::shorten;
use crate::problem::{ProblemError, Verdict};
use crate::report::{Detail, Report};

/// The version of `results.json`.
pub const FORMAT: u32 = 1;
/// A whole class's failures are held at once, so each keeps only its start.
const MAX_SAMPLE_CHARS: usize = 400;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub title: String,
    /// The version of rjudge.
    pub judge: String,
    /// The compiler's version, unless the judge could not start.
    pub toolchain: Option<String>,
    pub problems: Vec<ProblemSummary>,
    pub students: Vec<StudentResult>,
    /// On what belongs to no student.
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProblemSummary {
    pub id: String,
    pub title: String,
    pub points: Points,
    /// BLAKE3 of the problem file and of all that its tests depend on.
    pub hash: String,
    /// The inputs of the tests that fail most, if the instructor asked to see hidden data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revealed: Vec<RevealedTest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevealedTest {
    pub test: TestName,
    pub source: String,
    pub input: String,
    pub expected: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StudentResult {
    pub student: Student,
    /// `None` while any problem is ungraded.
    pub total: Option<Points>,
    /// One for each problem, in the assignment's order.
    pub marks: Vec<Mark>,
    pub notes: Vec<Note>,
    /// Where the student's page is, from the class report's folder.
    pub feedback: Option<String>,
}

/// One student's result on one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub problem: String,
    pub status: Status,
    /// After any penalty. `None` when ungraded.
    pub points: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// BLAKE3 of the source and its modules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<Lateness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<Box<Judged>>,
    /// Why it is ungraded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Graded,
    /// No file was matched to the problem.
    Missing,
    /// The judge failed, which says nothing of the student's work.
    Ungraded,
}

/// What is kept of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    /// Before any penalty.
    pub earned: Points,
    pub passed: usize,
    pub total: usize,
    pub failed: FailedTests,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
}

/// A counterexample, else a failed example, else the compiler's first error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub input: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FailedTests {
    pub examples: Numbers,
    pub hidden: Numbers,
}

/// A test as reports name it: "example 1" or "hidden 1".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    pub hidden: bool,
    pub number: u32,
}

/// Rising numbers, written as "1-3, 7".
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Numbers(Vec<[u32; 2]>);

/// Something that was skipped, or decided, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub level: Level,
    /// Empty when the note is on no file.
    pub file: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// A grade may depend on it.
    Review,
    Routine,
}

impl Note {
    pub fn review(file: &str, reason: impl Into<String>) -> Self {
        Self {
            level: Level::Review,
            file: shorten(file, MAX_SAMPLE_CHARS),
            reason: reason.into(),
        }
    }

    pub fn routine(file: &str, reason: impl Into<String>) -> Self {
        Self {
            level: Level::Routine,
            ..Self::review(file, reason)
        }
    }

    pub fn needs_review(&self) -> bool {
        self.level == Level::Review
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file.is_empty() {
            f.write_str(&self.reason)
        } else {
            write!(f, "{}: {}", self.file, self.reason)
        }
    }
}

impl Results {
    /// With no students yet.
    pub fn new(assignment: &Assignment, toolchain: Option<String>) -> Result<Self, ProblemError> {
        let summary = |task: &Task| {
            Ok(ProblemSummary {
                id: task.problem.id().to_owned(),
                title: task.title().to_owned(),
                points: task.points,
                hash: task.problem.fingerprint()?.to_hex().to_string(),
                revealed: Vec::new(),
            })
        };
        Ok(Self {
            format: FORMAT,
            title: assignment.title.clone(),
            judge: env!("CARGO_PKG_VERSION").to_owned(),
            toolchain,
            problems: assignment
                .tasks
                .iter()
                .map(summary)
                .collect::<Result<_, ProblemError>>()?,
            students: Vec::new(),
            notes: Vec::new(),
        })
    }

    pub fn points(&self) -> Points {
        self.problems.iter().map(|problem| problem.points).sum()
    }

    /// Every note, with the student that it is on.
    pub fn all_notes(&self) -> impl Iterator<Item = (Option<&StudentId>, &Note)> {
        let personal = self
            .students
            .iter()
            .flat_map(|it| it.notes.iter().map(|note| (Some(&it.student.id), note)));
        self.notes.iter().map(|note| (None, note)).chain(personal)
    }
}

impl StudentResult {
    pub fn new(student: Student, marks: Vec<Mark>) -> Self {
        Self {
            student,
            total: marks.iter().map(|mark| mark.points).sum(),
            marks,
            notes: Vec::new(),
            feedback: None,
        }
    }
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
            fault: None,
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

    /// Takes nothing from a hidden test, whoever the report is for. A judge's error gives an ungraded mark.
    pub fn graded(task: &Task, report: &Report, late: Option<Lateness>) -> Self {
        if report.verdict == Verdict::JudgeError {
            return Self::ungraded(task, &report.message);
        }
        let failed = |hidden: bool| {
            let tests = (1..).zip(report.tests.iter().filter(|test| test.hidden == hidden));
            tests
                .filter(|(_, test)| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped))
                .map(|it| it.0)
                .collect()
        };
        let judged = Judged {
            verdict: report.verdict,
            earned: task.earned(report),
            passed: report.passed,
            total: report.total,
            failed: FailedTests {
                examples: failed(false),
                hidden: failed(true),
            },
            sample: Sample::of(report),
        };
        let points = Some(late.map_or(judged.earned, |late| judged.earned.less(late.penalty)));
        Self {
            status: Status::Graded,
            points,
            late,
            judged: Some(Box::new(judged)),
            ..Self::missing(task)
        }
    }

    /// "wrong answer", "missing" or "ungraded".
    pub fn outcome(&self) -> String {
        match (&self.judged, self.status) {
            (Some(judged), _) => crate::report::human::words(judged.verdict),
            (None, Status::Missing) => "missing".to_owned(),
            (None, _) => super::gradebook::UNGRADED.to_owned(),
        }
    }
}

impl Sample {
    fn of(report: &Report) -> Option<Self> {
        let short = |text: &str| shorten(text.trim_end(), MAX_SAMPLE_CHARS);
        if report.verdict == Verdict::CompileError {
            return Some(Self {
                reason: short(report.message.lines().next().unwrap_or("")),
                ..Self::default()
            });
        }
        let example = || {
            report
                .tests
                .iter()
                .filter(|test| !test.hidden)
                .find_map(|test| test.detail.as_ref())
        };
        let detail: &Detail = report
            .counterexample
            .as_ref()
            .map(|found| &found.detail)
            .or_else(example)?;
        Some(Self {
            input: Some(short(&detail.input)),
            expected: detail.expected.as_deref().map(short),
            actual: detail.actual.as_deref().map(short),
            reason: short(&detail.reason),
        })
    }
}

impl FailedTests {
    pub fn iter(&self) -> impl Iterator<Item = TestName> {
        let named = |hidden| move |number| TestName { hidden, number };
        self.examples
            .iter()
            .map(named(false))
            .chain(self.hidden.iter().map(named(true)))
    }
}

impl fmt::Display for FailedTests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [("example", &self.examples), ("hidden", &self.hidden)].into_iter();
        let parts = kinds.filter(|(_, numbers)| !numbers.0.is_empty());
        let parts =
            parts.map(|(kind, numbers)| format!("{kind} {}", String::from(numbers.clone())));
        f.write_str(&parts.collect::<Vec<_>>().join("; "))
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}",
            if self.hidden { "hidden" } else { "example" },
            self.number
        )
    }
}

impl Numbers {
    fn iter(&self) -> impl Iterator<Item = u32> {
        self.0
            .iter()
            .flat_map(|[first, last]| RangeInclusive::new(*first, *last))
    }
}

impl FromIterator<u32> for Numbers {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        let numbers: Vec<u32> = numbers.into_iter().collect();
        Self(
            numbers
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| [run[0], run[run.len() - 1]])
                .collect(),
        )
    }
}

impl From<Numbers> for String {
    fn from(numbers: Numbers) -> Self {
        let run = |[first, last]: &[u32; 2]| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        };
        numbers.0.iter().map(run).collect::<Vec<_>>().join(", ")
    }
}

impl TryFrom<String> for Numbers {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let run = |run: &str| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            Ok([first.parse()?, last.parse()?])
        };
        text.split_terminator(", ")
            .map(run)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn test_numbers_survive_being_written(numbers in prop::collection::btree_set(1_u32..40, 0..30)) {
            let written = String::from(numbers.iter().copied().collect::<Numbers>());
            prop_assert!(Numbers::try_from(written).unwrap().iter().eq(numbers));
        }
    }
}
