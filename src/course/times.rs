//! Reads times as people, spreadsheets and LMSs write them.

use jiff::ZonedDateTime;
use jiff::civil::{self, Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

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
    use jiff::Timestamp;

    use super::*;

    fn zone() -> TimeZone {
        TimeZone::get("America/New_York").unwrap()
    }

    fn at(text: &str) -> Timestamp {
        parse_time(text, Some(&zone()), BareDate::EndOfDay)
            .unwrap()
            .timestamp()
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
}
