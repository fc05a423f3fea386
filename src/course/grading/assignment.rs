//! A set of problems, what each is worth, and when they are due.

use std::num::NonZeroU32;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rjudge_problem::Problem;

use super::note::Note;
use super::points::Points;
use super::rubric::RubricItem;
use super::schedule::Schedule;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub title: String,
    /// No two tasks have the same problem id.
    pub tasks: Vec<Task>,
    pub schedule: Schedule,
    pub conditions: Conditions,
}

/// The conditions of an exam. By default there are none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// How long each student has, from when they start.
    pub duration: Option<SignedDuration>,
    /// How many graded submissions a student may make to each problem.
    pub attempts: Option<NonZeroU32>,
    pub feedback: Feedback,
    /// From this time on, students get full feedback.
    pub release: Option<Timestamp>,
    pub has_scoreboard: bool,
}

/// How much students learn about their submissions before the release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feedback {
    #[default]
    Full,
    Examples,
}

/// A problem, and what it is worth in an assignment.
#[derive(Clone, Debug)]
pub struct Task {
    pub problem: Arc<Problem>,
    /// The points that the judge gives.
    pub points: Points,
    pub rubric: Vec<RubricItem>,
}

/// A position in [`Assignment::tasks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub usize);

impl Assignment {
    /// Whether it has a condition of an exam, or is open for no more than a day.
    pub fn is_exam(&self) -> bool {
        let times = self.schedule.opens.zip(self.schedule.closes);
        let is_short = times.is_some_and(|(opens, closes)| {
            closes.duration_since(opens) <= SignedDuration::from_hours(24)
        });
        is_short
            || self.conditions.duration.is_some()
            || self.conditions.attempts.is_some()
            || self.conditions.feedback == Feedback::Examples
    }

    /// All points, those of rubrics included.
    pub fn points(&self) -> Points {
        self.tasks.iter().map(Task::worth).sum()
    }

    pub fn judged_points(&self) -> Points {
        self.tasks.iter().map(|task| task.points).sum()
    }

    /// What `grade` and `check` say of an assignment that allows slip days.
    pub fn note_on_slip_days(&self) -> Option<Note> {
        let why = "slip days are not applied, as only the server keeps count of them; give them as extensions";
        (self.schedule.late.slip_days > 0).then(|| Note::review("", why))
    }

    pub fn has_rubric(&self) -> bool {
        self.tasks.iter().any(|task| !task.rubric.is_empty())
    }
}

impl Task {
    /// The judge's points and the rubric's together.
    pub fn worth(&self) -> Points {
        self.points + self.rubric_points()
    }

    pub fn rubric_points(&self) -> Points {
        self.rubric.iter().map(|item| item.points).sum()
    }

    pub fn title(&self) -> &str {
        self.problem.about.title.in_language("")
    }
}
