//! Turns an assignment into the fields of its form, and the fields back into an assignment file.

use std::collections::{BTreeMap, HashSet};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rjudge_course::assignment::FORMAT;
use rjudge_course::grading::{Extension, Feedback};
use rjudge_course::times::{Edge, is_length, parse_time};
use rjudge_problem::ProblemError;

use super::fields::{Fields, number};
use crate::error::{Error, Result};
use crate::published::catalogue::LiveAssignment;
use crate::store::StoredAssignment;

/// These fields have the names of their keys in the file.
pub const TIMES: [&str; 4] = ["opens", "due", "closes", "release"];

const EXTENSIONS: &str = "extensions";
const EXTRA_TIME: &str = "extra-time";

fn table_of(live: &LiveAssignment) -> toml::Table {
    live.stored.text.parse().unwrap_or_default()
}

pub fn count_extensions(stored: &StoredAssignment) -> usize {
    let table: toml::Table = stored.text.parse().unwrap_or_default();
    table
        .get(EXTENSIONS)
        .and_then(toml::Value::as_table)
        .map_or(0, toml::Table::len)
}

/// Returns the extensions of `old` without the dated ones that a new due time has overtaken.
fn extensions_beyond(old: &LiveAssignment, due: Timestamp) -> Option<toml::Table> {
    let listed = &old.assignment.as_ref()?.schedule.extensions;
    let is_overtaken = |it: &&Extension| it.extra_time.is_zero() && it.due < Some(due);
    let overtaken: HashSet<&str> = listed
        .iter()
        .filter(is_overtaken)
        .map(|it| it.student.as_str())
        .collect();
    let mut kept = table_of(old).get(EXTENSIONS)?.as_table()?.clone();
    kept.retain(|student, written| {
        written.as_str().is_some_and(is_length) || !overtaken.contains(student)
    });
    Some(kept)
}

/// Writes a time as a browser's field for a date and a time holds it.
pub fn as_field(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time)
        .strftime("%Y-%m-%dT%H:%M")
        .to_string()
}

/// Fills in the form from an assignment.
pub fn fields_of(live: &LiveAssignment) -> Fields {
    let mut fields = Fields::default();
    let Some(assignment) = &live.assignment else {
        return fields;
    };
    let schedule = &assignment.schedule;
    let conditions = &assignment.conditions;
    let named_zone = schedule
        .zone
        .clone()
        .filter(|zone| zone.iana_name().is_some());
    let zone = named_zone.unwrap_or(TimeZone::UTC);
    let local = |time: Timestamp| as_field(time, &zone);
    let length = |length: SignedDuration| format!("{length:#}");
    let has_own_due = table_of(live).contains_key("due");
    let late = &schedule.late;
    let values = [
        ("title", Some(assignment.title.clone())),
        ("time-zone", zone.iana_name().map(str::to_owned)),
        ("opens", schedule.opens.map(local)),
        ("due", schedule.due.filter(|_| has_own_due).map(local)),
        ("closes", schedule.closes.map(local)),
        ("release", conditions.release.map(local)),
        (
            "grace",
            Some(late.grace)
                .filter(|grace| !grace.is_zero())
                .map(length),
        ),
        (
            "percent-per-day",
            (late.per_day.0 > 0.0).then(|| late.per_day.0.to_string()),
        ),
        ("max-days", late.max_days.map(|days| days.0.to_string())),
        (
            "slip-days",
            (late.slip_days > 0).then(|| late.slip_days.to_string()),
        ),
        ("duration", conditions.duration.map(length)),
        ("attempts", conditions.attempts.map(|it| it.to_string())),
        (
            "withholds",
            (conditions.feedback == Feedback::Examples).then(|| "on".into()),
        ),
        ("scoreboard", conditions.has_scoreboard.then(|| "on".into())),
    ];
    for (name, value) in values {
        fields.set(name, value.unwrap_or_default());
    }
    for task in &assignment.tasks {
        fields.0.push(("problem".into(), task.problem.id().into()));
        fields.0.push(("points".into(), task.points.to_string()));
        let items = task
            .rubric
            .iter()
            .map(|it| format!("{}: {}\n", it.item, it.points));
        fields.0.push(("rubric".into(), items.collect()));
    }
    fields
}

/// A whole number is written as one, so that the loader can tell where one is needed.
fn toml_number(what: &str, text: &str) -> Result<Option<toml::Value>> {
    Ok(number(what, text)?.map(f64::from).map(|number| {
        if number.fract() == 0.0 {
            toml::Value::Integer(number as i64)
        } else {
            toml::Value::Float(number)
        }
    }))
}

fn put(table: &mut toml::Table, key: &str, value: Option<impl Into<toml::Value>>) {
    table.extend(value.map(|value| (key.to_owned(), value.into())));
}

/// The id, the points and the rubric of each row that names a problem.
pub fn problem_rows(fields: &Fields) -> Vec<[&str; 3]> {
    let rubrics = fields.all("rubric").chain(std::iter::repeat(""));
    let rows = fields.all("problem").zip(fields.all("points")).zip(rubrics);
    rows.map(|((id, points), rubric)| [id, points, rubric])
        .filter(|[id, ..]| !id.is_empty())
        .collect()
}

/// Reads lines such as "Clear names: 2".
fn rubric_from(problem: &str, text: &str) -> Result<Vec<toml::Table>> {
    let item = |line: &str| {
        let unclear = || {
            Error::Invalid(format!(
                "the rubric of {problem} has the line `{line}`; write an item and its points, as in `Clear names: 2`"
            ))
        };
        let (name, points) = line
            .rsplit_once([':', '：', '=', '\t'])
            .ok_or_else(unclear)?;
        let points = toml_number(name.trim(), points)?.ok_or_else(unclear)?;
        Ok(toml::Table::from_iter([
            ("item".into(), name.trim().into()),
            ("points".into(), points),
        ]))
    };
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(item)
        .collect()
}

/// Says what is wrong with a file that the form has written, by the name of the field.
pub fn without_the_file(text: &str, error: ProblemError) -> Error {
    let Some((offset, message)) = error.unquoted() else {
        return error.into();
    };
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    let field = match line.split('=').next().unwrap_or_default().trim() {
        "opens" => "Opens",
        "due" => "Due",
        "closes" => "Closes",
        "release" => "Release of the results",
        "time-zone" => "Time zone",
        "grace" => "Grace period",
        "percent-per-day" => "Penalty for each day",
        "max-days" => "Most late days",
        "slip-days" => "Slip days",
        "duration" => "Time for each student",
        "attempts" => "Attempts at each problem",
        "points" => "Points",
        "item" => "Rubric",
        _ => return Error::Invalid(message.to_owned()),
    };
    Error::Invalid(format!("{field}: {message}"))
}

/// Writes the file, and lists the problems that it names. The loader checks the values.
///
/// What the form does not show stays as it is in `old`: the extensions that still extend
/// something, and the seconds of a time that was not edited.
pub fn file_from(
    fields: &Fields,
    old: Option<&LiveAssignment>,
) -> Result<(String, BTreeMap<String, String>)> {
    let old_table = old.map(table_of).unwrap_or_default();
    let old_fields = old.map(fields_of).unwrap_or_default();
    let is_unedited = |name: &str| fields.get(name) == old_fields.get(name);
    let text = |name: &str| Some(fields.get(name)).filter(|text| !text.is_empty());
    let mut table = toml::Table::new();
    put(&mut table, "format", Some(FORMAT));
    put(&mut table, "title", Some(fields.get("title")));
    // A file without a zone reads its extensions in the zone of its due time, so it is not given one.
    let is_zoneless =
        old.is_some() && is_unedited("time-zone") && !old_table.contains_key("time-zone");
    let zone = text("time-zone");
    put(&mut table, "time-zone", zone.filter(|_| !is_zoneless));
    let ending = zone
        .filter(|_| is_zoneless)
        .map(|zone| format!("[{zone}]"))
        .unwrap_or_default();
    for name in TIMES {
        if is_unedited(name) && is_unedited("time-zone") {
            put(&mut table, name, old_table.get(name).cloned());
        } else {
            put(
                &mut table,
                name,
                text(name).map(|time| time.replace('T', " ") + &ending),
            );
        }
    }
    put(&mut table, "duration", text("duration"));
    put(
        &mut table,
        "attempts",
        toml_number("the number of attempts", fields.get("attempts"))?,
    );
    if fields.has("withholds") {
        put(&mut table, "feedback", Some("examples"));
    } else if fields.has("release") {
        let cure = "tick the box that withholds results, or clear the time of the release";
        return Err(Error::Invalid(format!(
            "nothing is withheld until the release; {cure}"
        )));
    }
    put(
        &mut table,
        "scoreboard",
        fields.has("scoreboard").then_some(true),
    );

    let mut late = toml::Table::new();
    put(&mut late, "grace", text("grace"));
    put(
        &mut late,
        "percent-per-day",
        toml_number("the penalty", fields.get("percent-per-day"))?,
    );
    put(
        &mut late,
        "max-days",
        toml_number("the number of late days", fields.get("max-days"))?,
    );
    put(
        &mut late,
        "slip-days",
        toml_number("the number of slip days", fields.get("slip-days"))?,
    );
    if !late.is_empty() && !fields.has("due") {
        return Err(Error::Invalid(
            "the settings for late work need a due time; fill in Due, or clear them".into(),
        ));
    }
    put(
        &mut table,
        "late",
        Some(late).filter(|late| !late.is_empty()),
    );
    for key in [EXTENSIONS, EXTRA_TIME] {
        put(&mut table, key, old_table.get(key).cloned());
    }
    let due_field = if fields.has("due") { "due" } else { "closes" };
    let named_zone = zone.and_then(|name| TimeZone::get(name).ok());
    let due = parse_time(
        &fields.get(due_field).replace('T', " "),
        named_zone.as_ref(),
        Edge::End,
    );
    if let (Some(old), Ok(due)) = (old, due)
        && !["due", "closes"].into_iter().all(is_unedited)
    {
        put(
            &mut table,
            EXTENSIONS,
            extensions_beyond(old, due.timestamp()),
        );
    }

    let mut problems = Vec::new();
    let mut ids = BTreeMap::new();
    for [id, points, rubric] in problem_rows(fields) {
        let points = toml_number("points", points)?;
        let points = points
            .ok_or_else(|| Error::Invalid(format!("{id} has no points; say what it is worth")))?;
        let mut problem =
            toml::Table::from_iter([("problem".into(), id.into()), ("points".into(), points)]);
        put(
            &mut problem,
            "rubric",
            Some(rubric_from(id, rubric)?).filter(|it| !it.is_empty()),
        );
        problems.push(problem);
        ids.insert(id.to_owned(), id.to_owned());
    }
    if problems.is_empty() {
        return Err(Error::Invalid(
            "the assignment has no problems; choose at least one".into(),
        ));
    }
    put(&mut table, "problems", Some(problems));
    Ok((table.to_string(), ids))
}

/// Returns the assignment's file with its results released from `time` on.
pub fn released_at(live: &LiveAssignment, time: Timestamp) -> String {
    let mut table = table_of(live);
    put(&mut table, "release", Some(format!("{time:.0}")));
    table.to_string()
}

/// Returns the assignment's file without what it gives to `student`.
pub fn without_extension(live: &LiveAssignment, student: &str) -> String {
    let mut table = table_of(live);
    for key in [EXTENSIONS, EXTRA_TIME] {
        if let Some(toml::Value::Table(entries)) = table.get_mut(key) {
            entries.remove(student);
        }
    }
    table.to_string()
}
