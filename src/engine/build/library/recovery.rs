//! Takes the pieces that the compiler refuses out of a file of tests, so that the rest can compile.
//!
//! Whatever used such a piece is refused in the next round, so the compiler finds the users.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::submission::{PieceGraph, Source};

use super::refused::Refused;
use super::test_unit::{PRELUDE, STANDARD_MACROS};
use crate::build::compiler::layout::Area;
use crate::build::diagnostics::messages::{self, Diagnostics};
use crate::build::diagnostics::snippet::{Sources, Spot};

/// Whether `name` means something in any file, even if nothing defines or imports it.
pub fn is_in_prelude(name: &str) -> bool {
    PRELUDE.contains(&name) || STANDARD_MACROS.contains(&name)
}

/// An error, and the word of the tests that it points at.
#[derive(Clone)]
struct Cause {
    error: Arc<Diagnostic>,
    word: Option<String>,
}

/// The places in `area` that an error blames. Code from a macro is blamed on its outermost use.
pub fn spots_in<'a>(area: Area, error: &Diagnostic, sources: Sources<'a>) -> Vec<Spot<'a>> {
    let in_area = |span: &DiagnosticSpan| {
        let calls = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
        calls
            .filter_map(|span| sources.exactly(span))
            .filter(|spot| spot.area == area)
            .last()
    };
    let primary: Vec<Spot> = error
        .spans
        .iter()
        .filter(|span| span.is_primary)
        .filter_map(in_area)
        .collect();
    if !primary.is_empty() {
        return primary;
    }
    // An error in generic code of the solution mentions the test that made it be generated.
    let notes = error.children.iter().flat_map(|child| &child.spans);
    error
        .spans
        .iter()
        .chain(notes)
        .filter_map(in_area)
        .take(1)
        .collect()
}

/// The name at the end of a path or a method, if `spot` is one.
pub fn last_word(spot: &Spot) -> Option<String> {
    let text = &spot.source.text_of(spot.file)[spot.range.clone()];
    let word = text.rsplit("::").next()?.trim();
    let is_name = !word.is_empty()
        && word
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then(|| word.to_owned())
}

pub struct Recovery<'a> {
    source: &'a Source,
    area: Area,
    pub graph: PieceGraph,
    /// Why each piece that is out was taken out.
    causes: BTreeMap<usize, Vec<Cause>>,
}

impl<'a> Recovery<'a> {
    pub fn new(source: &'a Source, area: Area, tests: &[String]) -> Self {
        Self {
            source,
            area,
            graph: PieceGraph::of(source, tests),
            causes: BTreeMap::new(),
        }
    }

    pub fn rest(&self) -> Source {
        pieces::blanked(
            self.source,
            self.causes.keys().map(|it| &self.graph.pieces[*it]),
        )
    }

    /// Takes out the pieces that the errors lie in. Returns whether there were any.
    pub fn take_out(&mut self, found: &Diagnostics, sources: Sources) -> bool {
        let mut blamed: Vec<(usize, Vec<Cause>)> = Vec::new();
        for error in &found.errors {
            let shared = Arc::new(error.clone());
            for spot in spots_in(self.area, error, sources) {
                let position = self.graph.at(spot.file, spot.range.start);
                // Of a student's own crate, only a test may go.
                let may_go =
                    |it: &usize| self.area == Area::Tests || self.graph.pieces[*it].makes_tests();
                let Some(position) =
                    position.filter(|it| may_go(it) && !self.causes.contains_key(it))
                else {
                    continue;
                };
                // The lack of a piece that was taken out is blamed on what was wrong with that piece.
                let word = last_word(&spot);
                let is_lacking = |it: &usize| {
                    let piece = &self.graph.pieces[*it];
                    word.is_some() && piece.name == word && !piece.makes_tests()
                };
                let lacking = self.causes.iter().find(|(it, _)| is_lacking(it));
                let own = || {
                    vec![Cause {
                        error: shared.clone(),
                        word: word.clone(),
                    }]
                };
                blamed.push((
                    position,
                    lacking.map_or_else(own, |(_, causes)| causes.clone()),
                ));
            }
        }
        let made_progress = !blamed.is_empty();
        while let Some((gone, causes)) = blamed.pop() {
            if !self.causes.contains_key(&gone) {
                blamed.extend(
                    self.going_with(gone)
                        .into_iter()
                        .map(|it| (it, causes.clone())),
                );
            }
            self.causes.entry(gone).or_default().splice(..0, causes);
        }
        made_progress
    }

    /// The pieces that would still compile without `gone`, but would mean something else.
    fn going_with(&self, gone: usize) -> BTreeSet<usize> {
        let graph = &self.graph;
        let piece = &graph.pieces[gone];
        let name = piece.name.as_deref().unwrap_or_default();
        let inside =
            (gone + 1..graph.pieces.len()).take_while(|it| piece.contains(&graph.pieces[*it]));
        let mut others: BTreeSet<usize> = inside.collect();
        let is_member = graph
            .with_parents(gone)
            .any(|it| graph.pieces[it].role == PieceRole::Impl);
        if piece.role == PieceRole::TraitImpl && graph.mentions(gone, "Drop") {
            others.extend(graph.definitions(name));
        } else if matches!(
            piece.role,
            PieceRole::Import | PieceRole::Trait | PieceRole::Other
        ) && !piece.makes_tests()
            && !is_member
            && is_in_prelude(name)
        {
            let is_in_scope = |it: &usize| graph.pieces[*it].module.starts_with(&piece.module);
            others.extend(
                graph
                    .positions()
                    .filter(|it| is_in_scope(it) && graph.mentions(*it, name)),
            );
        }
        others.retain(|it| *it != gone && !self.causes.contains_key(it));
        others
    }

    /// Each piece that is out, and why.
    pub fn refused(&self, sources: Sources) -> BTreeMap<usize, Refused> {
        let refusal = |causes: &Vec<Cause>| {
            let mut errors: Vec<&Diagnostic> = causes.iter().map(|cause| &*cause.error).collect();
            errors.dedup();
            Refused {
                word: causes[0].word.clone(),
                ..messages::complaints(&errors, sources).into()
            }
        };
        self.causes
            .iter()
            .map(|(position, causes)| (*position, refusal(causes)))
            .collect()
    }
}
