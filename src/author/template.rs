//! The working, commented problems that an author starts from.

use std::path::PathBuf;

use rjudge_engine::report::json;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::spec::Spec;

const SCHEMA_FILE: &str = "problem.schema.json";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Kind {
    /// A function of typed arguments
    Function,
    /// A program from stdin to stdout, with subtasks
    #[value(alias = "stdin")]
    Program,
    /// A function with more than one right answer
    Checker,
    /// A program that talks with the judge
    Interactive,
    /// A struct that is driven by calls
    Design,
    /// A library crate that is judged by `#[test]` functions
    Crate,
}

/// The files that the problem file of the crate template names.
const CRATE_FILES: [(&str, &str); 6] = [
    ("starter.rs", include_str!("templates/crate/starter.rs")),
    ("reference.rs", include_str!("templates/crate/reference.rs")),
    ("driver.rs", include_str!("templates/crate/driver.rs")),
    (
        "tests/public.rs",
        include_str!("templates/crate/tests/public.rs"),
    ),
    (
        "tests/hidden.rs",
        include_str!("templates/crate/tests/hidden.rs"),
    ),
    (
        "solutions/one-too-many.rs",
        include_str!("templates/crate/solutions/one-too-many.rs"),
    ),
];

pub fn schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Spec>();
    schemars::transform::transform_subschemas(
        &mut schemars::transform::RecursiveTransform(without_null),
        &mut schema,
    );
    json::render(&schema)
}

/// TOML has no null, so an editor should not offer it.
fn without_null(schema: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(types)) = schema.get_mut("type") {
        types.retain(|ty| ty != "null");
    }
    if let Some(serde_json::Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

/// The problem file comes first.
pub fn files(kind: Kind) -> Vec<(PathBuf, String)> {
    let text = match kind {
        Kind::Function => include_str!("templates/function.toml"),
        Kind::Program => include_str!("templates/program.toml"),
        Kind::Checker => include_str!("templates/checker.toml"),
        Kind::Interactive => include_str!("templates/interactive.toml"),
        Kind::Design => include_str!("templates/design.toml"),
        Kind::Crate => include_str!("templates/crate/problem.toml"),
    };
    let mut files = vec![
        (
            PROBLEM_FILE.into(),
            format!("#:schema ./{SCHEMA_FILE}\n{text}"),
        ),
        (SCHEMA_FILE.into(), schema()),
    ];
    if matches!(kind, Kind::Crate) {
        files.extend(CRATE_FILES.map(|(path, text)| (path.into(), text.to_owned())));
    }
    files
}
