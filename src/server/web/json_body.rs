//! Reads the body of a request to the API.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Parses the body as JSON whatever its content type, because `curl -d` sends the wrong one.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8], model: &str) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(body).map_err(|error| {
        Error::Invalid(format!(
            "cannot read the body: {error}; send JSON like {model}"
        ))
    })
}
