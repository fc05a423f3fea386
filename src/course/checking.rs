//! Grades one student's checkout.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use rjudge_base::HostError;
use rjudge_engine::judge::Engine;
use rjudge_engine::report::ci::{Item, Sheet};
use rjudge_engine::report::{Audience, Report};
use rjudge_problem::submission::{EntryPoint, Source};
use rjudge_problem::{Fault, ProblemError};

use super::intake::{Intake, Submission};
use super::judging;
use super::matching::{Matched, Solution, match_files};
use crate::grading::{Candidate, GivenMarks, Mark, Note, Obstacle, Outcome, Task, counting};

pub struct Checking<'a> {
    pub intake: &'a Intake<'a>,
    /// Without an engine, every problem is ungraded.
    pub engine: Result<&'a Engine, &'a HostError>,
    pub search: Duration,
    pub audience: Audience,
    /// This is told how many problems are done, out of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

/// A report on one problem.
struct CheckedSolution {
    /// This is `None` if the judge failed before it came to any file.
    file: Option<String>,
    report: Report,
    obstacle: Option<Obstacle>,
}

impl CheckedSolution {
    fn ungraded(task: &Task, why: &str) -> Self {
        Self {
            file: None,
            report: Report::judge_error(task.problem.id(), why),
            obstacle: None,
        }
    }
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
            .and_then(|time| assignment.schedule.lateness(submission.extension, time));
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
        let mut doubts = Vec::from_iter(assignment.note_on_slip_days());
        if assignment.has_rubric() {
            let by_hand = assignment.points() - assignment.judged_points();
            let why = format!(
                "this counts only what the judge can; {by_hand} more points are marked by hand"
            );
            doubts.push(Note::review("", why));
        }
        for (at, task) in assignment.tasks.iter().enumerate() {
            (self.progress)(at, assignment.tasks.len());
            let best = match (&matched, self.engine) {
                (Ok(matched), Ok(engine)) => {
                    self.judge(engine, task, matched, &matched.solutions[at], &folder)
                        .await?
                }
                (Err(why), _) => Some(CheckedSolution::ungraded(task, &why.to_string())),
                (_, Err(HostError(why))) => Some(CheckedSolution::ungraded(task, why)),
            };
            let mark = best.as_ref().map_or(Mark::missing(task), |best| Mark {
                file: best.file.clone(),
                ..Mark::graded(task, &best.report, late)
            });
            doubts.extend(mark.doubt(best.as_ref().and_then(|best| best.obstacle)));
            items.push(item(task, mark, best.map(|best| best.report)));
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
            doubts
                .iter()
                .chain(notes)
                .map(ToString::to_string)
                .collect(),
        ))
    }

    /// The tests are made even if nothing is handed in. That shows an invalid problem early, and
    /// fills the cache.
    async fn judge(
        &self,
        engine: &Engine,
        task: &Task,
        matched: &Matched,
        solutions: &[Solution],
        folder: &Path,
    ) -> Result<Option<CheckedSolution>, ProblemError> {
        let prepared = match engine.prepare(task.problem.clone()).await {
            Ok(prepared) => prepared,
            Err(Fault::Problem(error)) => return Err(error),
            Err(fault) => return Ok(Some(CheckedSolution::ungraded(task, &fault.to_string()))),
        };
        let mut attempts = Vec::new();
        for solution in solutions {
            let source = &solution.source;
            // A message must name a file from the current folder, so that CI can annotate it.
            let source = Source {
                name: folder.join(&source.name).display().to_string(),
                ..source.clone()
            };
            let assessed =
                judging::assess(engine, &prepared, &source, self.audience, self.search).await;
            let (obstacle, report) = match assessed {
                Ok(assessed) => (
                    assessed.obstacle_or(matched.obstacle(solution)),
                    assessed.report,
                ),
                Err(fault) => (
                    None,
                    Report::judge_error(task.problem.id(), &fault.to_string()),
                ),
            };
            let file = Some(source.name);
            attempts.push(CheckedSolution {
                file,
                report,
                obstacle,
            });
        }
        // All of one student's files are equally late here, so lateness cannot change the choice.
        Ok(counting(
            task.points,
            GivenMarks::default(),
            attempts,
            |attempt| Candidate {
                outcome: Outcome::of(&attempt.report),
                late: None,
            },
        ))
    }
}

fn item(task: &Task, mark: Mark, report: Option<Report>) -> Item {
    let id = task.problem.id();
    let remark = match (&report, task.problem.kind.entry_point()) {
        (Some(_), _) => mark.late.map(|late| late.to_string()),
        (None, EntryPoint::Main) => Some(format!("no file is named {id}.rs")),
        (None, entry) => Some(format!("no file is named {id}.rs or defines `{entry}`")),
    };
    Item {
        problem: id.to_owned(),
        score: mark.points.map(f64::from),
        max_score: task.points.into(),
        file: mark.file,
        remark,
        report,
    }
}
