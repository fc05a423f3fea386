//! `rjudge serve`

use std::num::NonZeroU32;
use std::path::PathBuf;

use rjudge_base::Bytes;
use rjudge_server::{self, Greeting, Quota, Settings};

use super::address::site_url;
use super::daemon::{self, DEFAULT_DATA};
use crate::bundled::BUNDLED;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output;

const EXAMPLES: &str = "\
Examples:
  rjudge serve
  rjudge serve --data /var/lib/rjudge --problems course --public-url https://judge.example.edu
  rjudge serve --queue nats://broker:4222      (with `rjudge worker` on other machines)";

/// Run the online judge
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where accounts, submissions and problems are kept
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The address that users see, if there is a proxy. With https, cookies are marked as secure
    #[arg(long, value_name = "URL", value_parser = site_url)]
    public_url: Option<String>,
    /// A folder of problems and assignments. Changes go live once they are verified
    #[arg(long, value_name = "DIR")]
    problems: Option<PathBuf>,
    /// Offer a bundled problem only where an assignment lists it
    #[arg(long)]
    no_bundled: bool,
    /// How often one user may submit. Trial runs have the same limit
    #[arg(long, value_name = "N", default_value = "60")]
    submissions_per_minute: NonZeroU32,
    /// How much each user's submissions may take in the database
    #[arg(long, value_name = "SIZE", default_value_t = Quota::DEFAULT.0, value_parser = size)]
    storage_per_user: Bytes,
    #[command(flatten)]
    daemon: daemon::Flags,
}

fn size(text: &str) -> Result<Bytes, &'static str> {
    let size = Bytes::parse(text).filter(|size| size.0 > 0);
    size.ok_or("write a size above zero, such as 500MiB or 2GiB")
}

fn greet(greeting: Greeting, format: Format) {
    let url = greeting.url;
    let link = greeting.first_instructor_link;
    let text = if format == Format::Json {
        let record = serde_json::json!({ "url": url, "first_instructor_link": link });
        format!("{record}\n")
    } else if let Some(link) = link {
        format!(
            "The judge is at {url}\nCreate the first instructor with this one-time link:\n{link}\n"
        )
    } else {
        format!("The judge is at {url}\n")
    };
    // The server runs on even if nobody reads its output.
    let _ = output::print(&text);
}

impl Args {
    pub fn perform(self, common: &Common) -> Result<Status, Failed> {
        let settings = Settings {
            data: self.data,
            listen: self.listen,
            public_url: self.public_url,
            problems: self.problems,
            bundled: BUNDLED.entries(),
            bundled_course: BUNDLED.course,
            offers_bundled: !self.no_bundled,
            submissions_per_minute: self.submissions_per_minute,
            quota: Quota(self.storage_per_user),
            engine: daemon::engine_settings(common),
            broker: self.daemon.broker(),
        };
        self.daemon.run(common, async |stop| {
            rjudge_server::serve(settings, stop, |greeting| greet(greeting, common.format)).await
        })
    }
}
