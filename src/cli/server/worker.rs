//! `rjudge worker`

use super::daemon;
use crate::cli::common::{Common, Failed, Status};

const EXAMPLES: &str = "\
Examples:
  rjudge worker --queue nats://broker:4222
  rjudge worker --queue tls://broker:4222 --queue-ca ca.pem --queue-credentials worker.creds --jobs 8";

/// Judge submissions for a server that has a queue
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    daemon: daemon::Flags,
}

impl Args {
    pub fn perform(self, common: &Common) -> Result<Status, Failed> {
        let missing =
            || Failed::Usage("name the server's broker, as in `--queue nats://HOST:4222`".into());
        let broker = self.daemon.broker().ok_or_else(missing)?;
        self.daemon.run(common, async |stop| {
            rjudge_server::work(&broker, daemon::engine_settings(common), stop).await
        })
    }
}
