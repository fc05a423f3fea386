//! When work is due, and what lateness costs.

use std::fmt;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, Unit, ZonedDateTime};
use rjudge_base::counted;
use serde::{Deserialize, Serialize};

use super::directory::Directory;
use super::points::Percent;
use super::student::Student;

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// Times without an offset are read in this zone, and all times are shown in it.
    pub zone: Option<TimeZone>,
    pub opens: Option<Timestamp>,
    /// This is the closing time, if the assignment names no other.
    pub due: Option<Timestamp>,
    /// Later work earns nothing, unless an extension reaches further.
    pub closes: Option<Timestamp>,
    pub late: LatePolicy,
    pub extensions: Vec<Extension>,
}

/// By default late work is marked as late and loses nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct LatePolicy {
    /// The clock starts this long after the due time.
    pub grace: SignedDuration,
    /// The share of the earned points lost for each day begun.
    pub per_day: Percent,
    /// Work that is later than this earns nothing.
    pub max_days: Option<Days>,
    /// How many of their slip days a student may spend. Only the server keeps count of them.
    pub slip_days: u32,
}

#[derive(Clone, Debug)]
pub struct Extension {
    /// Any name that the student answers to.
    pub student: String,
    /// This is `None` for extra time on an assignment that has no due time.
    pub due: Option<Timestamp>,
    /// This is added to the student's own clock, if the assignment has one.
    pub extra_time: SignedDuration,
}

/// A count of the calendar days that have begun, so one minute is one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Days(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lateness {
    pub days: Days,
    pub penalty: Percent,
    /// Whether the work came after the closing time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

impl Lateness {
    /// The penalty for work that may be on time.
    pub fn penalty_of(late: Option<Self>) -> Percent {
        late.map_or(Percent::ZERO, |late| late.penalty)
    }

    fn after_closing(days: Days) -> Self {
        Self {
            days,
            penalty: Percent::ALL,
            closed: true,
        }
    }
}

impl fmt::Display for Lateness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.closed {
            return f.write_str("handed in after closing, so it earns nothing");
        }
        write!(f, "{} late", counted(self.days.0 as usize, "day"))?;
        if self.penalty > Percent::ZERO {
            write!(f, ", {} off", self.penalty)?;
        }
        Ok(())
    }
}

impl LatePolicy {
    pub fn after(&self, days: Days) -> Lateness {
        let is_too_late = self.max_days.is_some_and(|most| days > most);
        let penalty = if is_too_late {
            Percent::ALL
        } else {
            Percent((self.per_day.0 * f64::from(days.0)).min(100.0))
        };
        Lateness {
            days,
            penalty,
            closed: false,
        }
    }
}

impl Schedule {
    /// The longest extension of any member of `team`, for when the rest of the class is not known.
    pub fn extension_of(&self, team: &[Student]) -> Option<Timestamp> {
        let directory = Directory::of(team);
        self.extensions
            .iter()
            .filter(|it| directory.find(&it.student).is_some())
            .filter_map(|it| it.due)
            .max()
    }

    /// Returns `None` for work that is on time. `extension` is the student's own due time.
    pub fn lateness(&self, extension: Option<Timestamp>, handed_in: Timestamp) -> Option<Lateness> {
        let due = extension.or(self.due)?;
        if let Some(closes) = self.closes_with(extension)
            && handed_in > closes
        {
            return Some(Lateness::after_closing(self.days_begun(due, handed_in)));
        }
        self.lateness_past(due, handed_in)
    }

    /// Does the same for a student's own `due` time, for work that is known to be before closing.
    pub fn lateness_past(&self, due: Timestamp, handed_in: Timestamp) -> Option<Lateness> {
        let limit = due.checked_add(self.late.grace).ok()?;
        (handed_in > limit).then(|| self.late.after(self.days_begun(limit, handed_in)))
    }

    /// The due time for a student who has extra time.
    pub fn due_after(&self, extra_time: SignedDuration) -> Option<Timestamp> {
        self.due?.checked_add(extra_time).ok()
    }

    /// Counting by the calendar keeps the hour when the clocks change.
    pub fn days_after(&self, time: Timestamp, days: u32) -> Option<Timestamp> {
        let span = Span::new().try_days(days).ok()?;
        Some(self.local(time).checked_add(span).ok()?.timestamp())
    }

    /// The closing time for a student with this extension.
    pub fn closes_with(&self, extension: Option<Timestamp>) -> Option<Timestamp> {
        self.closes
            .map(|closes| closes.max(extension.unwrap_or(closes)))
    }

    /// Counting by the calendar keeps the cut-off at the same hour when the clocks change.
    fn days_begun(&self, limit: Timestamp, handed_in: Timestamp) -> Days {
        let just_before = handed_in.checked_sub(SignedDuration::from_nanos(1));
        let span =
            just_before.and_then(|end| self.local(limit).until((Unit::Day, &self.local(end))));
        let whole_days = span
            .ok()
            .and_then(|span| u32::try_from(span.get_days()).ok());
        Days(whole_days.unwrap_or(u32::MAX).saturating_add(1))
    }

    /// The lateness of work that an LMS marks as late without telling its time.
    ///
    /// It counts as one day late. With an extension it counts as on time, as the LMS may not know
    /// of that.
    pub fn flagged_lateness(&self, extension: Option<Timestamp>) -> Option<Lateness> {
        if self.due.is_none() || extension.is_some() {
            None
        } else if self.closes == self.due {
            Some(Lateness::after_closing(Days(1)))
        } else {
            Some(self.late.after(Days(1)))
        }
    }

    pub fn local(&self, time: Timestamp) -> ZonedDateTime {
        time.to_zoned_datetime(self.zone.clone().unwrap_or(TimeZone::UTC))
    }

    /// Writes a time as in "2027-01-17 23:59:00 EST".
    pub fn show(&self, time: Timestamp) -> String {
        self.local(time)
            .strftime("%Y-%m-%d %H:%M:%S %Z")
            .to_string()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn zone() -> TimeZone {
        TimeZone::get("America/New_York").unwrap()
    }

    fn at(text: &str) -> Timestamp {
        zone()
            .to_timestamp(text.parse::<jiff::civil::DateTime>().unwrap())
            .unwrap()
    }

    /// The work is due on the evening before a day of 25 hours.
    fn schedule() -> Schedule {
        Schedule {
            zone: Some(zone()),
            opens: None,
            due: Some(at("2026-10-31 23:00")),
            closes: None,
            late: LatePolicy {
                grace: SignedDuration::from_mins(15),
                per_day: Percent(10.0),
                max_days: Some(Days(2)),
                slip_days: 0,
            },
            extensions: vec![Extension {
                student: "Student-2".into(),
                due: Some(at("2026-11-05 23:59:59")),
                extra_time: SignedDuration::ZERO,
            }],
        }
    }

    fn penalty(student: &str, time: Timestamp) -> f64 {
        schedule()
            .lateness(schedule().extension_of(&[Student::new(student)]), time)
            .map_or(0.0, |late| late.penalty.0)
    }

    #[test]
    fn each_boundary_belongs_to_the_student() {
        let times = [
            "10-31 23:15:00",
            "10-31 23:15:01",
            "11-01 23:15:00",
            "11-01 23:15:01",
            "11-02 23:15:01",
        ];
        assert_eq!(
            times.map(|time| penalty("student-1", at(&format!("2026-{time}")))),
            [0.0, 10.0, 10.0, 20.0, 100.0]
        );
        assert_eq!(penalty("student-2", at("2026-11-06 00:14")), 0.0);
    }

    #[test]
    fn work_after_closing_earns_nothing_unless_an_extension_reaches_further() {
        let schedule = Schedule {
            closes: Some(at("2026-10-31 23:05")),
            ..schedule()
        };
        let penalty = |student, time| {
            let late = schedule.lateness(schedule.extension_of(&[Student::new(student)]), at(time));
            late.map(|late| (late.penalty.0, late.closed))
        };
        assert_eq!(penalty("student-1", "2026-10-31 23:05"), None);
        assert_eq!(
            penalty("student-1", "2026-10-31 23:05:01"),
            Some((100.0, true))
        );
        assert_eq!(penalty("student-2", "2026-11-05 23:59:59"), None);
        assert_eq!(
            penalty("student-2", "2026-11-06 00:00"),
            Some((100.0, true))
        );
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn handing_in_later_never_costs_less(
            first in -100_000_i64..400_000,
            wait in 0_i64..200_000,
        ) {
            let due = at("2026-10-31 23:00");
            let after = |seconds| penalty("student-1", due + SignedDuration::from_secs(seconds));
            prop_assert!(after(first) <= after(first + wait));
        }
    }
}
