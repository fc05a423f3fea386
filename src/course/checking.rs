//! Grades one student's checkout.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::intake::{Intake, Submission};
use super::judging;
use super::matching::{Solution, match_files};
use crate::base::HostError;
use crate::grading::{Candidate, Lateness, Mark, Outcome, Task, counting};
use crate::judge::Engine;
use crate::problem::{Fault, ProblemError};
use crate::report::ci::{Item, Sheet};
use crate::report::{Audience, Report};
use crate::submission::{EntryPoint, Source};

pub struct Checking<'a> {
    pub intake: &'a Intake<'a>,
    /// Without an engine, every problem is ungraded.
    pub engine: Result<&'a Engine, &'a HostError>,
    pub search: Duration,
    pub audience: Audience,
    /// This is told how many problems are done, out of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

impl Checking<'_> {
    /// `path` is where the submission is. Work is late only by the submission's stated time.
    pub async fn run(&self, submission: &Submission, path: &Path) -> Result<Sheet, ProblemError> {
        let assignment = self.intake.assignment;
        let matched = self
            .intake
            .files(submission)
            .map(|files| match_files(self.intake, files, submission));
        let late = submission
            .stated_time
            .and_then(|time| assignment.schedule.lateness(&submission.student, time));
        let folder = if path.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        let folder: PathBuf = folder
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let mut items = Vec::new();
        for (at, task) in assignment.tasks.iter().enumerate() {
            (self.progress)(at, assignment.tasks.len());
            let best = match (&matched, self.engine) {
                (Ok(matched), Ok(engine)) => {
                    self.judge(engine, task, &matched.solutions[at], &folder)
                        .await?
                }
                (Err(why), _) | (_, Err(HostError(why))) => {
                    Some((None, Report::judge_error(task.problem.id(), why)))
                }
            };
            items.push(item(task, best, late));
        }
        // Most of a checkout is not Rust, so routine notes matter only when a solution is missing.
        let lacks_one = items.iter().any(|item| item.report.is_none());
        let notes = matched
            .iter()
            .flat_map(|matched| &matched.notes)
            .filter(|note| lacks_one || note.needs_review());
        Ok(Sheet::new(
            &assignment.title,
            items,
            notes.map(ToString::to_string).collect(),
        ))
    }

    /// The tests are made even if nothing is handed in. That shows an invalid problem early, and
    /// fills the cache.
    async fn judge(
        &self,
        engine: &Engine,
        task: &Task,
        solutions: &[Solution],
        folder: &Path,
    ) -> Result<Option<(Option<String>, Report)>, ProblemError> {
        let ungraded = |fault: Fault| Report::judge_error(task.problem.id(), &fault.to_string());
        let prepared = match engine.prepare(task.problem.clone()).await {
            Ok(prepared) => prepared,
            Err(Fault::Problem(error)) => return Err(error),
            Err(fault) => return Ok(Some((None, ungraded(fault)))),
        };
        let mut reports = Vec::new();
        for Solution { source, .. } in solutions {
            // A message must name a file from the current folder, so that CI can annotate it.
            let source = Source {
                name: folder.join(&source.name).display().to_string(),
                ..source.clone()
            };
            let report =
                judging::assess(engine, &prepared, &source, self.audience, self.search).await;
            reports.push((
                Some(source.name),
                report.map_or_else(ungraded, |assessed| assessed.report),
            ));
        }
        // All of one student's files are equally late here, so lateness cannot change the choice.
        Ok(counting(task.points, reports, |(_, report)| Candidate {
            outcome: Outcome::of(report),
            late: None,
        }))
    }
}

fn item(task: &Task, best: Option<(Option<String>, Report)>, late: Option<Lateness>) -> Item {
    let (file, report) = best.unzip();
    let mark = report.as_ref().map_or(Mark::missing(task), |report| {
        Mark::graded(task, report, late)
    });
    let id = task.problem.id();
    let remark = match (&report, task.problem.kind.entry_point()) {
        (Some(_), _) => mark.late.map(|late| late.to_string()),
        (None, EntryPoint::Main) => Some(format!("no file is named {id}.rs")),
        (None, entry) => Some(format!("no file is named {id}.rs or defines `{entry}`")),
    };
    let score = mark.points.map(f64::from);
    let max_score = task.points.into();
    Item {
        problem: id.to_owned(),
        score,
        max_score,
        file: file.flatten(),
        remark,
        report,
    }
}
