//! The words of the students' pages, in the language of the request that is being answered.
//!
//! The words are Fluent messages in `languages/`. Outside a request the language is English.

use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

tokio::task_local! {
    static CURRENT: Language;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

static BUNDLES: LazyLock<[FluentBundle<FluentResource>; Language::ALL.len()]> =
    LazyLock::new(|| Language::ALL.map(Language::bundle));

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }

    /// The language's name for itself.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Chinese => "中文",
        }
    }

    fn catalogue(self) -> &'static str {
        match self {
            Self::English => include_str!("languages/en.ftl"),
            Self::Chinese => include_str!("languages/zh.ftl"),
        }
    }

    /// The language of a tag such as `zh-CN`, if the pages come in it.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let code = tag.trim().split(['-', '_']).next()?;
        Self::ALL
            .into_iter()
            .find(|language| language.code().eq_ignore_ascii_case(code))
    }

    pub fn current() -> Self {
        CURRENT.try_with(|language| *language).unwrap_or_default()
    }

    /// Makes this the current language during `work`.
    pub fn during<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    /// The same for work that blocks.
    pub fn during_blocking<T>(self, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self, work)
    }

    /// A test checks that each catalogue is whole, so its errors are not handled here.
    fn bundle(self) -> FluentBundle<FluentResource> {
        let resource = FluentResource::try_new(self.catalogue().to_owned());
        let mut bundle = FluentBundle::new_concurrent(Vec::from_iter(self.code().parse().ok()));
        // The marks that isolate a value would be copied along with a name or an input.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(resource.unwrap_or_else(|(readable, _)| readable));
        bundle
    }
}

/// A message with its values. It is plain text, which a template escapes like any other.
pub struct Phrase {
    key: &'static str,
    values: FluentArgs<'static>,
}

/// The message `key`. Write the key as a literal, so that a test can check that it exists.
pub fn say(key: &'static str) -> Phrase {
    Phrase {
        key,
        values: FluentArgs::new(),
    }
}

impl Phrase {
    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.values.set(name, value.to_string());
        self
    }

    /// Sets `$count`, by which a message chooses its plural form.
    pub fn count(mut self, count: impl std::borrow::Borrow<usize>) -> Self {
        self.values.set("count", *count.borrow());
        self
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bundle = &BUNDLES[Language::current() as usize];
        match bundle.get_message(self.key).and_then(|it| it.value()) {
            Some(pattern) => bundle.write_pattern(f, pattern, Some(&self.values), &mut Vec::new()),
            None => f.write_str(self.key),
        }
    }
}

impl From<Phrase> for String {
    fn from(phrase: Phrase) -> Self {
        phrase.to_string()
    }
}

fn keys(catalogue: &'static str) -> impl Iterator<Item = &'static str> {
    let parsed = fluent_syntax::parser::parse(catalogue).unwrap_or_else(|(readable, _)| readable);
    parsed.body.into_iter().filter_map(|entry| match entry {
        fluent_syntax::ast::Entry::Message(message) => Some(message.id.name),
        _ => None,
    })
}

/// The messages that scripts show, as a JSON object for each language. Their keys start with `js-`.
pub fn script_words() -> serde_json::Value {
    let words_in = |language: Language| {
        let keys = keys(language.catalogue()).filter(|key| key.starts_with("js-"));
        let words = || keys.map(|key| (key, say(key).to_string())).collect();
        let words: serde_json::Value = language.during_blocking(words);
        (language.code(), words)
    };
    Language::ALL.into_iter().map(words_in).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn keys_of(language: Language) -> BTreeSet<&'static str> {
        keys(language.catalogue()).collect()
    }

    #[test]
    fn every_catalogue_is_well_formed_and_has_the_same_keys() {
        for language in Language::ALL {
            fluent_syntax::parser::parse(language.catalogue()).unwrap();
            assert_eq!(keys_of(language), keys_of(Language::English));
            assert_eq!(keys(language.catalogue()).count(), keys_of(language).len());
        }
    }

    #[test]
    fn the_keys_in_use_are_those_of_the_catalogue() {
        let mut used = BTreeSet::new();
        for pattern in ["**/*.rs", "templates/*.html", "assets/*.js"] {
            let pattern = format!("{}/{pattern}", env!("CARGO_MANIFEST_DIR"));
            for file in glob::glob(&pattern).unwrap() {
                let text = std::fs::read_to_string(file.unwrap()).unwrap();
                let calls = text.split("say(\"").skip(1);
                used.extend(calls.map(|rest| rest.split('"').next().unwrap().to_owned()));
            }
        }
        let used: BTreeSet<&str> = used.iter().map(String::as_str).collect();
        let known = keys_of(Language::English);
        assert_eq!(Vec::from_iter(used.symmetric_difference(&known)), [&""; 0]);
    }

    #[test]
    fn a_phrase_follows_the_current_language() {
        let phrase = || say("error-name-taken").with("name", "{ li }").to_string();
        assert_eq!(phrase(), "the name `{ li }` is taken; choose another");
        assert!(
            Language::Chinese
                .during_blocking(phrase)
                .contains("`{ li }` 已被使用")
        );
    }
}
