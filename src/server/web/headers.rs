//! Reads a request's headers and cookies.

use axum::http::HeaderMap;
use axum::http::header::{AsHeaderName, COOKIE};
use cookie::Cookie;

pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The value of the cookie `name`, unless it is empty.
pub fn cookie_in(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers
        .get_all(COOKIE)
        .iter()
        .map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    let found = cookies.find(|it| it.name() == name && !it.value().is_empty());
    found.map(|it| it.value().to_owned())
}
