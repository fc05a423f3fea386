//! The pages. Templates escape everything; only what has passed the sanitiser is marked safe.

pub mod account;
pub mod catalogue;
pub mod entry;
pub mod gradebook;
pub mod people;
pub mod problems;
mod result;
pub mod submissions;

use std::ops::Range;

use askama::Template;
use axum::extract::Multipart;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::visitor::Frame;
use crate::server::error::{Context, Error, Result};
use crate::server::language::{Phrase, say};

/// The most people on one page.
const PAGE_ROWS: u32 = 100;

fn page(template: &impl Template) -> Result<Response> {
    Ok(Html(template.render().doing("render a page")?).into_response())
}

/// Escapes `text` for use as one part of a URL.
pub fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Turns an error's message into a sentence.
fn sentence(text: &str) -> String {
    let mut letters = text.trim().chars();
    let starts_with_file = text
        .split(' ')
        .next()
        .is_some_and(|word| word.contains('.'));
    let start: String = letters
        .by_ref()
        .take(usize::from(!starts_with_file))
        .flat_map(char::to_uppercase)
        .collect();
    format!(
        "{start}{}{}",
        letters.as_str(),
        if text.ends_with(['.', '?', '\n', '。', '？']) {
            ""
        } else {
            "."
        }
    )
}

/// Shows a form again, with a message that says what was wrong.
fn refused(error: Error, form: impl FnOnce(String) -> Result<Response>) -> Result<Response> {
    match error {
        Error::Host(_) | Error::NotFound(_) => Err(error),
        _ => {
            let page = form(sentence(&error.to_string()))?;
            let (mut parts, _) = error.into_response().into_parts();
            parts.headers.extend(page.headers().clone());
            Ok(Response::from_parts(parts, page.into_body()))
        }
    }
}

#[derive(Template)]
#[template(path = "server/templates/error.html")]
struct ErrorPage<'a> {
    frame: Frame,
    title: Phrase,
    message: String,
    details: &'a str,
}

pub fn error_page(
    frame: Option<Frame>,
    status: StatusCode,
    message: &str,
    details: &str,
) -> Html<String> {
    let title = match status {
        StatusCode::NOT_FOUND => say("refusal-not-found"),
        StatusCode::UNAUTHORIZED => say("refusal-logged-out"),
        StatusCode::FORBIDDEN => say("refusal-forbidden"),
        StatusCode::PAYLOAD_TOO_LARGE => say("refusal-too-large"),
        StatusCode::TOO_MANY_REQUESTS => say("refusal-too-often"),
        _ if status.is_server_error() => say("refusal-host"),
        _ => say("refusal-other"),
    };
    let page = ErrorPage {
        frame: frame.unwrap_or_default(),
        title,
        message: sentence(message),
        details,
    };
    Html(page.render().unwrap_or_default())
}

/// A link or a token that is shown once.
#[derive(Template)]
#[template(path = "server/templates/secret.html")]
struct SecretPage<'a> {
    frame: Frame,
    title: &'a str,
    advice: String,
    secret: &'a str,
    back: &'a str,
}

/// Which people to show.
#[derive(Clone, Default, Deserialize)]
pub struct Paging {
    #[serde(default)]
    find: String,
    #[serde(default)]
    page: u16,
}

impl Paging {
    /// Returns the rows to fetch. There is one more than a page holds, to tell whether another page
    /// follows.
    fn rows(&self) -> Option<Range<u32>> {
        let start = u32::from(self.page) * PAGE_ROWS;
        Some(start..start + PAGE_ROWS + 1)
    }

    /// Cuts `rows` down to a page, and gives the queries of the pages before and after it.
    fn neighbours<T>(&self, rows: &mut Vec<T>) -> [Option<String>; 2] {
        let next = self
            .page
            .checked_add(1)
            .filter(|_| rows.len() > PAGE_ROWS as usize);
        rows.truncate(PAGE_ROWS as usize);
        [self.page.checked_sub(1), next]
            .map(|page| Some(format!("find={}&page={}", encoded(&self.find), page?)))
    }
}

/// Returns the name and the contents of the file in a form.
async fn uploaded_file(mut form: Multipart) -> Result<(String, Vec<u8>)> {
    let malformed = |error| Error::Invalid(say("error-broken-upload").with("why", error).into());
    while let Some(field) = form.next_field().await.map_err(malformed)? {
        if let Some(name) = field
            .file_name()
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
        {
            return Ok((name, field.bytes().await.map_err(malformed)?.into()));
        }
    }
    Err(Error::Invalid(say("error-no-upload").into()))
}

/// "wrong answer" for `wrong-answer`, in the reader's language.
fn verdict_words(verdict: crate::problem::Verdict) -> Phrase {
    say("verdict")
        .with("verdict", verdict)
        .with("english", crate::report::human::words(verdict))
}
