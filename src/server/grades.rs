//! Turns the stored submissions into grades, by the rules in [`crate::grading`].

use std::cmp::Reverse;
use std::collections::HashMap;

use super::error::{Result, blocking};
use super::store::{Milestone, Store, User, UserId};
use crate::grading::results::{Results, StudentResult};
use crate::grading::{
    Assignment, Candidate, Lateness, Mark, Outcome, Points, Schedule, Student, Task, counting,
};
use crate::problem::Verdict;
use crate::report::Audience;

/// Where a student stands on one problem.
#[derive(Clone)]
pub struct Standing {
    pub best: Milestone,
    pub late: Option<Lateness>,
    /// This is `None` if the submission that may be best is not judged, or the judge failed on it.
    pub points: Option<Points>,
}

impl Standing {
    pub fn is_solved(&self) -> bool {
        self.best.verdict == Some(Verdict::Accepted)
    }

    fn of(
        task: &Task,
        schedule: &Schedule,
        student: &Student,
        milestones: &[Milestone],
    ) -> Option<Self> {
        let candidate = |milestone: &Milestone| Candidate {
            outcome: outcome(milestone),
            late: schedule.lateness(student, milestone.created.timestamp()),
        };
        let mut newest_first: Vec<&Milestone> = milestones.iter().collect();
        newest_first.sort_by_key(|milestone| Reverse(milestone.id));
        let best = counting(task.points, newest_first, |milestone| candidate(milestone))?;
        let counted = candidate(best);
        Some(Self {
            best: best.clone(),
            late: counted.late,
            points: counted.points(task.points),
        })
    }
}

fn outcome(milestone: &Milestone) -> Option<Outcome> {
    Outcome::new(milestone.verdict?, milestone.credit)
}

/// Returns a row for each of `users`, with a cell for each of the assignment's problems.
pub async fn standings(
    store: &Store,
    assignment: &Assignment,
    users: &[User],
) -> Result<Vec<Vec<Option<Standing>>>> {
    let problems: Vec<&str> = assignment
        .tasks
        .iter()
        .map(|task| task.problem.id())
        .collect();
    let ids: Vec<UserId> = users.iter().map(|user| user.id).collect();
    let mut milestones = HashMap::<(UserId, String), Vec<Milestone>>::new();
    for milestone in store.milestones(&ids, &problems).await? {
        milestones
            .entry((milestone.user_id, milestone.problem_id.clone()))
            .or_default()
            .push(milestone);
    }
    let row = |user: &User| {
        let student = user.student();
        let cell = |task: &Task| {
            let own = milestones.get(&(user.id, task.problem.id().to_owned()))?;
            Standing::of(task, &assignment.schedule, &student, own)
        };
        assignment.tasks.iter().map(cell).collect()
    };
    Ok(users.iter().map(row).collect())
}

/// Returns `None` while any problem is ungraded.
pub fn total(row: &[Option<Standing>]) -> Option<Points> {
    row.iter().flatten().map(|standing| standing.points).sum()
}

/// How much of each counted submission to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// The verdict and the points, which cost no further query.
    Points,
    /// The failed tests and the source's hash too.
    Reports,
}

/// Returns the mark, and the compiler's version if a report was read.
async fn mark(
    store: &Store,
    task: &Task,
    standing: &Standing,
    depth: Depth,
) -> Result<(Mark, Option<String>)> {
    let best = &standing.best;
    let mut report = None;
    let mut source_hash = None;
    if depth == Depth::Reports {
        let judged = store.results(best.id, Audience::Student, 1).await?.pop();
        report = judged.map(|judged| judged.report);
        source_hash = Some(store.code(best.id).await?.source().hash().to_string());
    }
    let mark = match (&report, outcome(best)) {
        (Some(report), _) => Mark::graded(task, report, standing.late),
        (None, Some(outcome)) => Mark::of_outcome(task, outcome, standing.late),
        (None, None) if best.verdict.is_some() => Mark::ungraded(task, "the judge failed"),
        (None, None) => Mark::ungraded(task, "it is still in the queue"),
    };
    let mark = Mark {
        file: Some(format!("submission {}", best.id)),
        source_hash,
        submitted_at: Some(best.created.timestamp()),
        ..mark
    };
    Ok((mark, report.and_then(|report| report.toolchain)))
}

/// Builds the same results from which `rjudge grade` makes its gradebooks and its class report.
pub async fn results(
    store: &Store,
    assignment: &Assignment,
    users: &[User],
    depth: Depth,
) -> Result<Results> {
    let own = assignment.clone();
    let mut results = blocking(move || Ok(Results::new(&own, None)?)).await?;
    for (user, row) in users.iter().zip(standings(store, assignment, users).await?) {
        // A large class must not hold up other pages.
        tokio::task::coop::consume_budget().await;
        let mut marks = Vec::new();
        for (task, standing) in assignment.tasks.iter().zip(&row) {
            let Some(standing) = standing else {
                marks.push(Mark::missing(task));
                continue;
            };
            let (mark, toolchain) = mark(store, task, standing, depth).await?;
            results.toolchain = results.toolchain.or(toolchain);
            marks.push(mark);
        }
        let mut student = user.student();
        student.name = student
            .name
            .or_else(|| Some(user.full_name.clone()).filter(|name| !name.is_empty()));
        let mut result = StudentResult::new(student, marks);
        result.stamp(jiff::Timestamp::now(), None, None);
        results.students.push(result);
    }
    Ok(results)
}
