//! One assignment, as it stands for one user at one moment.

use rjudge_course::grading::{Assignment, Feedback, Task};
use serde::{Deserialize, Serialize};

use super::window::{Outside, Window};
use crate::common::moment::Moment;
use crate::published::catalogue::LiveAssignment;
use crate::store::{AssignmentId, Attempt};

#[derive(Clone, Copy)]
pub struct Sitting<'a> {
    pub live: &'a LiveAssignment,
    pub assignment: &'a Assignment,
    pub window: Window<'a>,
    pub(super) extra_attempts: u32,
    pub(super) now: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Upcoming,
    /// It is open, and waits for the student to start their clock.
    NotStarted,
    Running,
    OutOfTime,
    Closed,
    Retired,
}

impl<'a> Sitting<'a> {
    pub fn id(&self) -> &'a AssignmentId {
        &self.live.stored.id
    }

    pub fn task(&self, problem: &str) -> Option<&'a Task> {
        self.assignment
            .tasks
            .iter()
            .find(|task| task.problem.id() == problem)
    }

    pub fn has_opened(&self) -> bool {
        self.live.has_opened(self.now)
    }

    pub fn phase(&self) -> Phase {
        match self.window.place(self.now) {
            _ if !self.has_opened() => Phase::Upcoming,
            _ if self.live.stored.is_retired() => Phase::Retired,
            Ok(_) => Phase::Running,
            Err(Outside::BeforeOpening) => Phase::Upcoming,
            Err(Outside::BeforeStarting) => Phase::NotStarted,
            Err(Outside::AfterClosing) => Phase::Closed,
            Err(Outside::OutOfTime) => Phase::OutOfTime,
        }
    }

    /// Whether the student has been let in. One who never starts a timed exam never is, so that
    /// they can still sit it later.
    pub fn has_begun(&self) -> bool {
        self.has_opened() && (self.window.duration.is_none() || self.window.started.is_some())
    }

    /// When the student's time ended, if they had any and it is over.
    pub fn end_if_over(&self) -> Option<Moment> {
        self.window
            .ends()
            .filter(|end| self.has_begun() && *end < self.now)
    }

    /// Whether the student may read its problems.
    pub fn shows_problems(&self) -> bool {
        self.has_begun() && !self.live.stored.is_retired()
    }

    /// Whether the student's results are kept from them.
    pub fn withholds(&self) -> bool {
        self.live.withholds(self.now)
            || (self.assignment.conditions.feedback == Feedback::Examples
                && self.is_still_sitting())
    }

    /// Whether the results would help the student in the exam, although the class has got them.
    pub fn is_still_sitting(&self) -> bool {
        let window = &self.window;
        let is_open = matches!(
            self.phase(),
            Phase::Upcoming | Phase::NotStarted | Phase::Running
        );
        let is_before_due = window.due().is_some_and(|due| self.now <= due);
        let class_closes = self.assignment.schedule.closes.map(Moment::from);
        let is_past = |class_end: Option<Moment>| class_end.is_some_and(|end| end < self.now);
        is_open
            && match class_closes {
                _ if window.duration.is_some() => true,
                Some(_) => is_before_due || is_past(class_closes),
                None => is_before_due && is_past(self.assignment.schedule.due.map(Moment::from)),
            }
    }

    /// Whether the marks on the rubric of `problem` wait for the instructor to publish them.
    pub fn holds_marks_on(&self, problem: &str) -> bool {
        !self.live.stored.shows_marks
            && self
                .task(problem)
                .is_some_and(|task| !task.rubric.is_empty())
    }

    /// How many attempts the student has at each problem, if there is a limit.
    pub fn attempts_allowed(&self) -> Option<u32> {
        let limit = self.assignment.conditions.attempts?;
        Some(limit.get().saturating_add(self.extra_attempts))
    }

    /// The attempts that are left, for a page to show. Once time is over they are of no use.
    pub fn usable_attempts(&self, attempts: &[Attempt]) -> Option<u32> {
        self.attempts_left(attempts)
            .filter(|_| self.phase() == Phase::Running)
    }

    /// Takes the student's submissions to one problem. It returns `None` if there is no limit.
    ///
    /// One that is not judged yet holds an attempt, and gives it back if it turns out untested.
    pub fn attempts_left(&self, attempts: &[Attempt]) -> Option<u32> {
        let is_used = |it: &&Attempt| {
            it.spent_on.contains(self.id()) && self.window.place(it.created).is_ok()
        };
        let used = attempts.iter().filter(is_used).count() as u32;
        Some(self.attempts_allowed()?.saturating_sub(used))
    }
}
