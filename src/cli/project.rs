//! Works out which problem and which solution a command means.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::Failed;
use crate::base::{Bytes, text};

use crate::problem::{Problem, catalogue};
use crate::submission::{self, EntryPoint, Source};

const MAX_MANIFEST: Bytes = Bytes::mib(1);

#[derive(Clone, clap::Args)]
pub struct Target {
    /// A bundled problem's id or alias, a TOML file, or its folder. Not needed in a project from `rjudge start`
    pub problem: Option<PathBuf>,
    /// A Rust file or a Cargo project [default: the project that you are in]
    pub solution: Option<PathBuf>,
}

pub struct Resolved {
    pub problem: Arc<Problem>,
    pub solution: PathBuf,
}

/// The nearest folder with a `Cargo.toml`, from `start` upwards.
fn enclosing_project(start: &Path) -> Option<PathBuf> {
    let depth = start
        .join(".")
        .canonicalize()
        .ok()?
        .ancestors()
        .position(|folder| folder.join("Cargo.toml").is_file())?;
    Some((0..depth).fold(start.to_owned(), |path, _| path.join("..")))
}

/// The problem that `rjudge start` noted in a project's manifest.
fn noted_problem(project: &Path) -> Option<String> {
    let manifest: toml::Table = text::read_file(&project.join("Cargo.toml"), MAX_MANIFEST)
        .ok()?
        .parse()
        .ok()?;
    Some(
        manifest
            .get("package")?
            .get("metadata")?
            .get("rjudge")?
            .get("problem")?
            .as_str()?
            .to_owned(),
    )
}

impl Target {
    /// The problem's name, the folder that it is named from, and the solution's path.
    pub fn names(&self) -> Result<(PathBuf, PathBuf, PathBuf), Failed> {
        let is_solution = |path: &&PathBuf| {
            path.extension().is_some_and(|ending| ending == "rs") || noted_problem(path).is_some()
        };
        let (problem, solution) = match (&self.problem, &self.solution) {
            (only, None) if only.as_ref().filter(is_solution).is_some() => (None, only.as_ref()),
            (problem, solution) => (problem.as_ref(), solution.as_ref()),
        };
        let start = solution.map_or(Path::new(""), |path| {
            if path.is_dir() {
                path
            } else {
                path.parent().unwrap_or(path)
            }
        });
        let project = enclosing_project(start);
        let (name, base) =
            match (problem, &project) {
                (Some(name), _) => (name.clone(), PathBuf::new()),
                (None, Some(project)) if let Some(name) = noted_problem(project) => {
                    (name.into(), project.clone())
                }
                _ => return Err(Failed::Usage(
                    "name the problem and the solution, as in `rjudge run stone-game mine.rs`, \
                     or work in a project from `rjudge start`"
                        .into(),
                )),
            };
        let no_solution = || {
            Failed::Usage(
                "name the solution after the problem: a Rust file or a Cargo project".into(),
            )
        };
        Ok((
            name,
            base,
            solution.cloned().or(project).ok_or_else(no_solution)?,
        ))
    }

    pub fn resolve(&self) -> Result<Resolved, Failed> {
        let (name, base, solution) = self.names()?;
        Ok(Resolved {
            problem: Arc::new(catalogue::find(&name, &base)?),
            solution,
        })
    }

    /// The problem alone.
    pub fn problem(name: Option<&Path>) -> Result<Problem, Failed> {
        let project = enclosing_project(Path::new(""))
            .and_then(|project| Some((noted_problem(&project)?, project)));
        match (name, project) {
            (Some(name), _) => Ok(Problem::find(name)?),
            (None, Some((name, project))) => Ok(catalogue::find(Path::new(&name), &project)?),
            (None, None) => Err(Failed::Usage(
                "name a problem; `rjudge list` shows the bundled ones".into(),
            )),
        }
    }
}

impl Resolved {
    pub fn read_solution(&self) -> Result<Source, Failed> {
        read_solution(&self.solution, &self.problem.kind.entry_point(), &|| {
            self.problem.secret_files()
        })
    }
}

pub fn read_solution(
    path: &Path,
    entry: &EntryPoint,
    secret: &dyn Fn() -> HashSet<PathBuf>,
) -> Result<Source, Failed> {
    let shown = if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    };
    submission::read(path, entry, secret).map_err(|error| {
        Failed::Usage(format!(
            "cannot read the solution {}: {error}",
            shown.display()
        ))
    })
}
