//! `rjudge watch`

use rjudge_engine::report::terminal::{FAINT, paint};
use rjudge_problem::submission::Source;

use super::assignment_folder::{self, AssignmentFolder};
use super::common::{Common, Failed, Format, Status};
use super::project::Resolved;
use super::saves::Saves;
use super::watch_assignment::AssignmentWatcher;
use super::{output, run};

const EXAMPLES: &str = "\
Examples:
  rjudge watch predict-the-winner mine.rs
  rjudge watch                              (in a folder from `rjudge start`)

In an assignment's folder it shows your progress, and moves on when an exercise is solved.";

/// Judge again on every save
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    run: run::Args,
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        if let Some((workbook, first)) = self.workbook()? {
            return AssignmentWatcher::new(common, &self.run, workbook)
                .await?
                .lead(first)
                .await;
        }
        let resolved = self.run.target.resolve()?;
        let mut source = resolved.read_solution()?;
        let engine = common.engine_for_own_code().await?;
        let mut saves = Saves::new()?;
        loop {
            saves.watch(&resolved.solution, Some(&source))?;
            if common.format == Format::Human {
                output::clear_screen();
            }
            let judging = async {
                if let Err(failed) = self.run.judge(common, &engine, &resolved, &source).await {
                    failed.announce(common);
                }
                output::note(&paint(FAINT, "\nWatching for a save. Ctrl-C stops."));
                std::future::pending().await
            };
            // A change drops the run in progress, which ends its processes.
            source = tokio::select! {
                changed = next_version(&mut saves, &resolved, &source) => changed,
                never = judging => never,
            };
        }
    }

    /// The assignment's folder that is meant, if any, and the exercise that the student chose in it.
    fn workbook(&self) -> Result<Option<(AssignmentFolder, Option<usize>)>, Failed> {
        let Some(place) = self.run.target.place() else {
            return Ok(None);
        };
        let Some(folder) = assignment_folder::around(&place) else {
            return Ok(None);
        };
        let workbook = AssignmentFolder::open(&folder)?;
        let first = workbook.exercise_at(&place);
        // A student may keep a project for some other problem in the folder too.
        let is_meant = first.is_some() || assignment_folder::is_at(&place);
        Ok(is_meant.then_some((workbook, first)))
    }
}

/// Waits until the solution can be read and differs from `current`.
async fn next_version(saves: &mut Saves, resolved: &Resolved, current: &Source) -> Source {
    loop {
        match resolved.read_solution() {
            Ok(source) if source != *current => return source,
            _ => saves.next().await,
        }
    }
}
