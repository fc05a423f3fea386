//! Mistakes in a problem, shown with their place.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use rjudge_base::HostError;

use super::place::Place;
use crate::submission::Source;

const MAX_MARKED_BYTES: usize = 200;

/// Why there is no verdict. Neither kind says anything of the solution.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Host(#[from] HostError),
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Host(error.into())
    }
}

/// Displaying it shows only what a student may see.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{public}")]
pub struct ProblemError {
    public: String,
    /// The message for instructors, where that says more.
    revealing: Option<String>,
    /// The offset in the file, and the message without the quoted line.
    unquoted: Option<Box<(usize, String)>>,
}

impl ProblemError {
    pub fn plain(message: String) -> Self {
        Self {
            public: message,
            revealing: None,
            unquoted: None,
        }
    }

    /// Quotes the line at `place` to every reader, so it is not for a problem file: use
    /// [`Problem::error_at`](super::Problem::error_at) there. `message` is the mistake, then a
    /// semicolon and the cure.
    pub fn at(file: &Source, place: &Place, message: &str) -> Self {
        let text = &file.text;
        let start = text.floor_char_boundary(place.0.start);
        let end = place
            .0
            .end
            .min(place.first_line(text).end)
            .min(start + MAX_MARKED_BYTES);
        let marked = start..text.floor_char_boundary(end).max(start);
        let (title, cure) = match message.rsplit_once("; ") {
            Some((title, cure)) => (title, Some(cure)),
            None => (message, None),
        };
        let snippet = Snippet::source(text)
            .path(&file.name)
            .fold(true)
            .annotation(AnnotationKind::Primary.span(marked));
        let report = Level::ERROR
            .no_name()
            .primary_title(title)
            .element(snippet)
            .elements(cure.map(|cure| Level::HELP.message(cure)));
        Self {
            unquoted: Some((start, message.to_owned()).into()),
            ..Self::plain(Renderer::plain().term_width(100).render(&[report]))
        }
    }

    /// The offset of the mistake and what is wrong there, for a file that a form has written.
    pub fn unquoted(&self) -> Option<(usize, &str)> {
        self.unquoted
            .as_deref()
            .map(|(offset, message)| (*offset, message.as_str()))
    }

    /// Keeps the message so far for instructors, and gives everyone else `public`.
    pub(crate) fn concealed_by(self, public: String) -> Self {
        Self {
            public,
            revealing: Some(self.public),
            unquoted: None,
        }
    }

    /// Adds text on a line of its own. Only instructors see it if it `is_hidden`.
    pub fn and(self, more: &str, is_hidden: bool) -> Self {
        let revealing =
            (is_hidden || self.revealing.is_some()).then(|| format!("{}\n{more}", self.revealed()));
        let public = if is_hidden {
            self.public
        } else {
            format!("{}\n{more}", self.public)
        };
        Self {
            public,
            revealing,
            unquoted: None,
        }
    }

    pub fn revealed(&self) -> &str {
        self.revealing.as_deref().unwrap_or(&self.public)
    }

    pub fn conceals_something(&self) -> bool {
        self.revealing.is_some()
    }
}
