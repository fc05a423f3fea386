//! A class's grades, in memory and as `results.json`. Every gradebook is made from these alone.

use jiff::Timestamp;
use rjudge_problem::ProblemError;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Task};
use super::failed_tests::TestName;
use super::mark::Mark;
use super::note::Note;
use super::points::{Points, shown};
use super::rubric::RubricItem;
use super::student::{Student, StudentId};

/// The version of `results.json`.
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub title: String,
    /// The version of rjudge.
    pub judge: String,
    /// The compiler's version, unless the judge could not start.
    pub toolchain: Option<String>,
    pub problems: Vec<ProblemSummary>,
    pub students: Vec<StudentResult>,
    /// The notes that are about no single student.
    pub notes: Vec<Note>,
    /// This is present if the roster was a Moodle worksheet in another language than English.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moodle: Option<MoodleWords>,
}

/// The words that Moodle looks for in an uploaded worksheet, which are in the site's language.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MoodleWords {
    /// What stands before a participant's number, with any space.
    pub participant: String,
    pub identifier: String,
    pub grade: String,
    /// The heading of the time at which the grade last changed.
    pub graded: String,
    pub feedback: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ProblemSummary {
    pub id: String,
    pub title: String,
    /// The judge's points and the rubric's together.
    pub points: Points,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<RubricItem>,
    /// The BLAKE3 hash of the problem file and of all that its tests depend on.
    pub hash: String,
    /// The inputs of the tests that fail most, if the instructor asked to see hidden data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revealed: Vec<RevealedTest>,
}

#[derive(Serialize, Deserialize)]
pub struct RevealedTest {
    pub test: TestName,
    pub source: String,
    pub input: String,
    pub expected: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct StudentResult {
    pub student: Student,
    /// This is `None` while any problem is ungraded or unmarked.
    pub total: Option<Points>,
    /// There is one mark for each problem, in the assignment's order.
    pub marks: Vec<Mark>,
    pub notes: Vec<Note>,
    /// Where the student's page is, from the class report's folder.
    pub feedback: Option<String>,
    /// When the total last moved. It is kept for Moodle, which skips a grade older than its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graded_at: Option<Timestamp>,
    /// The same time as an English worksheet writes it, if that is where it came from.
    #[serde(skip)]
    pub graded_at_as_written: Option<String>,
}

impl Results {
    /// Starts the results of a class, with no students yet.
    pub fn new(assignment: &Assignment, toolchain: Option<String>) -> Result<Self, ProblemError> {
        let summary = |task: &Task| {
            Ok(ProblemSummary {
                id: task.problem.id().to_owned(),
                title: task.title().to_owned(),
                points: task.worth(),
                rubric: task.rubric.clone(),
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
            moodle: None,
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

impl ProblemSummary {
    /// The points that the judge can give.
    pub fn judged_points(&self) -> Points {
        self.points - self.rubric.iter().map(|item| item.points).sum()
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
            graded_at: None,
            graded_at_as_written: None,
        }
    }

    /// Writes the total, or the word that stands for it. "Ungraded" comes first, and "unmarked" last.
    pub fn shown_total(&self) -> String {
        let open = self.marks.iter().filter(|mark| mark.points.is_none());
        let worst = open.min_by_key(|mark| (mark.is_unmarked(), mark.pending));
        worst.map_or_else(|| shown(self.total), Mark::shown_points)
    }

    /// Whether only markers are missing for the total to be known.
    pub fn is_unmarked(&self) -> bool {
        self.total.is_none()
            && self
                .marks
                .iter()
                .all(|mark| mark.points.is_some() || mark.is_unmarked())
    }

    pub fn mark_on(&self, problem: &str) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.problem == problem)
    }
}
