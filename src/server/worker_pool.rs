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
    /// A job that is this worker's to do.
    type Lease: Send + 'static;

    /// Waits for a job, but not for ever.
    fn next(&self) -> impl Future<Output = Result<Option<(Tries, Self::Lease)>>> + Send;

    /// Sees the job through, unless it is told to `drop_work` first.
    fn perform(
        &self,
        lease: Self::Lease,
        drop_work: CancellationToken,
    ) -> impl Future<Output = ()> + Send;
}

/// How long a worker rests after its host has failed, so that a passing fault does not use up every try.
pub fn rest_after(tries: Tries) -> Duration {
    Duration::from_millis(250 << tries.0.clamp(0, Tries::MOST.0))
}

/// Runs until `stop`. One job more than the engine has `processors` is taken, to cover the time between jobs.
pub async fn work<S: JobSource>(supply: Arc<S>, processors: usize, stop: CancellationToken) {
    let count = processors as u32 + 1;
    let places = Arc::new(Semaphore::new(count as usize));
    let drop_work = CancellationToken::new();
    let take_jobs = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            match supply.next().await {
                Ok(Some((tries, lease))) => {
                    let others = if tries >= Tries::SUSPECT {
                        count - 1
                    } else {
                        0
                    };
                    let held = (place, places.clone().acquire_many_owned(others).await);
                    let supply = supply.clone();
                    let drop_work = drop_work.clone();
                    tokio::spawn(async move {
                        supply.perform(lease, drop_work).await;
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
