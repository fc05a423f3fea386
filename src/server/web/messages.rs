//! The JSON of the API, for the server and its command-line client alike.

use std::collections::BTreeMap;

pub use crate::jobs::job::Progress;
pub use crate::store::{Role, SubmissionId};
pub use crate::term::Phase;
use jiff::Timestamp;
use rjudge_course::grading::Lateness;
use rjudge_engine::report::Report;
use rjudge_problem::Difficulty;
use rjudge_problem::submission::EntryPoint;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
    /// While it is running, unless results are withheld. Both counts are 0 until it has compiled.
    pub progress: Option<Progress>,
    /// Once it is done: the content hash of the problem that judged it.
    pub problem_version: Option<String>,
    /// Once it is done: what `rjudge run --format json` prints.
    #[schema(value_type = Option<Object>)]
    pub report: Option<Report>,
    /// Once it is done: what it is worth in each assignment that has its problem.
    pub assignments: Vec<SubmissionCredit>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SubmissionCredit {
    /// The assignment's id.
    pub id: String,
    pub title: String,
    /// After any late penalty. It is null while the results are withheld, or if the judge failed.
    pub points: Option<f64>,
    pub max_points: f64,
    /// For late work: the `days` begun, and the `penalty` in percent.
    #[schema(value_type = Option<Object>)]
    pub late: Option<Lateness>,
    /// Whether this submission decides the grade. It is null whenever `points` is.
    pub counts: Option<bool>,
    /// Unless it counts: the reason, for a person to read.
    pub why: Option<String>,
    /// It is null if there is no limit.
    pub attempts_left: Option<u32>,
}

/// An assignment as it stands for the caller. Its times include any extension.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct AssignmentState {
    pub id: String,
    pub title: String,
    pub phase: Phase,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub opens: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub closes: Option<Timestamp>,
    /// How long the caller has from starting, if there is a clock.
    pub duration_seconds: Option<i64>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started: Option<Timestamp>,
    /// When work is last taken: at the closing time, or when the caller's clock runs out.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ends: Option<Timestamp>,
    /// The limit on graded submissions to each problem.
    pub attempts: Option<u32>,
    /// Whether the caller is told only the results of the examples.
    pub withheld: bool,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub release: Option<Timestamp>,
    /// The caller's points so far. It is null while results are withheld.
    pub points: Option<f64>,
    pub max_points: f64,
    /// It is empty until a student has started their clock.
    pub problems: Vec<AssignedProblem>,
    /// Whether `points` lacks marks that are given by hand, or are not published yet.
    #[serde(default)]
    pub unmarked: bool,
    #[serde(default)]
    pub slip_days: SlipDays,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct SlipDays {
    /// How many may be spent on this assignment.
    pub allowed: u32,
    pub spent: u32,
    /// How many you have left for the term.
    pub left: u32,
}

#[derive(Deserialize, ToSchema)]
pub struct NewSlipDays {
    #[schema(value_type = u32, minimum = 1)]
    pub days: std::num::NonZeroU32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct AssignedProblem {
    pub id: String,
    pub title: String,
    /// The caller's points so far. It is null while results are withheld.
    pub points: Option<f64>,
    pub max_points: f64,
    /// It is null if there is no limit.
    pub attempts_left: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct ClassGrades {
    /// By name, without those who have left the course.
    pub students: Vec<StudentGrade>,
}

#[derive(Serialize, ToSchema)]
pub struct StudentGrade {
    /// The account's name.
    pub name: String,
    /// After lateness and adjustments. It is null while any problem is pending or ungraded.
    pub total: Option<f64>,
    /// Whether a result that may change the total is still to come.
    pub pending: bool,
    /// Whether an item of a rubric has no mark yet.
    #[serde(default)]
    pub unmarked: bool,
    /// The same as `total`, for each problem by its id.
    pub problems: BTreeMap<String, Option<f64>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProblemSummary {
    pub id: String,
    pub title: String,
    /// "function", "design", "program", "interactive" or "crate".
    pub kind: String,
    /// How `rjudge submit` tells the solution from the other files of a folder.
    #[schema(value_type = Value)]
    pub entry_point: EntryPoint,
    /// What to write, unless it is a program.
    pub signature: Option<String>,
    /// The content hash of the published version.
    pub version: String,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    /// "easy", "medium" or "hard".
    #[schema(value_type = Option<String>)]
    pub difficulty: Option<Difficulty>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProblemStatement {
    pub id: String,
    pub title: String,
    pub signature: Option<String>,
    /// The statement, with the constraints, the examples and the limits.
    pub markdown: String,
    pub hints: Vec<String>,
}

/// The contents of each file in Base64, by its path.
pub type Files = BTreeMap<String, String>;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProblemHandout {
    pub statement: ProblemStatement,
    /// The file of the project in which the solution goes.
    pub main_file: String,
    /// The files of a Cargo project, in Base64, by their paths.
    #[schema(value_type = BTreeMap<String, String>)]
    pub project: Files,
    /// The same for a copy of the problem with only its examples. It is null if there are none, or
    /// if they need a checker, an interactor or a hidden input.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub copy: Option<Files>,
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
    /// `student`, `assistant` or `instructor`.
    #[schema(value_type = String)]
    pub role: Role,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct BrowserLogin {
    /// What the user types at `/terminal`.
    pub code: String,
    /// What the client trades for a token afterwards. It is not for showing.
    pub secret: String,
}
