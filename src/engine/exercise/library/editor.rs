//! What an editor shows of a crate problem beside the student's own files. Pure.

use std::path::Path;

use rjudge_problem::submission::{FileId, Source};
use rjudge_problem::{Check, Problem};
use serde::Serialize;

use super::project_files::without_gaps;
use crate::exercise::rust_suite::RustSuite;

/// A file of public tests, or the driver.
#[derive(Serialize)]
pub struct PublicFile {
    pub name: String,
    /// Its name in a report. Code that is written in the problem file is cited by that file.
    pub cited_as: String,
    pub text: String,
    /// The number by which a report cites each line. There are gaps where tests were taken out.
    pub lines: Vec<usize>,
    pub must_not_compile: bool,
}

/// The name of the crate's root in an editor.
pub fn root_file(problem: &Problem) -> &'static str {
    match &problem.starter {
        Some(starter) if Path::new(&starter.name).ends_with("main.rs") => "src/main.rs",
        _ => "src/lib.rs",
    }
}

/// The number in `whole` of each line of `tidy`, which lacks only blank lines and spaces.
fn line_numbers(whole: &str, tidy: &str) -> Vec<usize> {
    let mut numbered = whole.lines().zip(1..);
    let number_of = |line: &str| {
        let found = numbered.find(|(other, _)| other.trim_end() == line.trim_end());
        found.map(|(_, number)| number)
    };
    tidy.lines().map_while(number_of).collect()
}

/// The files of `source`. `stem` names its main file if that has no name of its own.
fn files_of(source: &Source, stem: &str, must_not_compile: bool) -> Vec<PublicFile> {
    let tidy = without_gaps(source);
    let describe = |file: FileId| {
        let own_name = Path::new(&source.name).file_name().unwrap_or_default();
        let name = match source.path_of(file) {
            Some(path) => path.to_owned(),
            None if source.name.ends_with(".rs") => own_name.to_string_lossy().into_owned(),
            None => format!("{stem}.rs"),
        };
        PublicFile {
            name: format!("tests/{name}"),
            cited_as: source.name_of(file),
            text: tidy.text_of(file).trim_end().to_owned(),
            lines: line_numbers(source.text_of(file), tidy.text_of(file)),
            must_not_compile,
        }
    };
    source.rust_files().map(describe).collect()
}

/// The code comes from the public batches of `suite`, which hold no hidden test.
pub fn public_files(problem: &Problem, suite: &RustSuite) -> Vec<PublicFile> {
    let Some(kind) = problem.kind.as_crate() else {
        return Vec::new();
    };
    let mut tests = Vec::new();
    for batch in &suite.batches {
        let entry = &suite.entries[batch.entry];
        if let Some(source) = batch.source.as_ref().filter(|_| entry.is_public) {
            let must_not_compile = matches!(entry.check, Check::CompileFail { .. });
            let stem = format!("example_{}", batch.entry + 1);
            tests.extend(files_of(source, &stem, must_not_compile));
        }
    }
    let drivers = kind.driver.iter();
    tests.extend(drivers.flat_map(|driver| files_of(&driver.source, "driver", false)));
    let mut files: Vec<PublicFile> = Vec::new();
    for file in tests {
        // Two files of tests may share a module.
        if !files
            .iter()
            .any(|it| it.name == file.name && it.text == file.text)
        {
            files.push(file);
        }
    }
    files
}
