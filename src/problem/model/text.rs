//! A problem's text in one or more languages, and the choice among them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// Text, or a table of translations such as `{ en = "…", zh = "…" }`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected text in quotes, or translations such as { en = \"…\", zh = \"…\" }"
)]
pub enum Text {
    Plain(String),
    Translated(BTreeMap<String, String>),
}

impl Text {
    /// The language for a locale such as `zh_CN.UTF-8`, failing that English, failing that
    /// any. It is empty for plain text.
    pub fn chosen_language(&self, locale: &str) -> &str {
        let Self::Translated(translations) = self else {
            return "";
        };
        let tag = |name: &str| {
            name.split(['.', '@'])
                .next()
                .unwrap_or("")
                .to_lowercase()
                .replace('_', "-")
        };
        let language = |name: &str| tag(name).split('-').next().unwrap_or("").to_owned();
        let best = translations.keys().min_by_key(|key| {
            (
                tag(key) != tag(locale),
                language(key) != language(locale),
                language(key) != "en",
            )
        });
        best.map_or("", String::as_str)
    }

    pub fn all(&self) -> Vec<&String> {
        match self {
            Self::Plain(text) => vec![text],
            Self::Translated(translations) => translations.values().collect(),
        }
    }

    pub fn in_language(&self, locale: &str) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Translated(translations) => translations
                .get(self.chosen_language(locale))
                .map_or("", String::as_str),
        }
    }
}
