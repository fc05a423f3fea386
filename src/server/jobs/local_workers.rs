//! The workers in the server's own process.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::engine_thread::EngineThread;
use super::job::{Job, Outcome, Ticket, Tries};
use super::queue::Queue;
use super::worker_pool::{JobSource, Places, RETRY_PAUSE, rest_after};
use crate::error::{Error, Result};
use crate::published::bundle_cache::BundleCache;
use crate::store::{Claimed, JobState};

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

    /// Stores the outcome, or queues the job again if it has none.
    async fn record(&self, ticket: &Ticket, outcome: Option<&Outcome>) -> Result<()> {
        let queue = &self.queue;
        match outcome {
            Some(outcome) => queue.finish(ticket, outcome).await,
            None => queue.store.set_job_state(ticket, JobState::Waiting).await,
        }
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
                Some(self.engine.give_up(&job.problem, &fault).await)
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
        while let Err(error) = self.record(&job.ticket, outcome.as_ref()).await {
            tracing::error!(job = job.ticket.0, ?error, "cannot store a result");
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        self.queue.wake();
    }
}

impl JobSource for LocalWorkers {
    type Lease = Claimed;

    async fn next(&self) -> Result<Option<(Tries, Claimed)>> {
        let claimed = self.queue.claim(JobState::Running, self.places).await?;
        Ok(claimed.map(|claimed| (claimed.tries, claimed)))
    }

    async fn perform(&self, lease: Claimed, drop_work: CancellationToken) {
        drop_work
            .run_until_cancelled(self.run_to_completion(lease))
            .await;
    }
}
