//! The error for a file or folder that the instructor gave and that cannot be used.

/// The text names the file and the cure.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);
