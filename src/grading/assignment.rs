//! A set of problems, what each is worth, and when they are due.

use std::sync::Arc;

use super::points::Points;
use super::schedule::Schedule;
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub title: String,
    /// No two tasks have the same problem id.
    pub tasks: Vec<Task>,
    pub schedule: Schedule,
}

/// A problem, and what it is worth in an assignment.
#[derive(Clone, Debug)]
pub struct Task {
    pub problem: Arc<Problem>,
    pub points: Points,
}

/// A position in [`Assignment::tasks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub usize);

impl Assignment {
    pub fn points(&self) -> Points {
        self.tasks.iter().map(|task| task.points).sum()
    }
}

impl Task {
    pub fn title(&self) -> &str {
        self.problem.about.title.in_language("")
    }
}
