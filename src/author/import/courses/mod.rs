//! Turns the exercises of a Rust course into crate problems.
//!
//! A reader for each kind of course gives `Original`s. Each is then tried on its own solution in
//! the sandbox, as only that tells which tests can be kept and what limits they need.

mod cargo;
mod choices;
mod dependencies;
mod exercise;
mod exercism;
mod fixtures;
mod layout;
mod leaving_out;
mod manifest;
mod original;
mod pictures;
mod problem_writer;
mod programs;
mod repair;
mod requirements;
mod rustlings;
mod secret_helpers;
mod solutions;
mod split_tests;
mod test_file;
mod texts;
mod tree;
mod unit_tests;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use futures_util::stream::{self, StreamExt};
use glob::Pattern;
use rjudge_base::{Bytes, Mistake};
use rjudge_engine::judge::{Engine, Progress};
use rjudge_problem::Fault;
use rjudge_problem::unpack::{UnpackLimits, unpack};
use serde::Serialize;
use tempfile::TempDir;

use super::conversion::{ImportError, SETTINGS_FILE};
use leaving_out::Choosing;
use original::{Course, Listed, Site};
use problem_writer::Document;
use repair::Job;
use test_file::Hiding;
use tree::MANIFEST;

pub use exercise::ImportedExercise;

const ARCHIVE_LIMITS: UnpackLimits = UnpackLimits {
    unpacked: Bytes::mib(8192),
    entries: super::package::MAX_FILES,
};
const MAX_EXERCISES: usize = 2000;
/// The most problems that one assignment may have.
const MAX_ASSIGNED: usize = 200;
const POINTS: i64 = 10;

/// A folder, or a zip that stays unpacked as long as this lives.
pub struct Opened {
    pub root: PathBuf,
    unpacked: Option<TempDir>,
}

impl Opened {
    /// `path` may also be the file that describes the folder's contents.
    pub fn at(path: &Path) -> Result<Self, ImportError> {
        let real = path.canonicalize().map_err(|error| error.to_string())?;
        let descriptions = [SETTINGS_FILE, MANIFEST, "config.json"];
        let mut descriptions = rustlings::INFO_FILES.iter().rev().chain(&descriptions);
        let described = descriptions
            .find(|file| real.ends_with(file))
            .and_then(|file| real.ancestors().nth(Path::new(file).iter().count()));
        if let Some(root) = described.or(real.is_dir().then_some(&real)) {
            return Ok(Self {
                root: root.to_owned(),
                unpacked: None,
            });
        }
        let unpacked = tempfile::tempdir().map_err(Fault::from)?;
        let zip = File::open(&real).map_err(|error| error.to_string())?;
        // A zip without a top folder gets one that is named after it, as titles come from there.
        let into = unpacked.path().join(texts::id_from(&tree::stem_of(&real)));
        fs::create_dir(&into).map_err(Fault::from)?;
        let root = unpack(zip, &into, ARCHIVE_LIMITS).map_err(|error| error.to_string())?;
        Ok(Self {
            root: root.canonicalize().map_err(Fault::from)?,
            unpacked: Some(unpacked),
        })
    }

    fn site(&self, solution: Option<PathBuf>) -> Site {
        let fence = self
            .unpacked
            .as_ref()
            .map_or(Path::new("/"), |_| &self.root);
        Site {
            root: self.root.clone(),
            fence: fence.to_owned(),
            solution,
        }
    }

    /// Whether it holds Rust exercises. An ICPC package may have Cargo projects as submissions.
    pub fn is_course(&self) -> bool {
        let site = self.site(None);
        let has = |name: &str| self.root.join(name).exists();
        let has_cases = has("data/secret") || has("data/sample");
        !has(SETTINGS_FILE)
            && (has(MANIFEST) || !has_cases)
            && (rustlings::info_file(&site).is_some() || !cargo::packages(&site).is_empty())
    }
}

pub struct Request<'a> {
    pub solution: Option<&'a Path>,
    pub hide: &'a [Pattern],
    pub only: &'a [Pattern],
    pub except: &'a [Pattern],
    pub progress: Progress<'a>,
}

#[derive(Serialize)]
pub struct ImportedCourse {
    pub problems: Vec<ImportedExercise>,
    pub failed: Vec<FailedExercise>,
    /// The assignment files. A single exercise has none.
    pub assignments: Vec<String>,
    /// Parts of the course as a whole that have no place in a problem or an assignment.
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
pub struct FailedExercise {
    pub id: String,
    pub reason: String,
}

/// Fills the empty folder `out`. If the course is a single exercise, `id` is its problem's.
pub async fn import(
    engine: &Engine,
    course: &Opened,
    request: Request<'_>,
    out: &Path,
    id: &str,
) -> Result<ImportedCourse, ImportError> {
    let is_zip = |path: &&Path| path.extension().is_some_and(|it| it == "zip");
    let unpacked = request
        .solution
        .filter(is_zip)
        .map(Opened::at)
        .transpose()?;
    let solution = match &unpacked {
        Some(opened) => Some(opened.root.clone()),
        None => request.solution.map(solution_path).transpose()?,
    };
    let site = course.site(solution);
    let mut course = read(&site)?;
    let total = course.exercises.len();
    (request.progress)(0, total);
    let import_one = async |listed: &Listed| {
        let (folder, id) = if course.is_set {
            (out.join(&listed.id), listed.id.as_str())
        } else {
            (out.to_owned(), id)
        };
        let job = Job {
            engine,
            original: listed.original.as_ref().map_err(Mistake::clone)?,
            hiding: Hiding(request.hide),
            choosing: Choosing {
                only: request.only,
                except: request.except,
            },
            fence: &site.fence,
            folder: &folder,
        };
        let imported = Box::pin(job.import(id)).await;
        if imported.is_err() && folder.exists() {
            fs::remove_dir_all(&folder).map_err(Fault::from)?;
        }
        imported.map_err(|error| match error {
            ImportError::Package(why) => why
                .to_string()
                .replace(&*folder.to_string_lossy(), id)
                .into(),
            host => host,
        })
    };
    // The order is restored afterwards, so that one slow exercise does not hold up the others.
    let mut results: Vec<_> = stream::iter(course.exercises.iter().enumerate())
        .map(async |(position, listed)| (position, import_one(listed).await))
        .buffer_unordered(engine.jobs())
        .enumerate()
        .map(|(done, result)| {
            (request.progress)(done + 1, total);
            result
        })
        .collect()
        .await;
    results.sort_by_key(|(position, _)| *position);
    let results = results.into_iter().map(|(_, result)| result).collect();
    let mut imported = gather(&mut course, results)?;
    check_patterns(&request, &imported)?;
    if course.is_set {
        write_assignments(&course, &mut imported, out).map_err(Fault::from)?;
    }
    Ok(imported)
}

/// A path that does not exist from here is looked for in each exercise.
fn solution_path(written: &Path) -> Result<PathBuf, Mistake> {
    match written.canonicalize() {
        Ok(real) if real.ends_with(MANIFEST) => Ok(real.with_file_name("").components().collect()),
        Ok(real) => Ok(real),
        Err(_) if written.is_relative() => Ok(written.to_owned()),
        Err(error) => Err(format!("--solution {}: {error}", written.display()).into()),
    }
}

fn read(site: &Site) -> Result<Course, Mistake> {
    let mut course = match rustlings::info_file(site) {
        Some(file) => rustlings::read(site, &file)?,
        None if exercism::is_at(site) => exercism::read(site)?,
        None => cargo::read(site),
    };
    if !(1..=MAX_EXERCISES).contains(&course.exercises.len()) {
        return Err(format!(
            "it has {} exercises; name a folder with 1 to {MAX_EXERCISES}",
            course.exercises.len()
        )
        .into());
    }
    let mut taken = HashSet::new();
    for listed in &mut course.exercises {
        let numbered = (2..).map(|number| format!("{}-{number}", listed.id));
        let mut ids = std::iter::once(listed.id.clone()).chain(numbered);
        listed.id = ids
            .find(|id| taken.insert(id.to_lowercase()))
            .unwrap_or_default();
    }
    Ok(course)
}

/// Sorts the results into problems and failures. It fails if there is no problem at all.
fn gather(
    course: &mut Course,
    results: Vec<Result<ImportedExercise, ImportError>>,
) -> Result<ImportedCourse, ImportError> {
    let has_problems = results.iter().any(Result::is_ok);
    let mut imported = ImportedCourse {
        problems: Vec::new(),
        failed: Vec::new(),
        assignments: Vec::new(),
        left_out: std::mem::take(&mut course.left_out),
    };
    for (listed, result) in course.exercises.iter().zip(results) {
        let reason = match result {
            Ok(problem) => {
                imported.problems.push(problem);
                continue;
            }
            Err(error) if !course.is_set => return Err(error),
            Err(error @ ImportError::Host(_)) if !has_problems => return Err(error),
            Err(ImportError::Host(error)) => error.to_string(),
            Err(ImportError::Package(why)) => why.to_string(),
        };
        let id = listed.id.clone();
        imported.failed.push(FailedExercise { id, reason });
    }
    match imported.failed.first().filter(|_| !has_problems) {
        Some(FailedExercise { id, reason }) => {
            Err(format!("no exercise can be imported. The first is {id}: {reason}").into())
        }
        None => Ok(imported),
    }
}

/// A misspelt pattern would publish the tests that it was meant to hide, or keep the wrong ones.
fn check_patterns(request: &Request, imported: &ImportedCourse) -> Result<(), Mistake> {
    let options = [
        ("hide", request.hide),
        ("only", request.only),
        ("except", request.except),
    ];
    let patterns = options
        .iter()
        .flat_map(|(option, patterns)| patterns.iter().map(move |it| (option, it)));
    let is_used = |position: &usize| {
        let mut problems = imported.problems.iter();
        problems.any(|problem| problem.matched_patterns.contains(position))
    };
    match patterns
        .enumerate()
        .find(|(position, _)| !is_used(position))
    {
        Some((_, (option, pattern))) => Err(format!(
            "--{option} '{pattern}' matches no test and no file of tests; \
             write a whole name, with `*` for any letters"
        )
        .into()),
        None => Ok(()),
    }
}

fn write_assignments(
    course: &Course,
    imported: &mut ImportedCourse,
    out: &Path,
) -> std::io::Result<()> {
    let is_current = |id: &&str| {
        let mut exercises = course.exercises.iter();
        exercises.any(|listed| listed.id == *id && listed.is_current)
    };
    let ids = imported.problems.iter().map(|problem| problem.id.as_str());
    let (current, deprecated): (Vec<&str>, Vec<&str>) = ids.partition(is_current);
    if !deprecated.is_empty() {
        imported.left_out.push(format!(
            "from the assignment, as the course no longer uses them: {}",
            deprecated.join(", ")
        ));
    }
    for (position, part) in current.chunks(MAX_ASSIGNED).enumerate() {
        let mut document = Document::default();
        let (name, title) = match position + 1 {
            1 => ("assignment.toml".to_owned(), course.title.clone()),
            number => (
                format!("assignment-{number}.toml"),
                format!("{}, part {number}", course.title),
            ),
        };
        for FailedExercise { id, reason } in imported.failed.iter().filter(|_| position == 0) {
            let reason = reason.lines().next().unwrap_or_default();
            document.comment(&format!("Not imported: {id}: {reason}"));
        }
        document.set("format", 1);
        document.set("title", title);
        for id in part {
            document.header("[[problems]]");
            document.set("problem", *id);
            let mut problems = imported.problems.iter();
            match problems.find(|it| it.id == *id).and_then(|it| it.no_points) {
                Some(why) => {
                    document.comment(&format!("It has no points, as {why}."));
                    document.set("points", 0);
                }
                None => document.set("points", POINTS),
            }
        }
        fs::write(out.join(&name), document.0)?;
        imported.assignments.push(name);
    }
    Ok(())
}
