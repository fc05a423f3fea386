//! One problem in a folder that refers to nothing outside itself.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::bundle::{Bundle, Contents};
use crate::exercise::{RustSuite, public_tests};
use crate::problem::catalogue::PROBLEM_FILE;
use crate::problem::{Check, Placement};
use crate::problem::{Fault, Helper, Problem, ProblemError, TestData, WrittenTest};
use crate::report::human;
use crate::submission::{Source, tidy_path};
use crate::suite::Case;

/// What a student's copy keeps. A key that is not listed stays with the instructor, even one added later.
const PUBLIC_KEYS: &[&str] = &[
    "crate",
    "starter",
    "fixtures",
    "arguments",
    "format",
    "title",
    "aliases",
    "tags",
    "difficulty",
    "signature",
    "inputs",
    "layout",
    "types",
    "cases",
    "statement",
    "constraints",
    "limits",
    "build",
    "rules",
    "compare",
    "interactor",
];
const PUBLIC_EXAMPLE_KEYS: &[&str] = &[
    "arguments",
    "fixtures",
    "note",
    "compare",
    "args",
    "hide-input",
];

/// Puts Rust code into the table that names its file, so that no `.rs` file could pass for a solution.
/// Code of several files goes into the folder `name`.
fn add_code(bundle: &mut Bundle, name: &str, code: &mut Value, source: &Source) {
    let Value::Table(code) = code else { return };
    code.remove("file");
    code.remove("source");
    if source.modules.is_empty() {
        code.insert("source".into(), source.text.trim_start_matches('\n').into());
        return;
    }
    let climbs = source
        .modules
        .iter()
        .map(|(path, _)| path.matches("../").count())
        .max()
        .unwrap_or(0);
    let main = Path::new(name).join("_/".repeat(climbs)).join("lib.rs");
    for file in source.files() {
        let path = source
            .path_of(file)
            .map_or(main.clone(), |path| tidy_path(&main.with_file_name(path)));
        bundle.add(&path.to_string_lossy(), source.text_of(file).to_owned());
    }
    code.insert("file".into(), main.to_string_lossy().as_ref().into());
}

/// Takes along the checker and the interactor, without which not even an example can be judged.
fn with_helpers(problem: &Problem, table: &mut Table) -> Bundle {
    let mut bundle = Bundle::default();
    let mut copy =
        |name: &str, code: Option<&mut Value>, helper: Option<&Helper>| match (code, helper) {
            (Some(code), Some(Helper::Rust(source))) => add_code(&mut bundle, name, code, source),
            (Some(code), Some(Helper::Foreign { files, .. })) => {
                code["file"] = name.into();
                files.iter().for_each(|(path, bytes)| {
                    bundle.add(&format!("{name}/{}", path.display()), bytes.clone())
                });
            }
            _ => {}
        };
    copy(
        "checker",
        table
            .get_mut("compare")
            .and_then(|compare| compare.get_mut("checker")),
        problem.checker.as_ref(),
    );
    copy(
        "interactor",
        table.get_mut("interactor"),
        problem.kind.interactor(),
    );
    bundle
}

/// The statement, then the groups: a copy cannot declare them, as it has none of their tests.
fn describe_groups(problem: &Problem, statement: &mut Value) {
    match statement {
        Value::Table(translations) => translations
            .iter_mut()
            .for_each(|(_, text)| describe_groups(problem, text)),
        Value::String(text) => {
            *text = format!("{}\n\n", text.trim_end());
            for group in &problem.groups {
                let narrower = group
                    .domain
                    .iter()
                    .flat_map(|domain| domain.describe())
                    .map(|line| format!(", `{line}`"));
                let points = human::points(group.points);
                let most = human::points(problem.max_score());
                let _ = writeln!(
                    text,
                    "* **{}**: {points}/{most}{}",
                    group.name,
                    narrower.collect::<String>()
                );
            }
        }
        _ => {}
    }
}

/// The statement and the examples, each with its answer.
pub fn public_copy(problem: &Problem, cases: &[Case], suite: &RustSuite) -> Result<Bundle, Fault> {
    let codec = problem.codec();
    let mut table = table_of(&problem.file)?;
    let entries = table
        .remove("examples")
        .and_then(|it| it.try_into::<Vec<Table>>().ok())
        .unwrap_or_default();
    let is_data = |entry: &&Table| entry.contains_key("input") || entry.contains_key("files");
    let entry_of_each = by_entry(problem)
        .zip(entries.iter().filter(is_data))
        .flat_map(|(tests, entry)| tests.iter().map(move |it| (it, entry)));
    table.retain(|key, _| PUBLIC_KEYS.contains(&key));
    let mut bundle = with_helpers(problem, &mut table);
    table
        .get_mut("statement")
        .filter(|_| problem.has_groups())
        .into_iter()
        .for_each(|it| describe_groups(problem, it));
    add_starting_material(problem, &mut table, &mut bundle);
    let mut examples = rust_examples(problem, suite, &mut bundle);
    // The examples are the first cases, in their order.
    for ((test, entry), case) in entry_of_each
        .zip(cases)
        .filter(|((test, _), _)| test.is_public)
    {
        let name = format!("examples/{}", examples.len() + 1);
        // The statement may discuss the answer that it states, where several are right.
        let stored = match &test.data {
            TestData::Inline {
                output: Some(stated),
                ..
            } => stated.clone(),
            _ => case.expected.bytes()?,
        };
        let (input, answer) = match codec.signature() {
            None => (case.input.bytes()?, stored),
            Some(_) => {
                let answer = case
                    .answer(problem, &stored.into())?
                    .map(|answer| format!("{answer}\n"));
                (
                    format!("{}\n", codec.show_input(&case.values(problem)?)).into(),
                    answer.unwrap_or_default().into(),
                )
            }
        };
        bundle.add(&format!("{name}.in"), input);
        match &test.data {
            TestData::Files {
                output: Some(stated),
                ..
            } => bundle.add(&format!("{name}.ans"), file(problem, stated)),
            _ if answer.is_empty() && !problem.kind.has_answers() => {}
            _ => bundle.add(&format!("{name}.ans"), answer),
        }
        if let Some(shown) = &test.shown_output {
            bundle.add(&format!("{name}.out"), file(problem, shown));
        }
        examples.push(example_entry(&name, entry));
    }
    if examples.is_empty()
        && !problem
            .kind
            .rust_entries()
            .iter()
            .any(|entry| entry.is_public)
    {
        let message = format!(
            "{} has no examples, so a student's copy would have no tests; add [[examples]]",
            problem.file.name
        );
        return Err(ProblemError::plain(message).into());
    }
    // Without this an interactor would be given tests drawn from the constraints, the same as the hidden ones.
    table.insert("generate".into(), Value::Array(Vec::new()));
    table.insert("examples-only".into(), true.into());
    table.insert("examples".into(), examples.into());
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
}

/// Takes along the starter, the driver, the pictures, the fixtures of public tests and the helper
/// crates.
fn add_starting_material(problem: &Problem, table: &mut Table, bundle: &mut Bundle) {
    if let (Some(code), Some(starter)) = (table.get_mut("starter"), &problem.starter) {
        add_code(bundle, "starter", code, starter);
    }
    let driver = problem
        .kind
        .as_crate()
        .and_then(|exercise| exercise.driver.as_ref());
    if let (Some(code), Some(driver)) = (
        table.get_mut("crate").and_then(|it| it.get_mut("driver")),
        driver,
    ) {
        add_code(bundle, "driver", code, &driver.source);
    }
    let mut files: BTreeMap<PathBuf, &[u8]> = problem
        .public_fixtures()
        .map(|file| (file.path.clone(), &*file.bytes))
        .collect();
    let pictures = || problem.about.pictures.iter().filter(|it| it.is_public);
    files.extend(pictures().map(|it| (PathBuf::from(&it.path), &*it.bytes)));
    let listed: Vec<&str> = pictures().map(|it| it.path.as_str()).collect();
    if !listed.is_empty() {
        table.insert("pictures".into(), listed.into());
    }
    for (key, crates) in [
        ("crates", &problem.build.crates),
        ("dev-crates", &problem.build.dev_crates),
    ] {
        for (name, dependency) in crates
            .iter()
            .filter(|(_, dependency)| dependency.version().is_none())
        {
            table["build"][key][name] = dependency.as_toml();
            files.extend(dependency.files());
        }
    }
    files
        .into_iter()
        .for_each(|(path, bytes)| bundle.add(&path.to_string_lossy(), bytes));
}

/// The entries of the public Rust tests. They name their tests, as a copy has no reference.
fn rust_examples(problem: &Problem, suite: &RustSuite, bundle: &mut Bundle) -> Vec<Table> {
    let public = problem
        .kind
        .as_crate()
        .map(|exercise| public_tests(exercise, suite))
        .unwrap_or_default();
    let mut entries = Vec::new();
    for tests in public {
        let mut entry = Table::new();
        if let Some(source) = &tests.source {
            let mut code = Value::Table(Table::new());
            add_code(
                bundle,
                &format!("examples/rust-{}", tests.position + 1),
                &mut code,
                source,
            );
            entry.insert("rust".into(), code);
        }
        if let Some((_, Placement::Inside(module))) = tests.entry.check.code() {
            entry.insert(
                "inside".into(),
                if module.is_empty() {
                    true.into()
                } else {
                    module.join("::").into()
                },
            );
        }
        match &tests.entry.check {
            Check::Tests { .. } => None,
            Check::OwnTests { .. } => entry.insert("own-tests".into(), true.into()),
            Check::CompileFail { code, .. } => entry.insert(
                "compile-fail".into(),
                code.clone().map_or(true.into(), Value::from),
            ),
            Check::Runs => entry.insert("runs".into(), true.into()),
            // A crate problem with no entry has just this test.
            Check::Compiles => continue,
        };
        if !matches!(tests.entry.check, Check::Runs) {
            entry.insert("names".into(), tests.names.into());
        }
        let surroundings = &tests.entry.surroundings;
        let fixtures: Vec<String> = surroundings
            .fixtures
            .iter()
            .map(|file| file.path.display().to_string())
            .collect();
        let lists = [
            ("fixtures", fixtures),
            ("arguments", surroundings.arguments.clone()),
        ];
        entry.extend(
            lists
                .into_iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(key, list)| (key.to_owned(), list.into())),
        );
        entries.push(entry);
    }
    entries
}

fn example_entry(name: &str, written: &Table) -> Table {
    let kept = written
        .clone()
        .into_iter()
        .filter(|(key, _)| PUBLIC_EXAMPLE_KEYS.contains(&key.as_str()));
    [("files".to_owned(), format!("{name}.in").into())]
        .into_iter()
        .chain(kept)
        .collect()
}

/// The tests of each `[[examples]]` and then each `[[tests]]`. Those of one entry share its place in the file.
fn by_entry(problem: &Problem) -> impl Iterator<Item = &[WrittenTest]> {
    problem.written.chunk_by(|a, b| a.place.0 == b.place.0)
}

fn file(problem: &Problem, path: &Path) -> Contents {
    Contents::File(problem.folder.clone(), path.to_owned())
}

/// All that judging needs, hidden tests included.
pub fn full_copy(problem: &Problem) -> Result<Bundle, ProblemError> {
    let owned = &problem.owned_files;
    let text = owned.with_relocated_paths(&problem.file.text);
    let mut table = table_of(&Source::new(&problem.file.name, text))?;
    table.retain(|key, _| !["solutions", "editorial"].contains(&key));
    let relocated = owned.relocated();
    let files: BTreeMap<PathBuf, &Path> = owned
        .for_judging()
        .map(|path| (relocated(path), path))
        .collect();
    let mut bundle = Bundle::default();
    for (place, path) in files {
        bundle.add(&place.to_string_lossy(), file(problem, path));
    }
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
}

pub fn table_of(file: &Source) -> Result<toml::Table, ProblemError> {
    // The parser's own message may quote a hidden test.
    file.text.parse().map_err(|_| {
        ProblemError::plain(format!(
            "{} cannot be copied, as it is not plain TOML",
            file.name
        ))
    })
}
