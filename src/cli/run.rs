//! `rjudge run`

use std::time::Duration;

use super::common::{Common, Failed, Format, Status};
use super::output::{self, Progress};
use super::project::{Resolved, Target};
use crate::judge::{Engine, SearchOptions, Skipping};
use crate::problem::{Verdict, parse_duration};
use crate::report::ci::Sheet;
use crate::report::{Report, human, json};
use crate::submission::Source;
use crate::value::Seed;

const STRESS_TIME: Duration = Duration::from_secs(10);
const MAX_SEARCH_TIME: Duration = Duration::from_secs(3600);

const EXAMPLES: &str = "\
Examples:
  rjudge run predict-the-winner mine.rs
  rjudge run week1/sum.toml my-project --format json
  rjudge run --stress                       (in a project from `rjudge start`)";

/// Judge a solution
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub target: Target,
    /// Run every test, even after one has broken a limit
    #[arg(long)]
    all: bool,
    /// Look for a failing input even if the tests pass; exit with 1 if there is one
    #[arg(long)]
    stress: bool,
    /// How long to look for a failing input [default: 1s, or 10s with --stress]
    #[arg(long, value_name = "TIME", value_parser = search_time)]
    search: Option<Duration>,
    /// Do not look for a failing input
    #[arg(long, conflicts_with_all = ["stress", "search"])]
    no_search: bool,
    /// Another seed tries other inputs in the search
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn search_time(text: &str) -> Result<Duration, &'static str> {
    let time = parse_duration(text).or_else(|| parse_duration(&format!("{text}s")));
    time.filter(|time| *time <= MAX_SEARCH_TIME)
        .ok_or("write a time of up to 60m, such as 500ms or 30s")
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let resolved = self.target.resolve()?;
        let source = resolved.read_solution()?;
        let result = async {
            self.judge(common, &common.engine().await?, &resolved, &source)
                .await
        }
        .await;
        if let Err(Failed::Host(why)) = &result {
            conclude(
                common.format,
                Report::judge_error(resolved.problem.id(), why),
                &source,
            )?;
        }
        result
    }

    pub async fn judge(
        &self,
        common: &Common,
        engine: &Engine,
        resolved: &Resolved,
        source: &Source,
    ) -> Result<Status, Failed> {
        let skipping = if self.all {
            Skipping::Never
        } else {
            Skipping::AfterLimit
        };
        let progress = Progress::new("compiling");
        let (prepared, judgement) = engine
            .run(
                resolved.problem.clone(),
                source,
                skipping,
                &|done, total| progress.count("testing", done, total),
            )
            .await?;
        drop(progress);
        let mut report = Report::new(&judgement, common.audience());
        if common.format == Format::Human {
            output::print(&human::verdict(&report))?;
        }
        if !self.no_search && (self.stress || report.verdict != Verdict::Accepted) {
            let progress = Progress::new("looking for a small failing input");
            let budget = self.search.unwrap_or(if self.stress {
                STRESS_TIME
            } else {
                SearchOptions::default().budget
            });
            let options = SearchOptions {
                budget,
                seed: Seed(self.seed),
                may_start_from_hidden: common.reveal_hidden,
                stress: self.stress,
            };
            let findings = engine.investigate(&prepared, &judgement, options).await;
            drop(progress);
            match findings {
                Ok(Some(findings)) => report.add_findings(&resolved.problem, findings),
                Ok(None) if self.stress && judgement.solution.is_some() => {
                    output::note(
                        "This problem cannot be stress-tested: that needs constraints, a reference, and counterexamples left on.",
                    );
                }
                Ok(None) => {}
                Err(fault) => output::note(&format!(
                    "The search for a failing input stopped: {}",
                    crate::report::terminal::inert(&fault.to_string())
                )),
            }
        }
        let is_fine = report.verdict == Verdict::Accepted && report.counterexample.is_none();
        conclude(common.format, report, source)?;
        Ok(if is_fine {
            Status::Fine
        } else {
            Status::NotAccepted
        })
    }
}

/// Prints what is still to be printed: a person has seen the verdict already.
pub fn conclude(format: Format, report: Report, source: &Source) -> Result<(), Failed> {
    match format {
        Format::Human => output::print(&human::findings(&report)),
        Format::Json => output::print(&json::render(&report)),
        _ => format.print(&Sheet::single(report, &source.name)),
    }
}
