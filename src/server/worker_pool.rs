//! Keeps the engine busy with jobs, wherever they come from.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::error::Result;
use super::job::Tries;

/// How long running jobs get to finish after a request to stop.
const GRACE: Duration = Duration::from_secs(10);
/// The pause before trying again when the database or the broker fails.
pub const RETRY_PAUSE: Duration = Duration::from_secs(1);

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

/// Runs jobs until `stop` is cancelled. It takes one job more than there are `processors`, so that
/// the engine is not idle between jobs.
pub async fn work<S: JobSource>(source: Arc<S>, processors: usize, stop: CancellationToken) {
    let count = processors as u32 + 1;
    let places = Arc::new(Semaphore::new(count as usize));
    let drop_work = CancellationToken::new();
    let take_jobs = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            match source.next().await {
                Ok(Some((tries, lease))) => {
                    let others = if tries >= Tries::SUSPECT {
                        count - 1
                    } else {
                        0
                    };
                    let held = (place, places.clone().acquire_many_owned(others).await);
                    let source = source.clone();
                    let drop_work = drop_work.clone();
                    tokio::spawn(async move {
                        source.perform(lease, drop_work).await;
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
    if tokio::time::timeout(GRACE, places.acquire_many(count))
        .await
        .is_err()
    {
        drop_work.cancel();
        let _ = tokio::time::timeout(RETRY_PAUSE, places.acquire_many(count)).await;
    }
}
