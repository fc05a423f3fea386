//! Reaches a NATS server, with credentials and TLS.

use std::path::PathBuf;
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

const MAX_NAME_BYTES: usize = 32;
/// A broker that misses a few pings is left for another member of its cluster.
const PING_INTERVAL: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct BrokerSettings {
    /// One address, or a cluster's addresses separated by commas. It may hold a password, so it is
    /// never shown.
    pub url: String,
    /// A name that keeps this judge apart from others on the same broker.
    pub name: String,
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// A client certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl BrokerSettings {
    fn addresses(&self) -> Result<Vec<ServerAddr>> {
        let is_nats = |url: &&str| url.starts_with("nats://") || url.starts_with("tls://");
        let addresses = self
            .url
            .split(',')
            .map(|url| Some(url.trim()).filter(is_nats)?.parse().ok());
        let addresses: Option<Vec<ServerAddr>> = addresses.collect();
        addresses.ok_or_else(|| {
            Error::Invalid("write --queue like nats://HOST:4222 or tls://HOST:4222".into())
        })
    }

    async fn options(&self, address: &ServerAddr) -> Result<ConnectOptions> {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = match (address.username(), address.password()) {
            (Some(user), Some(password)) => {
                ConnectOptions::with_user_and_password(decoded(user), decoded(password))
            }
            (Some(token), None) => ConnectOptions::with_token(decoded(token)),
            (None, _) => ConnectOptions::new(),
        };
        let identity = self
            .identity
            .iter()
            .flat_map(|(certificate, key)| [certificate, key]);
        for file in self
            .credentials
            .iter()
            .chain(&self.authority)
            .chain(identity)
        {
            std::fs::File::open(file).map_err(|error| {
                Error::Invalid(format!("cannot read {}: {error}", file.display()))
            })?;
        }
        if let Some(file) = &self.credentials {
            let unusable = |error| {
                Error::Invalid(format!(
                    "{} is not a NATS .creds file: {error}",
                    file.display()
                ))
            };
            options = options.credentials_file(file).await.map_err(unusable)?;
        }
        if let Some(file) = &self.authority {
            options = options
                .add_root_certificates(file.clone())
                .require_tls(true);
        }
        if let Some((certificate, key)) = &self.identity {
            options = options
                .add_client_certificate(certificate.clone(), key.clone())
                .require_tls(true);
        }
        Ok(options
            .name("rjudge")
            .ping_interval(PING_INTERVAL)
            .event_callback(|event| async move { tracing::info!(%event, "broker") }))
    }

    /// Fails if the broker refuses the connection. If the broker is down, it waits, because
    /// machines may start in any order.
    pub async fn connect(&self) -> Result<Client> {
        let is_plain = self
            .name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if !is_plain || !(1..=MAX_NAME_BYTES).contains(&self.name.len()) {
            return Err(Error::Invalid(format!(
                "--queue-name takes up to {MAX_NAME_BYTES} letters, digits and dashes"
            )));
        }
        let addresses = self.addresses()?;
        let place = format!("{}:{}", addresses[0].host(), addresses[0].port());
        let refused = |error| {
            Error::Host(format!(
                "cannot join the broker at {place}: {error}; check the credentials and certificates"
            ))
        };
        match self.options(&addresses[0]).await?.connect(&addresses).await {
            Err(error) if is_outage(&error) => {
                tracing::warn!(broker = place, %error, "waiting for the broker");
                self.options(&addresses[0])
                    .await?
                    .retry_on_initial_connect()
                    .connect(&addresses)
                    .await
                    .map_err(refused)
            }
            other => other.map_err(refused),
        }
    }
}

fn is_outage(error: &async_nats::ConnectError) -> bool {
    let cause =
        std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<std::io::Error>());
    // An untrusted certificate is reported as an I/O error of the kind `InvalidData`.
    let is_rejection = cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::InvalidData);
    !is_rejection
        && matches!(
            error.kind(),
            ConnectErrorKind::Io | ConnectErrorKind::TimedOut | ConnectErrorKind::Dns
        )
}
