//! The server's side of the broker. It offers jobs in a fair order, stores their results, and
//! notices jobs that the broker has lost.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use async_nats::Client;
use futures_util::StreamExt;
use tokio::sync::watch;

use super::active_workers::ActiveWorkers;
use super::broker::{Broker, Channel, Heartbeat, ticket_in};
use crate::error::{Context, Error, Result};
use crate::jobs::job::{Outcome, Ticket};
use crate::jobs::queue::Queue;
use crate::jobs::worker_pool::RETRY_PAUSE;
use crate::monitoring::health::BrokerState;
use crate::store::{Claimed, JobState};

/// The broker hands out jobs in order of arrival, so it gets only this many. The rest stay in the
/// database, where users take turns.
const MAX_OFFERS: u32 = 16;
const AUDIT_EVERY: Duration = Duration::from_secs(2);
/// A cluster may grow, or get a member back, at any time.
const REPLICATE_EVERY: Duration = Duration::from_secs(60);

/// Runs until it is dropped, which is safe at any point.
pub async fn dispatch(queue: &Queue, client: &Client, name: &str) {
    let workers = ActiveWorkers::default();
    loop {
        let session = async {
            let broker = Broker::open(client, name, Channel::Results).await?;
            replicate(queue, &broker).await?;
            tokio::try_join!(
                keep_replicated(queue, &broker),
                offer(queue, &broker, &workers),
                collect(queue, &broker),
                follow(queue, &broker, &workers)
            )
        };
        let Err(error) = session.await;
        queue.vitals.lock().broker = BrokerState::Away;
        tracing::warn!(
            ?error,
            "the queue is interrupted; submissions wait in the database"
        );
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

async fn replicate(queue: &Queue, broker: &Broker) -> Result<()> {
    let replicas = broker.replicate().await?;
    queue.vitals.lock().broker = BrokerState::Answering { replicas };
    Ok(())
}

async fn keep_replicated(queue: &Queue, broker: &Broker) -> Result<Infallible> {
    loop {
        tokio::time::sleep(REPLICATE_EVERY).await;
        replicate(queue, broker).await?;
    }
}

async fn offer(queue: &Queue, broker: &Broker, workers: &ActiveWorkers) -> Result<Infallible> {
    let store = &queue.store;
    let mut next_audit = Instant::now();
    loop {
        if Instant::now() >= next_audit {
            audit(queue, broker).await?;
            next_audit = Instant::now() + AUDIT_EVERY;
        }
        if store.count_jobs(JobState::Offered).await? >= MAX_OFFERS {
            queue.idle().await;
        } else if let Some(Claimed { job, .. }) =
            queue.claim(JobState::Offered, workers.places()).await?
        {
            broker
                .upload_bundle(&job.version, store.bundle(&job.version))
                .await?;
            broker.send(Channel::Jobs, &job.ticket, &job).await?;
        }
    }
}

/// Queues again every job that the broker has lost.
///
/// A worker sends its result before it acknowledges the job, and a result is stored before it is
/// acknowledged. So a job that the broker lacks, and that is still unfinished afterwards, is lost.
async fn audit(queue: &Queue, broker: &Broker) -> Result<()> {
    let held = broker.tickets().await?;
    let handed_out: HashSet<Ticket> = queue
        .store
        .jobs_handed_out()
        .await?
        .into_iter()
        .map(|job| job.ticket)
        .collect();
    for lost in handed_out.difference(&held) {
        tracing::warn!(
            job = lost.0,
            "the broker does not have this job, so it is queued again"
        );
        queue.store.set_job_state(lost, JobState::Waiting).await?;
    }
    queue
        .progress
        .lock()
        .retain(|ticket, _| handed_out.contains(ticket) && held.contains(ticket));
    Ok(())
}

async fn collect(queue: &Queue, broker: &Broker) -> Result<Infallible> {
    loop {
        let Some(message) = broker.receive().await? else {
            continue;
        };
        let ticket = ticket_in(&message.subject);
        if let Some(contents) = broker.contents(&message).await? {
            let stored = match serde_json::from_slice(&contents) {
                Ok(outcome) => queue.finish(&ticket, &outcome).await,
                Err(error) => Err(Error::Invalid(error.to_string())),
            };
            if let Err(Error::Invalid(why)) = &stored {
                let summary =
                    "A worker's answer was unreadable; it may run another release of rjudge.";
                queue
                    .finish(&ticket, &Outcome::judge_error("", summary, why))
                    .await?;
            } else {
                stored?;
            }
        }
        message.ack().await.doing("acknowledge a result")?;
    }
}

async fn follow(queue: &Queue, broker: &Broker, workers: &ActiveWorkers) -> Result<Infallible> {
    let mut heartbeats = broker
        .client
        .subscribe(broker.heartbeat_subject())
        .await
        .doing("listen to the workers")?;
    while let Some(message) = heartbeats.next().await {
        let Ok(Heartbeat {
            ticket,
            progress,
            worker,
        }) = serde_json::from_slice(&message.payload)
        else {
            continue;
        };
        queue.note_activity();
        if workers.note(worker) {
            queue.wake();
        }
        let is_first = queue
            .progress
            .lock()
            .insert(ticket.clone(), watch::Sender::new(progress))
            .is_none();
        if is_first {
            queue
                .store
                .set_job_state(&ticket, JobState::Running)
                .await?;
            queue.wake();
        }
    }
    Err(Error::Host("the broker closed the connection".into()))
}
