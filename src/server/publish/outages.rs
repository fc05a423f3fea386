//! Notices when the server could not take work, and gives exams the lost time back.

use std::time::{Duration, SystemTime};

use super::{Edit, Publisher};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::catalogue::LiveAssignment;
use crate::store::{Outage, Role, UserFilter};
use crate::term::Term;

const BEAT_EVERY: Duration = Duration::from_secs(1);
/// While there is no exam, the disk is spared.
const IDLE_BEAT_EVERY: Duration = Duration::from_secs(60);
/// A shorter gap is a busy moment or a quick restart.
const SHORTEST_OUTAGE: Duration = Duration::from_secs(5);

fn is_exam(live: &LiveAssignment) -> bool {
    !live.stored.is_retired() && live.assignment.as_ref().is_some_and(|it| it.is_exam())
}

impl Publisher {
    /// Makes up for the time since the last heartbeat. Call this just before the server listens.
    pub async fn make_up_for_downtime(&self) -> Result<()> {
        let until = Moment::now();
        if let Some(from) = self.store.heartbeat().await? {
            self.make_up_for(Outage { from, until }).await?;
        }
        self.store.set_heartbeat(until).await
    }

    /// Keeps the heartbeat until it is dropped. It also notices a host that was paused, and a
    /// database that could not be written.
    pub async fn keep_heartbeat(&self) {
        // A paused host stops the monotonic clock too, so the calendar's clock is used.
        let mut working = SystemTime::now();
        let mut stored = working;
        loop {
            tokio::time::sleep(BEAT_EVERY).await;
            let (real_now, until) = (SystemTime::now(), Moment::now());
            let since = |earlier| real_now.duration_since(earlier).unwrap_or_default();
            let has_exam = self.catalogue().assignments.iter().any(|it| is_exam(it));
            if has_exam || since(stored) >= IDLE_BEAT_EVERY {
                let beat = async {
                    self.make_up_for(Outage {
                        from: until - since(working),
                        until,
                    })
                    .await?;
                    self.store.set_heartbeat(until).await
                };
                if let Err(error) = beat.await {
                    tracing::warn!(?error, "cannot store the heartbeat");
                    continue;
                }
                stored = real_now;
            }
            working = SystemTime::now();
        }
    }

    async fn make_up_for(&self, outage: Outage) -> Result<()> {
        if outage.until.since(outage.from) < SHORTEST_OUTAGE {
            return Ok(());
        }
        let held = self.hold().await?;
        let filter = UserFilter {
            role: Some(Role::Student),
            ..UserFilter::default()
        };
        let students = self.store.users(&filter, None).await?;
        let terms = Term::of_each(&self.store, &held.catalogue, &students).await?;
        let mut edits = Vec::new();
        for live in held.catalogue.assignments.iter().filter(|it| is_exam(it)) {
            let mut stored = live.stored.clone();
            // The server may have died between making up for an outage and its next heartbeat.
            let from = stored
                .outages
                .iter()
                .map(|it| it.until)
                .fold(outage.from, Moment::max);
            stored.outages.push(Outage { from, ..outage });
            let after = LiveAssignment::new(stored, live.assignment.clone());
            let has_lost_time = |term: &Term| {
                let times = |live| {
                    term.sitting(live)
                        .map(|it| (it.window.due(), it.window.ends()))
                };
                times(live) != times(&after)
            };
            if terms.iter().any(has_lost_time) {
                edits.push(Edit::PutAssignment(after.stored));
            }
        }
        if edits.is_empty() {
            return Ok(());
        }
        tracing::warn!(from = %outage.from, until = %outage.until, "giving exams the time of an outage back");
        held.apply(edits).await
    }
}
