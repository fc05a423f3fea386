//! One user's submissions and adjustments, from which their grades follow.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rjudge_course::grading::Task;

use super::standing::{Standing, Total};
use crate::error::Result;
use crate::published::catalogue::Catalogue;
use crate::store::{
    AssignmentId, Attempt, Marking, Store, StoredAdjustment, SubmissionId, User, UserId,
};
use crate::term::{Sitting, Term};

/// It knows only of the problems that it was loaded for.
#[derive(Clone)]
pub struct Work {
    pub term: Term,
    attempts: HashMap<String, Vec<Attempt>>,
    adjustments: Vec<StoredAdjustment>,
    markings: Vec<Marking>,
}

impl Work {
    pub async fn of(store: &Store, term: Term, problems: &[&str]) -> Result<Self> {
        let mut works = [Self::empty(term)];
        Self::fill(store, &mut works, problems).await?;
        let [work] = works;
        Ok(work)
    }

    /// Returns one for each of `users`, in their order.
    pub async fn of_each(
        store: &Store,
        catalogue: &Arc<Catalogue>,
        users: &[User],
        problems: &[&str],
    ) -> Result<Vec<Self>> {
        let terms = Term::of_each(store, catalogue, users).await?;
        let mut works: Vec<Self> = terms.into_iter().map(Self::empty).collect();
        Self::fill(store, &mut works, problems).await?;
        Ok(works)
    }

    fn empty(term: Term) -> Self {
        Self {
            term,
            attempts: HashMap::new(),
            adjustments: Vec::new(),
            markings: Vec::new(),
        }
    }

    async fn fill(store: &Store, works: &mut [Self], problems: &[&str]) -> Result<()> {
        let ids: Vec<UserId> = works.iter().map(|work| work.term.user.id).collect();
        let positions: HashMap<UserId, usize> = ids.iter().copied().zip(0..).collect();
        for attempt in store.attempts(&ids, problems).await? {
            let attempts = &mut works[positions[&attempt.user_id]].attempts;
            attempts
                .entry(attempt.problem_id.clone())
                .or_default()
                .push(attempt);
        }
        for adjustment in store.adjustments_of(&ids).await? {
            works[positions[&adjustment.user_id]]
                .adjustments
                .push(adjustment);
        }
        for marking in store.markings_of(&ids, problems).await? {
            works[positions[&marking.user_id]].markings.push(marking);
        }
        Ok(())
    }

    pub fn attempts(&self, problem: &str) -> &[Attempt] {
        self.attempts.get(problem).map_or(&[], Vec::as_slice)
    }

    /// This is for staff. For the user's own eyes, call [`Self::shown_standing`].
    pub fn standing(&self, sitting: &Sitting, task: &Task) -> Standing<'_> {
        self.standing_with(sitting, task, self.marking(sitting, task.problem.id()))
    }

    fn marking(&self, sitting: &Sitting, problem: &str) -> Option<&Marking> {
        let mut markings = self.markings.iter();
        markings.find(|it| it.assignment_id == *sitting.id() && it.problem_id == problem)
    }

    fn standing_with<'a>(
        &'a self,
        sitting: &Sitting,
        task: &Task,
        marking: Option<&'a Marking>,
    ) -> Standing<'a> {
        let problem = task.problem.id();
        let mut adjustments = self.adjustments.iter();
        let adjustment =
            adjustments.find(|it| it.assignment_id == *sitting.id() && it.problem_id == problem);
        Standing::of(
            task,
            &sitting.window,
            self.attempts(problem),
            adjustment,
            marking,
        )
    }

    /// Whether the user's grade on one problem of an assignment is kept from them.
    ///
    /// Another assignment with the same problem hides it only if it withholds work that counts here.
    pub fn withholds(&self, sitting: &Sitting, problem: &str) -> bool {
        let counted = self
            .attempts(problem)
            .iter()
            .map(|it| it.created)
            .filter(|time| sitting.window.place(*time).is_ok());
        let hides_work = || {
            counted
                .max()
                .is_some_and(|newest| self.term.withholds_work_from(problem, newest))
        };
        !self.term.user.is_staff() && (sitting.withholds() || hides_work())
    }

    /// Whether the grade is withheld, or may hold marks that are not published.
    pub fn hides_grade(&self, sitting: &Sitting, problem: &str) -> bool {
        // Marks outlast their rubric, and the move that takes them away would show them.
        let is_draft = |marking: &Marking| {
            sitting.holds_marks_on(problem)
                || (!sitting.live.stored.shows_marks && !marking.items.is_empty())
        };
        self.withholds(sitting, problem) || self.marking(sitting, problem).is_some_and(is_draft)
    }

    /// Whether a grade is withheld on any problem of an assignment.
    pub fn withholds_part_of(&self, sitting: &Sitting) -> bool {
        let tasks = &sitting.assignment.tasks;
        tasks
            .iter()
            .any(|task| self.withholds(sitting, task.problem.id()))
    }

    /// Imagines that an assignment has another id. Nothing is stored.
    pub fn rename(&mut self, from: &AssignmentId, to: &AssignmentId) {
        self.term.rename(from, to);
        let spent = self
            .attempts
            .values_mut()
            .flatten()
            .flat_map(|it| &mut it.spent_on);
        let adjusted = self.adjustments.iter_mut().map(|it| &mut it.assignment_id);
        let marked = self.markings.iter_mut().map(|it| &mut it.assignment_id);
        for id in spent.chain(adjusted).chain(marked).filter(|id| *id == from) {
            id.clone_from(to);
        }
    }

    /// Imagines that these submissions used no attempt. Nothing is stored.
    pub fn return_attempts(&mut self, returned: &HashSet<SubmissionId>) {
        for attempt in self
            .attempts
            .values_mut()
            .flatten()
            .filter(|it| returned.contains(&it.id))
        {
            attempt.spent_on.clear();
        }
    }

    /// Returns `None` while the results are withheld from the user. It leaves out the marks that are
    /// not published.
    pub fn shown_standing(&self, sitting: &Sitting, task: &Task) -> Option<Standing<'_>> {
        let problem = task.problem.id();
        if self.withholds(sitting, problem) {
            None
        } else if sitting.holds_marks_on(problem) {
            Some(self.standing_with(sitting, task, None))
        } else {
            Some(self.standing(sitting, task))
        }
    }

    /// Returns a standing for each of the assignment's problems. This is for staff.
    pub fn standings(&self, sitting: &Sitting) -> Vec<Standing<'_>> {
        let tasks = sitting.assignment.tasks.iter();
        tasks.map(|task| self.standing(sitting, task)).collect()
    }

    /// This is for staff.
    pub fn total(&self, sitting: &Sitting) -> Total {
        self.standings(sitting).iter().map(Total::from).sum()
    }

    /// Returns `None` while any of the results are withheld from the user.
    pub fn shown_total(&self, sitting: &Sitting) -> Option<Total> {
        let tasks = sitting.assignment.tasks.iter();
        tasks
            .map(|task| Some(Total::from(&self.shown_standing(sitting, task)?)))
            .sum()
    }
}
