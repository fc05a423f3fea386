//! What `serve` and `worker` share: the broker's flags, the log, and a shutdown of their own.

use std::path::PathBuf;

use rjudge_server::{BrokerSettings, EngineSettings, Error};
use tokio::signal::unix::signal;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::signals::stop_signals;

pub const DEFAULT_DATA: &str = "rjudge-data";

const STACK_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub struct Flags {
    /// A NATS server with JetStream, as nats://[USER:PASSWORD@]HOST:4222 or tls://…
    #[arg(long, value_name = "URL", env = "RJUDGE_QUEUE", hide_env_values = true)]
    queue: Option<String>,
    /// Keeps several judges apart on one NATS server
    #[arg(long, value_name = "NAME", default_value = "rjudge")]
    queue_name: String,
    /// A NATS .creds file
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_credentials: Option<PathBuf>,
    /// The PEM certificate that signed the NATS server's; it makes TLS required
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_ca: Option<PathBuf>,
    /// A PEM client certificate for NATS
    #[arg(long, value_name = "FILE", requires_all = ["queue", "queue_key"])]
    queue_cert: Option<PathBuf>,
    /// The client certificate's key
    #[arg(long, value_name = "FILE", requires = "queue_cert")]
    queue_key: Option<PathBuf>,
    /// error, warn, info or debug. The log goes to stderr, as JSON with `--format json`
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
}

pub fn engine_settings(common: &Common) -> EngineSettings {
    EngineSettings {
        sandbox: common.sandbox(),
        jobs: common.jobs,
    }
}

/// The first signal cancels `stop`. A second one ends the process at once, which loses no work.
fn stop_on_signals(stop: CancellationToken) -> std::io::Result<()> {
    for kind in stop_signals() {
        let mut arrivals = signal(kind)?;
        let stop = stop.clone();
        tokio::spawn(async move {
            arrivals.recv().await;
            tracing::info!("stopping; running jobs get a few seconds to finish");
            stop.cancel();
            arrivals.recv().await;
            std::process::exit(128 + kind.as_raw_value());
        });
    }
    Ok(())
}

impl Flags {
    pub fn broker(&self) -> Option<BrokerSettings> {
        Some(BrokerSettings {
            url: self.queue.clone()?,
            name: self.queue_name.clone(),
            credentials: self.queue_credentials.clone(),
            authority: self.queue_ca.clone(),
            identity: self.queue_cert.clone().zip(self.queue_key.clone()),
        })
    }

    fn start_log(&self, format: Format) {
        // The libraries' own lines could quote a query or a broker's address with its password.
        let log = tracing_subscriber::registry()
            .with(Targets::new().with_target("rjudge", self.log_level));
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .log_internal_errors(false);
        match format {
            Format::Json => log.with(lines.json().flatten_event(true)).init(),
            _ => log.with(lines).init(),
        }
    }

    /// Blocks until `work` ends, so that the command line cannot drop it on a signal, and it has
    /// time to stop by itself.
    pub fn run(
        &self,
        common: &Common,
        work: impl AsyncFnOnce(CancellationToken) -> Result<(), Error> + Send,
    ) -> Result<Status, Failed> {
        self.start_log(common.format);
        let run = || {
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .thread_stack_size(STACK_BYTES)
                .enable_all()
                .build()?;
            let stop = CancellationToken::new();
            let result = runtime.block_on(async {
                stop_on_signals(stop.clone())?;
                Ok(work(stop).await?)
            });
            runtime.shutdown_timeout(std::time::Duration::from_secs(1));
            result.map(|()| Status::Fine)
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, run)?;
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
