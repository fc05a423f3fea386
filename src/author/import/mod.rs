//! Turns an ICPC problem package into a problem. Whatever it cannot carry over, it names.

mod data;
mod limits;
mod package;
mod scoring;
mod settings;
mod statement;
mod submissions;
mod tex;
mod validators;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::base::{Bytes, HostError, text};
use crate::judge::{Engine, Fault};
use crate::problem::Problem;
use crate::problem::archive::{self, ArchiveLimits};
use crate::problem::catalogue::{Entry, PROBLEM_FILE};
use crate::problem::spec::FORMAT;
use data::Data;
use package::Package;
use settings::{Settings, scalars};

const ARCHIVE_LIMITS: ArchiveLimits = ArchiveLimits {
    unpacked: Bytes::mib(8192),
    entries: package::MAX_FILES,
};
const SETTINGS_FILE: &str = "problem.yaml";
const CURRENT_VERSIONS: [&str; 3] = ["2023-07", "2023-07-draft", "2025-09"];

#[derive(Serialize)]
pub struct Imported {
    pub examples: usize,
    pub hidden_tests: usize,
    pub groups: usize,
    pub solutions: usize,
    pub time_limit_ms: u128,
    /// Each may make a verdict or a score differ from the package's own.
    pub warnings: Vec<String>,
    /// Files and keys that have no place in a problem.
    pub left_out: Vec<String>,
}

pub enum ImportError {
    Package(String),
    Host(HostError),
}

impl From<String> for ImportError {
    fn from(why: String) -> Self {
        Self::Package(why)
    }
}

impl From<Fault> for ImportError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Problem(error) => Self::Package(error.revealed().to_owned()),
            Fault::Host(error) => Self::Host(error),
        }
    }
}

/// A conversion in progress.
struct Import<'a> {
    package: &'a Package,
    settings: &'a Settings,
    data: &'a Data,
    out: &'a Path,
    is_legacy: bool,
    is_scored: bool,
    is_interactive: bool,
    /// A legacy package's `validation`.
    validation: Vec<String>,
    validator_scores: bool,
    problem: toml::Table,
    warnings: Vec<String>,
    left_out: Vec<String>,
}

/// Reads the package at `from`, a folder or a zip, and fills the empty folder `out`.
pub async fn import(
    engine: &Engine,
    from: &Path,
    out: &Path,
    id: &str,
) -> Result<Imported, ImportError> {
    let unpacked = tempfile::tempdir().map_err(Fault::from)?;
    let root = match from {
        _ if from.is_dir() => from.to_owned(),
        _ if from.ends_with(SETTINGS_FILE) => from.with_file_name("."),
        _ => archive::unpack(
            File::open(from).map_err(|error| error.to_string())?,
            unpacked.path(),
            ARCHIVE_LIMITS,
        )?,
    };
    if !root.join(SETTINGS_FILE).is_file() && !root.join("data").is_dir() {
        return Err(format!(
            "it has no {SETTINGS_FILE}; name the top folder of an ICPC package, or its zip"
        )
        .into());
    }
    let mut package = Package::open(&root)?;
    let settings = Settings::read(&package, SETTINGS_FILE)?;
    for (name, value) in settings
        .get("constants")
        .and_then(|it| it.as_object())
        .into_iter()
        .flatten()
    {
        package.constants.insert(
            name.clone(),
            scalars(value.get("value").unwrap_or(value)).concat(),
        );
        for (variant, value) in value.as_object().into_iter().flatten() {
            package
                .constants
                .insert(format!("{name}.{variant}"), scalars(value).concat());
        }
    }
    let data = Data::read(&package)?;
    Import::new(&package, &settings, &data, out)?
        .convert(engine, id)
        .await
}

impl<'a> Import<'a> {
    fn new(
        package: &'a Package,
        settings: &'a Settings,
        data: &'a Data,
        out: &'a Path,
    ) -> Result<Self, String> {
        let version = settings
            .words("problem_format_version")
            .map_or("legacy".into(), |words| words.concat());
        let is_legacy = version.starts_with("legacy");
        if !is_legacy && !CURRENT_VERSIONS.contains(&version.as_str()) {
            return Err(format!(
                "{SETTINGS_FILE}: format {version} is unknown; rjudge reads legacy, 2023-07 and 2025-09"
            ));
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
            ));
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

    async fn convert(mut self, engine: &Engine, id: &str) -> Result<Imported, ImportError> {
        self.describe(id)?;
        let stated_time = self.set_limits()?;
        let mut extras = self.judge_output()?;
        let groups = self.groups()?;
        groups
            .iter()
            .for_each(|group| self.push("groups", group.entry()));
        for (case, extra) in self.data.cases.iter().zip(&mut extras) {
            extra.extend(
                scoring::group_of(&groups, case)
                    .map(|group| ("group".to_owned(), group.name().into())),
            );
        }
        self.add_tests(&extras)?;
        self.add_solutions()?;
        let time = match stated_time {
            Some(time) => time,
            None => self.derive_time_limit(engine, self.save(id)?).await?,
        };
        self.set_time_limit(time);
        self.validate_inputs(engine)
            .await
            .map_err(ImportError::Host)?;
        self.name_the_rest();
        // Builds the checker or the interactor, so that one which cannot work here is known now.
        let problem = engine
            .prepare_without_tests(Arc::new(self.save(id)?))
            .await?
            .problem;
        let examples = problem.written.iter().filter(|test| test.is_public).count();
        Ok(Imported {
            examples,
            hidden_tests: problem.written.len() - examples,
            groups: groups.len(),
            solutions: problem.solutions.len(),
            time_limit_ms: time.as_millis(),
            warnings: self.warnings,
            left_out: self.left_out,
        })
    }

    fn name_the_rest(&mut self) {
        for folder in ["include/rust", "include/default"]
            .into_iter()
            .filter(|it| !self.package.under(it).is_empty())
        {
            self.warnings
                .push(format!("{folder} is not added to solutions"));
        }
        if self
            .settings
            .get("allow_file_writing")
            .is_some_and(|allowed| allowed == true)
        {
            self.warnings
                .push("`allow_file_writing` is set, but solutions can write no file".into());
        }
        let settings = std::iter::once(self.settings).chain(self.data.settings.values());
        self.left_out.extend(
            settings
                .filter_map(Settings::unread)
                .chain(self.package.unused()),
        );
    }

    /// Writes the problem file, with the notes so far as comments, and loads it.
    fn save(&self, id: &str) -> Result<Problem, ImportError> {
        let notes = self
            .warnings
            .iter()
            .map(|it| ("Warning", it))
            .chain(self.left_out.iter().map(|it| ("Left out", it)));
        let comments: String = notes
            .map(|(kind, note)| format!("# {kind}: {}\n", note.replace(char::is_control, " ")))
            .collect();
        self.write(PROBLEM_FILE, format!("{comments}{}", self.problem))?;
        let loaded = Entry::on_disk(&self.out.join(PROBLEM_FILE)).load();
        Ok(loaded.map_err(|error| error.revealed().replace(&*self.out.to_string_lossy(), id))?)
    }

    /// Adds an entry to an array of tables.
    fn push(&mut self, key: &str, entry: toml::Table) {
        if let toml::Value::Array(entries) = self
            .problem
            .entry(key)
            .or_insert(toml::Value::Array(Vec::new()))
        {
            entries.push(entry.into());
        }
    }

    fn create(
        &self,
        path: &str,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
    ) -> Result<(), String> {
        let file = fs::create_dir_all(self.out.join(package::split(path).0))
            .and_then(|()| File::create(self.out.join(path)));
        file.and_then(|mut file| fill(&mut file))
            .map_err(|error| format!("cannot write {path}: {error}"))
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> Result<(), String> {
        self.create(path, |file| {
            std::io::Write::write_all(file, contents.as_ref())
        })
    }

    fn copy(&self, path: &str) -> Result<(), String> {
        self.create(path, |file| {
            text::copy_normalised(File::open(self.package.take(path))?, file)
        })
    }
}
