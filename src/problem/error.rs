//! Mistakes in a problem, shown with their place.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::submission::Source;

/// A stretch of the problem file.
#[derive(Clone, Debug)]
pub struct Place(pub Range<usize>);

impl Place {
    pub fn line_in(&self, file: &Source) -> usize {
        file.text
            .bytes()
            .take(self.0.start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1
    }

    /// Whether the line may belong to a hidden test, which an excerpt would show to whoever reads a CI log.
    fn is_in_hidden_test(&self, text: &str) -> bool {
        let line_start = text[..self.0.start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].lines().next().unwrap_or("");
        let is_header = |line: &&str| {
            line.starts_with('[')
                && line
                    .trim_start_matches(['[', ' '])
                    .starts_with(char::is_alphabetic)
        };
        let header = text[..line_start]
            .lines()
            .map(str::trim)
            .rfind(is_header)
            .unwrap_or("");
        let starts =
            |text: &str, key: &str| text.trim_start_matches(['[', ' ', '\t']).starts_with(key);
        let is_harmless = is_header(&line) || starts(line, "files") || starts(line, "group");
        (starts(header, "tests") && !is_harmless) || (starts(line, "tests") && line.contains('='))
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{public}")]
pub struct ProblemError {
    public: String,
    /// The same with what it takes from a hidden test.
    revealing: Option<String>,
}

impl ProblemError {
    pub fn plain(message: String) -> Self {
        Self {
            public: message,
            revealing: None,
        }
    }

    /// `message` is the mistake, then after a semicolon the cure.
    pub fn at(file: &Source, place: &Place, message: &str) -> Self {
        Self::concealing(file, place, message, message)
    }

    /// Like [`Self::at`], with `vague` standing for `message` if the place is in a hidden test.
    pub fn concealing(file: &Source, place: &Place, vague: &str, message: &str) -> Self {
        let text = &file.text;
        let start = text.floor_char_boundary(place.0.start);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let place = Place(
            start
                ..text
                    .floor_char_boundary(place.0.end.min(line_end).min(start + 200))
                    .max(start),
        );
        let (title, cure) = message
            .rsplit_once("; ")
            .map_or((message, None), |(title, cure)| (title, Some(cure)));
        let snippet = Snippet::source(text)
            .path(&file.name)
            .fold(true)
            .annotation(AnnotationKind::Primary.span(place.0.clone()));
        let report = Level::ERROR
            .primary_title(title)
            .element(snippet)
            .elements(cure.map(|cure| Level::HELP.message(cure)));
        let rendered = Renderer::plain().term_width(100).render(&[report]);
        let rendered = rendered
            .strip_prefix("error: ")
            .unwrap_or(&rendered)
            .to_owned();
        if !place.is_in_hidden_test(text) {
            return Self::plain(rendered);
        }
        Self {
            public: format!("{}:{}: {vague}", file.name, place.line_in(file)),
            revealing: Some(rendered),
        }
    }

    /// Adds text on a line of its own, which only instructors see if it `is_hidden`.
    pub fn and(self, more: &str, is_hidden: bool) -> Self {
        let revealing =
            (is_hidden || self.revealing.is_some()).then(|| format!("{}\n{more}", self.revealed()));
        Self {
            public: if is_hidden {
                self.public
            } else {
                format!("{}\n{more}", self.public)
            },
            revealing,
        }
    }

    pub fn revealed(&self) -> &str {
        self.revealing.as_deref().unwrap_or(&self.public)
    }

    pub fn conceals_something(&self) -> bool {
        self.revealing.is_some()
    }
}
