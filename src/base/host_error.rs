//! The error for which neither a solution nor a problem is to blame.

/// A fault of the judge or its host, never of a solution or a problem.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct HostError(pub String);

impl From<std::io::Error> for HostError {
    fn from(error: std::io::Error) -> Self {
        Self(format!(
            "cannot use a temporary file: {error}; check the free space in TMPDIR, and `ulimit -n`"
        ))
    }
}
