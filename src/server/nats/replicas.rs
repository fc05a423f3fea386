//! Keeps a copy of each stream on several members of a cluster.

use async_nats::jetstream::Context as JetStream;
use async_nats::jetstream::response::Response;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::server::error::{Context, Result};

/// The fewest copies of which a majority is left when one member is lost.
const ON_A_CLUSTER: usize = 3;

#[derive(Deserialize)]
struct Info {
    config: Config,
}

/// An update must repeat every setting, including those that the client library does not know.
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

/// Gives `stream` enough copies if the cluster allows it, and returns how many it has. It never
/// lowers the number, and changes no other setting.
pub async fn raise(jetstream: &JetStream, stream: &str) -> Result<usize> {
    let doing = "read a stream's settings";
    let info = jetstream
        .request(format!("STREAM.INFO.{stream}"), &())
        .await;
    let mut config = match info.doing(doing)? {
        Response::Ok(Info { config }) => config,
        Response::Err { error } => return Err(error).doing(doing),
    };
    let present = config.num_replicas;
    config.num_replicas = wanted(jetstream);
    if present >= config.num_replicas {
        return Ok(present);
    }
    let update = jetstream.request(format!("STREAM.UPDATE.{stream}"), &config);
    match update.await.doing("replicate a stream")? {
        Response::Ok(IgnoredAny) => {
            tracing::info!(stream, copies = config.num_replicas, "replicated a stream");
            Ok(config.num_replicas)
        }
        Response::Err { error } => {
            tracing::warn!(stream, %error, "cannot replicate a stream; it needs three members");
            Ok(present)
        }
    }
}
