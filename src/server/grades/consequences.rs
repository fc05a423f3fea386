//! Works out what a change does to each student's grades, attempts, clock and view of the results.
//!
//! Every kind of change comes here as the same two things: a student's work before, and after.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use rjudge_course::grading::Points;

use super::standing::Standing;
use super::work::Work;
use crate::common::moment::Moment;
use crate::published::catalogue::LiveAssignment;
use crate::store::{
    Case, Consequence, ConsequenceKind as Kind, GradeState, Quantity, User, UserId,
};
use crate::term::{Phase, Sitting};

#[derive(Default)]
pub struct Consequences {
    /// The key has an assignment's title. The value has the student who was added last.
    found: BTreeMap<(Kind, String), (Consequence, Option<UserId>)>,
}

/// One student on one assignment, on one side of a change.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub work: &'a Work,
    /// This is `None` if the assignment is not published on this side.
    pub live: Option<&'a LiveAssignment>,
}

impl<'a> Side<'a> {
    fn sitting(&self) -> Option<Sitting<'a>> {
        self.work.term.sitting(self.live?)
    }

    fn standing(&self, problem: &str) -> Option<Standing<'a>> {
        let sitting = self.sitting()?;
        Some(self.work.standing(&sitting, sitting.task(problem)?))
    }

    fn is_unmarked(&self, problem: &str) -> bool {
        self.standing(problem)
            .is_some_and(|it| it.state == GradeState::Unmarked)
    }

    /// Returns `None` for a grade that is ungraded.
    fn grade(&self, problem: &str) -> Option<Points> {
        self.standing(problem).map_or(Some(Points::ZERO), |it| {
            (it.state != GradeState::Ungraded).then_some(it.points)
        })
    }

    /// Whether the student sees their grade on `problem`, if they have one.
    fn sees_result(&self, problem: &str) -> Option<bool> {
        let sitting = self.sitting()?;
        let has_grade = !self
            .work
            .standing(&sitting, sitting.task(problem)?)
            .is_empty();
        has_grade.then(|| !self.work.withholds(&sitting, problem))
    }
}

/// Compares two limits, of which `None` is the widest.
fn widening<T: Ord>(before: Option<T>, after: Option<T>) -> Ordering {
    (after.is_none(), after).cmp(&(before.is_none(), before))
}

fn times(before: Option<Moment>, after: Option<Moment>) -> Option<[Quantity; 2]> {
    Some([before, after].map(Quantity::Time))
}

/// Tells how the change affects the time in which the student may work.
fn change_of_time(before: &Sitting, after: &Sitting) -> Option<(Kind, Option<[Quantity; 2]>)> {
    let is_open = |it: &Sitting| matches!(it.phase(), Phase::Running | Phase::NotStarted);
    let (old, new) = (&before.window, &after.window);
    let ends = times(old.ends(), new.ends());
    let is_under_way = before.phase() == Phase::Running && before.assignment.is_exam();
    Some(match (is_open(before), is_open(after)) {
        _ if old.started.is_some() && new.started.is_none() && new.duration.is_some() => {
            (Kind::CancelsClocks, None)
        }
        (true, false) if after.phase() == Phase::Upcoming => (Kind::StopsWork, None),
        (true, false) => (Kind::StopsWork, ends),
        (false, true) if before.has_opened() => (Kind::ResumesWork, ends),
        (true, true) if is_under_way => match widening(old.ends(), new.ends()) {
            _ if after.phase() == Phase::NotStarted => (Kind::StopsWork, None),
            Ordering::Less => (Kind::EndsSooner, ends),
            Ordering::Equal => return None,
            Ordering::Greater => (Kind::EndsLater, ends),
        },
        _ => return None,
    })
}

impl Consequences {
    /// All that concerns one student must be added before anything about the next.
    pub fn add(
        &mut self,
        kind: Kind,
        live: &LiveAssignment,
        student: &User,
        problem: Option<&str>,
        values: Option<[Quantity; 2]>,
    ) {
        let assignment = live.title().to_owned();
        let (consequence, last) =
            self.found
                .entry((kind, assignment.clone()))
                .or_insert_with(|| {
                    (
                        Consequence {
                            kind,
                            assignment,
                            students: 0,
                            cases: Vec::new(),
                        },
                        None,
                    )
                });
        if last.replace(student.id) != Some(student.id) {
            consequence.students += 1;
        }
        if consequence.cases.len() < Consequence::MAX_CASES {
            consequence.cases.push(Case {
                student: student.label(),
                problem: problem.map(str::to_owned),
                values,
            });
        }
    }

    /// Compares the two sides on `problems`, for which both must have been loaded.
    pub fn compare(&mut self, before: Side, after: Side, problems: &BTreeSet<String>) {
        let Some(live) = before.live.or(after.live) else {
            return;
        };
        let student = &before.work.term.user;
        let sittings = before.sitting().zip(after.sitting());
        if let Some((kind, values)) = sittings.and_then(|(old, new)| change_of_time(&old, &new)) {
            self.add(kind, live, student, None, values);
        }
        let is_listed = |id: &&String| {
            [before.live, after.live]
                .iter()
                .flatten()
                .any(|it| it.lists(id))
        };
        let mut views = BTreeSet::new();
        for problem in problems.iter().filter(is_listed) {
            let grades = [before.grade(problem), after.grade(problem)];
            if grades[0] != grades[1] {
                let kind = if grades[1] < grades[0] {
                    Kind::LowersGrades
                } else {
                    Kind::RaisesGrades
                };
                self.add(
                    kind,
                    live,
                    student,
                    Some(problem),
                    Some(grades.map(Quantity::Points)),
                );
            }
            let Some((old, new)) =
                sittings.filter(|(old, new)| old.task(problem).and(new.task(problem)).is_some())
            else {
                continue;
            };
            let left = [
                old.attempts_left(before.work.attempts(problem)),
                new.attempts_left(after.work.attempts(problem)),
            ];
            let kind = match widening(left[0], left[1]) {
                Ordering::Less => Some(Kind::TakesAttempts),
                Ordering::Equal => None,
                Ordering::Greater => Some(Kind::GivesAttempts),
            };
            if let Some(kind) = kind.filter(|_| old.has_opened() && new.has_opened()) {
                self.add(
                    kind,
                    live,
                    student,
                    Some(problem),
                    Some(left.map(Quantity::AttemptsLeft)),
                );
            }
            let sees_marks = |side: Side, sitting: &Sitting| {
                let shown = sitting
                    .task(problem)
                    .and_then(|task| side.work.shown_standing(sitting, task));
                shown.is_some_and(|it| !it.item_marks().is_empty())
            };
            views.extend(match (sees_marks(before, &old), sees_marks(after, &new)) {
                (true, false) => Some(Kind::HidesMarks),
                (false, true) => Some(Kind::ShowsMarks),
                _ => None,
            });
            views.extend(
                (after.is_unmarked(problem) && !before.is_unmarked(problem))
                    .then_some(Kind::Unmarks),
            );
            let now = before.work.term.now;
            let is_released = old.live.withholds(now) && !new.live.withholds(now);
            views.extend(
                match (before.sees_result(problem), after.sees_result(problem)) {
                    (Some(true), Some(false)) => Some(Kind::HidesResults),
                    (Some(false), Some(true)) => Some(Kind::ShowsResults),
                    _ => (is_released && new.withholds()).then_some(Kind::KeepsResults),
                },
            );
        }
        for kind in views {
            self.add(kind, live, student, None, None);
        }
    }

    /// Tells of a student's own new due time, unless their new end says the same.
    pub fn compare_due_times(&mut self, before: Side, after: Side) {
        if let Some((old, new)) = before.sitting().zip(after.sitting())
            && old.window.due() != new.window.due()
            && change_of_time(&old, &new).is_none()
        {
            let values = times(old.window.due(), new.window.due());
            self.add(
                Kind::MovesDueTime,
                old.live,
                &before.work.term.user,
                None,
                values,
            );
        }
    }

    pub fn finish(self) -> Vec<Consequence> {
        self.found.into_values().map(|(it, _)| it).collect()
    }
}
