//! Reads the times that a roster states.

use jiff::Timestamp;

use crate::error::InputError;
use crate::grading::{Schedule, WorksheetTime};
use crate::roster::Row;
use crate::sole_match::only;
use crate::times::{Edge, parse_time, respelled};

const SLASHED_DATES: [&str; 2] = ["%d/%m/%Y", "%m/%d/%Y"];

/// Whether `1/2/2027` has its day first is told by the other rows, or not at all.
fn slashed_pattern(rows: &[Row]) -> Option<&'static str> {
    let follows = |written: &str, pattern: &str| respelled(written, pattern).is_some();
    let slashed: Vec<&String> = rows
        .iter()
        .flat_map(|row| &row.submitted)
        .filter(|written| SLASHED_DATES.iter().any(|any| follows(written, any)))
        .collect();
    let fits_all = |pattern: &&str| slashed.iter().all(|written| follows(written, pattern));
    only(SLASHED_DATES.into_iter().filter(fits_all))
}

/// Returns each row's time of handing in. A time that cannot be read is refused, because the work
/// would count as on time.
pub fn submitted(
    roster: &str,
    rows: &[Row],
    schedule: &Schedule,
) -> Result<Vec<Option<Timestamp>>, InputError> {
    let pattern = slashed_pattern(rows);
    let time = |row: &Row| {
        let Some(written) = row.submitted.as_ref().filter(|_| schedule.due.is_some()) else {
            return Ok(None);
        };
        let plain = pattern.and_then(|pattern| respelled(written, pattern));
        parse_time(
            plain.as_ref().unwrap_or(written),
            schedule.zone.as_ref(),
            Edge::Start,
        )
        .map(|time| Some(time.timestamp()))
        .map_err(|why| InputError(format!("{roster}:{}: `{written}`: {why}", row.line)))
    };
    rows.iter().map(time).collect()
}

/// Returns when Moodle's grade last changed. No grade depends on it, so a time that cannot be read
/// is left out.
pub fn graded(row: &Row, schedule: &Schedule, is_english: bool) -> Option<WorksheetTime> {
    let written = row.graded.clone()?;
    let time = parse_time(&written, schedule.zone.as_ref(), Edge::Start).ok()?;
    Some(WorksheetTime {
        time: time.timestamp(),
        written: is_english.then_some(written),
    })
}
