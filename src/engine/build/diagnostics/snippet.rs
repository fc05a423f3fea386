//! Finds the compiler's spans in the authors' files, and draws a diagnostic with its lines.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use rjudge_base::{Location, shorten};
use rjudge_problem::submission::{FileId, Source};

use crate::build::compiler::layout::{Area, FileNames};

const MAX_DRAWING_CHARS: usize = 6000;

/// The sources that a reader may see. A span anywhere else is left out of every drawing.
#[derive(Clone, Copy)]
pub struct Sources<'a>(pub &'a [(Area, &'a Source)]);

/// A stretch of one file.
pub struct Spot<'a> {
    pub area: Area,
    pub source: &'a Source,
    pub file: FileId,
    pub range: Range<usize>,
}

impl Spot<'_> {
    pub fn location(&self) -> Location {
        Location::at(
            &self.source.name_of(self.file),
            self.source.text_of(self.file),
            self.range.start,
        )
    }
}

impl<'a> Sources<'a> {
    pub fn names(self) -> FileNames {
        FileNames::of(self.0.iter().copied())
    }

    /// Where `span` itself is. Text that the judge appended to a file is in no source.
    pub fn exactly(self, span: &DiagnosticSpan) -> Option<Spot<'a>> {
        self.0.iter().find_map(|&(area, source)| {
            let file = area.file_at(source, &span.file_name)?;
            let text = source.text_of(file);
            let [start, end] = [span.byte_start, span.byte_end].map(|offset| offset as usize);
            let range = text.floor_char_boundary(start)..text.floor_char_boundary(end);
            (start <= text.len()).then_some(Spot {
                area,
                source,
                file,
                range,
            })
        })
    }

    /// Where `span` is. Code from another crate's macro counts as being where the macro is used.
    fn spot(self, span: &DiagnosticSpan) -> Option<Spot<'a>> {
        let mut calls =
            std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
        calls.find_map(|span| self.exactly(span))
    }

    pub fn primary(self, diagnostic: &Diagnostic) -> Option<Spot<'a>> {
        diagnostic
            .spans
            .iter()
            .filter(|span| span.is_primary)
            .find_map(|span| self.spot(span))
    }

    pub fn draw(self, error: &Diagnostic) -> String {
        let mut title = Level::ERROR.primary_title(error.message.as_str());
        if let Some(code) = error
            .code
            .as_ref()
            .filter(|code| code.code.starts_with('E'))
        {
            title = title.id(code.code.as_str());
        }
        let mut first = self.annotated(Group::with_title(title), error);
        let mut others = Vec::new();
        for child in error
            .children
            .iter()
            .filter(|child| !is_out_of_reach(&child.message))
        {
            let level = if child.level == DiagnosticLevel::Help {
                Level::HELP
            } else {
                Level::NOTE
            };
            if child.spans.is_empty() {
                first = first.element(level.message(child.message.as_str()));
            } else if child.spans.iter().all(|span| self.is_worth_showing(span)) {
                others.push(self.annotated(
                    Group::with_title(level.secondary_title(child.message.as_str())),
                    child,
                ));
            }
        }
        others.insert(0, first);
        let drawing = Renderer::plain().term_width(110).render(&others);
        self.names().relabel(&shorten(&drawing, MAX_DRAWING_CHARS))
    }

    /// A student cannot change a test or a driver, so a suggestion to do that would only mislead.
    fn is_worth_showing(self, span: &DiagnosticSpan) -> bool {
        self.spot(span)
            .is_some_and(|spot| spot.area == Area::Solution || span.suggested_replacement.is_none())
    }

    fn annotated<'b>(self, mut group: Group<'b>, diagnostic: &'b Diagnostic) -> Group<'b>
    where
        'a: 'b,
    {
        let spots = diagnostic
            .spans
            .iter()
            .filter_map(|span| Some((span, self.spot(span)?)));
        let mut spots: Vec<(&DiagnosticSpan, Spot)> = spots.collect();
        spots.sort_by_key(|(span, spot)| {
            (
                spot.area as u8,
                spot.file,
                spot.range.start,
                !span.is_primary,
            )
        });
        for in_one_file in spots.chunk_by(|(_, a), (_, b)| (a.area, a.file) == (b.area, b.file)) {
            let Spot { source, file, .. } = in_one_file[0].1;
            let text = source.text_of(file);
            let name = source.name_of(file);
            if in_one_file
                .iter()
                .all(|(span, _)| span.suggested_replacement.is_some())
            {
                let mut patches: Vec<&(&DiagnosticSpan, Spot)> = in_one_file.iter().collect();
                // Suggestions that overlap are alternatives, so the first one is enough.
                patches.dedup_by(|(_, later), (_, earlier)| {
                    later.range.start < earlier.range.end || later.range == earlier.range
                });
                let patches = patches.into_iter().map(|(span, spot)| {
                    Patch::new(
                        spot.range.clone(),
                        span.suggested_replacement.as_deref().unwrap_or(""),
                    )
                });
                group = group.element(Snippet::source(text).path(name).fold(true).patches(patches));
            } else {
                let marks = in_one_file.iter().map(|(span, spot)| {
                    let kind = if span.is_primary {
                        AnnotationKind::Primary
                    } else {
                        AnnotationKind::Context
                    };
                    kind.span(spot.range.clone()).label(span.label.as_deref())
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
}

/// Whether the compiler's advice cannot be followed here, or points into the glue.
fn is_out_of_reach(message: &str) -> bool {
    let signs = [
        "cargo add",
        "Cargo.toml",
        "__glue",
        "--verbose",
        "has been written to",
        "-Z macro-backtrace",
    ];
    signs.iter().any(|words| message.contains(words))
}
