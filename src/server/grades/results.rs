//! A class's grades on one assignment, in the form from which `rjudge grade` makes its files.

use std::collections::HashSet;

use rjudge_course::exhibits::Exhibits;
use rjudge_course::exports::Depth;
use rjudge_course::grading::Assignment;
use rjudge_course::grading::results::{Results, StudentResult};
use rjudge_course::grading::{Mark, Note, Task, TaskId};

use rjudge_engine::report::Audience;

use super::similarity::{self, Counted};
use super::standing::Standing;
use super::work::Work;
use crate::error::{Result, blocking};
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{GradeState, Role, Store, User, UserFilter, UserId};
use crate::term::Term;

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
        author: &User,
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
            source_hash = Some(source.hash().to_string());
            if self.depth == Depth::Sources {
                let advice = report
                    .as_ref()
                    .map(|it| it.advice.clone())
                    .unwrap_or_default();
                let counted =
                    Counted::new(author.name.clone(), true, source, &task.problem, advice);
                self.solutions[id.0].push(counted);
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
            let mut mark = self
                .judged_mark(user, TaskId(position), task, &standing)
                .await?;
            notes.extend(mark.doubt(standing.obstacle()));
            let source = mark.source_hash.clone();
            mark.add_marks(&task.rubric, standing.item_marks(), source);
            if !task.rubric.is_empty() && standing.has_changed_since_marking() {
                notes.push(Mark::changed_since_marking(task.problem.id()));
            }
            if let Some(stored) = standing.adjustment {
                // The site does not record which source an adjustment was made to.
                let source = mark.source_hash.clone();
                notes.extend(mark.adjust(stored.adjustment.clone(), source, task.points));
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

fn problem_ids(tasks: &[Task]) -> Vec<&str> {
    tasks.iter().map(|task| task.problem.id()).collect()
}

/// Adds the solutions of the students who are not `selected`, because a copy may cross sections.
async fn add_others(
    store: &Store,
    reader: &Term,
    live: &LiveAssignment,
    tasks: &[Task],
    selected: &[User],
    solutions: &mut [Vec<Counted>],
) -> Result<()> {
    let class = UserFilter {
        role: Some(Role::Student),
        ..UserFilter::default()
    };
    let mut others = store.users(&class, None).await?;
    let selected: HashSet<UserId> = selected.iter().map(|user| user.id).collect();
    others.retain(|user| !selected.contains(&user.id));
    for work in Work::of_each(store, &reader.catalogue, &others, &problem_ids(tasks)).await? {
        let Some(sitting) = work.term.sitting(live) else {
            continue;
        };
        let author = &work.term.user;
        for (task, solutions) in tasks.iter().zip(&mut *solutions) {
            if let Some(best) = work.standing(&sitting, task).best {
                let source = store.code(best.id).await?.source();
                let counted = Counted::new(
                    author.name.clone(),
                    false,
                    source,
                    &task.problem,
                    Vec::new(),
                );
                let is_in_reach = reader.user.oversees(author.role, &author.section);
                solutions.push(if is_in_reach {
                    counted
                } else {
                    counted.out_of_reach()
                });
            }
        }
    }
    Ok(())
}

/// Builds the results of `users`, and what the class report shows beside them. `part` is the
/// assignment of `live`, with all of its problems or only some.
pub async fn class_results(
    store: &Store,
    reader: &Term,
    live: &LiveAssignment,
    part: Assignment,
    users: &[User],
    depth: Depth,
) -> Result<(Results, Exhibits)> {
    let catalogue = &reader.catalogue;
    let tasks = part.tasks.clone();
    let mut reading = Reading {
        store,
        catalogue,
        depth,
        results: blocking(move || Ok(Results::new(&part, None)?)).await?,
        exhibits: Exhibits::default(),
        solutions: tasks.iter().map(|_| Vec::new()).collect(),
    };
    for work in Work::of_each(store, catalogue, users, &problem_ids(&tasks)).await? {
        // A large class must not hold up other pages.
        tokio::task::coop::consume_budget().await;
        let standings = work
            .term
            .sitting(live)
            .map(|sitting| tasks.iter().map(|it| work.standing(&sitting, it)).collect());
        reading
            .add(&work.term.user, &tasks, standings.unwrap_or_default())
            .await?;
    }
    let Reading {
        results,
        mut exhibits,
        mut solutions,
        ..
    } = reading;
    if depth == Depth::Sources {
        add_others(store, reader, live, &tasks, users, &mut solutions).await?;
    }
    blocking(move || {
        if depth == Depth::Sources {
            for (task, solutions) in tasks.iter().zip(&solutions) {
                similarity::compare(&mut exhibits, &task.problem, solutions);
            }
        }
        Ok((results, exhibits))
    })
    .await
}
