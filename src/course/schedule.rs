//! When work is due, and what lateness costs. Pure.

use jiff::civil::{self, Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Unit, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{Percent, Student};

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// In which times without an offset are read, and all times are shown.
    pub zone: Option<TimeZone>,
    pub opens: Option<Timestamp>,
    pub due: Option<Timestamp>,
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
}

#[derive(Clone, Debug)]
pub struct Extension {
    /// Any name that the student answers to.
    pub student: String,
    pub due: Timestamp,
}

/// Calendar days begun, so one minute is one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Days(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lateness {
    pub days: Days,
    pub penalty: Percent,
}

impl Lateness {
    pub fn forfeits_everything(&self) -> bool {
        self.penalty.0 >= 100.0
    }
}

impl std::fmt::Display for Lateness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} late",
            crate::base::counted(self.days.0 as usize, "day")
        )?;
        if self.penalty.0 > 0.0 {
            write!(f, ", {} off", self.penalty)
        } else {
            Ok(())
        }
    }
}

impl LatePolicy {
    pub fn after(&self, days: Days) -> Lateness {
        let is_closed = self.max_days.is_some_and(|most| days > most);
        let penalty = if is_closed {
            100.0
        } else {
            (self.per_day.0 * f64::from(days.0)).min(100.0)
        };
        Lateness {
            days,
            penalty: Percent(penalty),
        }
    }
}

impl Schedule {
    pub fn extension_for(&self, student: &Student) -> Option<Timestamp> {
        self.extensions
            .iter()
            .filter(|it| student.answers_to(&it.student))
            .map(|it| it.due)
            .max()
    }

    pub fn due_for(&self, student: &Student) -> Option<Timestamp> {
        self.extension_for(student).or(self.due)
    }

    /// `None` for work that is on time.
    pub fn lateness(&self, student: &Student, handed_in: Timestamp) -> Option<Lateness> {
        let limit = self
            .due_for(student)?
            .checked_add(self.late.grace)
            .ok()
            .filter(|limit| handed_in > *limit)?;
        // Counting by the calendar keeps the cut-off at the same hour on the day when the clocks change.
        let just_before = handed_in.checked_sub(SignedDuration::from_nanos(1)).ok()?;
        let span = self
            .local(limit)
            .until((Unit::Day, &self.local(just_before)));
        let whole_days = span
            .ok()
            .and_then(|span| u32::try_from(span.get_days()).ok());
        Some(
            self.late
                .after(Days(whole_days.unwrap_or(u32::MAX).saturating_add(1))),
        )
    }

    pub fn local(&self, time: Timestamp) -> ZonedDateTime {
        time.to_zoned_datetime(self.zone.clone().unwrap_or(TimeZone::UTC))
    }

    /// Such as "2027-01-17 23:59:00 EST".
    pub fn show(&self, time: Timestamp) -> String {
        self.local(time)
            .strftime("%Y-%m-%d %H:%M:%S %Z")
            .to_string()
    }
}

/// Which moment a date without a time of day stands for.
#[derive(Clone, Copy)]
pub enum BareDate {
    StartOfDay,
    EndOfDay,
}

/// How spreadsheets and LMSs write a date, where it can be read in one way only.
const CLEAR_DATES: [&str; 7] = [
    "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d %Y", "%b %d %Y",
];
const TIMES_OF_DAY: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

/// `text` with the year first, if its date follows `pattern`. A weekday and a time of day may go with it.
pub(super) fn respelled(text: &str, pattern: &str) -> Option<String> {
    let words: Vec<&str> = text
        .split(|it: char| it.is_whitespace() || it == ',')
        .filter(|it| !it.is_empty())
        .collect();
    let text = words[usize::from(words.first()?.to_lowercase().ends_with("day"))..].join(" ");
    let timed = TIMES_OF_DAY
        .iter()
        .find_map(|time| DateTime::strptime(format!("{pattern} {time}"), &text).ok());
    let timed = timed.map(|time| (time.year(), time.to_string()));
    let (year, plain) = timed.or(Date::strptime(pattern, &text)
        .ok()
        .map(|date| (date.year(), date.to_string())))?;
    // A year of two digits could as well be the day.
    (year >= 1000).then_some(plain)
}

/// Reads "2027-01-17 23:59" in `zone`, or a time that names its own offset or zone.
pub fn parse_time(
    text: &str,
    zone: Option<&TimeZone>,
    bare: BareDate,
) -> Result<ZonedDateTime, String> {
    let plain = CLEAR_DATES
        .iter()
        .find_map(|pattern| respelled(text, pattern));
    let text = plain
        .as_deref()
        .unwrap_or(text)
        .trim()
        .replace(" UTC", "Z")
        .replace(" Z", "Z")
        .replace(" +", "+")
        .replace(" -", "-");
    let pieces = Pieces::parse(&text).map_err(|_| {
        "this date is unclear, or does not exist; write it year first, as \"2027-01-17 23:59\""
            .to_owned()
    })?;
    let unknown_zone = |_| "this time zone is unknown; use a name such as Europe/Berlin".to_owned();
    let named = pieces.to_time_zone().map_err(unknown_zone)?;
    let offset = pieces.to_numeric_offset().map(TimeZone::fixed);
    let no_zone =
        "this time has no time zone; add one to the assignment, as `time-zone = \"Europe/Berlin\"`";
    let zone = offset.or(named).or(zone.cloned()).ok_or(no_zone)?;
    let time = match (pieces.time(), bare) {
        (Some(time), _) => Date::to_datetime(pieces.date(), time),
        (None, BareDate::EndOfDay) => Date::to_datetime(pieces.date(), civil::time(23, 59, 59, 0)),
        (None, BareDate::StartOfDay) => {
            return zone
                .to_zoned_datetime(DateTime::from(pieces.date()))
                .map_err(|error| error.to_string());
        }
    };
    zone.into_ambiguous_zoned_datetime(time).unambiguous().map_err(|_| {
        "the clocks change then, so this time happens twice or never; add its offset, such as +01:00".to_owned()
    })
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
        parse_time(text, Some(&zone()), BareDate::EndOfDay)
            .unwrap()
            .timestamp()
    }

    /// Due on the evening before a day of 25 hours.
    fn schedule() -> Schedule {
        Schedule {
            zone: Some(zone()),
            opens: None,
            due: Some(at("2026-10-31 23:00")),
            late: LatePolicy {
                grace: SignedDuration::from_mins(15),
                per_day: Percent(10.0),
                max_days: Some(Days(2)),
            },
            extensions: vec![Extension {
                student: "Student-2".into(),
                due: at("2026-11-05"),
            }],
        }
    }

    fn penalty(student: &str, time: Timestamp) -> f64 {
        schedule()
            .lateness(&Student::new(student), time)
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
    fn spellings_of_one_time_agree_and_unclear_ones_are_refused() {
        for text in [
            "2027-01-17T23:59:00-05:00",
            "2027-01-18 04:59:00.0 Z",
            "2027-01-18T12:59[Asia/Shanghai]",
            "2027/1/17 23:59",
            "17.01.2027 23:59:00",
            "Sunday, 17 January 2027, 11:59 PM",
            "Jan 17, 2027 11:59\u{202f}pm",
        ] {
            assert_eq!(at(text), at("2027-01-17 23:59"), "{text}");
        }
        let refusal = |text, zone: Option<TimeZone>| {
            parse_time(text, zone.as_ref(), BareDate::EndOfDay).unwrap_err()
        };
        assert!(refusal("2026-11-01 01:30", Some(zone())).contains("twice or never"));
        assert!(
            ["01/02/2027", "01/02/27", "1.2.27"]
                .iter()
                .all(|text| refusal(text, None).contains("year first"))
        );
        assert!(refusal("2027-01-17 23:59", None).contains("no time zone"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn handing_in_later_never_costs_less(first in -100_000_i64..400_000, wait in 0_i64..200_000) {
            let after = |seconds| penalty("student-1", at("2026-10-31 23:00") + SignedDuration::from_secs(seconds));
            prop_assert!(after(first) <= after(first + wait));
        }
    }
}
