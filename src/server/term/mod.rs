//! The course as one user finds it at one moment: what they may read, hand in and be told.
//!
//! Every page and route asks here, so that no two of them can disagree about an exam.

mod grant;
mod sitting;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

use rjudge_base::{nearest, shorten};

use super::common::moment::{HOUR, Moment};
use super::error::{Error, Result};
use super::language::say;
use super::published::bundle::Unpacked;
use super::published::catalogue::{Catalogue, LiveAssignment, id_for};
use super::store::{
    Allowance, Arrangement, AssignmentId, Attempt, ClassList, Role, Store, Submission, User, UserId,
};

pub use grant::Grant;
pub use sitting::{Phase, Sitting};
pub use window::{Outside, Window};

#[derive(Clone)]
pub struct Term {
    pub catalogue: Arc<Catalogue>,
    pub user: User,
    /// The server's clock when the request came.
    pub now: Moment,
    class: Arc<ClassList>,
    trusted_names: Vec<String>,
    arrangements: Vec<Arrangement>,
}

/// The class is needed only to find whom the extensions in assignment files are for.
pub async fn class_for(store: &Store, catalogue: &Catalogue) -> Result<Arc<ClassList>> {
    if catalogue.assignments.iter().any(|it| it.has_extensions()) {
        store.class_list().await
    } else {
        Ok(Arc::default())
    }
}

impl Term {
    pub async fn of(store: &Store, catalogue: Arc<Catalogue>, user: &User) -> Result<Self> {
        let now = Moment::now();
        let arrangements = store.arrangements_of(&[user.id]).await?;
        let class = class_for(store, &catalogue).await?;
        Ok(Self::new(catalogue, class, user, arrangements, now))
    }

    /// Returns one for each of `users`, in their order.
    pub async fn of_each(
        store: &Store,
        catalogue: &Arc<Catalogue>,
        users: &[User],
    ) -> Result<Vec<Self>> {
        let now = Moment::now();
        let ids: Vec<UserId> = users.iter().map(|user| user.id).collect();
        let mut by_user = HashMap::<UserId, Vec<Arrangement>>::new();
        for arrangement in store.arrangements_of(&ids).await? {
            by_user
                .entry(arrangement.user_id)
                .or_default()
                .push(arrangement);
        }
        let class = class_for(store, catalogue).await?;
        let term = |user: &User| {
            let own = by_user.remove(&user.id).unwrap_or_default();
            Self::new(catalogue.clone(), class.clone(), user, own, now)
        };
        Ok(users.iter().map(term).collect())
    }

    fn new(
        catalogue: Arc<Catalogue>,
        class: Arc<ClassList>,
        user: &User,
        arrangements: Vec<Arrangement>,
        now: Moment,
    ) -> Self {
        Self {
            catalogue,
            class,
            trusted_names: user.trusted_names(),
            user: user.clone(),
            now,
            arrangements,
        }
    }

    /// Imagines that another catalogue is published. Nothing is stored.
    pub fn switch_to(&mut self, catalogue: Arc<Catalogue>, class: Arc<ClassList>) {
        self.catalogue = catalogue;
        self.class = class;
    }

    /// Imagines that an assignment has another id. Nothing is stored.
    pub fn rename(&mut self, from: &AssignmentId, to: &AssignmentId) {
        for arrangement in self
            .arrangements
            .iter_mut()
            .filter(|it| it.assignment_id == *from)
        {
            arrangement.assignment_id = to.clone();
        }
    }

    fn arrangement(&self, id: &AssignmentId) -> Option<&Arrangement> {
        self.arrangements.iter().find(|it| it.assignment_id == *id)
    }

    /// What the site has given the user on an assignment.
    pub fn allowance(&self, id: &AssignmentId) -> Allowance {
        self.arrangement(id)
            .map(|it| it.allowance.clone())
            .unwrap_or_default()
    }

    fn allowance_mut(&mut self, id: &AssignmentId) -> &mut Allowance {
        let known = self
            .arrangements
            .iter()
            .position(|it| it.assignment_id == *id);
        let position = known.unwrap_or_else(|| {
            self.arrangements.push(Arrangement {
                user_id: self.user.id,
                assignment_id: id.clone(),
                started: None,
                allowance: Allowance::default(),
            });
            self.arrangements.len() - 1
        });
        &mut self.arrangements[position].allowance
    }

    /// Returns `None` for an assignment that cannot be read.
    pub fn sitting<'a>(&self, live: &'a LiveAssignment) -> Option<Sitting<'a>> {
        let assignment = live.assignment.as_ref()?;
        let arrangement = self.arrangement(&live.stored.id);
        let extensions = live
            .extensions_for(&self.trusted_names)
            .filter(|it| self.class.fits(&it.student, self.user.id));
        let window = Window::new(assignment, &live.stored, extensions, arrangement);
        // If the host's clock is set back a little, a student who has started must stay started.
        let started = window.started.filter(|started| *started <= self.now + HOUR);
        Some(Sitting {
            live,
            assignment,
            window,
            extra_attempts: arrangement.map_or(0, |it| it.allowance.extra_attempts),
            now: started.into_iter().fold(self.now, Moment::max),
        })
    }

    /// The times at which the user's time for `problem` has ended.
    pub fn ends_of(&self, problem: &str) -> Vec<Moment> {
        self.sittings_on(problem)
            .filter_map(|it| it.end_if_over())
            .collect()
    }

    /// The time that work on `problem` gets if it is handed in now.
    pub fn now_for(&self, problem: &str) -> Moment {
        self.sittings_on(problem)
            .map(|it| it.now)
            .fold(self.now, Moment::max)
    }

    /// Only instructors know of an assignment before it opens.
    fn known_sitting<'a>(&self, live: &'a LiveAssignment) -> Option<Sitting<'a>> {
        self.sitting(live)
            .filter(|sitting| self.user.is_instructor() || sitting.has_opened())
    }

    /// Lists the assignments that the user may know of.
    pub fn sittings(&self) -> impl Iterator<Item = Sitting<'_>> {
        let all = self.catalogue.assignments.iter();
        all.filter_map(|live| self.known_sitting(live))
    }

    /// Lists the assignments that have opened, by their due times. Those without one come last.
    pub fn graded_sittings(&self) -> Vec<Sitting<'_>> {
        let mut sittings = Vec::from_iter(self.sittings().filter(Sitting::has_opened));
        sittings.sort_by_key(|it| (it.window.due().is_none(), it.window.due()));
        sittings
    }

    /// Lists those of [`Self::sittings`] that have `problem`.
    pub fn sittings_on<'a>(&'a self, problem: &'a str) -> impl Iterator<Item = Sitting<'a>> {
        let all = self.catalogue.listing(problem);
        all.filter_map(|live| self.known_sitting(live))
    }

    /// An assignment that the user may not know of gives the same error as one that does not exist.
    pub fn find_sitting(&self, id: &str) -> Result<Sitting<'_>> {
        let found = self.sittings().find(|sitting| **sitting.id() == *id);
        found.ok_or_else(|| {
            let id = shorten(id, 200);
            Error::NotFound(say("error-no-assignment").with("id", id).into())
        })
    }

    /// Whether the user may know which problems an assignment has.
    pub fn may_list(&self, sitting: &Sitting) -> bool {
        self.user.is_staff() || sitting.has_begun()
    }

    pub fn may_read(&self, problem: &str) -> bool {
        match self.user.role {
            Role::Instructor => self.catalogue.is_in_use(problem),
            _ if self.catalogue.is_for_practice(problem) => true,
            Role::Assistant => self.sittings_on(problem).next().is_some(),
            Role::Student => self.sittings_on(problem).any(|it| it.shows_problems()),
        }
    }

    /// Lists the problems that the user may read, by id.
    pub fn problems(&self) -> impl Iterator<Item = &Arc<Unpacked>> {
        let visible = self
            .catalogue
            .problems
            .iter()
            .filter(|(id, _)| self.may_read(id));
        visible.map(|(_, live)| &live.unpacked)
    }

    /// A closed problem gives the same error as one that does not exist.
    pub fn find(&self, name: &str) -> Result<Arc<Unpacked>> {
        let name = shorten(name, 200);
        let found =
            id_for(&name, self.problems()).map(|id| self.catalogue.problems[id].unpacked.clone());
        found.ok_or_else(|| {
            let guess = nearest(&name, self.problems().map(|it| it.problem.id()));
            let phrase = guess.map_or(say("error-no-problem"), |id| {
                say("error-misspelt-problem").with("guess", id)
            });
            Error::NotFound(phrase.with("name", &name).into())
        })
    }

    /// Whether the results of work on `problem` from `time` are kept from the user.
    ///
    /// That holds while any assignment withholds them, even if another one has the problem too. Work
    /// from before the assignment opened is not affected.
    pub fn withholds_work_from(&self, problem: &str, time: Moment) -> bool {
        let is_withheld_by = |live: &LiveAssignment| {
            self.sitting(live)
                .is_none_or(|sitting| sitting.withholds() && live.withholds_from() <= time)
        };
        !self.user.is_staff() && self.catalogue.listing(problem).any(is_withheld_by)
    }

    /// Whether the reference's answers to `problem` are kept from the user.
    pub fn withholds(&self, problem: &str) -> bool {
        self.withholds_work_from(problem, self.now_for(problem))
    }

    /// Whether the comments on a submission of the user's wait for marks to be published.
    pub fn holds_comments_on(&self, submission: &Submission) -> bool {
        let problem = &submission.problem_id;
        let mut sittings = self
            .catalogue
            .listing(problem)
            .filter_map(|live| self.sitting(live));
        sittings.any(|it| it.holds_marks_on(problem) && it.window.place(submission.created).is_ok())
    }

    /// The slip days that the user has spent in the whole term.
    pub fn slip_days_spent(&self) -> u32 {
        let sittings = self
            .catalogue
            .assignments
            .iter()
            .filter_map(|live| self.sitting(live));
        sittings.map(|it| it.window.slip_days).sum()
    }

    /// Returns a submission as the user may see it, or `None` if they may not.
    pub fn shown(&self, mut submission: Submission) -> Option<Submission> {
        if self.withholds_work_from(&submission.problem_id, submission.created) {
            submission.withhold();
        }
        if !self.user.is_staff() && self.holds_comments_on(&submission) {
            submission.hide_comments();
        }
        let is_own = submission.user_id == self.user.id;
        let may_see = is_own
            || self
                .user
                .oversees(submission.user_role, &submission.user_section);
        may_see.then_some(submission)
    }

    /// Decides whether a submission to a problem that the user may read is taken now. `earlier` are
    /// the user's submissions to it. It returns the assignments on which it uses an attempt.
    ///
    /// One running assignment is enough. But none may be out of attempts, because the submission
    /// would count for each of them.
    pub fn admit(&self, problem: &str, earlier: &[Attempt]) -> Result<Vec<AssignmentId>> {
        if self.user.is_staff() || !self.catalogue.is_assigned(problem) {
            return Ok(Vec::new());
        }
        let (running, over): (Vec<Sitting>, Vec<Sitting>) = self
            .sittings_on(problem)
            .filter(Sitting::shows_problems)
            .partition(|sitting| sitting.phase() == Phase::Running);
        if let Some(spent) = running
            .iter()
            .find(|it| it.attempts_left(earlier) == Some(0))
        {
            let limit = spent.attempts_allowed().unwrap_or(0);
            let phrase = say("error-no-attempts").with("title", &spent.assignment.title);
            return Err(Error::Forbidden(phrase.count(limit as usize).into()));
        }
        match over.iter().max_by_key(|sitting| sitting.window.ends()) {
            Some(last) if running.is_empty() => Err(refusal_by(last)),
            _ => {
                let limited = running.iter().filter(|it| it.attempts_allowed().is_some());
                Ok(limited.map(|it| it.id().clone()).collect())
            }
        }
    }

    /// Starts the user's clock. Doing so again, or where there is no clock, changes nothing.
    pub async fn start(&self, store: &Store, sitting: &Sitting<'_>) -> Result<()> {
        match sitting.phase() {
            _ if self.user.is_staff() || sitting.has_begun() => Ok(()),
            Phase::NotStarted => {
                store
                    .start_clock(self.user.id, sitting.id(), sitting.window.opens())
                    .await
            }
            _ => Err(refusal_by(sitting)),
        }
    }
}

fn refusal_by(sitting: &Sitting) -> Error {
    let title = &sitting.assignment.title;
    let schedule = &sitting.assignment.schedule;
    let end = sitting
        .window
        .ends()
        .map(|end| schedule.show(end.timestamp()));
    let why = match (sitting.phase(), end) {
        (Phase::OutOfTime, Some(end)) => say("error-out-of-time").with("end", end),
        (Phase::Closed, Some(end)) => say("error-closed-at").with("end", end),
        _ => say("error-closed"),
    };
    Error::Forbidden(why.with("title", title).into())
}
