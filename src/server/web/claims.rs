//! Which marker has whose work open, so that the queue leads two markers to different students.
//!
//! A claim is only a hint, so it is kept in memory. Saving checks for a newer mark in any case.

use std::collections::HashMap;
use std::time::Duration;

use crate::common::locked::Locked;
use crate::common::moment::Moment;
use crate::store::{SubmissionId, User, UserId};

const LIFETIME: Duration = Duration::from_secs(15 * 60);

struct Claim {
    marker: String,
    submission: SubmissionId,
    expires: Moment,
}

/// Each marker has one claim.
#[derive(Default)]
pub struct Claims(Locked<HashMap<UserId, Claim>>);

impl Claims {
    /// Claims the first of `wanted` that no other marker has open, and returns its position.
    pub fn take_first(
        &self,
        marker: &User,
        wanted: impl IntoIterator<Item = SubmissionId>,
    ) -> Option<usize> {
        let now = Moment::now();
        let mut claims = self.0.lock();
        claims.retain(|id, claim| *id != marker.id && now < claim.expires);
        let is_free = |id: &SubmissionId| claims.values().all(|it| it.submission != *id);
        let (position, submission) = wanted.into_iter().enumerate().find(|(_, id)| is_free(id))?;
        let claim = Claim {
            marker: marker.known_as().to_owned(),
            submission,
            expires: now + LIFETIME,
        };
        claims.insert(marker.id, claim);
        Some(position)
    }

    /// Claims `submission`, or else names the marker who has it open.
    pub fn take(&self, marker: &User, submission: SubmissionId) -> Option<String> {
        if self.take_first(marker, [submission]).is_some() {
            return None;
        }
        let claims = self.0.lock();
        let other = claims.values().find(|it| it.submission == submission);
        other.map(|it| it.marker.clone())
    }
}
