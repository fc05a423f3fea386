//! Runs a whole file of `judge-tests/cases` on a host that the calling test has set up.

#[path = "../cases/case.rs"]
mod case;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::repository;
use case::{CaseFile, Runner};

/// Checks every case in the file `name`, and then panics with the names of those that failed.
pub fn check_with(name: &str, sandbox: &str, runner: Runner) {
    let file = CaseFile::read(&repository(&format!("judge-tests/cases/{name}.toml"))).unwrap();
    let mut failed = Vec::new();
    for case in &file.cases {
        eprintln!("case: {}", case.name);
        if catch_unwind(AssertUnwindSafe(|| case.check(&file, sandbox, runner))).is_err() {
            failed.push(&case.name);
        }
    }
    assert!(failed.is_empty(), "failed: {failed:#?}");
}
