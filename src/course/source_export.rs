//! The layout in which the counted sources are exported for Dolos, JPlag and MOSS.
//!
//! All three take a folder with one file for each submission, so a solution's files are joined.

use std::fs;
use std::path::Path;

use rjudge_engine::report::terminal::inert_line;
use rjudge_problem::submission::Source;

pub const FOLDER: &str = "sources";
const STARTER_ENDING: &str = ".starter.rs";

/// The starter lies beside its problem's folder, so that no tool takes it for a submission.
pub fn starter_path(problem: &str) -> String {
    format!("{FOLDER}/{problem}{STARTER_ENDING}")
}

pub fn source_path(problem: &str, student: &str) -> String {
    format!("{FOLDER}/{problem}/{student}.rs")
}

/// Whether `folder` is such an export.
pub fn is_at(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .ends_with(STARTER_ENDING)
    })
}

/// The main file comes first and unchanged, so that its lines keep their numbers.
pub fn text(source: &Source) -> String {
    let mut text = source.text.clone();
    for file in source.rust_files().skip(1) {
        let name = inert_line(&source.name_of(file));
        text += &format!("\n// The file {name}\n{}", source.text_of(file));
    }
    text
}
