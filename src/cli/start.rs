//! `rjudge start`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use rjudge_course::LoadedAssignment;
use rjudge_course::grading::Assignment;
use rjudge_engine::exercise::{self, Prepared, RustSuite, kinds};
use rjudge_engine::judge::Engine;
use rjudge_engine::report::statement;
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::{Folder, Problem, catalogue};
use tokio::sync::OnceCell;

use super::assignment_folder::{self, MARKER_FILE};
use super::common::{self, Common, Failed, Status};
use super::output::{self, Progress, shown};
#[cfg(feature = "server")]
use super::server::{remote, start};
use super::solved::PROGRESS_FILE;
use crate::bundled::BUNDLED;

/// The engine limits the compilers that run, so this only has to keep it busy.
const PROJECTS_AT_ONCE: usize = 8;

const EXAMPLES: &str = "\
Examples:
  rjudge start predict-the-winner --out game && cd game && rjudge watch
  rjudge start rust-by-games                The bundled course
  rjudge start handout --out week1          An assignment from your instructor
  rjudge start week1                        After `rjudge login`, an assignment or a problem of that server

Nothing is ever overwritten. For an assignment, a second run adds the projects that are missing.";

const COMMANDS: &str = "  \
    rjudge watch         leads you through the exercises, and judges on every save
  rjudge show --hint   gives a hint for the current exercise
  rjudge list          shows which exercises are solved
  rjudge check         adds up your points
";

/// Write a Cargo project in which to solve a problem, or one for each problem of an assignment
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A bundled id or alias, a TOML file, or its folder. Not needed in an assignment's folder
    #[arg(value_name = "PROBLEM|ASSIGNMENT")]
    name: Option<PathBuf>,
    /// The folder to write [default: the problem's id, or the assignment's title]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The statement's language, such as zh [default: your locale's]
    #[arg(long)]
    lang: Option<String>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    server: remote::Flag,
    /// Start a timed exam's clock without asking
    #[cfg(feature = "server")]
    #[arg(long)]
    start_clock: bool,
}

/// `target` as seen from `folder`, so that the two can be moved or cloned together.
fn relative(target: &Path, folder: &Path) -> std::io::Result<PathBuf> {
    let absolute = std::path::absolute(folder)?;
    let existing = absolute
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(&absolute);
    let target = target.canonicalize()?;
    let folder = existing
        .canonicalize()?
        .join(absolute.strip_prefix(existing).unwrap_or(&absolute));
    let shared = target
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| std::path::Component::ParentDir);
    Ok(if shared > 1 {
        up.chain(target.components().skip(shared)).collect()
    } else {
        target
    })
}

struct Project {
    /// The path in the project of the file in which the solution goes.
    main_file: String,
    files: Vec<(PathBuf, Vec<u8>)>,
}

/// Makes projects. Most problems state all that a project needs, and then no engine is started.
struct Maker<'a> {
    common: &'a Common,
    engine: OnceCell<Engine>,
    language: String,
}

impl Maker<'_> {
    /// The project for `problem`, which will be written to `folder`.
    async fn project(&self, problem: &Arc<Problem>, folder: &Path) -> Result<Project, Failed> {
        let name = match problem.folder {
            Folder::Bundled(_) => problem.id().to_owned(),
            _ => relative(Path::new(&problem.file.name), folder)?
                .display()
                .to_string(),
        };
        let mut examples = problem.examples();
        let lacks_answers = exercise::lacks_answers(problem, &examples);
        let prepared = Prepared::new(problem.clone());
        let starter = if lacks_answers || !problem.kind.rust_entries().is_empty() {
            let engine = self
                .engine
                .get_or_try_init(|| self.common.engine_for_own_code())
                .await?;
            let exercise = engine.exercise(&prepared);
            if lacks_answers {
                examples = exercise::answered_examples(problem, exercise::cases(exercise).await?);
            }
            kinds::starter(problem, kinds::rust_suite(exercise).await?, &examples)
        } else {
            kinds::starter(problem, &RustSuite::default(), &examples)
        };
        let readme = statement::markdown(problem, &self.language);
        Ok(Project {
            main_file: starter.main_file.clone(),
            files: exercise::cargo_project(problem, &name, readme, starter),
        })
    }

    /// The files of a project for each of `problems`, by their paths in `folder`.
    async fn projects(
        &self,
        problems: &[&Arc<Problem>],
        folder: &Path,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, Failed> {
        let progress = Progress::new("making projects");
        let mut projects = stream::iter(problems)
            .map(|problem| async move { self.project(problem, &folder.join(problem.id())).await })
            .buffered(PROJECTS_AT_ONCE);
        let mut files = Vec::new();
        for (done, problem) in problems.iter().enumerate() {
            progress.count("making projects", done, problems.len());
            let project = projects.next().await.transpose()?;
            let own = project.into_iter().flat_map(|project| project.files);
            files.extend(own.map(|(path, bytes)| (Path::new(problem.id()).join(path), bytes)));
        }
        Ok(files)
    }
}

impl Args {
    /// Returns whether it was something on a server that was meant.
    #[cfg(feature = "server")]
    async fn start_from_server(&self, language: &str) -> Result<bool, Failed> {
        let choices = start::StartOptions {
            language,
            out: self.out.as_deref(),
            may_start_clock: self.start_clock,
        };
        start::start(self.name.as_deref(), &self.server, choices).await
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let maker = Maker {
            common,
            engine: OnceCell::new(),
            language: common::language(self.lang.as_deref()),
        };
        #[cfg(feature = "server")]
        if self.start_from_server(&maker.language).await? {
            return Ok(Status::Fine);
        }
        let (name, out) = match self.name {
            Some(name) => (name, self.out),
            None => {
                let folder = assignment_folder::around(Path::new(".")).ok_or_else(|| {
                    Failed::Usage(
                        "name a problem or an assignment; `rjudge list` shows the bundled ones"
                            .into(),
                    )
                })?;
                (
                    assignment_folder::assignment_of(&folder)?,
                    self.out.or(Some(folder)),
                )
            }
        };
        if LoadedAssignment::is_at(&name) && !name.join(catalogue::PROBLEM_FILE).exists() {
            start_assignment(&maker, &LoadedAssignment::load(&name, None, BUNDLED)?, out).await?;
        } else {
            start_problem(&maker, &Arc::new(BUNDLED.find(&name)?), out).await?;
        }
        Ok(Status::Fine)
    }
}

async fn start_problem(
    maker: &Maker<'_>,
    problem: &Arc<Problem>,
    out: Option<PathBuf>,
) -> Result<(), Failed> {
    let folder = out.unwrap_or_else(|| problem.id().into());
    let project = maker.project(problem, &folder).await?;
    output::write_new_files(&folder, &project.files)?;
    let own_input = if problem.kind.has_answers() {
        "  rjudge try     runs an input of your own\n"
    } else {
        ""
    };
    output::print(&format!(
        "Wrote {}. The statement is in README.md, and your solution goes in {}. In that folder:\n  \
         cargo test     runs the examples\n  rjudge run     judges\n  rjudge watch   judges on every save\n{own_input}",
        shown(&folder),
        inert_line(&project.main_file)
    ))
}

async fn start_assignment(
    maker: &Maker<'_>,
    loaded: &LoadedAssignment,
    out: Option<PathBuf>,
) -> Result<(), Failed> {
    let assignment = &loaded.assignment;
    let folder = out.unwrap_or_else(|| default_folder(loaded));
    let file = Path::new(&loaded.file.name);
    let name = if file.is_file() {
        relative(file, &folder)?.display().to_string()
    } else {
        loaded.file.name.clone()
    };
    let is_new = !assignment_folder::is_at(&folder);
    if !is_new && assignment_folder::noted_assignment(&folder)? != Path::new(&name) {
        return Err(Failed::Usage(format!(
            "{} is for another assignment, so nothing was written; choose another folder with --out",
            folder.display()
        )));
    }

    let is_taken = |id: &str| {
        folder
            .join(id)
            .read_dir()
            .is_ok_and(|mut it| it.next().is_some())
    };
    let problems = assignment.tasks.iter().map(|task| &task.problem);
    let (present, missing): (Vec<_>, Vec<_>) = problems.partition(|problem| is_taken(problem.id()));
    if let Some(problem) = present.first().filter(|_| is_new) {
        return Err(Failed::Usage(format!(
            "{} exists already, so nothing was written; choose another folder with --out",
            folder.join(problem.id()).display()
        )));
    }
    let added = missing.len();
    // Everything is made before anything is written, so that an invalid problem leaves no half folder.
    let mut files = maker.projects(&missing, &folder).await?;
    let own_files = [
        (MARKER_FILE, assignment_folder::marker(&name)),
        ("README.md", readme(assignment, &maker.language)),
        (".gitignore", format!("/{PROGRESS_FILE}\n")),
    ];
    // The folder may be a repository that has its own README.
    let absent = own_files
        .into_iter()
        .filter(|(path, _)| folder.join(path).symlink_metadata().is_err());
    files.splice(
        ..0,
        absent.map(|(path, text)| (path.into(), text.into_bytes())),
    );
    output::write_new_files(&folder, &files)?;

    let news = assignment_folder::news(&shown(&folder), is_new, added);
    output::print(&format!("{news} In that folder:\n{COMMANDS}"))
}

/// A name made of the title. It is never the assignment's own folder, where `check` would take the
/// problems' files for solutions.
fn default_folder(loaded: &LoadedAssignment) -> PathBuf {
    let name = assignment_folder::folder_name(&loaded.assignment.title);
    let real = |path: &str| Path::new(path).canonicalize().ok();
    match (real(&name), real(&loaded.file.name)) {
        (Some(folder), Some(file)) if file != folder && file.starts_with(&folder) => {
            format!("{name}-work").into()
        }
        _ => name.into(),
    }
}

fn readme(assignment: &Assignment, language: &str) -> String {
    let mut text = format!(
        "# {}\n\nEach exercise is a Cargo project, in which `cargo test` runs the public tests.\n\n",
        assignment.title
    );
    for (at, task) in assignment.tasks.iter().enumerate() {
        let title = task.problem.about.title.in_language(language);
        text += &format!("{}. [{title}](<{}/README.md>)\n", at + 1, task.problem.id());
    }
    format!("{text}\n```text\n{COMMANDS}```\n")
}
