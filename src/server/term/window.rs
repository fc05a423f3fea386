//! When one student may work on one assignment.

use jiff::{SignedDuration, Timestamp};
use rjudge_course::grading::{Assignment, Extension, Lateness, Schedule};

use crate::common::moment::{Elapsed, Moment};
use crate::store::Arrangement;

#[derive(Clone, Copy)]
pub struct Window<'a> {
    schedule: &'a Schedule,
    /// The student's own due time, if that is later than the class's.
    extension: Option<Timestamp>,
    retired: Option<Moment>,
    /// How long the student has from starting, with any extra time.
    pub duration: Option<SignedDuration>,
    /// This is `None` until the student starts, and always for an assignment without a clock.
    pub started: Option<Moment>,
}

/// Why a submission does not count for an assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    BeforeOpening,
    BeforeStarting,
    AfterClosing,
    OutOfTime,
}

impl<'a> Window<'a> {
    /// Of all that the file and the site allow the student, the most generous applies.
    pub fn new<'e>(
        assignment: &'a Assignment,
        retired: Option<Moment>,
        from_file: impl Iterator<Item = &'e Extension>,
        arrangement: Option<&Arrangement>,
    ) -> Self {
        let schedule = &assignment.schedule;
        let mut extra_time = arrangement.map_or(SignedDuration::ZERO, Arrangement::extra_time);
        let from_site = arrangement.and_then(|it| it.extension);
        let mut extension = from_site
            .map(Moment::timestamp)
            .max(schedule.due_after(extra_time));
        for listed in from_file {
            extra_time = extra_time.max(listed.extra_time);
            extension = extension.max(listed.due);
        }
        let duration = assignment.conditions.duration;
        // A clock that was started before the assignment was put off must not run on.
        let is_current = |started: &Moment| Some(*started) >= schedule.opens.map(Moment::from);
        Self {
            schedule,
            retired,
            extension: extension.filter(|own| schedule.due.is_some_and(|due| *own > due)),
            duration: duration.map(|duration| duration.saturating_add(extra_time)),
            started: duration.and(arrangement.and_then(|it| it.started).filter(is_current)),
        }
    }

    pub fn opens(&self) -> Option<Moment> {
        self.schedule.opens.map(Moment::from)
    }

    pub fn has_extension(&self) -> bool {
        self.extension.is_some()
    }

    pub fn due(&self) -> Option<Moment> {
        self.extension.or(self.schedule.due).map(Moment::from)
    }

    pub fn closes(&self) -> Option<Moment> {
        let planned = self.schedule.closes_with(self.extension).map(Moment::from);
        planned.into_iter().chain(self.retired).min()
    }

    fn runs_out(&self) -> Option<Moment> {
        let end = self.started?.timestamp().checked_add(self.duration?);
        end.ok().map(Moment::from)
    }

    /// The last moment at which work is taken: the closing time, or the end of the student's clock.
    pub fn ends(&self) -> Option<Moment> {
        self.closes().into_iter().chain(self.runs_out()).min()
    }

    /// Returns how late work from `time` is, or why it does not count.
    pub fn place(&self, time: Moment) -> Result<Option<Lateness>, Outside> {
        if Some(time) < self.opens() {
            Err(Outside::BeforeOpening)
        } else if self.closes().is_some_and(|closes| time > closes) {
            Err(Outside::AfterClosing)
        } else if self.duration.is_some() && self.started.is_none_or(|started| time < started) {
            Err(Outside::BeforeStarting)
        } else if self.runs_out().is_some_and(|end| time > end) {
            Err(Outside::OutOfTime)
        } else {
            Ok(self
                .schedule
                .lateness_with(self.extension, time.timestamp()))
        }
    }

    /// Measures from the student's start, or else from the opening, or else from 1970.
    pub fn elapsed_at(&self, time: Moment) -> Elapsed {
        let start = self.started.or(self.opens());
        Elapsed::between(start.unwrap_or(Timestamp::UNIX_EPOCH.into()), time)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn at(minute: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
    }

    /// It opens at minute 100 and closes at 200.
    fn exam() -> Schedule {
        Schedule {
            opens: Some(at(100)),
            due: Some(at(200)),
            closes: Some(at(200)),
            ..Schedule::default()
        }
    }

    fn hour_from(schedule: &Schedule, started: i64, extra: i64) -> Window<'_> {
        let extra = SignedDuration::from_mins(extra);
        Window {
            schedule,
            extension: schedule.due_after(extra),
            retired: None,
            duration: Some(SignedDuration::from_hours(1) + extra),
            started: Some(at(started).into()),
        }
    }

    #[test]
    fn work_counts_from_the_start_until_the_clock_or_the_closing_time_ends() {
        let exam = exam();
        let outside = |started, time| hour_from(&exam, started, 0).place(at(time).into()).err();
        assert_eq!(outside(110, 99), Some(Outside::BeforeOpening));
        assert_eq!(outside(110, 109), Some(Outside::BeforeStarting));
        assert_eq!([outside(110, 110), outside(110, 170)], [None, None]);
        assert_eq!(outside(110, 171), Some(Outside::OutOfTime));
        assert_eq!(outside(190, 200), None);
        assert_eq!(outside(190, 201), Some(Outside::AfterClosing));
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn extra_time_moves_the_end_by_just_that_much_and_makes_nobody_late(
            started in 100_i64..200,
            extra in 0_i64..90,
        ) {
            let exam = exam();
            let window = hour_from(&exam, started, extra);
            let end = (started + 60).min(200) + extra;
            prop_assert_eq!(window.ends(), Some(at(end).into()));
            prop_assert_eq!(window.place(at(end).into()), Ok(None));
            prop_assert!(window.place(at(end + 1).into()).is_err());
        }
    }
}
