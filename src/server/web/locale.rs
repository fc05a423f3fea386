//! Which language a request asks for: by `?lang=`, by an earlier choice, or by the browser.

use std::time::Duration;

use axum::extract::Query;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::{HeaderValue, request};
use serde::Deserialize;

use super::headers::{cookie_in, header, site_cookie};
use crate::language::Language;

const COOKIE_NAME: &str = "rjudge-language";
/// Browsers keep no cookie for longer.
const COOKIE_LIFETIME: Duration = Duration::from_secs(400 * 24 * 60 * 60);
/// The API is read by programs, and the pages for staff are not translated.
const ENGLISH_PATHS: [&str; 2] = ["/api/", "/teach/"];

#[derive(Clone, Default)]
pub struct Locale {
    /// The language of the site's own words.
    pub language: Language,
    /// The tag by which a problem's texts are chosen. A problem may come in any language.
    pub tag: String,
    /// Whether this page comes in other languages.
    pub has_choice: bool,
    /// The language that this request chooses, which is to be remembered.
    chosen: Option<Language>,
}

#[derive(Deserialize)]
struct Choice {
    lang: String,
}

impl Locale {
    pub fn of(request: &request::Parts) -> Self {
        let asked = Query::<Choice>::try_from_uri(&request.uri)
            .ok()
            .map(|choice| choice.0.lang);
        let remembered = cookie_in(&request.headers, COOKIE_NAME);
        // Browsers list the languages in the order of preference.
        let accepted = header(&request.headers, ACCEPT_LANGUAGE)
            .unwrap_or_default()
            .split(',')
            .filter_map(|item| item.split(';').next());
        let wishes: Vec<&str> = asked
            .iter()
            .chain(&remembered)
            .map(String::as_str)
            .chain(accepted)
            .collect();
        let path = request.uri.path();
        let has_choice = !ENGLISH_PATHS.iter().any(|start| path.starts_with(start));
        let wished = wishes.iter().find_map(|tag| Language::of_tag(tag));
        Self {
            language: wished.filter(|_| has_choice).unwrap_or_default(),
            tag: wishes.first().unwrap_or(&"").trim().to_owned(),
            has_choice,
            chosen: asked
                .as_deref()
                .and_then(Language::of_tag)
                .filter(|_| has_choice),
        }
    }

    /// The cookie that remembers this request's choice, if it made one.
    pub fn cookie(&self, is_https: bool) -> Option<HeaderValue> {
        let cookie = site_cookie(COOKIE_NAME, self.chosen?.code(), COOKIE_LIFETIME, is_https);
        HeaderValue::from_str(&cookie).ok()
    }
}
