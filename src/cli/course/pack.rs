//! `rjudge pack`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::counted;
use rjudge_course::{LoadedAssignment, pack};
use rjudge_engine::report::json;
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::Problem;

use crate::bundled::BUNDLED;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output::{self, Progress};

const EXAMPLES: &str = "\
Examples:
  rjudge pack week1.toml --out handout                      A student's copy of an assignment
  rjudge pack sum.toml nim --out handout.zip                A student's copy of two problems
  rjudge pack week1.toml --gradescope --out autograder.zip  An autograder, with the hidden tests";

/// Write a student's copy, or a Gradescope autograder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One assignment file, or any number of problems
    #[arg(required = true, value_name = "ASSIGNMENT|PROBLEM")]
    sources: Vec<PathBuf>,
    /// A new folder, or a file that ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Write an autograder for Gradescope instead of a student's copy. It holds the hidden tests
    #[arg(long)]
    gradescope: bool,
    /// The rjudge to put in the autograder, built for its image [default: this one]
    #[arg(long, value_name = "FILE", requires = "gradescope")]
    binary: Option<PathBuf>,
}

impl Args {
    fn is_zip(&self) -> bool {
        self.out
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
    }

    /// The assignment if one is named, and the problems.
    fn load(&self) -> Result<(Option<LoadedAssignment>, Vec<Arc<Problem>>), Failed> {
        let usage = |text: &str| Err(Failed::Usage(text.to_owned()));
        if self
            .sources
            .iter()
            .any(|source| LoadedAssignment::is_at(source))
        {
            let [only] = &self.sources[..] else {
                return usage(
                    "an assignment is packed alone; name one assignment, or only problems",
                );
            };
            let loaded = LoadedAssignment::load(only, None, BUNDLED)?;
            let tasks = loaded.assignment.tasks.iter();
            let problems = tasks.map(|task| task.problem.clone()).collect();
            return Ok((Some(loaded), problems));
        }
        let problems = self
            .sources
            .iter()
            .map(|name| BUNDLED.find(name).map(Arc::new));
        let problems: Vec<Arc<Problem>> = problems.collect::<Result<_, _>>()?;
        if self.gradescope {
            return usage("an autograder needs points; list the problems in an assignment file");
        }
        let mut ids = HashSet::new();
        if let Some(repeated) = problems.iter().find(|problem| !ids.insert(problem.id())) {
            let id = repeated.id();
            return usage(&format!("two problems have the id `{id}`; leave one out"));
        }
        Ok((None, problems))
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let shown = output::shown(&self.out);
        let (assignment, problems) = self.load()?;
        if !self.is_zip()
            && self.out.exists()
            && !self.out.read_dir().is_ok_and(|mut it| it.next().is_none())
        {
            return Err(Failed::Usage(format!(
                "{shown} exists already, so nothing was written; remove it, or choose another --out"
            )));
        }
        if self.gradescope && self.binary.is_none() && !cfg!(target_os = "linux") {
            return Err(Failed::Usage(
                "Gradescope runs Linux, where this rjudge cannot run; name one for Linux with --binary"
                    .to_owned(),
            ));
        }
        let progress = Progress::new("making the tests");
        let engine = common.engine_for_own_code().await?;
        let bundle = match &assignment {
            Some(assignment) if self.gradescope => {
                pack::autograder(
                    &engine,
                    assignment,
                    self.binary
                        .as_deref()
                        .unwrap_or(Path::new("/proc/self/exe")),
                )
                .await?
            }
            Some(assignment) => pack::assignment_for_students(&engine, assignment).await?,
            None => pack::problems_for_students(&engine, &problems, "").await?,
        };
        bundle
            .write(&self.out, self.is_zip())
            .map_err(|error| Failed::Usage(format!("cannot write {shown}: {error}")))?;
        drop(progress);
        if let Some(loaded) = assignment.as_ref().filter(|_| !self.gradescope)
            && let schedule = &loaded.assignment.schedule
            && let Some(opens) = schedule
                .opens
                .filter(|opens| *opens > jiff::Timestamp::now())
        {
            output::note(&format!(
                "The assignment opens at {}, but this copy works at once.",
                schedule.show(opens)
            ));
        }
        output::print(&match common.format {
            Format::Json => json::render(&serde_json::json!({
                "out": self.out.display().to_string(),
                "problems": problems.iter().map(|problem| problem.id()).collect::<Vec<_>>(),
                "holds_hidden_tests": self.gradescope,
            })),
            _ => self.account(&shown, &problems),
        })?;
        Ok(Status::Fine)
    }

    fn account(&self, shown: &str, problems: &[Arc<Problem>]) -> String {
        let count = counted(problems.len(), "problem");
        if self.gradescope {
            return format!(
                "Wrote {shown}, an autograder for {count}. It holds the hidden tests: upload it to Gradescope only.\n"
            );
        }
        let with_code = problems.iter().filter_map(|problem| {
            let code = problem
                .kind
                .interactor()
                .map(|_| "interactor")
                .or(problem.checker.as_ref().map(|_| "checker"))?;
            Some(format!(
                "{} needs its {code} to judge the examples, so students can read that code.\n",
                inert_line(problem.id())
            ))
        });
        format!(
            "Wrote {shown}: the statements and examples of {count}.\n{}",
            with_code.collect::<String>()
        )
    }
}
