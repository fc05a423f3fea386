//! The source keeps the structure that docs/architecture.md describes.

mod graph;
mod parse;
mod samples;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use graph::Crate;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn rjudge() -> Crate {
    let source = Path::new(REPOSITORY).join("src");
    Crate::read(&|file| fs::read_to_string(source.join(file)).ok())
}

#[track_caller]
fn assert_none(findings: BTreeSet<String>) {
    let findings = Vec::from_iter(findings);
    assert!(findings.is_empty(), "\n{}", findings.join("\n"));
}

#[test]
fn a_module_uses_only_those_above_it() {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap();
    let layers: Vec<&str> = page
        .lines()
        .skip_while(|line| *line != "## Modules")
        .skip(1)
        .take_while(|line| !line.starts_with("## "))
        .filter_map(|row| row.strip_prefix("| `")?.split('`').next())
        .collect();
    assert_none(rjudge().layer_violations(&layers));
}

#[test]
fn the_files_of_a_module_form_no_cycle() {
    assert_none(rjudge().cycles());
}
