//! Works out which problem and which solution a command means.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::{Bytes, text};
use rjudge_problem::submission::{self, EntryPoint, Source};
use rjudge_problem::{Problem, catalogue};

use super::assignment_folder::{self, AssignmentFolder};
use super::common::Failed;
use super::origin;
use crate::bundled::BUNDLED;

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

/// The nearest Cargo project or assignment's folder, from `start` upwards.
fn enclosing_place(start: &Path) -> Option<PathBuf> {
    assignment_folder::nearest_folder(start, |folder| {
        folder.join("Cargo.toml").is_file() || assignment_folder::is_at(folder)
    })
}

/// The project at `place`. For an assignment's folder, it is that of the current exercise.
fn project_at(place: PathBuf) -> Result<PathBuf, Failed> {
    if !assignment_folder::is_at(&place) {
        return Ok(place);
    }
    let workbook = AssignmentFolder::open(&place)?;
    let standing = workbook.present_standing();
    let exercise = &workbook.exercises[standing.current().unwrap_or(standing.stopped_at)];
    if !exercise.project.exists() {
        exercise.read().map_err(Failed::Usage)?;
    }
    Ok(exercise.project.clone())
}

/// The folder from `rjudge start` that `name` means. In an assignment's folder, an exercise's id
/// means its project.
fn started_folder(name: &Path) -> Option<PathBuf> {
    if noted_problem(name).is_some() || assignment_folder::is_at(name) {
        return Some(name.to_owned());
    }
    let project = assignment_folder::around(Path::new(""))?.join(name);
    noted_problem(&project).map(|_| project)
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

fn find(name: &Path, base: &Path) -> Result<Problem, Failed> {
    let file = base.join(name);
    match origin::of_copy(&file) {
        Some((_, id)) if !file.exists() => Err(Failed::Usage(format!(
            "{id} can be judged only on the server; run `rjudge submit`, or `cargo test` for your own tests"
        ))),
        _ => Ok(BUNDLED.find_from(name, base)?),
    }
}

impl Target {
    /// The project or assignment's folder that is meant, unless a problem or a file is named.
    pub fn place(&self) -> Option<PathBuf> {
        match (&self.problem, &self.solution) {
            (None, None) => enclosing_place(Path::new("")),
            (Some(only), None) => started_folder(only),
            _ => None,
        }
    }

    /// The problem's name, the folder that it is named from, and the solution's path.
    pub fn names(&self) -> Result<(PathBuf, PathBuf, PathBuf), Failed> {
        let is_rust = |path: &Path| path.extension().is_some_and(|ending| ending == "rs");
        let started = self.place().map(project_at).transpose()?;
        let (problem, solution) = match (&self.problem, &self.solution) {
            (_, None) if started.is_some() => (None, started.as_ref()),
            (Some(only), None) if is_rust(only) => (None, Some(only)),
            (problem, solution) => (problem.as_ref(), solution.as_ref()),
        };
        let start = solution.map_or(Path::new(""), |path| {
            if path.join(".").is_dir() {
                path
            } else {
                path.parent().unwrap_or(path)
            }
        });
        let project = enclosing_place(start).filter(|place| !assignment_folder::is_at(place));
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
            problem: Arc::new(find(&name, &base)?),
            solution,
        })
    }

    /// The problem that the project at `name` is for, and that project. Without a name, it is the
    /// project that the user is in.
    pub fn noted(name: Option<&Path>) -> Result<Option<(PathBuf, PathBuf)>, Failed> {
        // `start` may write a project into the problem's own folder, which then means the problem.
        if name.is_some_and(|name| name.join(catalogue::PROBLEM_FILE).is_file()) {
            return Ok(None);
        }
        let place = name.map_or_else(|| enclosing_place(Path::new("")), started_folder);
        let project = place.map(project_at).transpose()?;
        Ok(project.and_then(|project| Some((noted_problem(&project)?.into(), project))))
    }

    /// The problem alone.
    pub fn problem(name: Option<&Path>) -> Result<Problem, Failed> {
        match (Self::noted(name)?, name) {
            (Some((name, project)), _) => find(&name, &project),
            (None, Some(name)) => Ok(BUNDLED.find(name)?),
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
