//! Makes a test of each case in each TOML file in this folder. `case.rs` describes their format.
//!
//! A test is named after its file and its case, as in `limits::endless_output`.

mod case;
#[path = "../support.rs"]
mod support;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

use case::CaseFile;
use support::{Workspace, repository};

const ROUTES: [&str; 2] = ["landlock", "namespaces"];

/// Patterns for the parts of a report that depend on the host, and what replaces them.
const FILTERS: [(&str, &str); 3] = [
    (r"time (at most )?[\d.]+ m?s of", "time [time] of"),
    (r"memory (at most )?[\d.]+ \w+ of", "memory [memory] of"),
    (r"sandbox (landlock|namespaces)", "sandbox [route]"),
];

fn main() -> ExitCode {
    let mut paths: Vec<_> = repository("judge-tests/cases")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "toml"))
        .collect();
    paths.sort();
    let mut tests = Vec::new();
    for path in paths {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        match tests_in(&path, stem) {
            Ok(found) => tests.extend(found),
            Err(error) => {
                // A filter could hide a failing test, so a broken file stops the whole run.
                eprintln!("{error}");
                return ExitCode::FAILURE;
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn tests_in(path: &Path, stem: &str) -> Result<Vec<Trial>, String> {
    let file = Arc::new(CaseFile::read(path)?);
    let mut tests = Vec::new();
    let mut names = BTreeSet::new();
    for (index, case) in file.cases.iter().enumerate() {
        let name = format!("{stem}::{}", identifier(&case.name));
        if !names.insert(name.clone()) {
            return Err(format!("two cases are called {name}; rename one of them"));
        }
        for route in ROUTES.into_iter().filter(|_| file.both_routes) {
            let file = Arc::clone(&file);
            let test = Trial::test(format!("{name}::{route}"), move || {
                file.cases[index].check(&file, route, &Workspace::run);
                Ok(())
            });
            tests.push(test.with_ignored_flag(true));
        }
        let needs_programs = !file.needs.is_empty();
        let file = Arc::clone(&file);
        let test = Trial::test(name.clone(), move || {
            let case = &file.cases[index];
            case.check(&file, "auto", &Workspace::run);
            if case.snapshot {
                compare_with_snapshot(&name, &case.terminal_report(&file));
            }
            Ok(())
        });
        tests.push(test.with_ignored_flag(needs_programs));
    }
    Ok(tests)
}

/// Turns a case's name into one word, so that it needs no quotes in a shell.
fn identifier(name: &str) -> String {
    let name = name.to_lowercase().replace('\'', "");
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_")
}

fn compare_with_snapshot(test_name: &str, report: &str) {
    insta::with_settings!({
        filters => FILTERS,
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(test_name.replace("::", "-"), report);
    });
}
