//! `rjudge start` for a server's problem or assignment.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use rjudge_course::assignment::{self, ASSIGNMENT_FILE};
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::folder::stays_below;
use rjudge_server::messages::{AssignmentState, Files, Phase, ProblemHandout, ProblemStatement};
use serde::de::IgnoredAny;

use super::address::escaped;
use super::client::Client;
use super::offers;
use super::remote::{self, Flag, Offer};
use super::started_folder::{self, StartedFolder};
use crate::cli::common::Failed;
use crate::cli::output::{self, Progress};
use crate::cli::solved::PROGRESS_FILE;
use crate::cli::{assignment_folder, origin};

const SUBMIT: &str = "  rjudge submit   hands in, and judges with the hidden tests\n";
const CARGO_TEST: &str = "  cargo test      runs the examples\n";
const WATCH: &str = "  rjudge watch    judges the examples on every save\n";

type Contents = Vec<(PathBuf, Vec<u8>)>;

/// A handout whose paths are safe to write.
struct Download {
    statement: ProblemStatement,
    main_file: String,
    project: Contents,
    copy: Option<Contents>,
}

#[derive(Clone, Copy)]
pub struct StartOptions<'a> {
    pub language: &'a str,
    pub out: Option<&'a Path>,
    /// Whether an exam's clock may start without a question.
    pub may_start_clock: bool,
}

struct Starting<'a> {
    client: Client,
    choices: StartOptions<'a>,
}

/// Starts `name`, or else completes the assignment's folder that the user is in. Returns `false`,
/// and does nothing, if that is not a server's.
pub async fn start(
    name: Option<&Path>,
    flag: &Flag,
    choices: StartOptions<'_>,
) -> Result<bool, Failed> {
    let Some(name) = name else {
        return start_again(choices).await;
    };
    let Some((client, offer)) = flag.find(name, choices.language).await? else {
        return Ok(false);
    };
    let starting = Starting { client, choices };
    match offer {
        Offer::Problem(statement) => starting.start_problem(&statement.id).await?,
        Offer::Assignment(assignment) => starting.start_assignment(*assignment).await?,
    }
    Ok(true)
}

async fn start_again(choices: StartOptions<'_>) -> Result<bool, Failed> {
    let is_started = |folder: &Path| origin::is_at(folder) || assignment_folder::is_at(folder);
    let root = assignment_folder::nearest_folder(Path::new("."), is_started);
    let Some(root) = root.filter(|root| origin::is_at(root)) else {
        return Ok(false);
    };
    let note = StartedFolder::read(&root)?;
    let Some(id) = &note.assignment else {
        return Ok(false);
    };
    let starting = Starting {
        client: note.client()?,
        choices: StartOptions {
            out: choices.out.or(Some(&root)),
            ..choices
        },
    };
    let assignment = starting.assignment(id).await?;
    starting.start_assignment(assignment).await.map(|()| true)
}

fn shown(path: &Path) -> String {
    inert_line(&path.display().to_string())
}

fn decoded(files: Files) -> Option<Contents> {
    let decode = |(path, text): (String, String)| {
        let path = Some(PathBuf::from(path)).filter(|path| stays_below(path))?;
        Some((path, BASE64_STANDARD.decode(text).ok()?))
    };
    files.into_iter().map(decode).collect()
}

fn is_taken(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut it| it.next().is_some())
}

fn exists_already(folder: &Path) -> Failed {
    Failed::Usage(format!(
        "{} exists already, so nothing was written; choose another folder with --out",
        folder.display()
    ))
}

impl Download {
    fn checked(handout: ProblemHandout, id: &str) -> Option<Self> {
        let is_folder_name = Path::new(id).file_name().is_some_and(|name| name == id);
        if !is_folder_name || id.starts_with('.') || handout.statement.id != id {
            return None;
        }
        Some(Self {
            project: decoded(handout.project)?,
            copy: match handout.copy {
                Some(copy) => Some(decoded(copy)?),
                None => None,
            },
            statement: handout.statement,
            main_file: handout.main_file,
        })
    }

    /// Keeps the statement and the copy, in place of older ones.
    fn keep(&self, root: &Path) -> Result<(), Failed> {
        started_folder::keep_statement(root, &self.statement)?;
        let folder = origin::copy_folder(root, &self.statement.id);
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        let mut files = self.copy.iter().flatten();
        files.try_for_each(|(path, bytes)| started_folder::replace(&folder.join(path), bytes))
    }
}

impl Starting<'_> {
    /// Looks an assignment up by its id.
    async fn assignment(&self, id: &str) -> Result<AssignmentState, Failed> {
        let listed = remote::assignments(&self.client).await?;
        listed.into_iter().find(|it| it.id == id).ok_or_else(|| {
            Failed::Usage(format!(
                "{} no longer has the assignment `{id}`; see `rjudge list --remote`",
                self.client.server
            ))
        })
    }

    /// `root` is the started folder, as a path from the problem's project.
    async fn download(&self, id: &str, root: &Path) -> Result<Download, Failed> {
        let copy = origin::copy_folder(root, id).join(PROBLEM_FILE);
        let path = format!(
            "problems/{}/handout?lang={}&copy={}",
            escaped(id),
            escaped(self.choices.language),
            escaped(&copy.to_string_lossy())
        );
        Download::checked(self.client.get(&path).await?, id).ok_or_else(|| {
            Failed::Host(format!(
                "{} sent files for `{id}` that are not safe to write, so nothing was written",
                self.client.server
            ))
        })
    }

    async fn start_problem(&self, id: &str) -> Result<(), Failed> {
        let download = self.download(id, Path::new("")).await?;
        let folder = self.choices.out.unwrap_or(Path::new(id)).to_owned();
        if origin::is_at(&folder) {
            return Err(exists_already(&folder));
        }
        output::write_new_files(&folder, &download.project)?;
        download.keep(&folder)?;
        StartedFolder::new(&self.client.server, None).write(&folder)?;
        let watch = if download.copy.is_some() { WATCH } else { "" };
        output::print(&format!(
            "Wrote {}. The statement is in README.md, and your solution goes in {}. \
             In that folder:\n{CARGO_TEST}{watch}{SUBMIT}",
            shown(&folder),
            inert_line(&download.main_file)
        ))
    }

    /// The note of `folder`, which must be new or have been started for this assignment.
    fn note_for(
        &self,
        folder: &Path,
        assignment: &AssignmentState,
    ) -> Result<StartedFolder, Failed> {
        let wanted = StartedFolder::new(&self.client.server, Some(&assignment.id));
        if origin::is_at(folder) {
            let note = StartedFolder::read(folder)?;
            if note.server == wanted.server && note.assignment == wanted.assignment {
                return Ok(note);
            }
        } else if !assignment_folder::is_at(folder) && !folder.is_file() {
            return Ok(wanted);
        }
        Err(Failed::Usage(format!(
            "{} is for something else, so nothing was written; choose another folder with --out",
            folder.display()
        )))
    }

    async fn confirm_start(&self, assignment: &AssignmentState) -> Result<(), Failed> {
        if self.choices.may_start_clock {
            return Ok(());
        }
        let closing = assignment.closes.map(offers::local_time);
        let warning = format!(
            "{} has a clock. From the start you have {}{}, and the clock cannot be stopped.",
            inert_line(&assignment.title),
            offers::allowance(assignment),
            closing.map_or(String::new(), |it| format!(
                ", or until {it} if that is sooner"
            )),
        );
        if !io::stdin().is_terminal() {
            return Err(Failed::Usage(format!(
                "{warning}\nIt has not been started; add --start-clock when you are ready."
            )));
        }
        write!(io::stderr(), "{warning}\nStart it now? [y/N] ")?;
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
        let answer = answer.await.map_err(io::Error::other)??.unwrap_or_default();
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(Failed::Usage("your clock has not been started".into()))
        }
    }

    async fn start_assignment(&self, mut assignment: AssignmentState) -> Result<(), Failed> {
        let default = || assignment_folder::folder_name(&assignment.title).into();
        let folder = self.choices.out.map_or_else(default, Path::to_owned);
        let mut note = self.note_for(&folder, &assignment)?;
        let is_new = !origin::is_at(&folder);
        // Staff get the problems without starting a clock.
        if assignment.phase == Phase::NotStarted && assignment.problems.is_empty() {
            self.confirm_start(&assignment).await?;
            // A folder that cannot be written must not cost the student any time.
            note.write(&folder)?;
            let path = format!("assignments/{}/start", escaped(&assignment.id));
            self.client.post::<IgnoredAny>(&path, &()).await?;
            output::note("Your clock has started.");
            assignment = self.assignment(&assignment.id).await?;
        }
        if assignment.problems.is_empty() {
            return Err(Failed::Usage(format!(
                "you cannot get the problems of {} now ({})",
                assignment.title,
                offers::state(&assignment)
            )));
        }
        let ids = || {
            assignment
                .problems
                .iter()
                .map(|problem| problem.id.as_str())
        };
        if let Some(id) = ids().find(|id| !origin::is_at(&folder) && is_taken(&folder.join(id))) {
            return Err(exists_already(&folder.join(id)));
        }

        let progress = Progress::new("downloading");
        let mut downloads = Vec::new();
        for id in ids() {
            progress.count("downloading", downloads.len(), assignment.problems.len());
            downloads.push(self.download(id, Path::new("..")).await?);
        }
        progress.finish();
        let mut added = 0;
        note.write(&folder)?;
        for (id, download) in ids().zip(&downloads) {
            download.keep(&folder)?;
            if !is_taken(&folder.join(id)) {
                output::write_new_files(&folder.join(id), &download.project)?;
                note.add_starter(&folder, id);
                note.write(&folder)?;
                added += 1;
            }
        }
        let commands = write_overview(&folder, &assignment, &downloads)?;
        output::print(&format!(
            "{} In that folder:\n{commands}{}: {}\n",
            assignment_folder::news(&shown(&folder), is_new, added),
            inert_line(&assignment.title),
            offers::state(&assignment)
        ))
    }
}

/// Writes the README, and makes a workbook of the exercises that have a copy. Returns the commands
/// that work in the folder.
fn write_overview(
    folder: &Path,
    state: &AssignmentState,
    downloads: &[Download],
) -> Result<String, Failed> {
    let judged_here = state.problems.iter().zip(downloads);
    let tasks: Vec<toml::Table> = judged_here
        .filter(|(_, download)| download.copy.is_some())
        .map(|(task, _)| {
            let problem = origin::copy_folder(Path::new(".."), &task.id);
            let problem = problem.display().to_string();
            let points = task.max_points;
            toml::toml! { problem = problem
            points = points }
        })
        .collect();
    let watch = if tasks.is_empty() { "" } else { WATCH };
    let commands = format!(
        "{watch}  rjudge submit   hands in the exercise that you are in, or else the one that you saved last\n"
    );
    let mut readme = format!("# {}\n\nEach exercise is a Cargo project.\n\n", state.title);
    for (at, Download { statement, .. }) in downloads.iter().enumerate() {
        readme += &format!(
            "{}. [{}](<{}/README.md>)\n",
            at + 1,
            statement.title,
            statement.id
        );
    }
    let mut files = vec![
        (
            "README.md".into(),
            format!("{readme}\n```text\n{commands}```\n"),
        ),
        (".gitignore".into(), format!("/{PROGRESS_FILE}\n")),
    ];
    if !tasks.is_empty() {
        // The dates stay on the server, where they can change and differ between students.
        let table = toml::Table::from_iter([
            ("format".to_owned(), assignment::FORMAT.into()),
            ("title".to_owned(), state.title.as_str().into()),
            ("problems".to_owned(), tasks.into()),
        ]);
        let file = Path::new(origin::FOLDER).join(ASSIGNMENT_FILE);
        started_folder::replace(&folder.join(&file), table.to_string())?;
        files.push((
            assignment_folder::MARKER_FILE.into(),
            assignment_folder::marker(&file.to_string_lossy()),
        ));
    }
    // The folder may be a repository that has its own README.
    files.retain(|(path, _): &(PathBuf, _)| folder.join(path).symlink_metadata().is_err());
    output::write_new_files(folder, &files).map(|()| commands)
}
