//! A class's grades on one assignment, in the form from which `rjudge grade` makes its files.

use std::sync::Arc;

use rjudge_course::exhibits::{Exhibit, Exhibits};
use rjudge_course::exports::Depth;
use rjudge_course::grading::results::{Results, StudentResult};
use rjudge_course::grading::{Adjusted, Mark, Note, Task, TaskId};
use rjudge_engine::cache::Key;
use rjudge_engine::report::Audience;

use super::similarity::{self, Counted};
use super::standing::Standing;
use super::work::Work;
use crate::error::{Error, Result, blocking};
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{GradeState, Store, User};

struct Reading<'a> {
    store: &'a Store,
    catalogue: &'a Catalogue,
    depth: Depth,
    results: Results,
    exhibits: Exhibits,
    /// For each problem, the solutions that count.
    solutions: Vec<Vec<Counted>>,
}

impl Reading<'_> {
    /// Makes a mark for the student who is added to the results next, before any adjustment.
    async fn judged_mark(
        &mut self,
        id: TaskId,
        task: &Task,
        standing: &Standing<'_>,
    ) -> Result<Mark> {
        let Some(best) = standing.best else {
            return Ok(Mark::missing(task));
        };
        let student = self.results.students.len();
        self.exhibits
            .link(student, id, format!("/submissions/{}", best.id));
        let mut report = None;
        let mut source_hash = None;
        if self.depth != Depth::Points {
            let judged = self
                .store
                .results(best.id, Audience::Student, 1)
                .await?
                .pop();
            report = judged.map(|judged| judged.report);
            let source = self.store.code(best.id).await?.source();
            let hash = source.hash();
            source_hash = Some(hash.to_string());
            if self.depth == Depth::Sources {
                let exhibit = Exhibit {
                    key: Key::new(
                        "submission",
                        &[hash.as_bytes(), task.problem.id().as_bytes()],
                    ),
                    source,
                    advice: report
                        .as_ref()
                        .map(|it| it.advice.clone())
                        .unwrap_or_default(),
                };
                self.solutions[id.0].push(Counted { student, exhibit });
            }
        }
        let mark = match (standing.state, best.outcome(), &report) {
            (GradeState::Awaiting, ..) => Mark::pending(task, "it is still in the queue"),
            (GradeState::Rejudging, ..) => Mark::pending(task, "it is being judged again"),
            (GradeState::Ungraded, ..) | (_, None, _) => Mark::ungraded(task, "the judge failed"),
            (_, _, Some(report)) => Mark::graded(task, report, standing.late),
            (_, Some(outcome), None) => Mark::of_outcome(task, outcome, standing.late),
        };
        if self.results.toolchain.is_none() {
            self.results.toolchain = report.and_then(|report| report.toolchain);
        }
        Ok(Mark {
            file: Some(format!("submission {}", best.id)),
            source_hash,
            submitted_at: Some(best.created.timestamp()),
            ..mark
        })
    }

    async fn add(
        &mut self,
        user: &User,
        tasks: &[Task],
        standings: Vec<Standing<'_>>,
    ) -> Result<()> {
        let mut marks = Vec::new();
        let mut notes = Vec::new();
        for (position, (task, standing)) in tasks.iter().zip(standings).enumerate() {
            let mut mark = self.judged_mark(TaskId(position), task, &standing).await?;
            if let Some(stored) = standing.adjustment {
                mark.adjusted = Some(Box::new(Adjusted {
                    adjustment: stored.adjustment.clone(),
                    before: mark.points,
                    source_hash: None,
                }));
                mark.points = stored.adjustment.applied_to(mark.points);
            }
            if standing
                .best
                .is_some_and(|best| self.catalogue.has_outdated(best))
            {
                let file = mark.file.as_deref().unwrap_or_default();
                let why = format!("an older version of {} judged it", task.problem.id());
                notes.push(Note::review(file, why));
            }
            marks.push(mark);
        }
        let mut student = user.student();
        if !user.full_name.is_empty() {
            student.name = Some(user.full_name.clone());
        }
        let mut result = StudentResult::new(student, marks);
        result.notes = notes;
        result.stamp(jiff::Timestamp::now(), None, None);
        self.results.students.push(result);
        Ok(())
    }
}

/// Builds the results of `users`, and what the class report shows beside them.
pub async fn class_results(
    store: &Store,
    catalogue: &Arc<Catalogue>,
    live: &LiveAssignment,
    users: &[User],
    depth: Depth,
) -> Result<(Results, Exhibits)> {
    let assignment = live.assignment.clone();
    let assignment = assignment.ok_or(Error::NotFound("this assignment cannot be read".into()))?;
    let tasks = assignment.tasks.clone();
    let mut reading = Reading {
        store,
        catalogue,
        depth,
        results: blocking(move || Ok(Results::new(&assignment, None)?)).await?,
        exhibits: Exhibits::default(),
        solutions: tasks.iter().map(|_| Vec::new()).collect(),
    };
    for work in Work::of_each(store, catalogue, users, &live.problem_ids()).await? {
        // A large class must not hold up other pages.
        tokio::task::coop::consume_budget().await;
        let standings = work
            .term
            .sitting(live)
            .map(|sitting| work.standings(&sitting));
        reading
            .add(&work.term.user, &tasks, standings.unwrap_or_default())
            .await?;
    }
    let Reading {
        results,
        mut exhibits,
        solutions,
        ..
    } = reading;
    blocking(move || {
        if depth == Depth::Sources {
            for (task, solutions) in tasks.iter().zip(&solutions) {
                similarity::compare(&mut exhibits, &results, &task.problem, solutions);
            }
        }
        Ok((results, exhibits))
    })
    .await
}
