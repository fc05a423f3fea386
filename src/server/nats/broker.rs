//! What rjudge keeps in JetStream: one work queue with a subject for each job and result, and two
//! object stores.

use std::collections::HashSet;
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store::{self, GetErrorKind, InfoErrorKind, ObjectStore};
use async_nats::jetstream::{self, Message, stream};
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;

use super::replicas;
use crate::common::moment::DAY;
use crate::error::{Context, Error, Result};
use crate::jobs::job::{Progress, Ticket};
use crate::jobs::worker_pool::Places;
use crate::published::bundle::Version;

/// A message that nobody has answered for this long is delivered again.
const ACK_WAIT: Duration = Duration::from_secs(10);
pub const HEARTBEAT: Duration = Duration::from_secs(2);
const PULL_TIME: Duration = Duration::from_secs(2);
/// A request that was sent to a lost member of a cluster is never answered, so waiting for long
/// only delays the next try.
const ANSWER_TIME: Duration = Duration::from_secs(3);
/// How long a download may make no progress.
const CHUNK_TIME: Duration = Duration::from_secs(8);
/// Anything larger goes through an object store, and its message is left empty.
const MAX_INLINE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum Channel {
    Jobs,
    Results,
}

impl Channel {
    fn name(self) -> &'static str {
        match self {
            Self::Jobs => "jobs",
            Self::Results => "results",
        }
    }
}

/// Tells the server that a worker is still on a job. It is sent outside JetStream, because losing
/// one does no harm.
#[derive(Serialize, Deserialize)]
pub struct Heartbeat {
    pub ticket: Ticket,
    pub progress: Progress,
    #[serde(default)]
    pub worker: WorkerCard,
}

/// What a worker says of itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WorkerCard {
    pub id: String,
    pub places: Places,
}

#[derive(Clone)]
pub struct Broker {
    pub client: Client,
    name: String,
    reads: Channel,
    context: jetstream::Context,
    stream: stream::Stream,
    consumer: PullConsumer,
    bundles: ObjectStore,
    parcels: ObjectStore,
}

async fn bucket(
    context: &jetstream::Context,
    name: String,
    max_age: Duration,
) -> Result<ObjectStore> {
    if let Ok(store) = context.get_object_store(&name).await {
        return Ok(store);
    }
    let create = |num_replicas| {
        context.create_object_store(object_store::Config {
            bucket: name.clone(),
            max_age,
            num_replicas,
            ..Default::default()
        })
    };
    replicas::create(context, create)
        .await
        .doing("create an object store")
}

/// Returns `None` if there is no such object.
async fn download(store: &ObjectStore, name: &str) -> Result<Option<Vec<u8>>> {
    let mut object = match store.get(name).await {
        Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(None),
        other => other.doing("find an object at the broker")?,
    };
    let mut bytes = Vec::new();
    let doing = "download from the broker";
    loop {
        let read = tokio::time::timeout(CHUNK_TIME, object.read_buf(&mut bytes)).await;
        if read.doing(doing)?.doing(doing)? == 0 {
            return Ok(Some(bytes));
        }
    }
}

pub fn ticket_in(subject: &str) -> Ticket {
    Ticket(subject.rsplit('.').next().unwrap_or_default().to_owned())
}

impl Broker {
    /// Creates whatever is missing, and leaves alone what an operator has set up.
    pub async fn open(client: &Client, name: &str, reads: Channel) -> Result<Self> {
        let mut context = jetstream::new(client.clone());
        context.set_timeout(ANSWER_TIME);
        let config = stream::Config {
            name: name.to_owned(),
            subjects: [Channel::Jobs, Channel::Results]
                .map(|channel| format!("{name}.{}.*", channel.name()))
                .into(),
            retention: stream::RetentionPolicy::WorkQueue,
            ..Default::default()
        };
        let create = |num_replicas| {
            context.get_or_create_stream(stream::Config {
                num_replicas,
                ..config.clone()
            })
        };
        let stream = replicas::create(&context, create).await;
        let stream = stream.doing("open the work queue (is `nats-server -js` running?)")?;
        let config = pull::Config {
            durable_name: Some(reads.name().to_owned()),
            filter_subject: format!("{name}.{}.*", reads.name()),
            ack_wait: ACK_WAIT,
            max_ack_pending: -1,
            ..Default::default()
        };
        Ok(Self {
            consumer: stream
                .get_or_create_consumer(reads.name(), config)
                .await
                .doing("join the work queue")?,
            bundles: bucket(&context, format!("{name}-bundles"), Duration::ZERO).await?,
            parcels: bucket(&context, format!("{name}-parcels"), DAY).await?,
            client: client.clone(),
            name: name.to_owned(),
            reads,
            context,
            stream,
        })
    }

    /// Replicates the streams that have too few copies, and returns the fewest that any then has.
    /// This may empty them, after which the server sends their jobs again.
    pub async fn replicate(&self) -> Result<usize> {
        let name = &self.name;
        let mut fewest = replicas::raise(&self.context, name).await?;
        for store in ["bundles", "parcels"] {
            let stream = format!("OBJ_{name}-{store}");
            fewest = fewest.min(replicas::raise(&self.context, &stream).await?);
        }
        // The consumer may have gone with its stream.
        Self::open(&self.client, name, self.reads)
            .await
            .map(|_| fewest)
    }

    pub fn heartbeat_subject(&self) -> String {
        format!("{}.progress", self.name)
    }

    /// Sends a message, and returns once the broker has stored it.
    pub async fn send(
        &self,
        channel: Channel,
        ticket: &Ticket,
        contents: &impl Serialize,
    ) -> Result<()> {
        let subject = format!("{}.{}.{}", self.name, channel.name(), ticket.0);
        let mut payload = serde_json::to_vec(contents)?;
        if payload.len() > MAX_INLINE_BYTES {
            self.parcels
                .put(subject.as_str(), &mut &payload[..])
                .await
                .doing("upload to the broker")?;
            payload = Vec::new();
        }
        let receipt = self
            .context
            .publish(subject, payload.into())
            .await
            .doing("send to the broker")?;
        receipt.await.map(drop).doing("send to the broker")
    }

    /// Returns the next message, if one comes soon. Only one is fetched, so that the others stay
    /// available to idle workers.
    pub async fn receive(&self) -> Result<Option<Message>> {
        let pull = async {
            let mut batch = self
                .consumer
                .batch()
                .max_messages(1)
                .expires(PULL_TIME)
                .messages()
                .await?;
            batch.next().await.transpose()
        };
        tokio::time::timeout(2 * PULL_TIME, pull)
            .await
            .doing("hear from the broker")?
            .doing("hear from the broker")
    }

    /// Returns the contents of a message, or `None` if they were in an object that is gone.
    pub async fn contents(&self, message: &Message) -> Result<Option<Vec<u8>>> {
        if message.payload.is_empty() {
            download(&self.parcels, &message.subject).await
        } else {
            Ok(Some(message.payload.to_vec()))
        }
    }

    /// Returns the jobs for which the broker holds either the job or its result.
    pub async fn tickets(&self) -> Result<HashSet<Ticket>> {
        let subjects = self
            .stream
            .info_with_subjects(">")
            .await
            .doing("list the work queue")?;
        subjects
            .map_ok(|(subject, _)| ticket_in(&subject))
            .try_collect()
            .await
            .doing("list the work queue")
    }

    /// Uploads a problem's bundle. `archive` is awaited only if the broker does not have this
    /// version.
    pub async fn upload_bundle(
        &self,
        version: &Version,
        archive: impl Future<Output = Result<Vec<u8>>>,
    ) -> Result<()> {
        let name = version.to_string();
        match self.bundles.info(&name).await {
            Ok(info) if !info.deleted => Ok(()),
            Err(error) if error.kind() != InfoErrorKind::NotFound => {
                Err(error).doing("find a problem at the broker")
            }
            _ => self
                .bundles
                .put(name.as_str(), &mut &archive.await?[..])
                .await
                .map(drop)
                .doing("upload a problem"),
        }
    }

    pub async fn bundle(&self, version: &Version) -> Result<Vec<u8>> {
        let archive = download(&self.bundles, &version.to_string()).await?;
        archive.ok_or_else(|| {
            Error::NotFound(format!(
                "the broker does not have problem version {version}"
            ))
        })
    }
}
