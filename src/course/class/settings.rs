//! What grading a class is given.

use std::time::Duration;

use rjudge_base::HostError;
use rjudge_engine::judge::Engine;
use rjudge_engine::report::Audience;
use rjudge_sandbox::Sandbox;

use crate::grading::{Adjustments, Task, TaskId};
use crate::intake::Intake;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Reading,
    Preparing,
    Judging,
    Writing,
    Comparing,
}

pub struct Grading<'a> {
    pub intake: &'a Intake<'a>,
    /// Without an engine, all that was handed in is ungraded.
    pub engine: Result<&'a Engine, &'a HostError>,
    /// How long to look for each counterexample.
    pub search: Duration,
    /// Who reads the class report. Feedback pages are for students whatever this is.
    pub audience: Audience,
    pub adjustments: &'a Adjustments,
    /// Whether to look for solutions that are alike.
    pub compares: bool,
    /// This is told how many steps of a stage are done, out of how many.
    pub progress: &'a dyn Fn(Stage, usize, usize),
}

impl Grading<'_> {
    pub(super) fn task(&self, task: TaskId) -> &Task {
        &self.intake.assignment.tasks[task.0]
    }

    pub(super) fn task_ids(&self) -> impl Iterator<Item = TaskId> + use<> {
        (0..self.intake.assignment.tasks.len()).map(TaskId)
    }

    pub(super) fn sandbox(&self) -> Option<Sandbox> {
        self.engine.ok().map(|engine| engine.sandbox())
    }

    /// Reports progress, and lets an interruption through.
    pub(super) async fn step(&self, stage: Stage, done: usize, total: usize) {
        (self.progress)(stage, done, total);
        tokio::task::yield_now().await;
    }
}
