//! What a worker is asked to do, and what it answers.

use std::collections::BTreeMap;

use rjudge_base::Bytes;
use rjudge_course::grading::Obstacle;
use rjudge_engine::report::terminal::is_unsafe;
use rjudge_engine::report::{Counterexample, Report};
use rjudge_engine::run::Party;
use rjudge_problem::Verdict;
use rjudge_problem::submission::{MAX_FILES, MAX_SOURCE, Source, is_module_path};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::language::say;
use crate::published::bundle::Version;

pub const MAX_CODE: Bytes = MAX_SOURCE;
pub const MAX_INPUT: Bytes = Bytes::kib(256);
const MAX_PATH_BYTES: usize = 200;
const DEFAULT_FILE_NAME: &str = "solution.rs";

/// How often a job has been started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(transparent)]
pub struct Tries(pub i64);

impl Tries {
    /// From this try on a job runs alone, so that if it kills its worker it takes no other job's
    /// tries with it.
    pub const SUSPECT: Self = Self(3);
    pub const MOST: Self = Self(5);
}

/// Names a job outside the database.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct Ticket(pub String);

/// A solution as it was handed in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    pub file_name: String,
    pub text: String,
    /// The keys are paths from the main file's folder.
    pub modules: BTreeMap<String, String>,
    /// See [`Source::is_lossy`].
    pub is_lossy: bool,
}

impl Code {
    pub fn new(
        file_name: Option<String>,
        text: &str,
        modules: BTreeMap<String, String>,
    ) -> Result<Self> {
        let size = text.len() + modules.values().map(String::len).sum::<usize>();
        if size as u64 > MAX_CODE.0 || modules.len() > MAX_FILES {
            return Err(Error::TooLarge(
                say("error-large-source")
                    .with("limit", MAX_CODE)
                    .with("files", MAX_FILES)
                    .into(),
            ));
        }
        let file_name = file_name.unwrap_or_else(|| DEFAULT_FILE_NAME.to_owned());
        if !(1..=MAX_PATH_BYTES).contains(&file_name.len()) || file_name.contains(is_unprintable) {
            return Err(Error::Invalid(format!(
                "`file_name` must be one line of 1 to {MAX_PATH_BYTES} bytes"
            )));
        }
        if let Some(path) = modules.keys().find(|path| !is_module_path(path)) {
            let path = format!("{:?}", rjudge_base::shorten(path, MAX_PATH_BYTES));
            return Err(Error::Invalid(
                say("error-module-path").with("path", path).into(),
            ));
        }
        let modules = modules
            .into_iter()
            .map(|(path, text)| (path, normalised(&text)))
            .collect();
        Ok(Self {
            file_name,
            text: normalised(text),
            modules,
            is_lossy: false,
        })
    }

    /// Returns a line of one of the files. Lines are numbered from 1.
    pub fn line(&self, file: &str, number: u32) -> Option<&str> {
        let text = self
            .modules
            .get(file)
            .or((file == self.file_name).then_some(&self.text))?;
        text.lines().nth(number.checked_sub(1)? as usize)
    }

    /// The name by which a report cites the module at `path`.
    pub fn name_of(&self, path: &str) -> String {
        std::path::Path::new(&self.file_name)
            .with_file_name(path)
            .display()
            .to_string()
    }

    pub fn source(&self) -> Source {
        let modules = self.modules.clone().into_iter().collect();
        Source {
            name: self.file_name.clone(),
            text: self.text.clone(),
            is_lossy: self.is_lossy,
            modules,
        }
    }
}

pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || is_unsafe(letter)
}

/// Removes a byte order mark, and replaces the `\r\n` that browsers send.
pub fn normalised(text: &str) -> String {
    rjudge_base::text::decode(text.as_bytes()).unwrap_or_else(|lossy| lossy.text)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    Judge(Code),
    Examples(Code),
    Input(Code, String),
    Format(Code),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub ticket: Ticket,
    pub problem: String,
    pub version: Version,
    pub task: Task,
    /// Whose share of the processors the job uses.
    #[serde(default)]
    pub party: Party,
}

/// How many tests are finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    /// It is known before the report is, because that waits for the search for a counterexample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Report(Reports),
    /// This is the result of a run on the student's own input.
    Attempt(Box<Counterexample>),
    Formatted {
        code: Code,
        /// The files that rustfmt cannot read, which are unchanged.
        failed: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reports {
    pub redacted: Box<Report>,
    /// Instructors get this report. It is `None` if theirs is the same as the student's.
    pub revealed: Option<Box<Report>>,
    pub obstacle: Option<Obstacle>,
    /// Whether the judge failed because its toolchain is broken.
    #[serde(default)]
    pub awaits_repair: bool,
}

impl Reports {
    pub fn for_everyone(report: Report) -> Self {
        Self {
            redacted: report.into(),
            revealed: None,
            obstacle: None,
            awaits_repair: false,
        }
    }

    /// `details` may quote a hidden test or the host's paths, so only instructors get them.
    fn of_failure(problem: &str, summary: &str, advice: &str, details: &str) -> Self {
        let for_students = format!("{summary} This says nothing of your solution; {advice}.");
        let for_instructors = format!("{summary}\n{details}");
        Self {
            revealed: Some(Report::judge_error(problem, for_instructors.trim_end()).into()),
            ..Self::for_everyone(Report::judge_error(problem, &for_students))
        }
    }
}

impl Outcome {
    pub fn judge_error(problem: &str, summary: &str, details: &str) -> Self {
        let advice = "an instructor can have it judged again";
        Self::Report(Reports::of_failure(problem, summary, advice, details))
    }

    pub fn broken_toolchain(problem: &str, details: &str) -> Self {
        let advice = "a submission is judged again once that is repaired";
        Self::Report(Reports {
            awaits_repair: true,
            ..Reports::of_failure(problem, "The judge's compiler is broken.", advice, details)
        })
    }
}
