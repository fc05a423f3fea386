//! How `list` and `show` present what a server offers.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rjudge_base::counted;
use rjudge_engine::report::human;
use rjudge_engine::report::terminal::{FAINT, inert_line, paint, table};
use rjudge_problem::Text;
use rjudge_problem::catalogue::Summary;
use rjudge_server::messages::{AssignmentState, Phase, ProblemSummary};

use super::address::escaped;
use super::client::Client;
use super::remote::{self, Flag, Offer, SHORT_WAIT};
use crate::cli::common::Failed;

pub struct Offers {
    pub server: String,
    /// Each problem's id, and what is shown of it.
    pub problems: Vec<(String, Summary)>,
    pub assignments: Vec<AssignmentState>,
}

impl Offers {
    async fn fetch(client: &Client, language: &str) -> Result<Self, Failed> {
        let path = format!("problems?lang={}", escaped(language));
        let (problems, assignments) = tokio::join!(
            client.get::<Vec<ProblemSummary>>(&path),
            remote::assignments(client)
        );
        let described = |problem: ProblemSummary| {
            let summary = Summary {
                title: Text::Plain(problem.title),
                aliases: problem.aliases,
                tags: problem.tags,
                difficulty: problem.difficulty,
            };
            (problem.id, summary)
        };
        Ok(Self {
            server: client.server.clone(),
            problems: problems?.into_iter().map(described).collect(),
            assignments: assignments?,
        })
    }

    /// Without `--remote`, a server that does not answer at once is left out.
    pub async fn of_login(flag: &Flag, language: &str) -> Result<Option<Self>, Failed> {
        if flag.remote {
            return Self::fetch(&remote::required_client()?, language)
                .await
                .map(Some);
        }
        let fetching = async {
            match Client::from_environment()? {
                Some(client) => Self::fetch(&client.within(SHORT_WAIT), language)
                    .await
                    .map(Some),
                None => Ok(None),
            }
        };
        let leave_out =
            |failed: &Failed| remote::do_without(failed, "The server's problems are left out");
        Ok(fetching.await.inspect_err(leave_out).ok().flatten())
    }

    /// Only the assignment `name` and its problems. Returns `None` if `name` is not the server's.
    pub async fn of_assignment(
        flag: &Flag,
        name: &Path,
        language: &str,
    ) -> Result<Option<Self>, Failed> {
        let (client, assignment) = match flag.find(name, language).await? {
            None => return Ok(None),
            Some((client, Offer::Assignment(assignment))) => (client, *assignment),
            Some((_, Offer::Problem(problem))) => {
                return Err(Failed::Usage(format!(
                    "{0} is a problem, not an assignment; `rjudge show {0}` shows it",
                    problem.id
                )));
            }
        };
        let mut offers = Self::fetch(&client, language).await?;
        let position = |id: &str| assignment.problems.iter().position(|it| it.id == id);
        offers.problems.retain(|(id, _)| position(id).is_some());
        offers.problems.sort_by_key(|(id, _)| position(id));
        offers.assignments = vec![assignment];
        Ok(Some(offers))
    }

    pub fn assignments_table(&self) -> String {
        let header = ["assignment", "title", "state", "points"].map(|name| paint(FAINT, name));
        let row = |it: &AssignmentState| {
            let cells = [
                &it.id,
                &it.title,
                &state(it),
                &points(it.points, it.max_points),
            ];
            cells.map(|cell| inert_line(cell)).to_vec()
        };
        let rows = std::iter::once(header.to_vec()).chain(self.assignments.iter().map(row));
        table(&rows.collect::<Vec<_>>())
    }
}

fn points(earned: Option<f64>, most: f64) -> String {
    let earned = earned.map_or("?".to_owned(), human::points);
    format!("{earned}/{}", human::points(most))
}

pub fn local_time(time: Timestamp) -> String {
    let time = time.to_zoned_datetime(TimeZone::system());
    time.strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// How long the student has from starting their clock.
pub fn allowance(assignment: &AssignmentState) -> String {
    match assignment.duration_seconds.unwrap_or_default().max(0) as usize {
        seconds if seconds % 60 == 0 => counted(seconds / 60, "minute"),
        seconds => counted(seconds, "second"),
    }
}

/// Where the assignment stands, with the next time that matters.
pub fn state(assignment: &AssignmentState) -> String {
    let at = |word: &str, time: Option<Timestamp>| Some(format!("{word} {}", local_time(time?)));
    match assignment.phase {
        Phase::Upcoming => at("opens", assignment.opens).unwrap_or("not open".into()),
        Phase::NotStarted => format!("not started, {}", allowance(assignment)),
        Phase::Running => {
            let mut words = vec!["open".to_owned()];
            words.extend(at("due", assignment.due));
            words.extend(at("ends", assignment.ends));
            words.join(", ")
        }
        Phase::OutOfTime => "out of time".into(),
        Phase::Closed => "closed".into(),
        Phase::Retired => "retired".into(),
    }
}

pub fn assignment_markdown(assignment: &AssignmentState) -> String {
    let mut text = format!("# {}\n\nState: {}\n\n", assignment.title, state(assignment));
    for problem in &assignment.problems {
        let points = points(problem.points, problem.max_points);
        text += &format!("* `{}`: {}, {points} points", problem.id, problem.title);
        if let Some(left) = problem.attempts_left {
            text += &format!(", {} left", counted(left as usize, "attempt"));
        }
        text += "\n";
    }
    text
}
