//! A worker on another machine. It has no database and shares no disk.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::{AckKind, Message};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::BrokerSettings;
use super::broker::{Broker, Channel, HEARTBEAT, Heartbeat, WorkerCard, ticket_in};
use crate::common::locked::Locked;
use crate::error::{Error, Result};
use crate::jobs::engine_thread::{EngineSettings, EngineThread};
use crate::jobs::job::{Job, Outcome, Progress, Tries};
use crate::jobs::worker_pool::{self, JobSource, Places, RETRY_PAUSE, rest_after};
use crate::published::bundle_cache::BundleCache;

/// Progress is sent no more often than this.
const MIN_PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// How long a download is tried again before the job has lost a try. A cluster needs a while to
/// replace a member.
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(60);

struct Worker {
    client: Client,
    name: String,
    card: WorkerCard,
    /// This is cleared after a failure, because the broker may have restarted without its streams.
    broker: Locked<Option<Broker>>,
    bundle_cache: BundleCache,
    engine: EngineThread,
}

struct Lease {
    broker: Broker,
    message: Message,
    tries: Tries,
    progress: watch::Sender<Progress>,
    /// The task that sends heartbeats. It ends when the lease is dropped.
    heartbeat: JoinSet<()>,
}

/// Judges jobs from the broker until `stop` is cancelled.
pub async fn work(
    broker: &BrokerSettings,
    engine: EngineSettings,
    stop: CancellationToken,
) -> Result<()> {
    let private = broker
        .credentials
        .iter()
        .chain(broker.identity.iter().map(|(_, key)| key))
        .cloned()
        .collect();
    let running = EngineThread::start(engine, private).await?;
    let client = broker.connect().await?;
    tracing::info!(jobs = running.jobs, "the worker is ready");
    let places = Places::for_processors(running.jobs);
    let worker = Worker {
        card: WorkerCard {
            id: client.new_inbox(),
            places,
        },
        client: client.clone(),
        name: broker.name.clone(),
        broker: Locked::default(),
        bundle_cache: BundleCache::new(std::env::temp_dir()),
        engine: running.engine.clone(),
    };
    worker_pool::work(Arc::new(worker), places, stop).await;
    let _ = tokio::time::timeout(RETRY_PAUSE, client.flush()).await;
    Ok(())
}

/// Stops the broker from giving the job to another worker, and reports its progress to the server.
async fn send_heartbeats(
    broker: Broker,
    message: Message,
    card: WorkerCard,
    mut progress: watch::Receiver<Progress>,
) {
    loop {
        let heartbeat = Heartbeat {
            ticket: ticket_in(&message.subject),
            progress: *progress.borrow_and_update(),
            worker: card.clone(),
        };
        let heartbeat = serde_json::to_vec(&heartbeat).unwrap_or_default();
        let _ = broker
            .client
            .publish(broker.heartbeat_subject(), heartbeat.into())
            .await;
        let _ = message.ack_with(AckKind::Progress).await;
        tokio::time::sleep(MIN_PROGRESS_INTERVAL).await;
        let _ = tokio::time::timeout(HEARTBEAT, progress.changed()).await;
    }
}

/// Tries `download` until the broker answers.
async fn patiently<T, F: Future<Output = Result<T>>>(download: impl Fn() -> F) -> Result<T> {
    let started = Instant::now();
    loop {
        match download().await {
            Err(error @ Error::Host(_)) if started.elapsed() < DOWNLOAD_PATIENCE => {
                tracing::warn!(?error, "waiting for the broker");
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            other => return other,
        }
    }
}

impl Worker {
    async fn broker(&self) -> Result<Broker> {
        if let Some(broker) = self.broker.lock().clone() {
            return Ok(broker);
        }
        let broker = Broker::open(&self.client, &self.name, Channel::Jobs).await?;
        Ok(self.broker.lock().insert(broker).clone())
    }

    async fn run(&self, lease: &Lease, job: Job) -> Result<Outcome> {
        if lease.tries > Tries::MOST {
            return Err(Error::Host("each worker that took this job died".into()));
        }
        let problem = self
            .bundle_cache
            .get(
                &job.version,
                patiently(|| lease.broker.bundle(&job.version)),
            )
            .await?;
        self.engine
            .perform(problem, job.task, job.party, lease.progress.clone())
            .await
    }

    /// Returns `None` if the broker has lost a part of the job. After the job is acknowledged, the
    /// server sends it again.
    async fn outcome(&self, lease: &Lease) -> Result<Option<Outcome>> {
        let Some(contents) = patiently(|| lease.broker.contents(&lease.message)).await? else {
            return Ok(None);
        };
        let (problem, result) = match serde_json::from_slice::<Job>(&contents) {
            Ok(job) => (job.problem.clone(), self.run(lease, job).await),
            Err(error) => (
                String::new(),
                Err(Error::Host(format!(
                    "the job is from another release: {error}"
                ))),
            ),
        };
        match result {
            Err(Error::NotFound(_)) => Ok(None),
            Err(fault) if lease.tries >= Tries::MOST => {
                Ok(Some(self.engine.give_up(&problem, &fault).await))
            }
            other => other.map(Some),
        }
    }

    async fn run_to_completion(&self, lease: &Lease) -> AckKind {
        let ticket = ticket_in(&lease.message.subject);
        tracing::info!(job = ticket.0, tries = lease.tries.0, "took a job");
        match self.outcome(lease).await {
            Ok(Some(outcome)) => {
                while let Err(error) = lease.broker.send(Channel::Results, &ticket, &outcome).await
                {
                    tracing::warn!(
                        job = ticket.0,
                        ?error,
                        "holding a result until the broker is back"
                    );
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
                tracing::info!(job = ticket.0, "finished a job");
                AckKind::Ack
            }
            Ok(None) => AckKind::Ack,
            Err(error) => {
                tracing::warn!(
                    job = ticket.0,
                    ?error,
                    "a job failed, and will be tried again"
                );
                AckKind::Nak(None)
            }
        }
    }
}

impl JobSource for Worker {
    type Lease = Lease;

    async fn next(&self) -> Result<Option<(Tries, Lease)>> {
        let broker = self.broker().await?;
        let received = broker
            .receive()
            .await
            .inspect_err(|_| *self.broker.lock() = None);
        let Some(message) = received? else {
            return Ok(None);
        };
        let tries = Tries(message.info().map_or(1, |info| info.delivered));
        let progress = watch::Sender::default();
        let mut heartbeat = JoinSet::new();
        heartbeat.spawn(send_heartbeats(
            broker.clone(),
            message.clone(),
            self.card.clone(),
            progress.subscribe(),
        ));
        let lease = Lease {
            broker,
            message,
            tries,
            progress,
            heartbeat,
        };
        Ok(Some((tries, lease)))
    }

    async fn perform(&self, mut lease: Lease, drop_work: CancellationToken) {
        let answer = drop_work
            .run_until_cancelled(self.run_to_completion(&lease))
            .await;
        lease.heartbeat.shutdown().await;
        if matches!(answer, Some(AckKind::Nak(_))) {
            let delay = rest_after(lease.tries);
            let _ = lease.message.ack_with(AckKind::Nak(Some(delay))).await;
            // Wait for longer than the job is delayed, so that a healthier worker gets its next
            // attempt.
            drop_work
                .run_until_cancelled(tokio::time::sleep(2 * delay))
                .await;
        } else {
            let answer = answer.unwrap_or(AckKind::Nak(None));
            let _ = lease.message.ack_with(answer).await;
        }
    }
}
