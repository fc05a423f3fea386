//! The pages. Templates escape everything; only what has passed the sanitiser is marked safe.

pub mod account;
pub mod assignment;
pub mod drafts;
mod editor_files;
pub mod formatting;
pub mod history;
pub mod home;
mod listing;
pub mod login;
mod marks;
pub mod materials;
mod overview;
mod plot;
mod practice;
pub mod problems;
mod result;
pub mod scoreboard;
pub mod sign_in;
pub mod standing;
pub mod submissions;
pub mod teach;
pub mod upload;
mod wording;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rjudge_problem::catalogue::simplified;
use rjudge_problem::{Problem, Text};

use super::visitor::Frame;
use crate::error::{Context, Error, Result};
use crate::language::{Phrase, say};

/// The longest comment, reason or announcement.
const MAX_TEXT_CHARS: usize = 4000;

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
    let first_word = text.split(' ').next().unwrap_or_default();
    let mut sentence = String::new();
    // The name of a file keeps its letter case.
    if !first_word.contains('.')
        && let Some(first) = letters.next()
    {
        sentence.extend(first.to_uppercase());
    }
    sentence.push_str(letters.as_str());
    if !text.ends_with(['.', '?', '\n', '。', '？']) {
        sentence.push_str(&say("full-stop").to_string());
    }
    sentence
}

/// Shows a form again, with a message that says what was wrong.
fn refused(error: Error, form: impl FnOnce(String) -> Result<Response>) -> Result<Response> {
    let again = form(complaint(&error));
    refused_with(error, again)
}

/// What a form says about `error`.
fn complaint(error: &Error) -> String {
    sentence(&error.to_string())
}

/// Answers with the page `again` and the status of `error`, if correcting the form can cure that.
fn refused_with(error: Error, again: Result<Response>) -> Result<Response> {
    if matches!(error, Error::Host(_) | Error::NotFound(_)) {
        return Err(error);
    }
    let page = again?;
    let (mut parts, _) = error.into_response().into_parts();
    parts.headers.extend(page.headers().clone());
    Ok(Response::from_parts(parts, page.into_body()))
}

/// Cuts `rows` down to `most`, and returns whether there were more.
fn cut_to_page<T>(rows: &mut Vec<T>, most: u32) -> bool {
    let has_more = rows.len() > most as usize;
    rows.truncate(most as usize);
    has_more
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    frame: Frame,
    title: Phrase,
    text: String,
    details: &'a str,
    /// The page of this site that the user came from.
    back: Option<String>,
}

pub fn error_page(
    frame: Option<Frame>,
    status: StatusCode,
    message: &str,
    details: &str,
    back: Option<String>,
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
        text: sentence(message),
        back,
        details,
    };
    Html(page.render().unwrap_or_default())
}

/// A link or a token that is shown once.
#[derive(Template)]
#[template(path = "secret.html")]
struct SecretPage<'a> {
    frame: Frame,
    title: &'a str,
    advice: String,
    secret: &'a str,
    back: &'a str,
}

/// Writes, for example, "3 attempts", for the pages of the staff.
fn count_of(count: &u32, noun: &str) -> String {
    rjudge_base::counted(*count as usize, noun)
}

/// Whether `words` are part of a problem's id, an alias, a tag, or its title in any language.
fn is_problem_named(problem: &Problem, words: &str) -> bool {
    let about = &problem.about;
    let titles: Vec<&str> = match &about.title {
        Text::Translated(titles) => titles.values().map(String::as_str).collect(),
        title => vec![title.in_language("")],
    };
    let aliases = about.aliases.iter().chain(&about.tags).map(String::as_str);
    let mut names = titles.into_iter().chain(aliases).chain([problem.id()]);
    let wanted = simplified(words);
    names.any(|name| simplified(name).contains(&wanted))
}
