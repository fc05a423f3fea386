//! The Cargo project that a student starts from. It is made of a problem's public parts only.

use std::path::PathBuf;

use crate::problem::{Edition, Problem};

/// The files that depend on the kind of exercise.
pub struct Starter {
    /// The path in the project of the file in which the solution goes.
    pub main_file: &'static str,
    /// Each file by its path in the project.
    pub files: Vec<(String, String)>,
}

/// `name` is how `rjudge run` finds the problem from inside the project.
pub fn cargo_project(
    problem: &Problem,
    name: &str,
    readme: String,
    starter: Starter,
) -> Vec<(PathBuf, String)> {
    let common = [
        ("Cargo.toml", manifest(problem, name)),
        ("README.md", readme),
        (".gitignore", "/target\n".to_owned()),
    ];
    let common = common.into_iter().map(|(path, text)| (path.into(), text));
    common
        .chain(
            starter
                .files
                .into_iter()
                .map(|(path, text)| (path.into(), text)),
        )
        .collect()
}

fn manifest(problem: &Problem, name: &str) -> String {
    let edition = problem.build.edition.unwrap_or(Edition::Rust2024).year();
    let crates = problem
        .build
        .crates
        .iter()
        .map(|(name, wanted)| format!("{name} = {}\n", wanted.as_toml()));
    format!(
        "[package]\nname = \"solution\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n\n\
         [package.metadata.rjudge]\nproblem = {}\n\n\
         # The judge allows the standard library and what is listed here now; it ignores additions.\n\
         [dependencies]\n{}\n\
         # This keeps the project out of any workspace around it.\n[workspace]\n",
        toml::Value::from(name),
        crates.collect::<String>()
    )
}
