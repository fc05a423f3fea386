//! Keeps a copy of each stream on several members of a cluster.

use async_nats::jetstream::response::Response;
use async_nats::jetstream::{Context as JetStream, stream};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::error::{Context, Result};

/// The fewest copies of which a majority is left when one member is lost.
const ON_A_CLUSTER: usize = 3;

#[derive(Deserialize)]
struct Info {
    config: Config,
}

/// A new stream must get every setting of the old one, including those that the client library
/// does not know.
#[derive(Serialize, Deserialize)]
struct Config {
    num_replicas: usize,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

fn wanted(jetstream: &JetStream) -> usize {
    if jetstream.client().server_info().cluster.is_some() {
        ON_A_CLUSTER
    } else {
        1
    }
}

/// Calls `create` with a number of copies. A cluster that cannot hold three now gets one, which
/// [`raise`] makes up for later.
pub async fn create<T, E, F>(jetstream: &JetStream, create: impl Fn(usize) -> F) -> Result<T, E>
where
    F: Future<Output = Result<T, E>>,
{
    let copies = wanted(jetstream);
    if copies > 1
        && let Ok(created) = create(copies).await
    {
        return Ok(created);
    }
    create(1).await
}

async fn call<T: DeserializeOwned>(
    jetstream: &JetStream,
    verb: &str,
    stream: &str,
    body: &impl Serialize,
) -> Result<T> {
    let doing = format!("replicate the stream {stream}");
    let answer = jetstream.request(format!("STREAM.{verb}.{stream}"), body);
    match answer.await.doing(&doing)? {
        Response::Ok(answer) => Ok(answer),
        Response::Err { error } => Err(error).doing(doing),
    }
}

/// Finds out whether the cluster has room for this many copies, without touching `stream`.
async fn try_out(jetstream: &JetStream, stream: &str, num_replicas: usize) -> Result<()> {
    let name = format!("{stream}_trial");
    let config = stream::Config {
        name: name.clone(),
        num_replicas,
        ..Default::default()
    };
    let doing = "make a replicated stream";
    jetstream.create_stream(config).await.doing(doing)?;
    jetstream.delete_stream(name).await.map(drop).doing(doing)
}

/// Gives `stream` enough copies if the cluster allows it, and returns how many it has. It never
/// lowers the number, and changes no other setting. A stream that gets more copies loses its
/// messages and its consumers.
pub async fn raise(jetstream: &JetStream, stream: &str) -> Result<usize> {
    let Info { mut config } = call(jetstream, "INFO", stream, &()).await?;
    let present = config.num_replicas;
    config.num_replicas = wanted(jetstream);
    if present >= config.num_replicas {
        return Ok(present);
    }
    if let Err(error) = try_out(jetstream, stream, config.num_replicas).await {
        tracing::warn!(
            ?error,
            stream,
            "the cluster needs three members for its copies"
        );
        return Ok(present);
    }
    // In NATS 2.9, copies that are added to a live stream may never catch up after a restart. So
    // the stream is made anew.
    jetstream
        .delete_stream(stream)
        .await
        .doing("replace a stream")?;
    call::<IgnoredAny>(jetstream, "CREATE", stream, &config).await?;
    tracing::info!(stream, copies = config.num_replicas, "replicated a stream");
    Ok(config.num_replicas)
}
