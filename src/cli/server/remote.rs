//! Finds out what the server of `rjudge login` offers.

use std::path::Path;
use std::time::Duration;

use rjudge_course::LoadedAssignment;
use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::ProblemError;
use rjudge_problem::catalogue::{PROBLEM_FILE, simplified};
use rjudge_server::messages::{AssignmentState, ProblemStatement};
use ureq::http::StatusCode;

use super::address::escaped;
use super::client::{Client, RequestError};
use super::started_folder::{self, StartedFolder};
use crate::bundled::BUNDLED;
use crate::cli::common::Failed;
use crate::cli::output;

/// How long to wait for a server that the command can do without.
pub const SHORT_WAIT: Duration = Duration::from_secs(2);
/// How long to wait to learn whether the server knows a name.
const LOOK_UP_WAIT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Flag {
    /// Use only the server of `rjudge login`, even for an id that is bundled too
    #[arg(long)]
    pub remote: bool,
}

/// What a name means on the server.
pub enum Offer {
    Problem(ProblemStatement),
    Assignment(Box<AssignmentState>),
}

pub fn required_client() -> Result<Client, Failed> {
    Client::from_environment()?.ok_or_else(|| {
        Failed::Usage(
            "you are not logged in; run `rjudge login URL`, or set RJUDGE_SERVER and RJUDGE_TOKEN"
                .into(),
        )
    })
}

pub async fn assignments(client: &Client) -> Result<Vec<AssignmentState>, RequestError> {
    client.get("assignments").await
}

async fn statement(
    client: &Client,
    name: &str,
    language: &str,
) -> Result<ProblemStatement, RequestError> {
    let path = format!(
        "problems/{}/statement?lang={}",
        escaped(name),
        escaped(language)
    );
    client.get(&path).await
}

/// An assignment's id comes first, then a problem's id or alias, then an assignment's title.
async fn offer(client: &Client, name: &str, language: &str) -> Result<Offer, RequestError> {
    let (listed, problem) = tokio::join!(assignments(client), statement(client, name, language));
    let wanted = simplified(name);
    let is_alike = |it: &AssignmentState| {
        problem.is_err()
            && [&it.id, &it.title]
                .iter()
                .any(|it| simplified(it) == wanted)
    };
    let mut listed = listed?;
    listed.retain(|it| it.id == name || is_alike(it));
    if listed.len() > 1 && listed.iter().all(|it| it.id != name) {
        let ids: Vec<&str> = listed.iter().map(|it| it.id.as_str()).collect();
        let why = format!(
            "`{name}` fits several assignments; name one of {}",
            ids.join(", ")
        );
        return Err(RequestError::Refused(StatusCode::CONFLICT, why));
    }
    match listed.into_iter().min_by_key(|it| it.id != name) {
        Some(assignment) => Ok(Offer::Assignment(Box::new(assignment))),
        None => problem.map(Offer::Problem),
    }
}

/// Why nothing on this machine has `name`, if it is one that a server could know.
fn unknown_here(name: &Path) -> Option<ProblemError> {
    let text = name.to_string_lossy();
    let is_path = text.trim_end_matches('/').contains('/')
        || text.ends_with(".toml")
        || text.ends_with(".rs")
        || name.is_file()
        || name.join(PROBLEM_FILE).is_file();
    if is_path || LoadedAssignment::is_at(name) {
        return None;
    }
    BUNDLED.find(name).err()
}

impl Flag {
    /// Asks the server for `name`, unless it means a file or a bundled problem, or there is no login.
    pub async fn find(
        &self,
        name: &Path,
        language: &str,
    ) -> Result<Option<(Client, Offer)>, Failed> {
        let text = name.to_string_lossy();
        let text = text.trim_end_matches('/');
        if self.remote {
            let client = required_client()?;
            let offer = offer(&client, text, language).await?;
            return Ok(Some((client, offer)));
        }
        let Some(unknown) = unknown_here(name) else {
            return Ok(None);
        };
        let Some(client) = Client::from_environment()? else {
            return Ok(None);
        };
        let with_both = |why: &str| format!("{unknown}\nOn {}: {why}", client.server);
        match offer(&client.within(LOOK_UP_WAIT), text, language).await {
            Ok(offer) => Ok(Some((client, offer))),
            Err(RequestError::Refused(_, why)) => Err(Failed::Usage(with_both(&why))),
            Err(RequestError::Unreachable(why)) => Err(Failed::Host(format!(
                "{why}\n`{text}` is not a bundled problem or a file, so only the server could have it."
            ))),
        }
    }
}

/// The statement of a problem in the started folder `root`. It is the server's, which may have been
/// corrected, or else the one that was kept.
pub async fn statement_in(
    root: &Path,
    id: &str,
    language: &str,
) -> Result<ProblemStatement, Failed> {
    let asking = async {
        let client = StartedFolder::read(root)?.client()?.within(SHORT_WAIT);
        Ok(statement(&client, id, language).await?)
    };
    let failed = match asking.await {
        Ok(statement) => return Ok(statement),
        Err(failed) => failed,
    };
    let Some(kept) = started_folder::kept_statement(root, id) else {
        return Err(failed);
    };
    do_without(&failed, "This is the statement that `rjudge start` kept");
    Ok(kept)
}

/// Says what a command does without the server, and why.
pub fn do_without(failed: &Failed, instead: &str) {
    let why = match failed {
        Failed::Usage(why) | Failed::Host(why) => why.clone(),
        Failed::Problem(error) => error.to_string(),
    };
    output::note(&format!("{instead}: {}", inert_line(&why)));
}
