//! The times in an assignment file: when it opens, is due and closes, and for whom later.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};
use rjudge_base::nearest;
use rjudge_problem::spec::At;

use super::MAX_SLIP_DAYS;
use super::spec::{LateSpec, Loaded, Loader, Spec};
use crate::grading::{Days, Extension, LatePolicy, Percent, Schedule};
use crate::times::{Edge, parse_extension, parse_length, parse_time};

const NEEDS_DUE: &str = "this needs a due time; add `due` at the top";
/// These would pass for an extension if they were written below its table's header.
const TIME_KEYS: [&str; 5] = ["opens", "due", "closes", "duration", "release"];

/// Returns a time or a length as text, whether or not it was written in quotes.
fn text(written: &toml::Value) -> String {
    match written {
        toml::Value::Datetime(time) => time.to_string(),
        toml::Value::String(text) => text.clone(),
        _ => String::new(),
    }
}

impl Loader<'_> {
    pub(super) fn schedule(&self, spec: &Spec) -> Loaded<Schedule> {
        let zone = spec.time_zone.as_ref().map(|name| self.zone(name));
        let zone = zone.transpose()?;
        let opens = self.time(&spec.opens, zone.as_ref(), Edge::Start)?;
        let due = self.time(&spec.due, zone.as_ref(), Edge::End)?;
        let closes = self.time(&spec.closes, zone.as_ref(), Edge::End)?;
        let is_in_order = |first: &Option<ZonedDateTime>, second: &Option<ZonedDateTime>| {
            let both = first.as_ref().zip(second.as_ref());
            both.is_none_or(|(first, second)| first.timestamp() <= second.timestamp())
        };
        for (first, second, written, mistake) in [
            (&opens, &due, &spec.due, "is due before it opens"),
            (&opens, &closes, &spec.closes, "closes before it opens"),
            (&due, &closes, &spec.closes, "closes before it is due"),
        ] {
            if let Some(written) = written
                && !is_in_order(first, second)
            {
                let message = format!("the assignment {mistake}; correct one of the times");
                return Err(self.error(written, &message));
            }
        }
        let late = match &spec.late {
            Some(written) if due.is_none() => return Err(self.error(written, NEEDS_DUE)),
            Some(written) => self.late(written)?,
            None => LatePolicy::default(),
        };
        let due = due.or(closes.clone());
        let zone = zone.or(due.as_ref().map(|due| due.time_zone().clone()));
        let mut schedule = Schedule {
            zone,
            opens: opens.map(|opens| opens.timestamp()),
            due: due.map(|due| due.timestamp()),
            closes: closes.map(|closes| closes.timestamp()),
            late,
            extensions: Vec::new(),
        };
        schedule.extensions = self.extensions(spec, &schedule)?;
        Ok(schedule)
    }

    fn extensions(&self, spec: &Spec, schedule: &Schedule) -> Loaded<Vec<Extension>> {
        let mut named = spec.extensions.iter().chain(&spec.extra_time);
        if let Some((key, written)) = named.find(|(key, _)| TIME_KEYS.contains(&key.as_str())) {
            let message =
                format!("here `{key}` would be a student's name; move it above the first table");
            return Err(self.error(written, &message));
        }
        let mut extensions = Vec::new();
        for (student, written) in &spec.extensions {
            if schedule.due.is_none() {
                return Err(self.error(written, NEEDS_DUE));
            }
            let due = parse_extension(&text(written), schedule);
            extensions.push(Extension {
                student: student.clone(),
                due: Some(due.map_err(|why| self.error(written, &why.to_string()))?),
                extra_time: SignedDuration::ZERO,
            });
        }
        for (student, written) in &spec.extra_time {
            if schedule.due.is_none() && spec.duration.is_none() {
                let message =
                    "there is no time to add this to; add `duration` or `closes` at the top";
                return Err(self.error(written, message));
            }
            let extra_time = self.length(written)?;
            extensions.push(Extension {
                student: student.clone(),
                due: schedule.due_after(extra_time),
                extra_time,
            });
        }
        Ok(extensions)
    }

    fn zone(&self, name: &At<String>) -> Loaded<TimeZone> {
        TimeZone::get(&name.trim().replace(' ', "_")).map_err(|_| {
            let known: Vec<String> = jiff::tz::db()
                .available()
                .map(|name| name.to_string())
                .collect();
            let guess =
                nearest(name, known.iter().map(String::as_str)).filter(|guess| guess.contains('/'));
            let cure = guess.map_or("use a name such as Europe/Berlin".into(), |it| {
                format!("did you mean `{it}`?")
            });
            self.error(name, &format!("this time zone is unknown; {cure}"))
        })
    }

    pub(super) fn time(
        &self,
        written: &Option<At<toml::Value>>,
        zone: Option<&TimeZone>,
        edge: Edge,
    ) -> Loaded<Option<ZonedDateTime>> {
        let read = |written: &At<toml::Value>| {
            parse_time(&text(written), zone, edge)
                .map_err(|why| self.error(written, &why.to_string()))
        };
        written.as_ref().map(read).transpose()
    }

    pub(super) fn length(&self, written: &At<toml::Value>) -> Loaded<SignedDuration> {
        parse_length(&text(written)).map_err(|why| self.error(written, &why.to_string()))
    }

    fn late(&self, written: &LateSpec) -> Loaded<LatePolicy> {
        let grace = written.grace.as_ref().map(|grace| self.length(grace));
        if let Some(percent) = &written.percent_per_day
            && !(0.0..=100.0).contains(&**percent)
        {
            return Err(self.error(percent, "a percentage is from 0 to 100; correct the number"));
        }
        let slip_days = match &written.slip_days {
            Some(days) => u32::try_from(**days)
                .ok()
                .filter(|days| *days <= MAX_SLIP_DAYS)
                .ok_or_else(|| {
                    self.error(
                        days,
                        &format!("slip days are from 0 to {MAX_SLIP_DAYS}; correct the number"),
                    )
                })?,
            None => 0,
        };
        Ok(LatePolicy {
            slip_days,
            grace: grace.transpose()?.unwrap_or(SignedDuration::ZERO),
            per_day: Percent(written.percent_per_day.as_deref().copied().unwrap_or(0.0)),
            max_days: written.max_days.map(Days),
        })
    }
}
