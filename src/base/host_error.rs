//! The error for which neither a solution nor a problem is to blame.

use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};

/// A fault of the judge or its host, never of a solution or a problem.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{0}")]
pub struct HostError(pub String);

/// Says what was being done when an error came.
pub trait Context<T> {
    /// Turns an error into the message "cannot `action`: error".
    fn context(self, action: &str) -> Result<T, HostError>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, action: &str) -> Result<T, HostError> {
        self.map_err(|error| HostError(format!("cannot {action}: {error}")))
    }
}

/// The cure is chosen by what the system said, and there is none where that says too little.
impl From<io::Error> for HostError {
    fn from(error: io::Error) -> Self {
        let cure = match error.raw_os_error() {
            Some(libc::ENOSPC | libc::EDQUOT) => "; free some space in TMPDIR, or choose another",
            Some(libc::EMFILE | libc::ENFILE) => "; raise `ulimit -n`, or lower --jobs",
            Some(libc::ENOMEM | libc::EAGAIN) => "; lower --jobs",
            _ => "",
        };
        Self(format!("cannot use a file of the judge's: {error}{cure}"))
    }
}
