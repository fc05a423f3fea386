//! The students whose work on one problem a marker has to mark, and how far that has got.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use rjudge_course::grading::Task;
use rjudge_engine::report::Audience;
use rjudge_problem::Verdict;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::grades::{Standing, Work};
use crate::store::{SubmissionId, User, UserFilter, UserId};
use crate::term::{Sitting, Term};
use crate::web::pages::{encoded, page};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

pub struct Queue<'a> {
    /// The assignment as it is for the marker.
    pub sitting: Sitting<'a>,
    pub task: &'a Task,
    works: Vec<Work>,
}

/// A student who has work that counts.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub student: &'a User,
    pub standing: Standing<'a>,
    pub submission: SubmissionId,
    /// Whether a marker has finished with this submission.
    pub is_marked: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub marked: usize,
    pub all: usize,
    /// How many have work that counts from after their marking.
    pub changed: usize,
}

fn place_of<'a>(work: &'a Work, sitting: &Sitting, task: &Task) -> Option<Place<'a>> {
    let standing = work.standing(&work.term.sitting(sitting.live)?, task);
    Some(Place {
        student: &work.term.user,
        standing,
        submission: standing.best?.id,
        is_marked: standing.is_marked(task),
    })
}

fn progress(works: &[Work], sitting: &Sitting, task: &Task) -> Progress {
    let mut progress = Progress::default();
    for place in works
        .iter()
        .filter_map(|work| place_of(work, sitting, task))
    {
        progress.all += 1;
        progress.marked += usize::from(place.is_marked);
        progress.changed += usize::from(place.standing.has_changed_since_marking());
    }
    progress
}

/// Names a student in the address of a marking screen, by their account's number or by their alias.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct StudentKey(pub i64);

/// Stands for a student while names are hidden. It differs from one problem to the next.
pub fn alias(student: UserId, problem: &str) -> StudentKey {
    /// No account has a number this high.
    const LOWEST: i64 = 1 << 62;
    let hash = blake3::hash(format!("{student} {problem}").as_bytes());
    let start = i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]));
    StudentKey((start & i64::MAX) | LOWEST)
}

impl<'a> Queue<'a> {
    /// With `hides_names`, the order does not follow the names either.
    pub async fn load(
        app: &App,
        marker: &'a Term,
        assignment: &str,
        problem: &str,
        hides_names: bool,
    ) -> Result<Self> {
        let sitting = marker.find_sitting(assignment)?;
        let task = sitting
            .task(problem)
            .ok_or(Error::NotFound("the assignment has no such problem".into()))?;
        let mut students = app
            .store
            .users(&UserFilter::class_of(&marker.user), None)
            .await?;
        if hides_names {
            students.sort_by_cached_key(|student| alias(student.id, problem).0);
        }
        let works = Work::of_each(&app.store, &marker.catalogue, &students, &[problem]).await?;
        Ok(Self {
            sitting,
            task,
            works,
        })
    }

    fn places(&self) -> impl Iterator<Item = Place<'_>> {
        self.works
            .iter()
            .filter_map(|work| place_of(work, &self.sitting, self.task))
    }

    fn is_at(&self, student: StudentKey, place: &Place) -> bool {
        let id = place.student.id;
        student.0 == i64::from(id) || student == alias(id, self.task.problem.id())
    }

    pub fn find(&self, student: StudentKey) -> Result<Place<'_>> {
        let found = self.places().find(|place| self.is_at(student, place));
        found.ok_or(Error::NotFound(
            "this is no student of yours with work that counts here".into(),
        ))
    }

    pub fn progress(&self) -> Progress {
        progress(&self.works, &self.sitting, self.task)
    }

    /// Lists the students who are still to be marked, from the one after `current` round to the
    /// one before.
    pub fn unmarked_after(&self, current: Option<StudentKey>) -> Vec<Place<'_>> {
        let mut places: Vec<Place> = self.places().collect();
        if let Some(position) = places
            .iter()
            .position(|it| current.is_some_and(|key| self.is_at(key, it)))
        {
            places.rotate_left(position + 1);
            places.pop();
        }
        places.retain(|place| !place.is_marked);
        places
    }

    /// Lists the other submissions that count, and that fail the same tests in the same way as
    /// `submission`, or have the same compile errors.
    pub async fn failed_like(
        &self,
        app: &App,
        submission: SubmissionId,
    ) -> Result<Vec<SubmissionId>> {
        let counted = || self.places().filter_map(|place| place.standing.best);
        let own = counted().find(|it| it.id == submission);
        let Some(own) = own.filter(|it| {
            it.outcome()
                .is_some_and(|it| it.verdict != Verdict::Accepted)
        }) else {
            return Ok(Vec::new());
        };
        let failure = async |id: SubmissionId| {
            let judged = app.store.results(id, Audience::Student, 1).await?.pop();
            Result::<_>::Ok(judged.map(|judged| {
                let report = judged.report;
                let tests = Vec::from_iter(report.tests.iter().map(|it| it.verdict));
                let errors = Vec::from_iter(report.errors.into_iter().map(|it| it.code));
                let rules = Vec::from_iter(report.violations.iter().map(|it| it.rule));
                (tests, errors, rules)
            }))
        };
        let wanted = failure(submission).await?;
        let similar = counted()
            .filter(|it| it.id != own.id && (it.verdict, it.credit) == (own.verdict, own.credit));
        let mut alike = Vec::new();
        for other in Vec::from_iter(similar.map(|it| it.id)) {
            if failure(other).await? == wanted {
                alike.push(other);
            }
        }
        Ok(alike)
    }
}

#[derive(Template)]
#[template(path = "teach/marking_list.html")]
struct ListPage<'a> {
    frame: Frame,
    marker: &'a User,
    assignments: Vec<(Sitting<'a>, Vec<(&'a Task, Progress)>)>,
}

/// Lists the problems that have a rubric, with the latest due time first.
pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
) -> Result<Response> {
    let marker = app.term_for(&user).await?;
    let mut sittings = Vec::from_iter(
        marker
            .sittings()
            .filter(|it| it.has_opened() && it.assignment.has_rubric()),
    );
    sittings.sort_by_key(|it| std::cmp::Reverse(it.window.due()));
    let students = app.store.users(&UserFilter::class_of(&user), None).await?;
    let mut assignments = Vec::new();
    for sitting in sittings {
        let tasks = Vec::from_iter(
            sitting
                .assignment
                .tasks
                .iter()
                .filter(|it| !it.rubric.is_empty()),
        );
        let problems = Vec::from_iter(tasks.iter().map(|task| task.problem.id()));
        let works = Work::of_each(&app.store, &marker.catalogue, &students, &problems).await?;
        let rows = tasks
            .into_iter()
            .map(|task| (task, progress(&works, &sitting, task)));
        assignments.push((sitting, rows.collect()));
    }
    page(&ListPage {
        frame: visitor.frame,
        marker: &user,
        assignments,
    })
}
