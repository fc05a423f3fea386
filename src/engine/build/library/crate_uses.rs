//! Asks the compiler which names in the tests mean items of the crate under test.
//!
//! The whole crate is marked as deprecated. The compiler then reports each use of one of its items,
//! with the exact place, whatever import, macro or trait led to that item. A warning that is forced
//! on the command line cannot be switched off by any attribute.

use std::ops::Range;

use cargo_metadata::diagnostic::Diagnostic;
use rjudge_problem::submission::{FileId, Source};
use serde::{Deserialize, Serialize};

use crate::build::compiler::layout::Area;
use crate::build::compiler::unit::Unit;
use crate::build::diagnostics::messages::{Diagnostics, code};
use crate::build::diagnostics::snippet::Sources;

pub const REPORT_FLAG: &str = "--force-warn=deprecated";
const NOTE: &str = "marked by the judge";

/// A place in a file of tests. It stays valid when other files are taken out of the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestPlace {
    /// The file's path from the main file, which itself has none.
    pub path: Option<String>,
    pub offset: usize,
}

/// A name in the tests that means an item of the crate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrateUse {
    pub place: TestPlace,
    /// The name as the test has it.
    pub word: String,
    /// The item's path, such as `stack::Stack::len`.
    pub item: String,
}

impl TestPlace {
    pub fn of(source: &Source, file: FileId, offset: usize) -> Self {
        let path = source.path_of(file).map(str::to_owned);
        Self { path, offset }
    }

    pub fn file_in(&self, source: &Source) -> Option<FileId> {
        (self.path.as_ref()).map_or(Some(FileId::Main), |path| source.file_at(path))
    }
}

impl CrateUse {
    /// The type, trait or module that the item belongs to, without its type parameters.
    pub fn owner(&self) -> Option<&str> {
        let (owner, _) = self.item.rsplit_once("::")?;
        owner.split("::<").next()?.rsplit("::").next()
    }
}

/// Marks every item of the crate that `unit` compiles.
pub fn mark(unit: &mut Unit) {
    unit.is_unstable = true;
    unit.flags.extend([
        "-Zallow-features=".to_owned(),
        format!("-Zcrate-attr=deprecated(note={NOTE:?})"),
        REPORT_FLAG.to_owned(),
    ]);
}

/// The crate's own code gets warnings from the mark only where it has a `#[deprecated]` of its own.
pub fn without_marks(mut diagnostics: Diagnostics) -> Diagnostics {
    diagnostics
        .warnings
        .retain(|it| !it.message.ends_with(NOTE));
    diagnostics
}

/// The place and the text that `warning` points at, if that is in the tests.
pub fn pointed_at<'a>(
    warning: &Diagnostic,
    sources: Sources<'a>,
) -> impl Iterator<Item = (TestPlace, &'a str)> {
    let spans = warning.spans.iter().filter(|span| span.is_primary);
    let spots = spans.filter_map(move |span| sources.exactly(span));
    spots.filter(|spot| spot.area == Area::Tests).map(|spot| {
        let Range { start, end } = spot.range;
        let text = &spot.source.text_of(spot.file)[start..end];
        (TestPlace::of(spot.source, spot.file, start), text)
    })
}

pub fn uses(diagnostics: &Diagnostics, sources: Sources) -> Vec<CrateUse> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let of_warning = |warning: &Diagnostic| {
        let item = warning.message.split('`').nth(1)?;
        let (mut place, text) = pointed_at(warning, sources).next()?;
        // The span is a path that ends in the name, or a field's name with its value.
        let path = text
            .split(|it: char| !is_name(it) && !":#".contains(it))
            .next()?;
        let is_path = path.len() == text.len() && !path.ends_with(':');
        let word = if is_path {
            path.rsplit(':').next()?
        } else {
            path.split(':').next()?
        };
        place.offset += if is_path { path.len() - word.len() } else { 0 };
        Some(CrateUse {
            place,
            word: word.trim_start_matches("r#").to_owned(),
            item: item.to_owned(),
        })
    };
    let reports = diagnostics.warnings.iter();
    let reports = reports.filter(|it| code(it) == Some("deprecated"));
    // The generated `main` names every test, and a glob's path is no use of an item.
    let is_written =
        |it: &CrateUse| !["", "fn", "async", "pub", "crate", "super"].contains(&&*it.word);
    reports.filter_map(of_warning).filter(is_written).collect()
}
