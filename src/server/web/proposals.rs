//! Changes that wait for an instructor to confirm them.
//!
//! They are kept in memory only. After a restart the instructor sends the file again.

use std::collections::VecDeque;
use std::sync::Arc;

use rjudge_course::roster::Roster;
use serde::Deserialize;

use crate::common::locked::Locked;
use crate::common::moment::{HOUR, Moment};
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::publish::{Notice, Plan};
use crate::store::UserId;

const MAX_PROPOSALS: usize = 20;

#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct ProposalId(String);

impl std::fmt::Display for ProposalId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

struct WaitingProposal<T> {
    id: ProposalId,
    author: UserId,
    expires: Moment,
    proposal: Arc<tokio::sync::Mutex<T>>,
}

pub struct Proposals<T>(Locked<VecDeque<WaitingProposal<T>>>);

impl<T> Default for Proposals<T> {
    fn default() -> Self {
        Self(Locked::default())
    }
}

impl<T> Proposals<T> {
    /// A proposal is kept for an hour, or until many newer ones push it out.
    pub fn add(&self, author: UserId, proposal: T) -> Result<ProposalId> {
        let id = ProposalId(Secret::generate()?.expose()[..16].to_owned());
        let now = Moment::now();
        let mut entries = self.0.lock();
        entries.retain(|entry| entry.expires > now);
        if entries.len() == MAX_PROPOSALS {
            entries.pop_front();
        }
        entries.push_back(WaitingProposal {
            id: id.clone(),
            author,
            expires: now + HOUR,
            proposal: Arc::new(proposal.into()),
        });
        Ok(id)
    }

    /// Waits for any other request on the same proposal, so that a second click sees what the first did.
    pub async fn open(
        &self,
        author: UserId,
        id: &ProposalId,
    ) -> Result<tokio::sync::OwnedMutexGuard<T>> {
        let is_wanted = |it: &&WaitingProposal<T>| {
            it.id == *id && it.author == author && it.expires > Moment::now()
        };
        let found = self
            .0
            .lock()
            .iter()
            .find(is_wanted)
            .map(|entry| entry.proposal.clone());
        let found = found.ok_or(Error::NotFound(
            "this preview has expired; the log shows whether it was carried out, and you can start it again".into(),
        ))?;
        Ok(found.lock_owned().await)
    }
}

/// A change to the running course.
pub struct PlannedChange {
    /// What the instructor asked for, such as the name of the file.
    pub title: String,
    pub plan: Plan,
    pub notices: Vec<Notice>,
    /// Once it is carried out, this is the page that tells what came of it.
    pub outcome: Option<String>,
}

/// A roster that has been read.
pub struct RosterUpload {
    pub roster: Roster,
    /// Once it is carried out, this is the file of password links.
    pub links: Option<String>,
}

#[derive(Default)]
pub struct OpenProposals {
    pub changes: Proposals<PlannedChange>,
    pub rosters: Proposals<RosterUpload>,
}
