//! The grades that moved since the last run, and why.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::adjustment::Adjustment;
use super::mark::{Mark, Status};
use super::points::{Points, UNMARKED, shown};
use super::results::Results;
use super::student::StudentId;

#[derive(Serialize)]
pub struct Change {
    pub student: StudentId,
    pub problem: String,
    #[serde(serialize_with = "as_text")]
    pub before: Cell,
    #[serde(serialize_with = "as_text")]
    pub after: Cell,
    #[serde(serialize_with = "as_text")]
    pub why: Cause,
}

/// A cell of `grades.csv`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    /// The student or the problem is not in the file.
    Absent,
    /// The points are `None` if the mark is ungraded.
    Present(Option<Points>),
    Unmarked,
}

impl Cell {
    fn of(mark: &Mark) -> Self {
        if mark.is_unmarked() {
            Self::Unmarked
        } else {
            Self::Present(mark.points)
        }
    }
}

pub enum Cause {
    New,
    Gone,
    Adjusted(Adjustment),
    AdjustmentRemoved,
    Marked,
    JudgeFailed,
    WasUngraded,
    Submission,
    Problem,
    ProblemsPoints,
    Lateness,
    Tools,
    JudgedAgain,
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Unmarked => f.write_str(UNMARKED),
            Self::Present(points) => f.write_str(&shown(*points)),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Adjusted(adjustment) => return write!(f, "adjusted, as {adjustment}"),
            Self::AdjustmentRemoved => "the adjustment was removed",
            Self::Marked => "the marks on its rubric changed",
            Self::New => "the student or the problem is new",
            Self::Gone => "the student or the problem is gone",
            Self::JudgeFailed => "the judge failed this time",
            Self::WasUngraded => "it was ungraded",
            Self::Submission => "the submission changed",
            Self::Problem => "the problem changed",
            Self::ProblemsPoints => "the problem's points changed",
            Self::Lateness => "the late penalty changed",
            Self::Tools => "the compiler or the judge changed",
            Self::JudgedAgain => "it was judged again",
        })
    }
}

impl Change {
    /// `mark` is the mark as it is now.
    fn to(student: &StudentId, mark: &Mark, before: Cell, why: Cause) -> Self {
        Self {
            student: student.clone(),
            problem: mark.problem.clone(),
            before,
            after: Cell::of(mark),
            why,
        }
    }
}

fn marks(results: &Results) -> impl Iterator<Item = (&StudentId, &Mark)> {
    let students = results.students.iter();
    students.flat_map(|result| result.marks.iter().map(|mark| (&result.student.id, mark)))
}

/// Lists what moved. A first run has no `before`, and lists only what its adjustments moved.
pub fn between(before: Option<&Results>, after: &Results) -> Vec<Change> {
    let Some(before) = before else {
        return by_adjustments(after);
    };
    let mut old: BTreeMap<(&StudentId, &str), &Mark> = marks(before)
        .map(|(student, mark)| ((student, mark.problem.as_str()), mark))
        .collect();
    let mut changes = Vec::new();
    for (student, mark) in marks(after) {
        match old.remove(&(student, mark.problem.as_str())) {
            Some(was) if Cell::of(was) == Cell::of(mark) => {}
            Some(was) => {
                let why = cause(before, was, after, mark);
                changes.push(Change::to(student, mark, Cell::of(was), why));
            }
            None => changes.push(Change::to(student, mark, Cell::Absent, Cause::New)),
        }
    }
    for ((student, problem), was) in old {
        changes.push(Change {
            student: student.clone(),
            problem: problem.to_owned(),
            before: Cell::of(was),
            after: Cell::Absent,
            why: Cause::Gone,
        });
    }
    changes
}

fn by_adjustments(results: &Results) -> Vec<Change> {
    let mut changes = Vec::new();
    for (student, mark) in marks(results) {
        if let Some(adjustment) = mark.adjustment()
            && mark.judged_points() != mark.points
        {
            let before = Cell::Present(mark.judged_points());
            let why = Cause::Adjusted(adjustment.clone());
            changes.push(Change::to(student, mark, before, why));
        }
    }
    changes
}

fn cause(before: &Results, was: &Mark, after: &Results, mark: &Mark) -> Cause {
    let old = before.problems.iter().find(|it| it.id == mark.problem);
    let new = after.problems.iter().find(|it| it.id == mark.problem);
    if was.adjustment() != mark.adjustment() {
        mark.adjustment()
            .cloned()
            .map_or(Cause::AdjustmentRemoved, Cause::Adjusted)
    } else if was.item_marks() != mark.item_marks() {
        Cause::Marked
    } else if mark.status == Status::Ungraded {
        Cause::JudgeFailed
    } else if was.status == Status::Ungraded {
        Cause::WasUngraded
    } else if was.source_hash != mark.source_hash {
        Cause::Submission
    } else if old.map(|it| &it.hash) != new.map(|it| &it.hash) {
        Cause::Problem
    } else if old.map(|it| (it.points, &it.rubric)) != new.map(|it| (it.points, &it.rubric)) {
        Cause::ProblemsPoints
    } else if was.late != mark.late {
        Cause::Lateness
    } else if (&before.toolchain, &before.judge) != (&after.toolchain, &after.judge) {
        Cause::Tools
    } else {
        Cause::JudgedAgain
    }
}
