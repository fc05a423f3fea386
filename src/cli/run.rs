//! `rjudge run`

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use rjudge_engine::build::History;
use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions, Judgement, Searched, Skipping};
use rjudge_engine::report::ci::Sheet;
use rjudge_engine::report::terminal::inert;
use rjudge_engine::report::{Report, human, json};
use rjudge_engine::search::SearchOptions;
use rjudge_problem::submission::Source;
use rjudge_problem::value::Seed;
use rjudge_problem::{Verdict, parse_duration};

use super::common::{Common, Failed, Format, Status};
use super::next_step;
use super::output::{self, Progress};
use super::project::{Resolved, Target};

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
        // The sandbox is tried in another process, so the files are read meanwhile.
        let starting = async { Ok(common.engine_for_own_code().await) };
        let reading = async {
            let resolved = self.target.resolve()?;
            let source = resolved.read_solution()?;
            Ok::<_, Failed>((resolved, source))
        };
        let (engine, (resolved, source)) = tokio::try_join!(biased; starting, reading)?;
        let result = async { self.judge(common, &engine?, &resolved, &source).await }.await;
        if let Err(Failed::Host(why)) = &result {
            conclude(
                common.format,
                Report::judge_error(resolved.problem.id(), why),
                &source.name,
            )?;
        }
        if let (Ok(status), Some(place)) = (&result, self.target.place()) {
            let step = next_step::after_run(&place, &resolved, &source, *status);
            if let Some(step) = step.filter(|_| common.format == Format::Human) {
                output::note(&format!("\n{}", step.trim_end()));
            }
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
        let printed = OnceLock::new();
        let advice_shown = OnceLock::new();
        let progress = Arc::new(Mutex::new(Progress::new("compiling")));
        let generating = Arc::clone(&progress);
        let prepared = Prepared::new(resolved.problem.clone()).with_progress(move |done, total| {
            let progress = generating.lock().unwrap_or_else(PoisonError::into_inner);
            progress.count("generating tests", done, total);
        });
        let progress = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        // A person sees the verdict at once, while the search goes on.
        let on_verdict = |judgement: &Judgement| {
            progress().finish();
            if common.format == Format::Human {
                advice_shown.get_or_init(|| judgement.advice.len());
                printed.get_or_init(|| {
                    output::print(&human::verdict(&Report::new(judgement, common.audience())))
                });
            }
            if !self.no_search && (self.stress || judgement.first_failure().is_some()) {
                *progress() = Progress::new("looking for a small failing input");
            }
        };
        let usual_budget = if self.stress {
            STRESS_TIME
        } else {
            SearchOptions::default().budget
        };
        let search = SearchOptions {
            budget: self.search.unwrap_or(usual_budget),
            seed: Seed(self.seed),
            may_start_from_hidden: common.reveal_hidden,
            stress: self.stress,
        };
        let options = JudgeOptions {
            skipping,
            search: (!self.no_search).then_some(search),
            progress: Some(&|done, total| progress().count("testing", done, total)),
            on_verdict: Some(&on_verdict),
            history: History::of_file(Path::new(&source.name)),
            ..JudgeOptions::default()
        };
        let judgement = engine.judge(&prepared, source, options).await?;
        progress().finish();
        printed.into_inner().transpose()?;
        match &judgement.searched {
            Searched::Impossible if self.stress && judgement.verdict() == Verdict::Accepted => {
                output::note(
                    "This problem cannot be stress-tested: \
                 that needs a reference, constraints or a crate's tests to vary, \
                 and counterexamples left on.",
                )
            }
            Searched::Stopped(fault) => output::note(&format!(
                "The search for a failing input stopped: {}",
                inert(&fault.to_string())
            )),
            Searched::No | Searched::Impossible | Searched::Done(_) => {}
        }
        let report = Report::new(&judgement, common.audience());
        let is_fine = report.verdict == Verdict::Accepted && report.counterexample.is_none();
        let late_advice = advice_shown
            .get()
            .map(|count| human::advice_after(&report, *count));
        conclude(common.format, report, &source.name)?;
        late_advice.as_deref().map(output::print).transpose()?;
        Ok(if is_fine {
            Status::Fine
        } else {
            Status::NotAccepted
        })
    }
}

/// Prints what is still to be printed: a person has seen the verdict already.
pub fn conclude(format: Format, report: Report, file: &str) -> Result<(), Failed> {
    match format {
        Format::Human => output::print(&human::findings(&report)),
        Format::Json => output::print(&json::render(&report)),
        _ => format.print(&Sheet::single(report, file)),
    }
}
