//! What students get on the site: an extension, more time, more attempts or slip days.

use jiff::{SignedDuration, Timestamp};

use super::Term;
use crate::common::moment::Moment;
use crate::published::catalogue::LiveAssignment;
use crate::store::{Action, Allowance, AssignmentId, User};

/// A grant that gives nothing takes back all that instructors have given on the site.
#[derive(Clone)]
pub struct Grant {
    pub assignment: AssignmentId,
    /// There is at least one.
    pub students: Vec<User>,
    /// This replaces an earlier extension. It is a date, or else a length such as "2d".
    pub extension: Option<Timestamp>,
    pub extension_length: Option<String>,
    /// These two are added to what each student has.
    pub extra_time: SignedDuration,
    pub extra_attempts: u32,
    pub reason: String,
    /// All the slip days that each student is then to have spent on the assignment.
    pub slip_days: Option<u32>,
}

impl Grant {
    pub fn of_nothing(assignment: &AssignmentId, students: Vec<User>) -> Self {
        Self {
            assignment: assignment.clone(),
            students,
            extension: None,
            extension_length: None,
            extra_time: SignedDuration::ZERO,
            extra_attempts: 0,
            reason: String::new(),
            slip_days: None,
        }
    }

    fn has_extension(&self) -> bool {
        self.extension.is_some() || self.extension_length.is_some()
    }

    pub fn gives_nothing(&self) -> bool {
        !self.has_extension()
            && self.extra_time.is_zero()
            && self.extra_attempts == 0
            && self.slip_days.is_none()
    }

    pub fn action(&self) -> Action {
        if let Some(days) = self.slip_days {
            return Action::SetSlipDays {
                students: self.students.iter().map(User::label).collect(),
                assignment: self.assignment.to_string(),
                days,
            };
        }
        Action::Allowed {
            student: self.students[0].label(),
            others: self.students.len() - 1,
            assignment: self.assignment.to_string(),
            extension: self.extension,
            extension_length: self.extension_length.clone(),
            extra_time: self.extra_time,
            extra_attempts: self.extra_attempts,
            reason: self.reason.clone(),
        }
    }

    /// Changes what the user of `term` is allowed on `live`. Nothing is stored.
    pub fn apply_to(&self, term: &mut Term, live: &LiveAssignment) {
        let window_of = |term: &Term| term.sitting(live).map(|sitting| sitting.window);
        let Some(before) = window_of(term) else {
            return;
        };
        let now = term.now;
        let allowance = term.allowance_mut(&self.assignment);
        if self.gives_nothing() {
            *allowance = Allowance {
                slip_days: allowance.slip_days,
                ..Allowance::default()
            };
            return;
        }
        allowance.slip_days = self.slip_days.unwrap_or(allowance.slip_days);
        if self.has_extension() {
            allowance.extension = self.extension.map(Moment::from);
            allowance
                .extension_length
                .clone_from(&self.extension_length);
        }
        allowance.extra_attempts = allowance.extra_attempts.saturating_add(self.extra_attempts);
        if !self.reason.is_empty() {
            allowance.reason.clone_from(&self.reason);
        }
        if self.extra_time.is_zero() {
            return;
        }
        let has_ended = before.ends().is_some_and(|end| end < now);
        if !has_ended {
            allowance.extra_seconds = before.extra_time.saturating_add(self.extra_time).as_secs();
        }
        // Time that is added to an end in the past, or that a closing time cuts off, is not given.
        let Some(end) = before
            .ends()
            .filter(|_| has_ended || before.started.is_some())
        else {
            return;
        };
        let promised = end.max(now) + self.extra_time.unsigned_abs();
        if window_of(term).and_then(|after| after.ends()) < Some(promised) {
            let allowance = term.allowance_mut(&self.assignment);
            allowance.resumed = Some(now);
            allowance.resumed_until = Some(promised);
        }
    }
}
