//! The server's view of the queue.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Notify, watch};

use super::job::{Outcome, Progress, Reports, Ticket};
use super::worker_pool::{Places, RETRY_PAUSE};
use crate::common::locked::Locked;
use crate::error::{Error, Result};
use crate::monitoring::health::{BrokerState, Vitals};
use crate::monitoring::metrics::Metrics;
use crate::store::{Claimed, JobState, Store};

pub struct Queue {
    pub store: Store,
    metrics: Arc<Metrics>,
    changed: Notify,
    /// The progress of each running job. It is only displayed, so it is not stored on disk.
    pub progress: Locked<HashMap<Ticket, watch::Sender<Progress>>>,
    pub vitals: Locked<Vitals>,
}

impl Queue {
    pub fn new(store: Store, metrics: Arc<Metrics>) -> Self {
        Self {
            store,
            metrics,
            changed: Notify::new(),
            progress: Locked::default(),
            vitals: Locked::default(),
        }
    }

    /// Tells waiting workers that there may be a new job.
    pub fn wake(&self) {
        self.changed.notify_one();
    }

    /// Returns the next job. If there is none, it waits until there may be one, and returns `None`.
    pub async fn claim(&self, state: JobState, places: Places) -> Result<Option<Claimed>> {
        let claimed = self.store.claim(state, places).await?;
        if claimed.is_none() {
            self.idle().await;
        }
        Ok(claimed)
    }

    pub async fn idle(&self) {
        let _ = tokio::time::timeout(RETRY_PAUSE, self.changed.notified()).await;
    }

    /// Notes that a worker is at work.
    pub fn note_activity(&self) {
        self.vitals.lock().stalled_since = None;
    }

    /// Notices when the queue stalls. It runs until it is dropped.
    pub async fn watch_for_stalls(&self) {
        loop {
            // A remote worker can die unnoticed, so it counts only through its heartbeats.
            let is_local = self.vitals.lock().broker == BrokerState::Unused;
            let is_at_work = is_local && !self.progress.lock().is_empty();
            if is_at_work || matches!(self.store.has_jobs().await, Ok(false)) {
                self.note_activity();
            } else {
                self.vitals
                    .lock()
                    .stalled_since
                    .get_or_insert_with(Instant::now);
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    pub fn progress_of(&self, ticket: &Ticket) -> Progress {
        self.progress
            .lock()
            .get(ticket)
            .map(|progress| *progress.borrow())
            .unwrap_or_default()
    }

    pub async fn finish(&self, ticket: &Ticket, outcome: &Outcome) -> Result<()> {
        let is_stored = self.store.finish(ticket, outcome).await;
        self.vitals.lock().has_failed_to_store = matches!(is_stored, Err(Error::Host(_)));
        if is_stored? && let Outcome::Report(Reports { redacted, .. }) = outcome {
            tracing::info!(
                job = ticket.0,
                problem = redacted.problem,
                verdict = %redacted.verdict,
                "judged"
            );
            self.metrics.count_result(redacted.verdict);
        }
        self.progress.lock().remove(ticket);
        self.note_activity();
        self.wake();
        Ok(())
    }
}
