//! From submissions to grades. For each problem the submission that is worth most counts, after any late penalty.

use std::collections::HashMap;

use super::error::{Result, blocking};
use super::store::{Milestone, Store, User, UserId};
use crate::course::results::{Mark, Results, StudentResult};
use crate::course::schedule::{Lateness, Schedule};
use crate::course::{Assignment, Points, Student, Task};
use crate::problem::Verdict;
use crate::report::{Audience, Report};

/// Where a student stands on one problem.
#[derive(Clone)]
pub struct Standing {
    pub best: Milestone,
    pub late: Option<Lateness>,
    /// Absent where the best may be a submission that is not judged yet, or on which the judge failed.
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
        let weighed = milestones.iter().map(|it| {
            let is_judged = !matches!(it.verdict, None | Some(Verdict::JudgeError));
            let late = schedule.lateness(student, it.created.timestamp());
            // What is not judged might earn everything, so it counts unless nothing could be better.
            let earned = task.points.times(if is_judged { it.credit } else { 1.0 });
            let worth = late.map_or(earned, |late| earned.less(late.penalty));
            let rank = (
                worth,
                is_judged,
                it.verdict == Some(Verdict::Accepted),
                earned,
                late.is_none(),
                it.id,
            );
            (
                rank,
                Self {
                    best: it.clone(),
                    late,
                    points: is_judged.then_some(worth),
                },
            )
        });
        weighed
            .max_by_key(|(rank, _)| *rank)
            .map(|(_, standing)| standing)
    }
}

/// A row for each of `users`, with a cell for each of the assignment's problems.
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

/// Absent while any problem is ungraded.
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

async fn mark(
    store: &Store,
    task: &Task,
    standing: &Standing,
    depth: Depth,
) -> Result<(Mark, Option<String>)> {
    let Milestone {
        id,
        verdict,
        credit,
        created,
        ..
    } = standing.best;
    let (report, source_hash) = match depth {
        Depth::Points => {
            let outline = |verdict| Report {
                verdict,
                score: credit,
                max_score: 1.0,
                ..Report::judge_error("", "")
            };
            (verdict.map(outline), None)
        }
        Depth::Reports => (
            store
                .results(id, Audience::Student, 1)
                .await?
                .pop()
                .map(|judged| judged.report),
            Some(store.code(id).await?.source().hash().to_string()),
        ),
    };
    let mark = match &report {
        Some(report) => Mark::graded(task, report, standing.late),
        None => Mark::ungraded(task, "it is still in the queue"),
    };
    let file = Some(format!("submission {id}"));
    let submitted_at = Some(created.timestamp());
    Ok((
        Mark {
            file,
            source_hash,
            submitted_at,
            ..mark
        },
        report.and_then(|report| report.toolchain),
    ))
}

/// What `rjudge grade` makes its exports and its class report from.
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
        results.students.push(StudentResult::new(student, marks));
    }
    Ok(results)
}
