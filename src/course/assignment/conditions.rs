//! The keys that make an assignment an exam.

use std::num::NonZeroU32;

use super::spec::{Loaded, Loader, Spec};
use crate::course::times::Edge;
use crate::grading::{Conditions, Feedback, Schedule};
use crate::problem::spec::At;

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
        conditions.release = release.map(|release| release.timestamp());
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
