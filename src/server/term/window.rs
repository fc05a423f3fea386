//! When one student may work on one assignment.

use jiff::{SignedDuration, Timestamp};
use rjudge_course::grading::{Assignment, Extension, Lateness, Schedule};
use rjudge_course::times::parse_extension;

use crate::common::moment::{DAY, Elapsed, Moment};
use crate::store::{Allowance, Arrangement, Outage, StoredAssignment};

#[derive(Clone, Copy)]
pub struct Window<'a> {
    schedule: &'a Schedule,
    outages: &'a [Outage],
    /// The student's own due time, if that is later than the class's.
    extension: Option<Timestamp>,
    /// The student may work at least until then, because staff gave them more time.
    resumed_until: Option<Moment>,
    retired: Option<Moment>,
    pub extra_time: SignedDuration,
    /// The slip days that the student has spent on the assignment.
    pub slip_days: u32,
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

/// Moves the `end` of a stretch of time by all that `outages` took from it.
fn made_up(outages: &[Outage], start: Moment, end: Moment) -> Moment {
    outages.iter().fold(end, |end, outage| {
        if outage.from < end {
            end + outage.until.since(outage.from.max(start))
        } else {
            end
        }
    })
}

impl<'a> Window<'a> {
    /// Of all that the file and the site allow the student, the most generous applies.
    pub fn new<'e>(
        assignment: &'a Assignment,
        stored: &'a StoredAssignment,
        from_file: impl Iterator<Item = &'e Extension>,
        arrangement: Option<&Arrangement>,
    ) -> Self {
        let schedule = &assignment.schedule;
        let nothing = Allowance::default();
        let allowance = arrangement.map_or(&nothing, |it| &it.allowance);
        let mut extra_time = allowance.extra_time();
        let by_length = allowance.extension_length.as_ref();
        let mut extension = allowance
            .extension
            .map(Moment::timestamp)
            .max(by_length.and_then(|length| parse_extension(length, schedule).ok()))
            .max(schedule.due_after(extra_time));
        for listed in from_file {
            extra_time = extra_time.max(listed.extra_time);
            extension = extension.max(listed.due);
        }
        let duration = assignment.conditions.duration;
        // A clock that was started before the assignment was put off must not run on.
        let is_current = |started: &Moment| Some(*started) >= schedule.opens.map(Moment::from);
        let resumed = allowance.resumed.zip(allowance.resumed_until);
        Self {
            schedule,
            outages: &stored.outages,
            retired: stored.retired,
            extension: extension.filter(|own| schedule.due.is_some_and(|due| *own > due)),
            resumed_until: resumed.map(|(start, end)| made_up(&stored.outages, start, end)),
            extra_time,
            slip_days: allowance.slip_days.min(schedule.late.slip_days),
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

    /// A due or closing time gets back what outages took from its last day.
    fn deadline(&self, planned: Timestamp) -> Moment {
        let planned = Moment::from(planned);
        let start = self.opens().into_iter().fold(planned - DAY, Moment::max);
        made_up(self.outages, start, planned)
    }

    /// Slip days move the due time, but never past the closing time.
    fn planned_due(&self) -> Option<Moment> {
        let due = self.extension.or(self.schedule.due)?;
        let slipped = self.schedule.days_after(due, self.slip_days).unwrap_or(due);
        let slipped = self
            .schedule
            .closes_with(self.extension)
            .into_iter()
            .fold(slipped, Timestamp::min);
        Some(self.deadline(due).max(self.deadline(slipped)))
    }

    fn planned_closing(&self) -> Option<Moment> {
        let closes = self.deadline(self.schedule.closes_with(self.extension)?);
        self.planned_due().max(Some(closes))
    }

    fn planned_end_of_clock(&self) -> Option<Moment> {
        let end = self.started?.timestamp().checked_add(self.duration?).ok()?;
        Some(made_up(self.outages, self.started?, end.into()))
    }

    fn prolonged(&self, planned: Option<Moment>) -> Option<Moment> {
        planned.and(planned.max(self.resumed_until))
    }

    pub fn due(&self) -> Option<Moment> {
        let due = self.planned_due();
        if due == self.planned_closing() {
            self.prolonged(due)
        } else {
            due
        }
    }

    pub fn closes(&self) -> Option<Moment> {
        self.prolonged(self.planned_closing())
            .into_iter()
            .chain(self.retired)
            .min()
    }

    fn runs_out(&self) -> Option<Moment> {
        self.prolonged(self.planned_end_of_clock())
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
            // Work in time that was given afterwards is no later than the end that was planned.
            let ends = [self.planned_closing(), self.planned_end_of_clock()];
            let time = ends.into_iter().flatten().fold(time, Moment::min);
            let due = self.planned_due();
            Ok(due.and_then(|due| {
                self.schedule
                    .lateness_past(due.timestamp(), time.timestamp())
            }))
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
            outages: &[],
            resumed_until: None,
            retired: None,
            extra_time: extra,
            slip_days: 0,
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

    #[test]
    fn an_outage_gives_back_just_the_time_that_it_took() {
        let exam = exam();
        let end = |started, from, until| {
            let outages = [Outage {
                from: at(from).into(),
                until: at(until).into(),
            }];
            let window = Window {
                outages: &outages,
                ..hour_from(&exam, started, 0)
            };
            window.ends().unwrap().timestamp()
        };
        assert_eq!(end(110, 120, 130), at(180));
        assert_eq!(end(110, 165, 300), at(305));
        assert_eq!(end(110, 175, 180), at(170));
        assert_eq!(end(135, 120, 130), at(195));
        assert_eq!(end(190, 90, 130), at(230));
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
