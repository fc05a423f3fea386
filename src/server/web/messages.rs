//! The JSON of the API, for the server and its command-line client alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::report::Report;
pub use crate::server::job::Progress;
pub use crate::server::store::{Role, SubmissionId};

/// The body of every answer with a status of 400 or more.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    /// What is wrong, and the cure.
    pub error: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewSubmission {
    /// An id or an alias.
    pub problem: String,
    /// The Rust source of the main file.
    pub source: String,
    /// What messages call the main file; `solution.rs` by default.
    pub file_name: Option<String>,
    /// The `mod` files, by their paths from the main file's folder.
    #[serde(default)]
    pub modules: BTreeMap<String, String>,
    /// The files were not Unicode, so U+FFFD stands for some bytes. That is an error outside
    /// comments.
    #[serde(default)]
    pub lossy: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    #[schema(value_type = i64)]
    pub id: SubmissionId,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Done,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SubmissionState {
    #[schema(value_type = i64)]
    pub id: SubmissionId,
    pub status: Status,
    /// The problem's id.
    pub problem: String,
    /// While it is running. Both counts are 0 until it has compiled.
    pub progress: Option<Progress>,
    /// Once it is done: the content hash of the problem that judged it.
    pub problem_version: Option<String>,
    /// Once it is done: what `rjudge run --format json` prints.
    #[schema(value_type = Option<Object>)]
    pub report: Option<Report>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProblemSummary {
    pub id: String,
    pub title: String,
    /// "function", "design", "program", "interactive" or "crate".
    #[serde(default)]
    pub kind: String,
    /// What to write, unless it is a program.
    pub signature: Option<String>,
    /// The content hash of the published version.
    pub version: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    pub name: String,
    pub password: String,
    /// What the account page calls the token.
    #[serde(default)]
    pub label: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Token {
    /// It is shown only once.
    pub token: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub name: String,
    /// `student` or `instructor`.
    #[schema(value_type = String)]
    pub role: Role,
}
