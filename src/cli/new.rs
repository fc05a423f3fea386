//! `rjudge new`

use std::path::PathBuf;

use rjudge_author::template::{self, Kind};

use super::common::{Failed, Status};
use super::output;

/// Write a working, commented problem to make your own
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rjudge new largest-gap\n  rjudge new guessing --kind interactive\n  rjudge new waiting-line --kind crate"
)]
pub struct Args {
    /// The problem's folder, whose name becomes its id
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What a solution is
    #[arg(long, default_value = "function", ignore_case = true)]
    kind: Kind,
}

impl Args {
    pub fn perform(self) -> Result<Status, Failed> {
        let files = template::files(self.kind);
        output::write_new_files(&self.folder, &files)?;
        let file = output::shown(&self.folder.join(&files[0].0));
        let folder = output::shown(&self.folder);
        output::print(&format!(
            "Wrote {file}. Edit it, then check it with `rjudge verify {folder}`.\n"
        ))?;
        Ok(Status::Fine)
    }
}
