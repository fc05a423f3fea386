//! Notices when a solution's files are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rjudge_problem::submission::Source;
use tokio::sync::mpsc;

use super::status::Failed;

/// An editor's save is often several steps, such as a write and two renames.
const SETTLING: Duration = Duration::from_millis(50);

pub struct Saves {
    watcher: RecommendedWatcher,
    events: mpsc::Receiver<()>,
}

fn cannot_watch(error: notify::Error) -> Failed {
    Failed::Host(format!(
        "cannot watch for saves: {error}; check `sysctl fs.inotify`"
    ))
}

/// Reading a solution raises events too, which must not start another round.
fn is_reading(event: &notify::Event) -> bool {
    matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
}

impl Saves {
    pub fn new() -> Result<Self, Failed> {
        let (sender, events) = mpsc::channel(1);
        let on_event = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| is_reading(&event)) {
                let _ = sender.try_send(());
            }
        };
        let watcher = notify::recommended_watcher(on_event).map_err(cannot_watch)?;
        Ok(Self { watcher, events })
    }

    /// Also watches the file or project at `solution`, and the modules of `source`.
    pub fn watch(&mut self, solution: &Path, source: Option<&Source>) -> Result<(), Failed> {
        for folder in folders(solution, source) {
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.exists() => return Err(cannot_watch(error)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Waits until something may have changed.
    pub async fn next(&mut self) {
        self.events.recv().await;
        tokio::time::sleep(SETTLING).await;
    }
}

/// Folders are watched rather than files, as a file that is saved by renaming is a new file.
fn folders(solution: &Path, source: Option<&Source>) -> BTreeSet<PathBuf> {
    let beside = |file: &Path| file.with_file_name(".");
    let modules = source.iter().flat_map(|source| {
        source
            .modules
            .iter()
            .map(|(path, _)| beside(&Path::new(&source.name).with_file_name(path)))
    });
    let main = source.map(|source| beside(Path::new(&source.name)));
    let given = if solution.join(".").is_dir() {
        vec![solution.join("."), solution.join("src")]
    } else {
        Vec::from_iter(solution.canonicalize().map(|real| beside(&real)))
    };
    given
        .into_iter()
        .chain(main)
        .chain(modules)
        .filter_map(|folder| folder.canonicalize().ok())
        .collect()
}
