//! Gives each public batch the name and the lines that it has in a student's project. Pure.
//!
//! A report then points at a file that the student can open, and never at one of the problem's.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rjudge_problem::submission::{FileId, Source, tokens};
use rjudge_problem::{Check, Placement, RustEntry};

use crate::build::TestPlace;
use crate::exercise::rust_suite::{Listing, RustSuite};

/// Cargo must not take the tests inside the crate for tests of their own, so they go in a folder.
pub const INSIDE_FOLDER: &str = "tests/inside";

pub fn move_into_project(suite: &mut RustSuite) {
    let mut taken = BTreeSet::from(["driver".to_owned(), "lib".to_owned()]);
    for (position, batch) in suite.batches.iter_mut().enumerate() {
        let entry = &suite.entries[batch.entry];
        let Some(source) = batch.source.as_ref().filter(|_| entry.is_public) else {
            continue;
        };
        let mut stem = stem(entry, source);
        if !taken.insert(stem.clone()) {
            stem = format!("{stem}_{}", batch.entry + 1);
        }
        let folder = match &entry.check {
            Check::Tests {
                placement: Placement::Beside,
                ..
            } => "tests",
            Check::Tests { .. } => INSIDE_FOLDER,
            _ => "must-not-compile",
        };
        let before = without_ignore_marks(source);
        let after = Source {
            name: format!("{folder}/{stem}.rs"),
            ..without_gaps(&before)
        };
        let moves = Moves::between(&before, &after);
        let mut listing = Listing::clone(&batch.listing);
        listing.checks.retain_mut(|it| moves.apply(it));
        if let Some(uses) = &mut listing.uses {
            uses.retain_mut(|it| moves.apply(&mut it.place));
        }
        for test in suite.tests.iter_mut().filter(|it| it.batch == position) {
            if let Some(at) = &mut test.location
                && let Some(file) = before.files().find(|it| before.name_of(*it) == at.file)
            {
                (at.file, at.line) = (after.name_of(file), moves.line(file, at.line));
            }
            if let Check::Tests { source, .. } | Check::CompileFail { source, .. } =
                &mut suite.entries[test.entry].check
                && source.name != after.name
            {
                source.clone_from(&after);
            }
        }
        batch.listing = Arc::new(listing);
        batch.source = Some(after);
    }
}

fn stem(entry: &RustEntry, source: &Source) -> String {
    if let Some(stem) = &entry.saved_as {
        return stem.clone();
    }
    match Path::new(&source.name).file_stem() {
        _ if entry.is_doctest => "doctests".to_owned(),
        Some(stem) if source.name.ends_with(".rs") => stem.to_string_lossy().into_owned(),
        _ => "public".to_owned(),
    }
}

/// Where the code of a source has gone when only its white space has changed.
struct Moves<'a> {
    before: &'a Source,
    after: &'a Source,
    /// For each file, the old and the new offset of each byte that is not white space.
    offsets: Vec<(FileId, Vec<(usize, usize)>)>,
}

impl<'a> Moves<'a> {
    fn between(before: &'a Source, after: &'a Source) -> Self {
        let visible = |text: &'a str| {
            let letters = text.char_indices();
            letters.filter_map(|(offset, letter)| (!letter.is_whitespace()).then_some(offset))
        };
        let of_file = |file: FileId| {
            let pairs = visible(before.text_of(file)).zip(visible(after.text_of(file)));
            (file, pairs.collect())
        };
        Self {
            before,
            after,
            offsets: before.files().map(of_file).collect(),
        }
    }

    /// The first pair of offsets at or after `offset`.
    fn next(&self, file: FileId, offset: usize) -> Option<(usize, usize)> {
        let (_, pairs) = self.offsets.iter().find(|(it, _)| *it == file)?;
        let position = pairs.partition_point(|(old, _)| *old < offset);
        pairs.get(position).copied()
    }

    /// Returns `false` if the code at `place` is not in the source.
    fn apply(&self, place: &mut TestPlace) -> bool {
        let file = place.file_in(self.before);
        let pair = file.and_then(|file| self.next(file, place.offset));
        let pair = pair.filter(|(old, _)| *old == place.offset);
        pair.map(|(_, new)| place.offset = new).is_some()
    }

    fn line(&self, file: FileId, line: usize) -> usize {
        let lines = self.before.text_of(file).split_inclusive('\n');
        let start = lines.take(line.saturating_sub(1)).map(str::len).sum();
        self.next(file, start).map_or(line, |(_, new)| {
            self.after.text_of(file)[..new].matches('\n').count() + 1
        })
    }
}

/// The judge counts ignored tests, so `cargo test` must run them too. No offset changes, because
/// spaces take the place of each such line and of its line break.
fn without_ignore_marks(source: &Source) -> Source {
    let mut source = source.clone();
    for file in source.rust_files() {
        let text = source.text_mut(file);
        let literals = tokens::literal_ranges(text);
        let mut offset = 0;
        for line in text.clone().split_inclusive('\n') {
            let is_mark = line.trim().starts_with("#[ignore") && line.trim().ends_with(']');
            if is_mark && !literals.iter().any(|it| it.contains(&offset)) {
                let spaces = TAKEN_OUT.to_string().repeat(line.trim_end().len());
                text.replace_range(offset..offset + spaces.len(), &spaces);
            }
            offset += line.len();
        }
    }
    source
}

/// This kind of white space fills a line that must not even leave an empty line behind.
const TAKEN_OUT: char = '\u{c}';

/// `source` without the runs of blank lines that are left where tests were taken out.
pub fn without_gaps(source: &Source) -> Source {
    let mut tidy = source.clone();
    for file in source.rust_files() {
        let text = source.text_of(file);
        let literals = tokens::literal_ranges(text);
        let mut offset = 0;
        let mut kept = String::new();
        for line in text.split_inclusive('\n') {
            offset += line.len();
            let is_spare = kept.is_empty() || kept.ends_with("\n\n") || line.starts_with(TAKEN_OUT);
            if literals.iter().any(|it| it.contains(&(offset - 1))) {
                kept += line;
            } else if !line.trim().is_empty() || !is_spare {
                kept += line.trim_end();
                kept.push('\n');
            }
        }
        *tidy.text_mut(file) = kept.trim().to_owned() + "\n";
    }
    tidy
}
