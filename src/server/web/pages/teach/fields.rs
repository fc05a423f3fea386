//! Reads what staff type into forms.

use axum::extract::Multipart;
use rjudge_course::grading::{Points, read_number};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::jobs::job::{is_unprintable, normalised};
use crate::language::say;
use crate::web::pages::MAX_TEXT_CHARS;

/// The fields of a form in their order. A name may come several times.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(move |(own, _)| own == name);
        named.map(|(_, value)| value.trim())
    }

    /// A missing field is empty, as is a box that is not ticked.
    pub fn get(&self, name: &str) -> &str {
        let found = self.0.iter().find(|(own, _)| own == name);
        found.map_or("", |(_, value)| value.trim())
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.retain(|(own, _)| own != name);
        self.0.push((name.to_owned(), value.to_string()));
    }
}

/// Checks a comment, a reason or an announcement, which messages call `what`. It may be empty.
pub fn prose(what: &str, text: &str) -> Result<String> {
    let text = normalised(text);
    if text.chars().count() > MAX_TEXT_CHARS {
        return Err(Error::TooLarge(format!(
            "{what} may have {MAX_TEXT_CHARS} characters; shorten it"
        )));
    }
    Ok(text.trim().replace(
        |letter| is_unprintable(letter) && !"\n\t".contains(letter),
        " ",
    ))
}

/// Reads a number as `rjudge grade` does. An empty field gives `None`.
pub fn number(what: &str, text: &str) -> Result<Option<Points>> {
    read_number(text).map_err(|why| Error::Invalid(format!("{what}: {why}")))
}

pub struct Upload {
    pub name: String,
    pub contents: Vec<u8>,
    pub fields: Fields,
}

impl Upload {
    /// Reads a form that has one file.
    pub async fn read(mut form: Multipart) -> Result<Self> {
        let malformed =
            |error| Error::Invalid(say("error-broken-upload").with("why", error).into());
        let mut file = None;
        let mut fields = Fields::default();
        while let Some(field) = form.next_field().await.map_err(malformed)? {
            match field.file_name().filter(|name| !name.is_empty()) {
                Some(name) => {
                    file = Some((name.to_owned(), field.bytes().await.map_err(malformed)?))
                }
                None => {
                    let name = field.name().unwrap_or_default().to_owned();
                    fields
                        .0
                        .push((name, field.text().await.map_err(malformed)?));
                }
            }
        }
        let (name, contents) = file.ok_or(Error::Invalid(say("error-no-upload").into()))?;
        Ok(Self {
            name,
            contents: contents.into(),
            fields,
        })
    }
}
