//! Remembers which exercises of an assignment's folder are solved, and where the student stopped.
//!
//! It only saves judging everything again. No grade depends on it, and a damaged file counts as none.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use rjudge_base::{Bytes, text};
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::Problem;
use rjudge_problem::submission::Source;
use serde::{Deserialize, Serialize};

use super::output;

pub const PROGRESS_FILE: &str = ".rjudge-progress.json";
const MAX_FILE: Bytes = Bytes::mib(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Unsolved,
    Solved,
    /// It was solved, but the solution or the problem has changed since.
    Changed,
}

/// A hash of a problem and a solution together.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Stamp(String);

impl Stamp {
    fn of(problem: &Problem, source: &Source) -> Option<Self> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(problem.fingerprint().ok()?.as_bytes());
        hasher.update(source.hash().as_bytes());
        Some(Self(hasher.finalize().to_string()))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// The id of the exercise that failed last.
    pub stopped_at: Option<String>,
    solved: BTreeMap<String, Stamp>,
}

impl Record {
    pub fn read(folder: &Path) -> Self {
        text::read_file(&folder.join(PROGRESS_FILE), MAX_FILE)
            .ok()
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default()
    }

    /// `source` is absent if the solution cannot be read.
    pub fn state(&self, problem: &Problem, source: Option<&Source>) -> State {
        match (self.solved.get(problem.id()), source) {
            (Some(old), Some(source)) if Stamp::of(problem, source).as_ref() == Some(old) => {
                State::Solved
            }
            (Some(_), Some(_)) => State::Changed,
            _ => State::Unsolved,
        }
    }

    pub fn pass(&mut self, problem: &Problem, source: &Source) {
        self.solved.remove(problem.id());
        self.solved
            .extend(Stamp::of(problem, source).map(|stamp| (problem.id().to_owned(), stamp)));
    }

    pub fn fail(&mut self, problem: &Problem) {
        self.solved.remove(problem.id());
        self.stopped_at = Some(problem.id().to_owned());
    }

    /// Replaces the file in one step, as another command may be reading it. A verdict stands even
    /// if it cannot be remembered, so a failure is only noted.
    pub fn save(&self, folder: &Path) {
        let path = folder.join(PROGRESS_FILE);
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(folder.join("."))?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.persist(&path)?;
            std::io::Result::Ok(())
        };
        if let Err(error) = write() {
            output::note(&inert_line(&format!(
                "Cannot save your progress in {}: {error}",
                path.display()
            )));
        }
    }
}
