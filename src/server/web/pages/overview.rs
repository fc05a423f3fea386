//! One assignment with a user's own times and points, as their pages show it.

use rjudge_course::grading::{Conditions, LatePolicy, Task};
use rjudge_engine::report::human;

use crate::common::moment::Moment;
use crate::grades::{Standing, Total, Work};
use crate::language::say;
use crate::store::Announcement;
use crate::term::{Phase, Sitting, Term};

pub struct Overview<'a> {
    pub sitting: Sitting<'a>,
    /// This is empty while the user may not know the problems.
    pub rows: Vec<Row<'a>>,
    /// This is `None` while results are withheld.
    pub total: Option<Total>,
    /// Whether the user has a clock to start.
    pub can_start: bool,
    now: Moment,
}

pub struct Row<'a> {
    pub task: &'a Task,
    pub may_read: bool,
    /// This is `None` while the results are withheld.
    pub standing: Option<Standing<'a>>,
    /// How many of the user's submissions fall within the assignment's times.
    pub handed_in: usize,
    pub attempts_left: Option<u32>,
}

impl Row<'_> {
    /// While results are withheld, a problem is done once something is handed in.
    pub fn is_done(&self) -> bool {
        self.standing
            .map_or(self.handed_in > 0, |it| it.is_solved())
    }
}

impl<'a> Overview<'a> {
    pub fn done(&self) -> usize {
        self.rows.iter().filter(|row| row.is_done()).count()
    }

    /// The first problem that the user can still do something about.
    pub fn next_task(&self) -> Option<&'a Task> {
        let is_open = |row: &&Row| row.may_read && !row.is_done() && row.attempts_left != Some(0);
        let row = self
            .rows
            .iter()
            .find(is_open)
            .filter(|_| self.sitting.phase() == Phase::Running);
        row.map(|row| row.task)
    }

    pub fn of(work: &'a Work, sitting: Sitting<'a>) -> Self {
        let term = &work.term;
        let row = |task: &'a Task| {
            let attempts = work.attempts(task.problem.id());
            Row {
                task,
                may_read: term.may_read(task.problem.id()),
                standing: work.shown_standing(&sitting, task),
                handed_in: attempts
                    .iter()
                    .filter(|it| sitting.window.place(it.created).is_ok())
                    .count(),
                attempts_left: sitting.usable_attempts(attempts),
            }
        };
        let tasks = sitting.assignment.tasks.iter();
        Self {
            rows: tasks.filter(|_| term.may_list(&sitting)).map(row).collect(),
            total: work.shown_total(&sitting),
            can_start: !term.user.is_staff() && sitting.phase() == Phase::NotStarted,
            now: term.now,
            sitting,
        }
    }

    pub fn conditions(&self) -> &Conditions {
        &self.sitting.assignment.conditions
    }

    /// Whether only the user's own time keeps the results from them.
    pub fn is_released(&self) -> bool {
        self.sitting.withholds() && !self.sitting.live.withholds(self.now)
    }

    /// Returns the late policy, unless work cannot be late.
    pub fn late_policy(&self) -> Option<LatePolicy> {
        let window = &self.sitting.window;
        (window.due() != window.closes()).then_some(self.sitting.assignment.schedule.late)
    }
}

/// Writes a length of time such as "1h 30m".
pub fn length(time: &jiff::SignedDuration) -> String {
    say("length")
        .with("minutes", human::points(time.as_secs_f64() / 60.0))
        .with("english", format!("{time:#}"))
        .into()
}

impl Announcement {
    /// One about an assignment is for those who may know its problems, as it may quote them.
    pub fn is_for(&self, term: &Term) -> bool {
        self.assignment_id.as_ref().is_none_or(|id| {
            term.find_sitting(id)
                .is_ok_and(|sitting| term.may_list(&sitting))
        })
    }
}
