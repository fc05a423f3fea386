//! The server's view of the queue, and the workers in its own process.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::bundle_cache::BundleCache;
use super::engine_thread::EngineThread;
use super::error::{Error, Result};
use super::health::{BrokerState, Vitals};
use super::job::{Job, Outcome, Progress, Ticket, Tries};
use super::locked::Locked;
use super::metrics::Metrics;
use super::store::{Claimed, JobState, Store};
use super::worker_pool::{JobSource, Places, RETRY_PAUSE, rest_after};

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
        if is_stored? && let Outcome::Report { redacted, .. } = outcome {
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

pub struct LocalWorkers {
    pub queue: Arc<Queue>,
    pub bundle_cache: Arc<BundleCache>,
    pub engine: EngineThread,
    pub places: Places,
}

impl LocalWorkers {
    async fn run(&self, job: &Job) -> Result<Outcome> {
        let problem = self
            .bundle_cache
            .get(&job.version, self.queue.store.bundle(&job.version))
            .await?;
        let progress = watch::Sender::default();
        self.queue
            .progress
            .lock()
            .insert(job.ticket.clone(), progress.clone());
        self.engine
            .perform(problem, job.task.clone(), job.party, progress)
            .await
    }

    async fn run_to_completion(&self, Claimed { job, tries }: Claimed) {
        let outcome = if tries > Tries::MOST {
            Err(Error::Host(
                "the server died each time that it ran this job".into(),
            ))
        } else {
            self.run(&job).await
        };
        let outcome = match outcome {
            Ok(outcome) => Some(outcome),
            Err(fault) if tries >= Tries::MOST => {
                Some(Outcome::given_up(&job.problem, &fault.to_string()))
            }
            Err(error) => {
                tracing::warn!(
                    job = job.ticket.0,
                    tries = tries.0,
                    ?error,
                    "a job failed, and will be tried again"
                );
                self.queue.progress.lock().remove(&job.ticket);
                tokio::time::sleep(rest_after(tries)).await;
                None
            }
        };
        // If the disk is full, keep trying until there is room, so that the result is not lost.
        while let Err(error) = match &outcome {
            Some(outcome) => self.queue.finish(&job.ticket, outcome).await,
            None => {
                self.queue
                    .store
                    .set_job_state(&job.ticket, JobState::Waiting)
                    .await
            }
        } {
            tracing::error!(job = job.ticket.0, ?error, "cannot store a result");
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        self.queue.wake();
    }
}

impl JobSource for LocalWorkers {
    type Lease = Claimed;

    async fn next(&self) -> Result<Option<(Tries, Claimed)>> {
        Ok(self
            .queue
            .claim(JobState::Running, self.places)
            .await?
            .map(|claimed| (claimed.tries, claimed)))
    }

    async fn perform(&self, lease: Claimed, drop_work: CancellationToken) {
        drop_work
            .run_until_cancelled(self.run_to_completion(lease))
            .await;
    }
}
