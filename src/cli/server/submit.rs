//! `rjudge submit`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rjudge_base::counted;
use rjudge_engine::report::terminal::inert_line;
use rjudge_engine::report::{Report, human};
use rjudge_problem::Verdict;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::submission::Source;
use rjudge_server::messages::{
    self, NewSubmission, ProblemSummary, Receipt, SubmissionCredit, SubmissionId, SubmissionState,
};

use super::address::{escaped, site_url};
use super::client::{Client, RequestError};
use super::started_folder::StartedFolder;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output::{self, Progress};
use crate::cli::project::{Target, read_solution};
use crate::cli::run::conclude;
use crate::cli::{assignment_folder, origin};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How long a server that has the submission may be away.
const PATIENCE: Duration = Duration::from_secs(120);

const EXAMPLES: &str = "\
Examples:
  rjudge submit predict-the-winner mine.rs
  rjudge submit                             (in a folder from `rjudge start`)
  RJUDGE_SERVER=https://judge.example.edu RJUDGE_TOKEN=… rjudge submit sum . --format junit";

/// Have an online judge judge a solution; the output and the exit status are those of `run`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The judge's address [default: that of `rjudge login`]
    #[arg(long, value_name = "URL", env = "RJUDGE_SERVER", value_parser = site_url)]
    server: Option<String>,
    /// An API token [default: that of `rjudge login`]
    #[arg(long, env = "RJUDGE_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

impl Args {
    fn client(&self) -> Result<Client, Failed> {
        let cure = "you are not logged in there; run `rjudge login URL`, or set RJUDGE_SERVER and RJUDGE_TOKEN";
        Client::of_login(self.server.as_deref(), self.token.as_deref())?
            .ok_or(Failed::Usage(cure.into()))
    }

    /// What is meant at the top of an assignment's folder from a server. It is not the current
    /// exercise, which is the next one as soon as the examples of the last one pass.
    fn last_edited(&self) -> Result<Option<Target>, Failed> {
        if self.target.solution.is_some() {
            return Ok(None);
        }
        let is_project =
            |folder: &Path| origin::is_at(folder) || folder.join("Cargo.toml").is_file();
        let named = self.target.problem.clone();
        let root = named.or_else(|| assignment_folder::nearest_folder(Path::new(""), is_project));
        let Some(root) = root.filter(|root| origin::is_at(root)) else {
            return Ok(None);
        };
        let note = StartedFolder::read(&root)?;
        if note.assignment.is_none() {
            return Ok(None);
        }
        let id = note.last_edited(&root).ok_or_else(|| {
            Failed::Usage(
                "no exercise has been edited yet; name one, as in `rjudge submit ID`".into(),
            )
        })?;
        output::note(&format!(
            "Handing in {}, which you saved last.",
            inert_line(id)
        ));
        Ok(Some(Target {
            problem: Some(root.join(id)),
            solution: None,
        }))
    }

    /// The problem's name on the server, and the solution's path. The problem need not exist on this machine.
    fn names(&self, client: &Client) -> Result<(String, PathBuf), Failed> {
        let target = self.last_edited()?.unwrap_or_else(|| self.target.clone());
        let (name, base, solution) = target.names()?;
        let name = base.join(name);
        if let Some((root, _)) = origin::of_copy(&name).filter(|_| self.server.is_none()) {
            StartedFolder::read(&root)?.expect_server(Some(client))?;
        }
        Ok((problem_id(&name), solution))
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let client = self.client()?;
        let (name, path) = self.names(&client)?;
        let mut file = path.display().to_string();
        let judged = async {
            let problem: ProblemSummary =
                client.get(&format!("problems/{}", escaped(&name))).await?;
            let source = read_solution(&path, &problem.entry_point, &HashSet::new)?;
            file.clone_from(&source.name);
            let id = send(&client, problem.id, &source).await?;
            output::note(&format!("Submitted: {}/submissions/{id}", client.server));
            wait_for(&client, id, common.reveal_hidden).await
        };
        let (report, credits) = match judged.await {
            Err(Failed::Host(why)) => {
                conclude(common.format, Report::judge_error(&name, &why), &file)?;
                return Err(Failed::Host(why));
            }
            other => other?,
        };
        let status = match report.verdict {
            Verdict::Accepted => Status::Fine,
            Verdict::JudgeError => Status::HostFault,
            _ => Status::NotAccepted,
        };
        if common.format == Format::Human {
            output::print(&human::verdict(&report))?;
        }
        conclude(common.format, report, &file)?;
        let worth: String = credits.iter().map(describe).collect();
        if common.format == Format::Human {
            output::print(&worth)?;
        } else if !worth.is_empty() {
            output::note(worth.trim_end());
        }
        Ok(status)
    }
}

/// The id of the problem at the path `name`, or else the last part of `name`.
fn problem_id(name: &Path) -> String {
    let inside = name.join(PROBLEM_FILE);
    let file = if inside.is_file() {
        inside.as_path()
    } else {
        name
    };
    if file.extension().is_some_and(|ending| ending == "toml") {
        return ProblemFile::on_disk(file).id;
    }
    name.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Writes a line such as "Week 1: 3.6 of 4 points, 1 day late, 10% off; this submission counts."
fn describe(credit: &SubmissionCredit) -> String {
    let most = human::points(credit.max_points);
    let mut line = match credit.points {
        Some(points) => format!(
            "{}: {} of {most} points",
            credit.title,
            human::points(points)
        ),
        None => format!("{}: worth up to {most} points", credit.title),
    };
    if let Some(late) = credit.late {
        line += &format!(", {late}");
    }
    line += &format!(
        "; {}.",
        credit.why.as_deref().unwrap_or("this submission counts")
    );
    if let Some(left) = credit.attempts_left {
        line += &format!(" You have {} left.", counted(left as usize, "attempt"));
    }
    inert_line(&line) + "\n"
}

async fn send(client: &Client, problem: String, source: &Source) -> Result<SubmissionId, Failed> {
    let new = NewSubmission {
        problem,
        source: source.text.clone(),
        file_name: Some(source.name.clone()),
        modules: source.modules.iter().cloned().collect(),
        lossy: source.is_lossy,
    };
    Ok(client.post::<Receipt>("submissions", &new).await?.id)
}

async fn wait_for(
    client: &Client,
    id: SubmissionId,
    reveals_hidden: bool,
) -> Result<(Report, Vec<SubmissionCredit>), Failed> {
    let progress = Progress::new("waiting for the judge");
    let path = format!("submissions/{id}?redacted={}", !reveals_hidden);
    let mut pause = FIRST_PAUSE;
    let mut last_heard = Instant::now();
    loop {
        match client.get::<SubmissionState>(&path).await {
            Ok(SubmissionState {
                report: Some(report),
                assignments,
                ..
            }) => return Ok((report, assignments)),
            Ok(state) => {
                if let Some(messages::Progress {
                    done,
                    total: total @ 1..,
                    ..
                }) = state.progress
                {
                    progress.count("testing", done, total);
                }
                last_heard = Instant::now();
            }
            Err(RequestError::Unreachable(_)) if last_heard.elapsed() < PATIENCE => {}
            Err(RequestError::Unreachable(why)) => {
                return Err(Failed::Host(format!(
                    "{why}; submission {id} is safe there, and will be judged"
                )));
            }
            Err(refused) => return Err(refused.into()),
        }
        tokio::time::sleep(pause).await;
        pause = pause.mul_f64(1.2).min(LONGEST_PAUSE);
    }
}
