//! Reads times as people, spreadsheets and LMSs write them.

use jiff::civil::{self, Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime};
use rjudge_base::Mistake;

use super::worded_dates;
use crate::grading::Schedule;

/// Which moment a written time stands for. "23:59" is a whole minute, and a date a whole day.
#[derive(Clone, Copy)]
pub enum Edge {
    Start,
    /// A due time includes all of the day, minute or second that it names.
    End,
}

/// How spreadsheets and LMSs write a date, where it can be read in one way only.
const CLEAR_DATES: [&str; 7] = [
    "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d %Y", "%b %d %Y",
];
const TIMES_OF_DAY: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

/// Rewrites `text` with the year first, if its date follows `pattern`. A weekday and a time of day
/// may go with the date.
pub(super) fn respelled(text: &str, pattern: &str) -> Option<String> {
    let words: Vec<&str> = text
        .split(|it: char| it.is_whitespace() || it == ',')
        .filter(|it| !it.is_empty())
        .collect();
    let has_weekday = words.first()?.to_lowercase().ends_with("day");
    let text = words[usize::from(has_weekday)..].join(" ");
    let timed = TIMES_OF_DAY
        .iter()
        .find_map(|time| DateTime::strptime(format!("{pattern} {time}"), &text).ok());
    let (year, plain) = match timed {
        Some(time) => (time.year(), time.to_string()),
        None => {
            let date = Date::strptime(pattern, &text).ok()?;
            (date.year(), date.to_string())
        }
    };
    // A year of two digits could as well be the day.
    (year >= 1000).then_some(plain)
}

/// Reads "2027-01-17 23:59" in `zone`, or a time that names its own offset or zone.
pub fn parse_time(
    written: &str,
    zone: Option<&TimeZone>,
    edge: Edge,
) -> Result<ZonedDateTime, Mistake> {
    let plain = CLEAR_DATES
        .iter()
        .find_map(|pattern| respelled(written, pattern));
    let plain = plain.or_else(|| Some(worded_dates::read(written)?.to_string()));
    let text = plain
        .as_deref()
        .unwrap_or(written)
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
    let time = match (pieces.time(), edge) {
        (Some(time), Edge::Start) => time,
        (Some(time), Edge::End) => last_moment(time, written),
        (None, Edge::End) => civil::Time::MAX,
        (None, Edge::Start) => {
            return Ok(zone
                .to_zoned_datetime(DateTime::from(pieces.date()))
                .map_err(|error| error.to_string())?);
        }
    };
    let time = zone.into_ambiguous_zoned_datetime(pieces.date().to_datetime(time));
    Ok(time.unambiguous().map_err(|_| {
        "the clocks change then, so this time happens twice or never; \
         add its offset, such as +01:00"
            .to_owned()
    })?)
}

fn span(text: &str) -> Option<Span> {
    text.trim().to_lowercase().parse().ok()
}

/// Reads a length of time such as "90m" or "2h 30m".
pub fn parse_length(text: &str) -> Result<SignedDuration, Mistake> {
    Ok(span(text)
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok())
        .filter(|length| !length.is_negative())
        .ok_or_else(|| "this is not a length of time; write it as \"15m\" or \"2h\"".to_owned())?)
}

/// Whether an extension is a length such as "2d", which follows the due time, and not a date.
pub fn is_length(text: &str) -> bool {
    span(text).is_some()
}

/// Reads a student's new due time, or a length that is added to the assignment's.
pub fn parse_extension(text: &str, schedule: &Schedule) -> Result<Timestamp, Mistake> {
    let due = schedule
        .due
        .ok_or("the assignment has no due time to extend; give it one first")?;
    let due = schedule.local(due);
    let extended = match span(text).and_then(|span| due.checked_add(span).ok()) {
        Some(extended) => extended,
        None if text.is_empty() => {
            return Err(
                "an extension is a time or a length; write \"2027-01-20\" or \"3d\"".into(),
            );
        }
        None => parse_time(text, Some(due.time_zone()), Edge::End)?,
    };
    if extended < due {
        return Err("this extension ends before the assignment is due; correct it".into());
    }
    Ok(extended.timestamp())
}

/// The end of the minute that `written` names, or of the second if it has seconds.
fn last_moment(time: civil::Time, written: &str) -> civil::Time {
    // The first colon is the clock's, because an offset comes after the clock.
    let after_minutes = written.split_once(':').and_then(|(_, rest)| rest.get(2..));
    let has_seconds = after_minutes.is_some_and(|rest| rest.starts_with(':')) || time.second() > 0;
    let second = if has_seconds { time.second() } else { 59 };
    civil::time(
        time.hour(),
        time.minute(),
        second,
        civil::Time::MAX.subsec_nanosecond(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zone() -> TimeZone {
        TimeZone::get("America/New_York").unwrap()
    }

    fn at(text: &str) -> Timestamp {
        parse_time(text, Some(&zone()), Edge::Start)
            .unwrap()
            .timestamp()
    }

    #[test]
    fn a_due_time_includes_all_of_what_it_names() {
        let end = |text| {
            parse_time(text, Some(&zone()), Edge::End)
                .unwrap()
                .datetime()
                .to_string()
        };
        for text in [
            "2027-01-17",
            "2027-01-17 23:59",
            "2027-01-17T23:59-05:00",
            "17 Jan 2027 11:59 PM",
        ] {
            assert_eq!(end(text), "2027-01-17T23:59:59.999999999", "{text}");
        }
        assert_eq!(end("2027-01-17 23:59:00"), "2027-01-17T23:59:00.999999999");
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
            parse_time(text, zone.as_ref(), Edge::Start).unwrap_err()
        };
        assert!(
            refusal("2026-11-01 01:30", Some(zone()))
                .to_string()
                .contains("twice or never")
        );
        assert!(
            ["01/02/2027", "01/02/27", "1.2.27"]
                .iter()
                .all(|text| refusal(text, None).to_string().contains("year first"))
        );
        assert!(
            refusal("2027-01-17 23:59", None)
                .to_string()
                .contains("no time zone")
        );
    }
}
