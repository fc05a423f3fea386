//! The compiler's errors, shown against the author's own files and never against the glue.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use serde::Deserialize;

use super::project::file_of;
use super::{MAIN_FILE, SOURCE_FOLDER, relabel};
use crate::base::shorten;
use crate::problem::BuildSettings;
use crate::submission::Source;

const MAX_SHOWN: usize = 5;
const MAX_CHARS_EACH: usize = 6000;

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: usize,
    byte_end: usize,
    is_primary: bool,
    label: Option<String>,
    suggested_replacement: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

/// One of the source's files, and a stretch of it.
type Spot = (Option<usize>, Range<usize>);

impl Span {
    /// Where this is in the author's text. Code from a macro counts as being where the macro is used.
    fn spot(&self, source: &Source) -> Option<Spot> {
        let own = self
            .file_name
            .strip_prefix(SOURCE_FOLDER)
            .and_then(|path| match path {
                MAIN_FILE => Some(None),
                _ => source
                    .modules
                    .iter()
                    .position(|(known, _)| known == path.trim_start_matches("./"))
                    .map(Some),
            });
        let Some(file) = own else {
            return self.expansion.as_ref()?.span.spot(source);
        };
        let text = file_of(source, file).1;
        (self.byte_start <= text.len()).then(|| {
            (
                file,
                text.floor_char_boundary(self.byte_start)..text.floor_char_boundary(self.byte_end),
            )
        })
    }
}

pub struct Errors(Vec<Diagnostic>);

impl Errors {
    pub fn parse(stderr: &str) -> Self {
        let all = stderr
            .lines()
            .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
        Self(
            all.filter(|it| {
                it.level.starts_with("error") && !it.message.starts_with("aborting due to")
            })
            .collect(),
        )
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether the compiler got as far as blaming some code. If not, the host may be at fault.
    pub fn blame_code(&self) -> bool {
        self.0
            .iter()
            .any(|error| !error.spans.is_empty() || error.code.is_some())
    }

    pub fn mention(&self, words: &str) -> bool {
        self.0.iter().any(|error| {
            error
                .children
                .iter()
                .chain([error])
                .any(|part| part.message.contains(words))
        })
    }

    /// The messages alone, without the linker's long command line.
    pub fn summary(&self) -> String {
        let parts = self
            .0
            .iter()
            .flat_map(|error| std::iter::once(error).chain(&error.children));
        let telling = parts.filter(|part| {
            !part.message.contains("\"-Wl,") && !part.message.contains("arguments are omitted")
        });
        shorten(
            &telling
                .map(|part| part.message.trim())
                .collect::<Vec<_>>()
                .join("\n"),
            MAX_CHARS_EACH,
        )
    }

    /// `mismatch` stands for all errors that lie in the glue.
    pub fn render(&self, source: &Source, settings: &BuildSettings, mismatch: &str) -> String {
        if !self.blame_code() {
            return format!("error: {}", relabel(&self.summary(), source));
        }
        let is_own = |error: &&Diagnostic| {
            let has_no_main = error.code.as_ref().is_some_and(|code| code.code == "E0601");
            !has_no_main
                && error
                    .spans
                    .iter()
                    .any(|span| span.is_primary && span.spot(source).is_some())
        };
        let own: Vec<&Diagnostic> = self.0.iter().filter(is_own).collect();
        let mut parts: Vec<String> = own
            .iter()
            .take(MAX_SHOWN)
            .map(|error| render(error, source))
            .collect();
        if own.len() > MAX_SHOWN {
            parts.push(format!("… and {} more errors", own.len() - MAX_SHOWN));
        }
        // After a syntax error the compiler may lose the function, though it is there.
        if own.is_empty()
            || (own.len() < self.0.len() && own.iter().all(|error| error.code.is_some()))
        {
            parts.push(mismatch.trim_end().to_owned());
        }
        let lacks_a_crate = [
            "unlinked crate",
            "missing crate",
            "missing a crate",
            "can't find crate",
            "cargo add",
        ];
        if lacks_a_crate.iter().any(|words| self.mention(words)) {
            let allowed: Vec<String> = settings
                .crates
                .iter()
                .map(|(name, it)| format!("{name} {}", it.version))
                .collect();
            parts.push(if allowed.is_empty() {
                "This problem allows no crates, only the standard library.".to_owned()
            } else {
                format!(
                    "This problem allows the standard library and these crates: {}.",
                    allowed.join(", ")
                )
            });
        }
        if own
            .iter()
            .any(|error| error.message.starts_with("couldn't read"))
        {
            parts.push("Only the solution and its `mod` files reach the compiler.".to_owned());
        }
        parts.join("\n\n")
    }
}

fn render(error: &Diagnostic, source: &Source) -> String {
    let mut title = Level::ERROR.primary_title(error.message.as_str());
    if let Some(Code { code }) = error
        .code
        .as_ref()
        .filter(|code| code.code.starts_with('E'))
    {
        title = title.id(code.as_str());
    }
    let mut groups = vec![annotated(Group::with_title(title), error, source)];
    for child in error
        .children
        .iter()
        .filter(|child| !is_out_of_reach(&child.message))
    {
        let level = if child.level == "help" {
            Level::HELP
        } else {
            Level::NOTE
        };
        if child.spans.is_empty() {
            let first = groups.remove(0);
            groups.insert(0, first.element(level.message(child.message.as_str())));
        } else if child.spans.iter().all(|span| span.spot(source).is_some()) {
            groups.push(annotated(
                Group::with_title(level.secondary_title(child.message.as_str())),
                child,
                source,
            ));
        }
    }
    relabel(
        &shorten(
            &Renderer::plain().term_width(110).render(&groups),
            MAX_CHARS_EACH,
        ),
        source,
    )
}

/// Advice that cannot be followed here, or that points into the glue.
fn is_out_of_reach(message: &str) -> bool {
    [
        "cargo add",
        "Cargo.toml",
        "__glue",
        "__provided",
        "--verbose",
        "has been written to",
        "-Z macro-backtrace",
    ]
    .iter()
    .any(|words| message.contains(words))
}

fn annotated<'a>(
    mut group: Group<'a>,
    diagnostic: &'a Diagnostic,
    source: &'a Source,
) -> Group<'a> {
    let mut spots: Vec<(&Span, Spot)> = diagnostic
        .spans
        .iter()
        .filter_map(|span| Some((span, span.spot(source)?)))
        .collect();
    spots.sort_by_key(|(span, (file, range))| (*file, range.start, !span.is_primary));
    for in_one_file in spots.chunk_by(|a, b| a.1.0 == b.1.0) {
        let (name, text) = file_of(source, in_one_file[0].1.0);
        if in_one_file
            .iter()
            .all(|(span, _)| span.suggested_replacement.is_some())
        {
            let mut patches: Vec<&(&Span, Spot)> = in_one_file.iter().collect();
            // Suggestions that overlap are alternatives; the first will do.
            patches.dedup_by(|later, earlier| {
                later.1.1.start < earlier.1.1.end || later.1.1 == earlier.1.1
            });
            let patches = patches.into_iter().map(|(span, (_, range))| {
                Patch::new(
                    range.clone(),
                    span.suggested_replacement.as_deref().unwrap_or(""),
                )
            });
            group = group.element(Snippet::source(text).path(name).fold(true).patches(patches));
        } else {
            let marks = in_one_file.iter().map(|(span, (_, range))| {
                let kind = if span.is_primary {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                kind.span(range.clone()).label(span.label.as_deref())
            });
            group = group.element(
                Snippet::source(text)
                    .path(name)
                    .fold(true)
                    .annotations(marks),
            );
        }
    }
    group
}
