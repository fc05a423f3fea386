//! `rjudge completions`, `rjudge man` and `rjudge schema`, which describe the tool to other tools.

use std::path::PathBuf;

use super::common::{Failed, Status};
use super::output;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rjudge completions bash > ~/.local/share/bash-completion/completions/rjudge"
)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

impl CompletionsArgs {
    pub fn perform(self, mut cli: clap::Command) -> Result<Status, Failed> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "rjudge", &mut script);
        output::print(&String::from_utf8_lossy(&script)).map(|()| Status::Fine)
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rjudge man | man -l -\n  rjudge man --out ~/.local/share/man/man1"
)]
pub struct ManArgs {
    /// Write a page for every command into this folder instead
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl ManArgs {
    pub fn perform(self, cli: clap::Command) -> Result<Status, Failed> {
        if let Some(folder) = &self.out {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(cli, folder));
            return written.map(|()| Status::Fine).map_err(|error| {
                Failed::Usage(format!("cannot write to {}: {error}", folder.display()))
            });
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(cli).render(&mut page)?;
        output::print(&String::from_utf8_lossy(&page)).map(|()| Status::Fine)
    }
}

/// Print the JSON Schema of a problem file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rjudge schema > problem.schema.json")]
pub struct SchemaArgs {}

impl SchemaArgs {
    pub fn perform(self) -> Result<Status, Failed> {
        output::print(&rjudge_author::template::schema()).map(|()| Status::Fine)
    }
}
