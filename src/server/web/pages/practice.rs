//! The problems that are in no assignment, and what to do after solving a problem.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::is_problem_named;
use super::overview::{Overview, Row};
use crate::grades::Work;
use crate::published::bundle::Unpacked;
use crate::published::bundled_course::BundledCourse;
use crate::published::catalogue::LiveAssignment;
use crate::store::Origin;
use crate::term::Term;

pub struct Practice {
    /// The instructor's own problems.
    pub own: LiveAssignment,
    /// The bundled course, in its order.
    pub course: LiveAssignment,
    /// The other bundled problems, from the easiest on.
    pub others: LiveAssignment,
}

impl Practice {
    pub fn of(term: &Term, course: &BundledCourse) -> Self {
        let catalogue = &term.catalogue;
        let open = term
            .problems()
            .filter(|it| !catalogue.is_assigned(it.problem.id()));
        let is_bundled =
            |it: &&Arc<Unpacked>| catalogue.problems[it.problem.id()].origin == Origin::Bundled;
        let (mut bundled, own): (Vec<_>, Vec<_>) = open.partition(is_bundled);
        let in_order: Vec<_> = course
            .ids()
            .filter_map(|id| bundled.extract_if(.., |it| it.problem.id() == id).next())
            .collect();
        bundled.sort_by_key(|it| it.problem.about.difficulty.map(|level| level as u8));
        Self {
            own: LiveAssignment::unscheduled("", own.into_iter()),
            course: LiveAssignment::unscheduled(&course.title, in_order.into_iter()),
            others: LiveAssignment::unscheduled("", bundled.into_iter()),
        }
    }

    pub fn all(&self) -> [&LiveAssignment; 3] {
        [&self.own, &self.course, &self.others]
    }

    pub fn tags(&self) -> BTreeSet<&str> {
        let tasks = self
            .all()
            .into_iter()
            .flat_map(|live| &live.assignment)
            .flat_map(|it| &it.tasks);
        tasks
            .flat_map(|task| &task.problem.about.tags)
            .map(String::as_str)
            .collect()
    }
}

/// An empty field lets everything through.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub find: String,
    pub tag: String,
    pub difficulty: String,
    /// This is `yes` or `no`.
    pub solved: String,
}

impl Filter {
    /// Whether it asks for more than words, which only practice problems are filtered by.
    pub fn is_for_practice(&self) -> bool {
        [&self.tag, &self.difficulty, &self.solved]
            .iter()
            .any(|it| !it.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.find.trim().is_empty() && !self.is_for_practice()
    }

    /// Words that are in the title of the row's assignment or course fit too.
    pub fn keeps(&self, row: &Row, title: &str) -> bool {
        let about = &row.task.problem.about;
        let words = self.find.trim();
        let solved = if row.is_done() { "yes" } else { "no" };
        (is_problem_named(&row.task.problem, words)
            || title.to_lowercase().contains(&words.to_lowercase()))
            && (self.tag.is_empty() || about.tags.contains(&self.tag))
            && (self.difficulty.is_empty()
                || about
                    .difficulty
                    .is_some_and(|it| it.to_string() == self.difficulty))
            && (self.solved.is_empty() || self.solved == solved)
    }
}

pub struct NextStep {
    /// The id and the title of a problem. There is none if all are done.
    pub problem: Option<(String, String)>,
}

impl NextStep {
    /// Finds the next unsolved problem of the assignment or the course that has `problem`.
    pub fn after(work: &Work, course: &BundledCourse, problem: &str, language: &str) -> Self {
        let term = &work.term;
        let practice = Practice::of(term, course);
        let unscheduled = practice
            .all()
            .into_iter()
            .filter_map(|live| term.sitting(live));
        let mut sittings = term.sittings_on(problem).chain(unscheduled);
        let task = sittings.find_map(|sitting| {
            let mut overview = Overview::of(work, sitting);
            let position = overview
                .rows
                .iter()
                .position(|row| row.task.problem.id() == problem)?;
            overview.rows.rotate_left(position + 1);
            overview.rows.pop();
            overview.next_task()
        });
        let named = |it: &Arc<rjudge_problem::Problem>| {
            (
                it.id().to_owned(),
                it.about.title.in_language(language).to_owned(),
            )
        };
        Self {
            problem: task.map(|task| named(&task.problem)),
        }
    }
}
