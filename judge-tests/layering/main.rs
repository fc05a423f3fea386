//! Cargo keeps the crates in their order. These tests check the structure inside each crate.

mod graph;
mod parse;
mod samples;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use graph::Crate;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

const CRATES: [&str; 8] = [
    "base", "sandbox", "problem", "engine", "author", "course", "server", ".",
];

fn read(name: &str) -> Crate {
    let folder = Path::new(REPOSITORY).join("src").join(name);
    Crate::read(&|file| fs::read_to_string(folder.join(file)).ok())
}

#[track_caller]
fn assert_none(findings: BTreeSet<String>) {
    let findings = Vec::from_iter(findings);
    assert!(findings.is_empty(), "\n{}", findings.join("\n"));
}

#[test]
fn a_module_uses_only_those_above_it() {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap();
    for name in ["problem", "engine", "course"] {
        let start = format!("| `{name}::");
        let layers: Vec<&str> = page
            .lines()
            .filter_map(|row| row.strip_prefix(&start)?.split('`').next())
            .collect();
        assert!(!layers.is_empty(), "the page lists no module of {name}");
        assert_none(read(name).layer_violations(&layers));
    }
}

#[test]
fn the_files_of_a_crate_form_no_cycle() {
    for name in CRATES {
        assert_none(read(name).cycles());
    }
}
