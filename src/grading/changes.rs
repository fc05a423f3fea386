//! The grades that moved since the last run.

use std::collections::BTreeMap;

use super::mark::{Mark, Status};
use super::points::{Points, shown};
use super::results::{Results, StudentResult};
use super::student::StudentId;

#[derive(Debug, serde::Serialize)]
pub struct Change {
    pub student: StudentId,
    pub problem: String,
    /// As in `grades.csv`, or empty where there was or is no such cell.
    pub before: String,
    pub after: String,
    pub why: &'static str,
}

type Cells<'a> = BTreeMap<(&'a StudentId, &'a str), &'a Mark>;

fn marks(results: &Results) -> impl Iterator<Item = ((&StudentId, &str), &Mark)> {
    fn of(result: &StudentResult) -> impl Iterator<Item = ((&StudentId, &str), &Mark)> {
        result
            .marks
            .iter()
            .map(|mark| ((&result.student.id, mark.problem.as_str()), mark))
    }
    results.students.iter().flat_map(of)
}

pub fn between(before: &Results, after: &Results) -> Vec<Change> {
    let mut old: Cells = marks(before).collect();
    let change =
        |(student, problem): (&StudentId, &str), points: [Option<Option<Points>>; 2], why| {
            let [before, after] = points.map(|points| points.map(shown).unwrap_or_default());
            Change {
                student: student.clone(),
                problem: problem.to_owned(),
                before,
                after,
                why,
            }
        };
    let mut changes = Vec::new();
    for (cell, mark) in marks(after) {
        changes.extend(match old.remove(&cell) {
            Some(was) if was.points == mark.points => None,
            Some(was) => Some(change(
                cell,
                [Some(was.points), Some(mark.points)],
                cause(before, was, after, mark),
            )),
            None => Some(change(
                cell,
                [None, Some(mark.points)],
                "the student or the problem is new",
            )),
        });
    }
    let gone = old.into_iter().map(|(cell, was)| {
        change(
            cell,
            [Some(was.points), None],
            "the student or the problem is gone",
        )
    });
    changes.extend(gone);
    changes
}

fn cause(before: &Results, was: &Mark, after: &Results, mark: &Mark) -> &'static str {
    let [old, new] =
        [before, after].map(|results| results.problems.iter().find(|it| it.id == mark.problem));
    match () {
        _ if mark.status == Status::Ungraded => "the judge failed this time",
        _ if was.status == Status::Ungraded => "it was ungraded",
        _ if was.source_hash != mark.source_hash => "the submission changed",
        _ if old.map(|it| &it.hash) != new.map(|it| &it.hash) => "the problem changed",
        _ if old.map(|it| it.points) != new.map(|it| it.points) => "the problem's points changed",
        _ if was.late != mark.late => "the late penalty changed",
        _ if (&before.toolchain, &before.judge) != (&after.toolchain, &after.judge) => {
            "the compiler or the judge changed"
        }
        _ => "it was judged again",
    }
}
