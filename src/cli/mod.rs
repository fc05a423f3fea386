//! The command line. Each command has a file, in which it parses, calls and prints.

mod assignment_folder;
mod common;
mod course;
mod doctor;
mod doctor_trials;
mod import;
mod import_summary;
mod keys;
mod list;
mod manual;
mod markdown;
mod new;
mod next_step;
mod origin;
mod output;
mod project;
mod run;
mod saves;
#[cfg(feature = "server")]
mod server;
mod show;
mod signals;
mod solved;
mod start;
mod status;
mod r#try;
mod verify;
mod watch;
mod watch_assignment;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use rustix::process::{Resource, getrlimit, setrlimit};

use common::{Common, Failed, Format, Status};

const EXAMPLES: &str = "\
Examples:
  rjudge list                                  See the bundled problems
  rjudge start predict-the-winner --out game   Get a Cargo project to work in
  rjudge start rust-by-games                   Take a short course in Rust
  rjudge run predict-the-winner mine.rs        Judge a solution
  rjudge new my-problem                        Write a problem of your own

Exit status: 0 all is well, 1 not accepted, 2 wrong usage or an invalid problem, 3 a fault of the judge or the host.";

/// A judge for Rust exercises
#[derive(Parser)]
#[command(name = "rjudge", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    List(list::Args),
    Show(show::Args),
    Start(start::Args),
    Try(r#try::Args),
    Watch(watch::Args),
    New(new::Args),
    Verify(verify::Args),
    Import(import::Args),
    Schema(manual::SchemaArgs),
    #[command(flatten)]
    Course(course::Command),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Server(server::Command),
    Doctor(doctor::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    fn formats(&self) -> &'static [Format] {
        match self {
            Self::Run(_) => Format::ALL,
            Self::Course(command) => command.formats(),
            #[cfg(feature = "server")]
            Self::Server(command) => command.formats(),
            _ => Format::BASIC,
        }
    }

    async fn perform(self, common: &Common) -> Result<Status, Failed> {
        common.require_format(self.formats())?;
        match self {
            Self::Run(args) => args.perform(common).await,
            Self::List(args) => args.perform(common).await,
            Self::Show(args) => args.perform(common).await,
            Self::Start(args) => args.perform(common).await,
            Self::Try(args) => args.perform(common).await,
            Self::Watch(args) => args.perform(common).await,
            Self::New(args) => args.perform(),
            Self::Import(args) => args.perform(common).await,
            Self::Schema(args) => args.perform(),
            Self::Verify(args) => args.perform(common).await,
            Self::Course(command) => command.perform(common).await,
            #[cfg(feature = "server")]
            Self::Server(command) => command.perform(common).await,
            Self::Doctor(args) => args.perform(common).await,
            Self::Completions(args) => args.perform(Cli::command()),
            Self::Man(args) => args.perform(Cli::command()),
        }
    }
}

/// Each job and each connection takes file descriptors, and macOS starts a process with only 256.
fn raise_descriptor_limit() {
    /// macOS refuses a higher limit, although it reports no maximum.
    const WANTED: u64 = if cfg!(target_os = "macos") {
        10_240
    } else {
        1 << 16
    };

    let mut descriptors = getrlimit(Resource::Nofile);
    let wanted = descriptors.maximum.unwrap_or(u64::MAX).min(WANTED);
    descriptors.current = descriptors.current.map(|current| current.max(wanted));
    // Most work fits in the old limit, and the rest reports what it lacks.
    let _ = setrlimit(Resource::Nofile, descriptors);
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    raise_descriptor_limit();
    let work = async {
        let interrupted = signals::interruption()?;
        // Dropping the command ends its processes and removes its folders.
        tokio::select! {
            biased;
            signal = interrupted => Ok(128 + signal as u8),
            result = command.perform(&common) => result.map(|status| status as u8),
        }
    };
    let result = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Failed::from)
        .and_then(|runtime| {
            let result =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| runtime.block_on(work)));
            // A read from the terminal may still be waiting.
            runtime.shutdown_background();
            result.unwrap_or_else(|_| {
                Err(Failed::Host(
                    "rjudge has a bug; please report the lines above".into(),
                ))
            })
        });
    ExitCode::from(result.unwrap_or_else(|failed| failed.announce(&common) as u8))
}
