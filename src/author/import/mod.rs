//! Turns an ICPC problem package into a problem, and reports whatever it cannot carry over.

mod conversion;
pub mod courses;
mod data;
mod limits;
mod links;
mod package;
mod pictures;
mod scoring;
mod settings;
mod statement;
mod submissions;
mod test_files;
mod tex;
mod validators;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::Engine;
use serde::Serialize;

use conversion::{Import, SETTINGS_FILE};
use data::Data;
use package::Package;
use settings::{Settings, scalars};

pub use conversion::ImportError;
pub use tex::{title as tex_title, to_markdown};

#[derive(Serialize)]
pub struct Imported {
    pub examples: usize,
    pub hidden_tests: usize,
    pub groups: usize,
    pub solutions: usize,
    pub time_limit_ms: u128,
    /// Differences that may give a verdict or a score other than the package's own.
    pub warnings: Vec<String>,
    /// Files and keys that have no place in a problem.
    pub left_out: Vec<String>,
}

/// Reads the package in the folder `root`, and fills the empty folder `out`. Its links may
/// lead into the `shared` folders.
pub async fn import(
    engine: &Engine,
    root: &Path,
    shared: &[PathBuf],
    out: &Path,
    id: &str,
) -> Result<Imported, ImportError> {
    if !root.join(SETTINGS_FILE).is_file() && !root.join("data").is_dir() {
        return Err(format!(
            "it has no {SETTINGS_FILE}, Cargo.toml or info.toml; \
             name the top folder of a package, an exercise or a course, or its zip"
        )
        .into());
    }
    let mut package = Package::open(root, shared)?;
    let settings = Settings::read(&package, SETTINGS_FILE)?;
    package.constants = constants(&settings);
    let data = Data::read(&package)?;
    Import::new(&package, &settings, &data, out)?
        .convert(engine, id)
        .await
}

/// The text of each constant by its name, and of each of its variants by `name.variant`.
fn constants(settings: &Settings) -> BTreeMap<String, String> {
    let mut constants = BTreeMap::new();
    let stated = settings.get("constants").and_then(|it| it.as_object());
    for (name, value) in stated.into_iter().flatten() {
        let plain = value.get("value").unwrap_or(value);
        constants.insert(name.clone(), scalars(plain).concat());
        for (variant, value) in value.as_object().into_iter().flatten() {
            constants.insert(format!("{name}.{variant}"), scalars(value).concat());
        }
    }
    constants
}

impl Import<'_> {
    async fn convert(mut self, engine: &Engine, id: &str) -> Result<Imported, ImportError> {
        self.describe(id)?;
        let stated_time = self.set_limits()?;
        let mut extras = self.judge_output()?;
        let groups = self.groups()?;
        for group in &groups {
            self.push("groups", group.entry());
        }
        for (case, extra) in self.data.cases.iter().zip(&mut extras) {
            if let Some(group) = scoring::group_of(&groups, case) {
                extra.insert("group".into(), group.name().into());
            }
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
        self.report_unused();
        // Build the checker or the interactor now, so that the import fails if it cannot work here.
        let prepared = Prepared::new(Arc::new(self.save(id)?));
        engine.exercise(&prepared).build_helpers().await?;
        let problem = prepared.problem();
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

    fn report_unused(&mut self) {
        for folder in ["include/rust", "include/default"] {
            if !self.package.under(folder).is_empty() {
                self.warnings
                    .push(format!("{folder} is not added to solutions"));
            }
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
}
