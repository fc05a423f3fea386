//! A folder that was started from a server: where it came from, and what was edited since.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rjudge_base::{Bytes, text};
use rjudge_problem::parse_versioned;
use rjudge_problem::submission::Source;
use rjudge_server::messages::ProblemStatement;
use serde::{Deserialize, Serialize};

use super::client::Client;
use crate::cli::common::Failed;
use crate::cli::origin;

const FORMAT: i64 = 1;
const MAX_FILE: Bytes = Bytes::mib(64);

#[derive(Serialize, Deserialize)]
pub struct StartedFolder {
    format: i64,
    pub server: String,
    /// Without one, the folder is the project of a single problem.
    pub assignment: Option<String>,
    /// The hash of each exercise's source files as they were handed out.
    #[serde(default)]
    starters: BTreeMap<String, String>,
}

/// The hash of a project's source files, and when the last of them was saved.
fn sources(project: &Path) -> Option<(String, SystemTime)> {
    let folder = glob::Pattern::escape(project.to_str()?);
    let files = glob::glob(&format!("{folder}/src/**/*.rs")).ok()?.flatten();
    let mut hasher = blake3::Hasher::new();
    let mut saved = None;
    for file in files.filter(|file| file.is_file()) {
        hasher.update_reader(File::open(&file).ok()?).ok()?;
        saved = saved.max(file.metadata().ok()?.modified().ok());
    }
    Some((hasher.finalize().to_string(), saved?))
}

/// Writes one of the judge's own files, in place of an older one.
pub fn replace(file: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failed> {
    fs::create_dir_all(file.with_file_name(""))
        .and_then(|()| fs::write(file, contents))
        .map_err(|error| {
            Failed::Usage(format!(
                "cannot write {}: {error}; choose another folder",
                file.display()
            ))
        })
}

impl StartedFolder {
    pub fn new(server: &str, assignment: Option<&str>) -> Self {
        Self {
            format: FORMAT,
            server: server.to_owned(),
            assignment: assignment.map(str::to_owned),
            starters: BTreeMap::new(),
        }
    }

    pub fn read(root: &Path) -> Result<Self, Failed> {
        let file = origin::note_file(root);
        let name = file.display().to_string();
        let text = text::read_file(&file, MAX_FILE)
            .map_err(|error| Failed::Usage(format!("cannot read {name}: {error}")))?;
        Ok(parse_versioned(&Source::new(&name, text), FORMAT)?)
    }

    pub fn write(&self, root: &Path) -> Result<(), Failed> {
        let text = toml::to_string(self).map_err(std::io::Error::other)?;
        let comment = "# `rjudge start` wrote this. It says where the problems here came from.";
        replace(&origin::note_file(root), format!("{comment}\n{text}"))
    }

    /// Returns `client` if it is for this folder's server. The note never decides where a token
    /// goes, as the folder may be someone else's.
    pub fn expect_server(&self, client: Option<&Client>) -> Result<Client, Failed> {
        let client = client.filter(|client| client.server == self.server);
        client.cloned().ok_or_else(|| {
            Failed::Usage(format!(
                "this folder is from {0}, where you are not logged in; run `rjudge login {0}`",
                self.server
            ))
        })
    }

    pub fn client(&self) -> Result<Client, Failed> {
        self.expect_server(Client::from_environment()?.as_ref())
    }

    /// Remembers the project of the exercise `id` as not yet edited.
    pub fn add_starter(&mut self, root: &Path, id: &str) {
        let hash = sources(&root.join(id)).map(|(hash, _)| hash);
        self.starters.insert(id.into(), hash.unwrap_or_default());
    }

    /// The id of the exercise that was saved last, of those that differ from their starters.
    pub fn last_edited(&self, root: &Path) -> Option<&str> {
        let edited = self.starters.iter().filter_map(|(id, starter)| {
            let (hash, saved) = sources(&root.join(id))?;
            (hash != *starter).then_some((saved, id.as_str()))
        });
        edited.max().map(|(_, id)| id)
    }
}

fn statement_file(root: &Path, id: &str) -> PathBuf {
    origin::statements_folder(root).join(format!("{id}.json"))
}

pub fn keep_statement(root: &Path, statement: &ProblemStatement) -> Result<(), Failed> {
    let json = serde_json::to_vec(statement).map_err(std::io::Error::from)?;
    replace(&statement_file(root, &statement.id), json)
}

pub fn kept_statement(root: &Path, id: &str) -> Option<ProblemStatement> {
    serde_json::from_str(&text::read_file(&statement_file(root, id), MAX_FILE).ok()?).ok()
}
