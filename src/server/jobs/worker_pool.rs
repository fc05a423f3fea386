//! Keeps the engine busy with jobs, wherever they come from.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::job::Tries;
use crate::error::Result;

/// How long running jobs get to finish after a request to stop.
const GRACE: Duration = Duration::from_secs(10);
/// The pause before trying again when the database or the broker fails.
pub const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// After this long a job goes on without its place, so that the next one can start beside it.
const LONG_JOB: Duration = Duration::from_secs(1);
/// The number of jobs that a worker may hold beyond those that it is running.
const MAX_EXTRA_JOBS: u32 = 64;

/// The number of jobs to offer at once, so that no worker is idle.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Places(pub u32);

impl Places {
    /// There is one more than there are processors, so that the engine is not idle between jobs.
    pub fn for_processors(processors: usize) -> Self {
        Self(processors as u32 + 1)
    }
}

pub trait JobSource: Send + Sync + 'static {
    /// A job that this worker has taken and must finish.
    type Lease: Send + 'static;

    /// Waits for a job, and returns `None` if none comes soon.
    fn next(&self) -> impl Future<Output = Result<Option<(Tries, Self::Lease)>>> + Send;

    /// Finishes the job, unless `drop_work` is cancelled first.
    fn perform(
        &self,
        lease: Self::Lease,
        drop_work: CancellationToken,
    ) -> impl Future<Output = ()> + Send;
}

/// How long a worker waits after its host has failed, so that a brief fault does not use up all of
/// a job's attempts.
pub fn rest_after(tries: Tries) -> Duration {
    Duration::from_millis(250 << tries.0.clamp(0, Tries::MOST.0))
}

/// Runs jobs until `stop` is cancelled. A job needs one of the `places` to start.
pub async fn work<S: JobSource>(source: Arc<S>, Places(count): Places, stop: CancellationToken) {
    let most = count + MAX_EXTRA_JOBS;
    let places = Arc::new(Semaphore::new(count as usize));
    let room = Arc::new(Semaphore::new(most as usize));
    let drop_work = CancellationToken::new();
    let take_jobs = async {
        while let Ok(own_room) = room.clone().acquire_owned().await
            && let Ok(place) = places.clone().acquire_owned().await
        {
            match source.next().await {
                Ok(Some((tries, lease))) => {
                    // Jobs that share the processors take longer, and that must not let ever more
                    // of them in.
                    let running = most - room.available_permits() as u32;
                    let patience = LONG_JOB * running.max(count) / count;
                    let others = if tries >= Tries::SUSPECT { most - 1 } else { 0 };
                    let held = (own_room, room.clone().acquire_many_owned(others).await);
                    let source = source.clone();
                    let drop_work = drop_work.clone();
                    tokio::spawn(async move {
                        let mut job = std::pin::pin!(source.perform(lease, drop_work));
                        let is_long = tokio::time::timeout(patience, &mut job).await.is_err();
                        drop(place);
                        if is_long {
                            job.await;
                        }
                        drop(held);
                    });
                }
                Ok(None) => {}
                Err(error) => {
                    tracing::warn!(?error, "cannot take a job");
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
            }
        }
    };
    stop.run_until_cancelled(take_jobs).await;
    if tokio::time::timeout(GRACE, room.acquire_many(most))
        .await
        .is_err()
    {
        drop_work.cancel();
        let _ = tokio::time::timeout(RETRY_PAUSE, room.acquire_many(most)).await;
    }
}
