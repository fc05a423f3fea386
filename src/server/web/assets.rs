//! The styles and scripts, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use super::headers::header;
use crate::language::script_words;

static ASSETS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// This script is made from the catalogues.
const WORDS_FILE: &str = "words.js";
static WORDS: LazyLock<String> = LazyLock::new(|| {
    format!(
        "const words = {};\nexport const say = (key) => words[document.documentElement.lang][key];\n",
        script_words()
    )
});

/// The `ETag` of every asset. It changes whenever one of them does.
static TAG: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = blake3::Hasher::new();
    hasher.update(WORDS.as_bytes());
    for file in ASSETS.files() {
        hasher.update(blake3::hash(file.contents()).as_bytes());
    }
    format!("\"{}\"", &hasher.finalize().to_hex()[..16])
});

pub async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let contents = match ASSETS.get_file(&name) {
        Some(file) => file.contents(),
        None if name == WORDS_FILE => WORDS.as_bytes(),
        None => return StatusCode::NOT_FOUND.into_response(),
    };
    let caching = [(ETAG, TAG.as_str()), (CACHE_CONTROL, "no-cache")];
    // A proxy that compresses marks the tag as weak.
    if header(&headers, IF_NONE_MATCH).is_some_and(|tags| tags.contains(&*TAG)) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    (caching, [(CONTENT_TYPE, kind)], contents).into_response()
}
