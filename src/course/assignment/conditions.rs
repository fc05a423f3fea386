//! The keys that make an assignment an exam.

use std::num::NonZeroU32;

use jiff::{SignedDuration, Timestamp};
use rjudge_problem::spec::At;

use super::spec::{Loaded, Loader, Spec};
use crate::grading::{Conditions, Feedback, Schedule};
use crate::times::Edge;

impl Loader<'_> {
    pub(super) fn conditions(&self, spec: &Spec, schedule: &Schedule) -> Loaded<Conditions> {
        let mut conditions = Conditions {
            has_scoreboard: spec.scoreboard,
            ..Conditions::default()
        };
        if let Some(written) = &spec.duration {
            let duration = self.length(written)?;
            if duration.is_zero() {
                let message = "students would have no time; write a length such as \"90m\"";
                return Err(self.error(written, message));
            }
            conditions.duration = Some(duration);
        }
        if let Some(written) = &spec.attempts {
            let attempts = u32::try_from(**written).ok().and_then(NonZeroU32::new);
            let message = "attempts are counted from 1; leave this out for no limit";
            conditions.attempts = Some(attempts.ok_or_else(|| self.error(written, message))?);
        }
        match (&spec.feedback, &spec.release) {
            (Some(written), _) => conditions.feedback = self.feedback(written)?,
            // The author believes that results are withheld, and they would not be.
            (None, Some(release)) => {
                let message = "nothing is withheld until this time; add `feedback = \"examples\"`";
                return Err(self.error(release, message));
            }
            (None, None) => {}
        }
        let release = self.time(&spec.release, schedule.zone.as_ref(), Edge::Start)?;
        conditions.release =
            release.map(|release| not_before_closing(release.timestamp(), schedule));
        Ok(conditions)
    }

    fn feedback(&self, written: &At<String>) -> Loaded<Feedback> {
        match written.trim().to_lowercase().as_str() {
            "full" => Ok(Feedback::Full),
            "examples" => Ok(Feedback::Examples),
            _ => Err(self.error(
                written,
                "this kind of feedback is unknown; write \"full\" or \"examples\"",
            )),
        }
    }
}

/// A closing time names the end of its day or minute, and a release the start. Someone who writes
/// the same for both means that the release comes after the closing.
fn not_before_closing(release: Timestamp, schedule: &Schedule) -> Timestamp {
    let Some(closes) = schedule.closes.filter(|closes| release <= *closes) else {
        return release;
    };
    let is_same_minute = closes.duration_since(release) < SignedDuration::from_mins(1);
    let is_same_day =
        schedule.local(release).datetime() == schedule.local(closes).date().at(0, 0, 0, 0);
    if is_same_minute || is_same_day {
        closes
            .checked_add(SignedDuration::from_nanos(1))
            .unwrap_or(closes)
    } else {
        release
    }
}
