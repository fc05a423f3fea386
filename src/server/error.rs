//! Why the server did not do what it was asked.

use std::fmt::Display;
use std::time::Duration;

use super::language::Language;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unauthorized(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    TooLarge(String),
    /// The caller has made too many requests, and must wait for this long.
    #[error("{0}")]
    TooOften(String, Duration),
    /// An LMS or a provider has failed, or cannot be reached.
    #[error("{0}")]
    Outside(String),
    /// A fault of the server or its host. The text is for the log, not for visitors.
    #[error("{0}")]
    Host(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub trait Context<T> {
    /// Turns an error into a fault of the host, with the message "cannot `what`: …".
    fn doing(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn doing(self, what: impl Display) -> Result<T> {
        self.map_err(|error| Error::Host(format!("cannot {what}: {error}")))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Host(format!("cannot use the database: {error}"))
    }
}

/// Only instructors hand in problems, so the message may quote a hidden test.
impl From<rjudge_problem::ProblemError> for Error {
    fn from(error: rjudge_problem::ProblemError) -> Self {
        Self::Invalid(error.revealed().to_owned())
    }
}

impl From<rjudge_base::Mistake> for Error {
    fn from(mistake: rjudge_base::Mistake) -> Self {
        Self::Invalid(mistake.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Host(format!("cannot convert a stored record: {error}"))
    }
}

/// Runs `work` on a thread where it may block without delaying other requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let language = Language::current();
    tokio::task::spawn_blocking(move || language.during_blocking(work))
        .await
        .doing("finish a task")?
}
