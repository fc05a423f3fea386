//! Answers that a browser saves as a file.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use crate::web::pages::encoded;

pub const CSV: &str = "text/csv; charset=utf-8";

/// Sends `text` as a file to save.
pub fn attachment(name: &str, kind: &str, text: String) -> Response {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let disposition = format!(
        "attachment; filename={}; filename*=UTF-8''{}",
        name.replace(|letter| !is_plain(letter), "_"),
        encoded(name).replace("%2E", ".")
    );
    let headers = [
        (CONTENT_TYPE, kind.to_owned()),
        (CONTENT_DISPOSITION, disposition),
    ];
    (headers, text).into_response()
}

/// Excel reads accents rightly only after a byte order mark. A file without accents gets none, as
/// some programs would take it for part of the first heading.
pub fn spreadsheet(name: &str, text: String) -> Response {
    let mark = if text.is_ascii() { "" } else { "\u{feff}" };
    attachment(name, CSV, format!("{mark}{text}"))
}
