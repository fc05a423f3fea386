//! The state of one conversion, and how it writes its files. The other files add its steps.

use std::fs::{self, File};
use std::path::Path;

use rjudge_base::{HostError, Mistake, text};
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::spec::FORMAT;
use rjudge_problem::{Fault, Problem};

use super::data::Data;
use super::package::{self, Package};
use super::settings::Settings;

pub const SETTINGS_FILE: &str = "problem.yaml";
const CURRENT_VERSIONS: [&str; 3] = ["2023-07", "2023-07-draft", "2025-09"];

pub enum ImportError {
    Package(Mistake),
    Host(HostError),
}

impl From<String> for ImportError {
    fn from(why: String) -> Self {
        Self::Package(why.into())
    }
}

impl From<Mistake> for ImportError {
    fn from(mistake: Mistake) -> Self {
        Self::Package(mistake)
    }
}

impl From<Fault> for ImportError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Problem(error) => Self::Package(error.revealed().into()),
            Fault::Host(error) => Self::Host(error),
        }
    }
}

/// A conversion in progress.
pub struct Import<'a> {
    pub package: &'a Package,
    pub settings: &'a Settings,
    pub data: &'a Data,
    pub out: &'a Path,
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    /// The words of a legacy package's `validation` key.
    pub validation: Vec<String>,
    pub validator_scores: bool,
    pub problem: toml::Table,
    pub warnings: Vec<String>,
    pub left_out: Vec<String>,
}

impl<'a> Import<'a> {
    pub fn new(
        package: &'a Package,
        settings: &'a Settings,
        data: &'a Data,
        out: &'a Path,
    ) -> Result<Self, Mistake> {
        let version = settings
            .words("problem_format_version")
            .map_or("legacy".into(), |words| words.concat());
        let is_legacy = version.starts_with("legacy");
        if !is_legacy && !CURRENT_VERSIONS.contains(&version.as_str()) {
            return Err(format!(
                "{SETTINGS_FILE}: format {version} is unknown; rjudge reads legacy, 2023-07 and 2025-09"
            ).into());
        }
        let validation = settings.words("validation").unwrap_or_default();
        let kinds = [
            settings.words("type").unwrap_or_default(),
            validation.clone(),
        ]
        .concat();
        let is = |kind: &str| kinds.iter().any(|word| word == kind);
        let known = [
            "pass-fail",
            "scoring",
            "interactive",
            "default",
            "custom",
            "score",
        ];
        if let Some(kind) = kinds.iter().find(|kind| !known.contains(&kind.as_str())) {
            return Err(format!(
                "{SETTINGS_FILE}: a {kind} problem cannot be judged here, where a solution runs once for each test"
            ).into());
        }
        Ok(Self {
            package,
            settings,
            data,
            out,
            is_legacy,
            is_scored: is("scoring"),
            is_interactive: is("interactive"),
            validator_scores: is("score"),
            validation,
            problem: toml::Table::from_iter([("format".into(), FORMAT.into())]),
            warnings: Vec::new(),
            left_out: Vec::new(),
        })
    }

    /// Writes the problem file, with the notes so far as comments, and loads it.
    pub fn save(&self, id: &str) -> Result<Problem, ImportError> {
        let notes = self
            .warnings
            .iter()
            .map(|it| ("Warning", it))
            .chain(self.left_out.iter().map(|it| ("Left out", it)));
        let comments: String = notes
            .map(|(kind, note)| format!("# {kind}: {}\n", note.replace(char::is_control, " ")))
            .collect();
        self.write(PROBLEM_FILE, format!("{comments}{}", self.problem))?;
        let loaded = ProblemFile::on_disk(&self.out.join(PROBLEM_FILE)).load();
        Ok(loaded.map_err(|error| error.revealed().replace(&*self.out.to_string_lossy(), id))?)
    }

    /// Adds an entry to an array of tables.
    pub fn push(&mut self, key: &str, entry: toml::Table) {
        if let toml::Value::Array(entries) = self
            .problem
            .entry(key)
            .or_insert(toml::Value::Array(Vec::new()))
        {
            entries.push(entry.into());
        }
    }

    pub fn create(
        &self,
        path: &str,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
    ) -> Result<(), Mistake> {
        let file = fs::create_dir_all(self.out.join(package::split(path).0))
            .and_then(|()| File::create(self.out.join(path)));
        file.and_then(|mut file| fill(&mut file))
            .map_err(|error| format!("cannot write {path}: {error}").into())
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> Result<(), Mistake> {
        self.create(path, |file| {
            std::io::Write::write_all(file, contents.as_ref())
        })
    }

    pub fn copy(&self, path: &str) -> Result<(), Mistake> {
        self.create(path, |file| {
            text::copy_normalised(File::open(self.package.take(path))?, file)
        })
    }
}
