//! Takes the tests that a problem cannot keep out of their files, and names each of them.

use std::collections::BTreeSet;

use glob::Pattern;
use rjudge_engine::build::CompileError;
use rjudge_problem::submission::Source;
use rjudge_problem::submission::pieces::{self, Piece, PieceRole};

use super::test_file::{Hiding, TestFile};
use super::unit_tests::cut;

/// The patterns of `--only` and `--except`.
#[derive(Clone, Copy)]
pub struct Choosing<'a> {
    pub only: &'a [Pattern],
    pub except: &'a [Pattern],
}

impl<'a> Choosing<'a> {
    pub fn patterns(self) -> impl Iterator<Item = &'a Pattern> {
        self.only.iter().chain(self.except)
    }

    pub fn keeps(self, file: &TestFile, test: &str) -> bool {
        let matches = |patterns: &[Pattern]| file.is_asked_for(test, Hiding(patterns));
        (self.only.is_empty() || matches(self.only)) && !matches(self.except)
    }
}

/// Tests that the solution does not pass.
#[derive(Clone, Default)]
pub struct Failures {
    /// The name of a file's code, and the path of a test in it. With no path, the whole file fails.
    tests: BTreeSet<(String, Option<String>)>,
    /// Why the first of them fails.
    pub first_reason: Option<String>,
}

fn key(file: &TestFile, test: Option<&str>) -> (String, Option<String>) {
    let name = file.source.as_ref().map_or(&file.origin, |it| &it.name);
    (name.clone(), test.map(str::to_owned))
}

impl Failures {
    /// Adds `tests`, or the whole file if there are none. Returns whether anything is new.
    pub fn add(&mut self, file: &TestFile, tests: &[String], why: &str) -> bool {
        let count = self.count();
        self.first_reason.get_or_insert_with(|| why.to_owned());
        self.tests
            .extend(tests.iter().map(|it| key(file, Some(it))));
        self.tests.extend(tests.is_empty().then(|| key(file, None)));
        self.count() > count
    }

    pub fn count(&self) -> usize {
        self.tests.len()
    }

    pub fn has(&self, file: &TestFile, test: Option<&str>) -> bool {
        self.tests.contains(&key(file, test))
    }
}

pub fn written_tests(source: &Source) -> Vec<(String, Piece)> {
    let pieces = pieces::pieces(source, &[]).into_iter();
    let tests = pieces.filter(|it| it.role == PieceRole::Test);
    tests.filter_map(|it| Some((it.path()?, it))).collect()
}

/// The written tests that the compiler's errors lie in.
pub fn blamed_by(source: &Source, error: &CompileError) -> Vec<String> {
    let is_blamed = |piece: &Piece| {
        let text = source.text_of(piece.file);
        let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
        let lines = line_at(piece.code_start)..=line_at(piece.range.end);
        let mut places = error.complaints.iter().flat_map(|it| &it.location);
        places.any(|at| at.file.ends_with(&source.name_of(piece.file)) && lines.contains(&at.line))
    };
    let tests = written_tests(source).into_iter();
    let blamed = tests.filter(|(_, piece)| is_blamed(piece));
    blamed.map(|(path, _)| path).collect()
}

/// Cuts the written tests that are not `wanted` from `file`, and returns their paths.
pub fn cut_tests(file: &mut TestFile, wanted: impl Fn(&TestFile, &str) -> bool) -> Vec<String> {
    let mut tests = file.source.as_ref().map(written_tests).unwrap_or_default();
    tests.retain(|(path, _)| file.is_divisible() && !wanted(file, path));
    if let Some(source) = &mut file.source {
        for id in source.rust_files() {
            let here = tests.iter().filter(|(_, piece)| piece.file == id);
            let ranges = here.map(|(_, piece)| piece.range.clone()).collect();
            *source.text_mut(id) = cut(source.text_of(id), ranges);
        }
    }
    tests.into_iter().map(|(path, _)| path).collect()
}

/// Whether a test of `given` checks nothing, while its namesake in `solved` does.
pub fn has_emptied_test(given: &Source, solved: &Source) -> bool {
    let has_any = |source: &Source, piece: &Piece, words: &[&str]| {
        let code = super::unit_tests::plain_code(&source.text_of(piece.file)[piece.range.clone()]);
        words.iter().any(|word| code.contains(word))
    };
    let solved_tests = written_tests(solved);
    written_tests(given).iter().any(|(path, piece)| {
        let mut namesakes = solved_tests.iter().filter(|(other, _)| other == path);
        !has_any(given, piece, &["assert", "should_panic", "todo!"])
            && namesakes.any(|(_, other)| has_any(solved, other, &["assert"]))
    })
}
