//! Builds up the code of public batches from what their tests need, so that a student who reads it
//! learns nothing of a hidden test. Pure.

use std::collections::BTreeSet;

use rjudge_problem::Check;
use rjudge_problem::submission::pieces::PieceRole;
use rjudge_problem::submission::{FileId, PieceGraph, Source, gathered_from};
use serde::{Deserialize, Serialize};

use crate::build::TestPlace;
use crate::exercise::rust_suite::{Batch, CHECKS, RustSuite};

/// A piece, by the hash of its file's text and its offset. Two files of tests may share a module,
/// and a student's project has only one copy of it.
pub type PieceId = ([u8; 32], usize);

/// What building the public batches with the reference has shown.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trimming {
    /// The pieces that only seemed to be needed, because another name has the same spelling.
    pub unused: BTreeSet<PieceId>,
    /// Whether a macro's call defines something that the tests need, although it does not look so.
    pub keeps_macro_calls: bool,
}

/// The whole code of a public batch, if some of it may belong to hidden tests.
pub struct MixedCode<'a> {
    pub batch: usize,
    source: &'a Source,
    graph: PieceGraph,
    ids: Vec<PieceId>,
    /// The files that tests outside the public batches may use.
    mixed_files: BTreeSet<FileId>,
}

impl<'a> MixedCode<'a> {
    pub fn in_suite(suite: &'a RustSuite) -> Vec<Self> {
        let hidden = suite
            .entries
            .iter()
            .filter(|it| !it.is_public)
            .filter_map(|it| it.check.source());
        let hidden_texts: BTreeSet<&str> = hidden
            .flat_map(|it| it.files().map(|file| it.text_of(file)))
            .collect();
        let of_batch = |(position, batch): (usize, &Batch)| {
            // Code that must not compile is one test as a whole, whatever `#[test]` items it has.
            let entry = Some(&suite.entries[batch.entry])
                .filter(|it| it.is_public && !matches!(it.check, Check::CompileFail { .. }))?;
            let source = entry
                .check
                .source()
                .filter(|_| !batch.listing.tests.is_empty() || !batch.listing.checks.is_empty())?;
            let all: Vec<String> = batch
                .listing
                .tests
                .iter()
                .map(|it| it.path.clone())
                .collect();
            let is_split = all.iter().any(|it| batch.tests.binary_search(it).is_err());
            let is_mixed = |file: &FileId| is_split || hidden_texts.contains(source.text_of(*file));
            let mixed_files: BTreeSet<FileId> = source.rust_files().filter(is_mixed).collect();
            if mixed_files.is_empty() {
                return None;
            }
            let graph = PieceGraph::of(source, &all);
            let hashes: Vec<_> = source
                .files()
                .map(|it| (it, blake3::hash(source.text_of(it).as_bytes())))
                .collect();
            let ids = graph.pieces.iter().flat_map(|piece| {
                let hash = hashes.iter().find(|(file, _)| *file == piece.file);
                hash.map(|(_, hash)| (*hash.as_bytes(), piece.code_start))
            });
            Some(Self {
                batch: position,
                source,
                ids: ids.collect(),
                graph,
                mixed_files,
            })
        };
        suite
            .batches
            .iter()
            .enumerate()
            .filter_map(of_batch)
            .collect()
    }

    pub fn ids(&self) -> &[PieceId] {
        &self.ids
    }

    fn piece_at(&self, place: &TestPlace) -> Option<usize> {
        self.graph.at(place.file_in(self.source)?, place.offset)
    }

    /// The piece of a mixed file at `place`, unless it is a test.
    pub fn helper_at(&self, place: &TestPlace) -> Option<PieceId> {
        let position = self.piece_at(place)?;
        let piece = &self.graph.pieces[position];
        (self.mixed_files.contains(&piece.file)
            && piece.tests.is_empty()
            && piece.role != PieceRole::MacroCall)
            .then(|| self.ids[position])
    }

    fn needed(
        &self,
        batch: &Batch,
        trimming: &Trimming,
        needed_elsewhere: &BTreeSet<PieceId>,
    ) -> Vec<bool> {
        let graph = &self.graph;
        let is_wanted = |test: &String| batch.tests.binary_search(test).is_ok();
        let placed: BTreeSet<&String> = graph
            .pieces
            .iter()
            .filter(|it| it.makes_tests())
            .flat_map(|it| &it.tests)
            .collect();
        // A macro may make a test whose name is written nowhere.
        let keeps_calls = trimming.keeps_macro_calls
            || batch
                .tests
                .iter()
                .any(|it| it != CHECKS && !placed.contains(it));
        let is_root = |position: &usize| {
            let piece = &graph.pieces[*position];
            if piece.makes_tests() {
                return piece.tests.iter().any(is_wanted);
            }
            !self.mixed_files.contains(&piece.file)
                || needed_elsewhere.contains(&self.ids[*position])
                || (keeps_calls && piece.role == PieceRole::MacroCall)
        };
        let checks = batch
            .listing
            .checks
            .iter()
            .filter(|_| is_wanted(&CHECKS.to_owned()));
        let roots = graph
            .positions()
            .filter(is_root)
            .chain(checks.filter_map(|it| self.piece_at(it)));
        graph.needed_by(roots, &|position| {
            trimming.unused.contains(&self.ids[position])
        })
    }
}

/// The new code of each public batch that needs some, with the batch's position.
pub fn built_up(suite: &RustSuite, trimming: &Trimming) -> Vec<(usize, Source)> {
    let mixed = MixedCode::in_suite(suite);
    let needed = |code: &MixedCode, elsewhere: &BTreeSet<PieceId>| {
        code.needed(&suite.batches[code.batch], trimming, elsewhere)
    };
    let mut by_any = BTreeSet::new();
    for code in &mixed {
        let ids = code.ids.iter().zip(needed(code, &BTreeSet::new()));
        by_any.extend(ids.filter(|(_, is_needed)| *is_needed).map(|(id, _)| *id));
    }
    let build_up = |code: &MixedCode| {
        let kept = needed(code, &by_any);
        let mut source = code.source.clone();
        for file in &code.mixed_files {
            *source.text_mut(*file) = code.graph.built_up(code.source, *file, &kept);
        }
        (code.batch, gathered_from(&source, &[&source]))
    };
    mixed.iter().map(build_up).collect()
}
