//! `rjudge watch`

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use super::common::{Common, Failed, Format, Status};
use super::project::Resolved;
use super::{output, run};
use crate::report::terminal::{FAINT, paint};
use crate::submission::Source;

/// An editor's save is often several steps, such as a write and two renames.
const SETTLING: Duration = Duration::from_millis(50);

const EXAMPLES: &str = "\
Examples:
  rjudge watch predict-the-winner mine.rs
  rjudge watch                              (in a project from `rjudge start`)";

/// Judge again on every save
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    run: run::Args,
}

/// Folders rather than files, as a file that is saved by renaming is a new file.
fn folders(resolved: &Resolved, source: Option<&Source>) -> BTreeSet<PathBuf> {
    let beside = |file: &Path| file.with_file_name(".");
    let modules = source.iter().flat_map(|source| {
        source
            .modules
            .iter()
            .map(|(path, _)| beside(&Path::new(&source.name).with_file_name(path)))
    });
    let main = source.map(|source| beside(Path::new(&source.name)));
    let given = [
        resolved.solution.join("."),
        resolved.solution.join("src"),
        resolved
            .solution
            .canonicalize()
            .map(|real| beside(&real))
            .unwrap_or_default(),
    ];
    let is_project = resolved.solution.join(".").is_dir();
    given
        .into_iter()
        .take(if is_project { 2 } else { 3 })
        .chain(main)
        .chain(modules)
        .filter_map(|folder| folder.canonicalize().ok())
        .collect()
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let resolved = self.run.target.resolve()?;
        let mut source = resolved.read_solution()?;
        let engine = common.engine().await?;
        let cannot_watch = |error: notify::Error| {
            Failed::Host(format!(
                "cannot watch for saves: {error}; check `sysctl fs.inotify`"
            ))
        };
        let (sender, mut saves) = mpsc::channel(1);
        let on_event = move |event: notify::Result<notify::Event>| {
            // Reading the source raises events too, which must not start another round.
            if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))) {
                let _ = sender.try_send(());
            }
        };
        let mut watcher = notify::recommended_watcher(on_event).map_err(cannot_watch)?;
        loop {
            for folder in folders(&resolved, Some(&source)) {
                watcher
                    .watch(&folder, RecursiveMode::NonRecursive)
                    .map_err(cannot_watch)?;
            }
            if common.format == Format::Human && std::io::stdout().is_terminal() {
                // Written past the colour filter, as `NO_COLOR` is no reason to keep the old result on screen.
                let _ = std::io::Write::write_all(&mut std::io::stdout(), b"\x1b[H\x1b[2J")
                    .and_then(|()| std::io::Write::flush(&mut std::io::stdout()));
            }
            let judging = async {
                if let Err(failed) = self.run.judge(common, &engine, &resolved, &source).await {
                    failed.announce(common);
                }
                output::note(&paint(FAINT, "\nWatching for a save. Ctrl-C stops."));
                std::future::pending().await
            };
            // A change drops the run in progress, which ends its processes.
            source = tokio::select! {
                changed = next_version(&mut saves, &resolved, &source) => changed,
                never = judging => never,
            };
        }
    }
}

/// Waits until the solution can be read and differs from `current`.
async fn next_version(
    saves: &mut mpsc::Receiver<()>,
    resolved: &Resolved,
    current: &Source,
) -> Source {
    loop {
        match resolved.read_solution() {
            Ok(source) if source != *current => return source,
            _ => saves.recv().await,
        };
        tokio::time::sleep(SETTLING).await;
    }
}
