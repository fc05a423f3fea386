//! Where one student stands on one problem of an assignment.

use std::cmp::Reverse;

use rjudge_course::grading::{
    Candidate, GivenMarks, ItemMark, Lateness, Obstacle, Points, RubricScore, Task, counting,
};
use rjudge_problem::Verdict;

use crate::common::moment::Elapsed;
use crate::store::{Attempt, GradeState, Marking, StoredAdjustment};
use crate::term::Window;

#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// The best of the judged submissions, or else the newest. It is `None` if none counts.
    pub best: Option<&'a Attempt>,
    pub late: Option<Lateness>,
    /// The points so far, after lateness and before any adjustment.
    pub judged_points: Points,
    /// The points so far, with any marks but before any adjustment.
    pub unadjusted_points: Points,
    /// The points so far, with any marks and adjustment.
    pub points: Points,
    pub state: GradeState,
    pub adjustment: Option<&'a StoredAdjustment>,
    pub marking: Option<&'a Marking>,
    /// How long it took until the judged points were first reached.
    pub elapsed: Option<Elapsed>,
}

impl<'a> Standing<'a> {
    pub fn of(
        task: &Task,
        window: &Window,
        attempts: &'a [Attempt],
        adjustment: Option<&'a StoredAdjustment>,
        marking: Option<&'a Marking>,
    ) -> Self {
        let mut entries: Vec<(&Attempt, Candidate)> = Vec::new();
        for attempt in attempts {
            if let Ok(late) = window.place(attempt.created) {
                let outcome = attempt.outcome();
                entries.push((attempt, Candidate { outcome, late }));
            }
        }
        // Of equal submissions the first in this list counts.
        entries.sort_by_key(|(attempt, _)| Reverse((attempt.created, attempt.id)));
        let given = marking.and_then(|marking| {
            let (_, marked) = entries
                .iter()
                .find(|(it, _)| it.id == marking.submission_id)?;
            let adjustment = adjustment.map(|it| &it.adjustment);
            Some(GivenMarks::new(
                &task.rubric,
                &marking.items,
                marked.late,
                adjustment,
            ))
        });
        let given = given.unwrap_or_default();
        let judged = entries.iter().filter(|(_, it)| it.outcome.is_some());
        let best = counting(task.points, given, judged, |(_, it)| *it).or(entries.first());
        let best_points = best.and_then(|(_, it)| it.points(task.points));
        let judged_points = best_points.unwrap_or_default();

        let is_rejudged = |attempt: &Attempt| attempt.is_queued && attempt.verdict.is_some();
        let is_set_by_hand = adjustment.is_some_and(|it| it.adjustment.points.is_some());
        let state = match counting(task.points, given, &entries, |(_, it)| *it) {
            _ if is_set_by_hand => GradeState::Final,
            _ if entries.iter().any(|(attempt, _)| is_rejudged(attempt)) => GradeState::Rejudging,
            Some((attempt, _)) if attempt.verdict.is_none() => GradeState::Awaiting,
            Some((_, candidate)) if candidate.outcome.is_none() => GradeState::Ungraded,
            _ => GradeState::Final,
        };
        let first_to_reach = entries
            .iter()
            .rfind(|(_, it)| judged_points > Points::ZERO && it.points(task.points) == best_points);
        let late = best.and_then(|(_, it)| it.late);
        // Marks go with work that counts, so they do not outlast it.
        let marking = marking.filter(|_| best.is_some());
        let by_hand = RubricScore::of(&task.rubric, marking.map_or(&[], |it| &it.items), late);
        let is_unmarked = best.is_some() && by_hand.lacks_a_mark;
        let adjusted = adjustment.and_then(|it| {
            it.adjustment
                .applied_to(Some(judged_points), by_hand.points)
        });
        let unadjusted_points = judged_points + by_hand.points;
        Self {
            best: best.map(|(attempt, _)| *attempt),
            late,
            judged_points,
            unadjusted_points,
            points: adjusted.unwrap_or(unadjusted_points),
            state: if is_unmarked {
                state.max(GradeState::Unmarked)
            } else {
                state
            },
            marking,
            adjustment,
            elapsed: first_to_reach.map(|(attempt, _)| window.elapsed_at(attempt.created)),
        }
    }

    /// Whether there is neither work nor an adjustment.
    pub fn is_empty(&self) -> bool {
        self.best.is_none() && self.adjustment.is_none()
    }

    /// Why the judge may be to blame, if the work that counts earns nothing.
    pub fn obstacle(&self) -> Option<Obstacle> {
        self.best.filter(|best| best.credit == 0.0)?.obstacle
    }

    pub fn is_adjusted_by_instructor(&self) -> bool {
        self.adjustment.is_some_and(|it| it.is_by_instructor)
    }

    pub fn item_marks(&self) -> &'a [ItemMark] {
        self.marking.map_or(&[], |it| &it.items)
    }

    /// Whether another submission counts than the one that was marked.
    pub fn has_changed_since_marking(&self) -> bool {
        self.marking
            .zip(self.best)
            .is_some_and(|(marking, best)| marking.submission_id != best.id)
    }

    /// Whether a marker has finished with the submission that counts.
    pub fn is_marked(&self, task: &Task) -> bool {
        self.marking.is_some()
            && !self.has_changed_since_marking()
            && !RubricScore::of(&task.rubric, self.item_marks(), None).lacks_a_mark
    }

    pub fn is_solved(&self) -> bool {
        self.best
            .is_some_and(|best| best.verdict == Some(Verdict::Accepted))
    }
}

/// Points so far, and whether they are final.
#[derive(Clone, Copy)]
pub struct Total {
    pub points: Points,
    pub state: GradeState,
    /// Whether any of the work that counts is late.
    pub is_late: bool,
}

impl Total {
    /// Returns the points once they are final.
    pub fn grade(self) -> Option<Points> {
        (self.state == GradeState::Final).then_some(self.points)
    }
}

impl From<&Standing<'_>> for Total {
    fn from(standing: &Standing) -> Self {
        Self {
            points: standing.points,
            state: standing.state,
            is_late: standing.late.is_some(),
        }
    }
}

impl std::iter::Sum for Total {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let none = Self {
            points: Points::ZERO,
            state: GradeState::Final,
            is_late: false,
        };
        parts.fold(none, |sum, part| Self {
            points: [sum.points, part.points].into_iter().sum(),
            state: sum.state.max(part.state),
            is_late: sum.is_late || part.is_late,
        })
    }
}

/// Writes the grade, or a word in its place, so that an unfinished one is never taken for a number.
impl std::fmt::Display for Total {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.state.is_pending() {
            f.write_str(rjudge_course::grading::PENDING)
        } else if self.state == GradeState::Unmarked {
            f.write_str(rjudge_course::grading::UNMARKED)
        } else {
            f.write_str(&rjudge_course::grading::shown(self.grade()))
        }
    }
}
