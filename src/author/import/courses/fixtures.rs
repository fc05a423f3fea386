//! Finds the files that tests read, and keeps those of hidden tests from students.

use std::collections::BTreeSet;

use rjudge_problem::submission::PieceGraph;
use rjudge_problem::submission::pieces::PieceRole;

use super::layout::Layout;
use super::original::Original;
use super::requirements::{Vocabulary, data_files};
use super::test_file::{Hiding, TestFile};
use super::tree::stem_of;

/// A fixture keeps its path, so it cannot have one that the problem uses for itself.
const RESERVED: [&str; 5] = [
    "problem.toml",
    "doctests/",
    "starter/",
    "solution/",
    "helpers/",
];

pub struct Fixtures<'a> {
    /// The files that the code could read. There are none if it names no way to read one.
    candidates: Vec<&'a str>,
    hiding: Hiding<'a>,
    /// What the hidden tests of every file name.
    secret: Vec<&'a str>,
}

/// The words of `file`, without the tests `left_out` and all that only they need.
fn vocabulary(file: &TestFile, left_out: &[&str]) -> Vocabulary {
    let Some(source) = file.source.as_ref().filter(|_| !left_out.is_empty()) else {
        return Vocabulary::of(&file.source);
    };
    let graph = PieceGraph::of(source, &file.tests);
    let is_root = |position: &usize| {
        let piece = &graph.pieces[*position];
        let is_kept = |test: &String| !left_out.contains(&test.as_str());
        (piece.makes_tests() && piece.tests.iter().any(is_kept))
            || (piece.role == PieceRole::MacroCall && piece.tests.is_empty())
    };
    let needed = graph.needed_by(graph.positions().filter(is_root), &|_| false);
    let mut reduced = source.clone();
    for id in source.rust_files() {
        *reduced.text_mut(id) = graph.built_up(source, id, &needed);
    }
    Vocabulary::of([&reduced])
}

impl<'a> Fixtures<'a> {
    pub fn of(original: &'a Original, layout: &Layout, hiding: Hiding<'a>) -> Self {
        let all_code = layout.vocabulary();
        let is_possible = |place: &&str| {
            all_code.uses_files() && !RESERVED.iter().any(|start| place.starts_with(start))
        };
        let candidates = data_files(&original.solution.tree).filter(is_possible);
        let candidates: Vec<&str> = candidates.collect();
        // Reading the words of each test is slow, and most exercises have no file to give out.
        let files = if candidates.is_empty() {
            &[]
        } else {
            &layout.files[..]
        };
        let mut secret = candidates.clone();
        secret.retain(|place| !original.starter.tree.has(place));
        let of_public_tests = |file: &TestFile| vocabulary(file, &file.divided(hiding).1);
        let known = Vec::from_iter(files.iter().map(of_public_tests));
        for file in files {
            let (public, hidden) = file.divided(hiding);
            if !hidden.is_empty() {
                let words = vocabulary(file, &public);
                let is_named = |place: &&&str| {
                    let public = Vec::from_iter(known.iter().flat_map(|it| it.named_parts(place)));
                    words.names_file(place)
                        || words.named_parts(place).any(|it| !public.contains(&it))
                };
                secret.extend(candidates.iter().filter(is_named));
            }
        }
        Self {
            candidates,
            hiding,
            secret,
        }
    }

    /// The files that `words` name. Students get them, so a folder does not bring the hidden ones.
    pub fn public(&self, words: &Vocabulary) -> Vec<&'a str> {
        let is_secret = |place: &str| self.secret.contains(&place) || self.hiding.hides_file(place);
        let is_named = |place: &&str| {
            words.names_file(place) || words.names_folder_of(place) && !is_secret(place)
        };
        self.candidates.iter().copied().filter(is_named).collect()
    }

    pub fn of_public_tests(&self, file: &TestFile) -> Vec<&'a str> {
        self.public(&vocabulary(file, &file.divided(self.hiding).1))
    }

    /// The files that students get only for their folder, although hidden tests read there too.
    pub fn in_doubt(&self, files: &[TestFile]) -> Vec<&'a str> {
        if self.candidates.is_empty() {
            return Vec::new();
        }
        let (mut given, mut named) = (BTreeSet::new(), BTreeSet::new());
        let mut read_in_secret = BTreeSet::new();
        for file in files {
            let (public, hidden) = file.divided(self.hiding);
            let words = vocabulary(file, &hidden);
            for place in self.public(&words) {
                given.insert(place);
                if words.names_file(place)
                    || words.named_parts(place).any(|it| it == stem_of(place))
                {
                    named.insert(place);
                }
            }
            if !hidden.is_empty() {
                let words = vocabulary(file, &public);
                let readable = self.candidates.iter().copied();
                read_in_secret.extend(readable.filter(|it| words.names_folder_of(it)));
            }
        }
        Vec::from_iter(&(&given - &named) & &read_in_secret)
    }

    pub fn of_all_tests(&self, file: &TestFile) -> Vec<&'a str> {
        let words = vocabulary(file, &[]);
        let is_named = |place: &&str| words.names_file(place) || words.names_folder_of(place);
        self.candidates.iter().copied().filter(is_named).collect()
    }
}
