//! The error that the sandbox reports.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A fault of the host or of the sandbox. It is never the fault of the command.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{0}")]
pub struct SandboxError(pub String);

pub trait Context<T> {
    /// Turns an error into the message "cannot `action`: error".
    fn context(self, action: &str) -> Result<T, SandboxError>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn context(self, action: &str) -> Result<T, SandboxError> {
        self.map_err(|error| SandboxError(format!("cannot {action}: {error}")))
    }
}
