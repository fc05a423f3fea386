//! From an assignment file to a checked [`Assignment`].

mod conditions;
mod schedule;
mod spec;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::{Bytes, text};
use rjudge_problem::catalogue::{self, Bundled};
use rjudge_problem::spec::At;
use rjudge_problem::submission::Source;
use rjudge_problem::{Folder, Place, Problem, ProblemError, parse_versioned};

use crate::grading::{Assignment, Points, RubricItem, Task};
use spec::{ItemSpec, Loaded, Loader, Spec, TaskSpec};

/// The newest format that this judge reads.
pub const FORMAT: i64 = 1;
pub const ASSIGNMENT_FILE: &str = "assignment.toml";
const MAX_FILE: Bytes = Bytes::mib(4);
const MAX_PROBLEMS: usize = 200;
const MAX_POINTS: f64 = 1e6;
pub const MAX_SLIP_DAYS: u32 = 365;
const MAX_RUBRIC_ITEMS: usize = 50;
const MAX_ITEM_CHARS: usize = 200;

/// An assignment, and the file that it was read from. It has at least one problem.
pub struct LoadedAssignment {
    pub assignment: Assignment,
    pub file: Source,
}

impl LoadedAssignment {
    /// Opens an assignment file, a folder that holds `assignment.toml`, or the bundled course.
    ///
    /// Paths in the file start at its own folder. Nothing under `students_work` can stand in for a
    /// bundled problem or the bundled course, even if the assignment file lies there too.
    pub fn load(path: &Path, students_work: Option<&Path>, bundled: Bundled) -> Loaded<Self> {
        let students_work = students_work.and_then(|folder| folder.canonicalize().ok());
        // A link that a student made may lead anywhere, so the name's own place decides.
        let is_students = |folder: &Path, name: &Path| {
            let real_folder = folder.join(".").canonicalize().unwrap_or_default();
            students_work
                .as_ref()
                .is_some_and(|work| real_folder.join(name).starts_with(work))
        };
        if Self::is_bundled(path)
            && (is_students(Path::new(""), path) || !Self::file_at(path).is_file())
        {
            return Self::bundled(bundled);
        }
        let path = Self::file_at(path);
        let text = text::read_file(&path, MAX_FILE).map_err(|error| {
            ProblemError::plain(format!(
                "cannot read the assignment {}: {error}; name its TOML file",
                path.display()
            ))
        })?;
        let base = path.parent().unwrap_or(Path::new(""));
        Self::parse(Source::new(&path.display().to_string(), text), |name| {
            let name = PathBuf::from(name.replace('\\', "/"));
            if name.components().count() == 1
                && is_students(base, &name)
                && let Ok(problem) = bundled.named(&name.to_string_lossy())
            {
                return Ok(problem);
            }
            bundled.find_from(&name, base)
        })
    }

    /// The course that comes with the judge.
    pub fn bundled(bundled: Bundled) -> Loaded<Self> {
        let file = Source::new(catalogue::COURSE, bundled.course);
        Self::parse(file, |id| bundled.named(id))
    }

    /// Whether `name` is that of the bundled course. A file of that name may still come first.
    pub fn is_bundled(name: &Path) -> bool {
        name.components().count() == 1
            && catalogue::simplified(&name.to_string_lossy())
                == catalogue::simplified(catalogue::COURSE)
    }

    /// Whether `path` is an assignment rather than a problem.
    pub fn is_at(path: &Path) -> bool {
        if Self::is_bundled(path) && !path.is_file() && !path.join(catalogue::PROBLEM_FILE).exists()
        {
            return true;
        }
        let path = Self::file_at(path);
        let table = text::read_file(&path, MAX_FILE)
            .ok()
            .and_then(|text| text.parse::<toml::Table>().ok());
        match table {
            Some(table) => table.contains_key("problems"),
            None => path.ends_with(ASSIGNMENT_FILE) && path.is_file(),
        }
    }

    fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() {
            path.join(ASSIGNMENT_FILE)
        } else {
            path.to_owned()
        }
    }

    /// Reads an assignment's text. `find` turns each `problem = "…"` into a problem.
    pub fn parse(file: Source, find: impl Fn(&str) -> Loaded<Problem>) -> Loaded<Self> {
        // A problem file given by mistake must not be quoted, as it holds hidden tests.
        if file
            .text
            .parse::<toml::Table>()
            .is_ok_and(|table| table.contains_key("statement"))
        {
            return Err(ProblemError::plain(format!(
                "{} is a problem, not an assignment; \
                 list it under [[problems]] in an assignment file",
                file.name
            )));
        }
        let spec: Spec = parse_versioned(&file, FORMAT)?;
        let loader = Loader(&file);
        if spec.title.trim().is_empty() {
            return Err(loader.error(
                &spec.title,
                "the title is empty; gradebooks need one to name the column",
            ));
        }
        let schedule = loader.schedule(&spec)?;
        let conditions = loader.conditions(&spec, &schedule)?;
        let tasks = loader.tasks(&spec.problems, find)?;
        let assignment = Assignment {
            title: spec.title.trim().to_owned(),
            tasks,
            schedule,
            conditions,
        };
        Ok(Self { assignment, file })
    }

    /// Lists the problem files beside the assignment that have a bundled problem's id, and that
    /// [`Self::load`] did not trust.
    pub fn passed_over(&self) -> impl Iterator<Item = PathBuf> {
        let bundled = self
            .assignment
            .tasks
            .iter()
            .filter(|task| matches!(task.problem.folder, Folder::Bundled(_)));
        let beside = |task: &Task| {
            Path::new(&self.file.name)
                .with_file_name(task.problem.id())
                .join(catalogue::PROBLEM_FILE)
        };
        bundled.map(beside).filter(|path| path.is_file())
    }
}

impl Loader<'_> {
    fn points(&self, written: &At<f64>) -> Loaded<Points> {
        if !(0.0..=MAX_POINTS).contains(&**written) {
            return Err(self.error(
                written,
                &format!("points are from 0 to {MAX_POINTS}; correct the number"),
            ));
        }
        Ok(Points::from(**written))
    }

    fn rubric(&self, written: &[ItemSpec]) -> Loaded<Vec<RubricItem>> {
        let mut rubric: Vec<RubricItem> = Vec::new();
        for ItemSpec { item, points } in written {
            let mistake = if rubric.len() == MAX_RUBRIC_ITEMS {
                format!("a rubric may have {MAX_RUBRIC_ITEMS} items; join some")
            } else if !(1..=MAX_ITEM_CHARS).contains(&item.trim().chars().count())
                || item.contains(char::is_control)
            {
                format!(
                    "an item's name is one line of 1 to {MAX_ITEM_CHARS} characters; correct it"
                )
            } else if rubric.iter().any(|earlier| earlier.is_named(item)) {
                format!("two items are named `{}`; rename one", item.trim())
            } else {
                rubric.push(RubricItem {
                    item: item.trim().to_owned(),
                    points: self.points(points)?,
                });
                continue;
            };
            return Err(self.error(item, &mistake));
        }
        Ok(rubric)
    }

    fn tasks(
        &self,
        written: &[TaskSpec],
        find: impl Fn(&str) -> Loaded<Problem>,
    ) -> Loaded<Vec<Task>> {
        if written.is_empty() {
            let message = "the assignment has no problems; \
                           add [[problems]], each with `problem` and `points`";
            return Err(ProblemError::at(self.0, &Place(0..0), message));
        }
        if let Some(extra) = written.get(MAX_PROBLEMS) {
            let message = format!(
                "there are more problems than the limit of {MAX_PROBLEMS}; split the assignment"
            );
            return Err(self.error(&extra.problem, &message));
        }
        let mut tasks: Vec<Task> = Vec::new();
        for TaskSpec {
            problem: name,
            points,
            rubric,
        } in written
        {
            let points = self.points(points)?;
            let listed_at = format!(
                "It is listed at {}:{}.",
                self.0.name,
                name.place().line_in(self.0)
            );
            let problem = find(name).map_err(|error| error.and(&listed_at, false))?;
            if tasks
                .iter()
                .any(|earlier| earlier.problem.id().to_lowercase() == problem.id().to_lowercase())
            {
                let message = format!(
                    "an earlier problem also has the id `{}`; remove or rename one",
                    problem.id()
                );
                return Err(self.error(name, &message));
            }
            tasks.push(Task {
                problem: Arc::new(problem),
                points,
                rubric: self.rubric(rubric)?,
            });
        }
        Ok(tasks)
    }
}
