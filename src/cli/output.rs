//! Results go to stdout, and everything else to stderr. Colour follows the terminal and `NO_COLOR`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rjudge_engine::report::terminal::inert_line;

use super::status::Failed;

/// A reader that has seen enough, such as `head`, is not an error.
pub fn print(text: &str) -> Result<(), Failed> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failed::Host(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// A path as text that is safe to print.
pub fn shown(path: &Path) -> String {
    inert_line(&path.to_string_lossy())
}

/// A note that may be printed while a [`Progress`] is shown. It takes that line's place.
pub fn note_over_progress(text: &str) {
    let mut stderr = io::stderr();
    if stderr.is_terminal() {
        let _ = stderr.write_all(b"\r\x1b[2K");
    }
    note(text);
}

/// Clears the screen, if stdout is a terminal.
pub fn clear_screen() {
    let mut stdout = io::stdout();
    if stdout.is_terminal() {
        // This goes past the colour filter, as `NO_COLOR` is no reason to keep an old result on screen.
        let _ = stdout
            .write_all(b"\x1b[H\x1b[2J")
            .and_then(|()| stdout.flush());
    }
}

pub fn bar_style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}

/// It is shown on a terminal only, until it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(doing: &str) -> Self {
        let bar = ProgressBar::new_spinner()
            .with_message(doing.to_owned())
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn finish(&self) {
        self.0.finish_and_clear();
    }

    /// Awaits `work`. A log shows no bar, so it gets a line now and then.
    pub async fn logged<T>(&self, work: impl Future<Output = T>) -> T {
        const GAP: Duration = Duration::from_secs(15);

        let mut work = Box::pin(work);
        loop {
            match tokio::time::timeout(GAP, &mut work).await {
                Ok(result) => return result,
                Err(_) if self.0.is_hidden() => {
                    let done = (self.0.length()).map_or(String::new(), |total| {
                        format!(" {} of {total} done,", self.0.position())
                    });
                    note(&format!(
                        "{}:{done} {} s so far",
                        self.0.message(),
                        self.0.elapsed().as_secs()
                    ));
                }
                Err(_) => {}
            }
        }
    }

    pub fn count(&self, what: &str, done: usize, total: usize) {
        if self.0.length().is_none() || self.0.message() != what {
            self.0.set_length(total as u64);
            self.0.set_style(bar_style("{msg} [{bar:30}] {pos}/{len}"));
            self.0.set_message(what.to_owned());
        }
        self.0.set_position(done as u64);
    }
}

/// Writes `files` under `folder`, unless any of them exists.
pub fn write_new_files(folder: &Path, files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<(), Failed> {
    if let Some(path) = files
        .iter()
        .map(|(name, _)| folder.join(name))
        .find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Failed::Usage(format!(
            "{} exists already, so nothing was written; choose another folder",
            path.display()
        )));
    }
    for (name, contents) in files {
        let path = folder.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::File::create_new(&path)?.write_all(contents.as_ref())
        };
        write().map_err(|error| {
            Failed::Usage(format!(
                "cannot write {}: {error}; choose another folder",
                path.display()
            ))
        })?;
    }
    Ok(())
}
