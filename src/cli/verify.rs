//! `rjudge verify`

use std::path::PathBuf;
use std::sync::Arc;

use rjudge_author::summary;
use rjudge_author::verify::Verification;
use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::Engine;
use rjudge_engine::report::json;
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::{Fault, Problem, ProblemError, catalogue};

use super::common::{Common, Failed, Format, Status};
use super::output::{self, Progress};
use crate::bundled::BUNDLED;

const EXAMPLES: &str = "\
Examples:
  rjudge verify my-problem
  rjudge verify my-problem --mutate
  rjudge verify course/problems             (every problem in the folder)

What it prints is for the problem's author, and may quote hidden tests.";

/// Check that problems are sound and their tests strong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Problems, or folders of them [default: the bundled ones]
    problems: Vec<PathBuf>,
    /// Also try the tests on small changes to the right solutions
    #[arg(long)]
    mutate: bool,
}

/// A problem's name, and the problem or why it is invalid.
type Named = (String, Result<Problem, ProblemError>);

impl Args {
    fn problems(&self) -> Result<Vec<Named>, ProblemError> {
        let load = |entry: catalogue::ProblemFile| (entry.id.clone(), entry.load());
        if self.problems.is_empty() {
            return Ok(BUNDLED.entries().into_iter().map(load).collect());
        }
        let mut problems = Vec::new();
        for name in &self.problems {
            let is_collection = name.is_dir() && !name.join(catalogue::PROBLEM_FILE).exists();
            let entries = if is_collection {
                catalogue::in_folder(name)?
            } else {
                Vec::new()
            };
            if entries.is_empty() {
                problems.push((name.display().to_string(), BUNDLED.find(name)));
            } else {
                problems.extend(entries.into_iter().map(load));
            }
        }
        Ok(problems)
    }

    async fn verify(&self, engine: &Engine, problem: Problem) -> Result<Verification, Fault> {
        let title = format!("verifying {}", inert_line(problem.id()));
        let progress = Arc::new(Progress::new(&title));
        let generating = Arc::clone(&progress);
        let prepared = Prepared::new(Arc::new(problem)).with_progress(move |done, total| {
            generating.count(&format!("{title}: generating tests"), done, total)
        });
        let mut verification = Verification::of(engine, &prepared, &|done, total| {
            progress.count("checking solutions", done, total)
        })
        .await?;
        if self.mutate {
            verification
                .mutate(engine, &prepared, &|done, total| {
                    progress.count("mutants", done, total)
                })
                .await?;
        }
        Ok(verification)
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let problems = self.problems()?;
        let engine = common.engine_for_own_code().await?;
        let mut status = Status::Fine;
        let mut all = Vec::new();
        for (name, problem) in problems {
            match async { self.verify(&engine, problem?).await }.await {
                Ok(verification) => {
                    if !verification.is_sound() {
                        status = status.max(Status::NotAccepted);
                    }
                    if common.format == Format::Human {
                        let gap = if all.is_empty() { "" } else { "\n" };
                        output::print(&format!("{gap}{}", summary::render(&verification)))?;
                    }
                    all.push(verification);
                }
                Err(Fault::Problem(error)) => {
                    status = Failed::Usage(error.revealed().to_owned()).announce(common);
                    let faults = vec![error.revealed().to_owned()];
                    all.push(Verification {
                        problem: name,
                        faults,
                        ..Verification::default()
                    });
                }
                Err(host) => return Err(host.into()),
            }
        }
        if common.format == Format::Json {
            output::print(&json::render(
                &serde_json::json!({ "format": 1, "problems": all }),
            ))?;
        }
        Ok(status)
    }
}
