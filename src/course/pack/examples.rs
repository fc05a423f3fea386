//! The examples in a student's copy of a problem.

use std::path::Path;

use rjudge_engine::exercise::{RustSuite, public_tests};
use rjudge_engine::suite::Case;
use rjudge_problem::{Check, Fault, Placement, Problem, TestData, WrittenTest};
use toml::{Table, Value};

use super::bundle::{Bundle, Contents};
use super::tables::add_code;

/// An example's entry keeps only these of its keys.
const PUBLIC_KEYS: &[&str] = &[
    "arguments",
    "fixtures",
    "note",
    "compare",
    "args",
    "hide-input",
];

/// Adds the examples' files to `bundle`, and returns the copy's `[[examples]]`. `written` are those
/// of the problem itself.
pub fn add(
    problem: &Problem,
    written: &[Table],
    cases: &[Case],
    suite: &RustSuite,
    bundle: &mut Bundle,
) -> Result<Vec<Table>, Fault> {
    let mut examples = add_rust_tests(suite, bundle);
    // The tests of one entry share its place in the file.
    let by_entry = problem.written.chunk_by(|a, b| a.place.0 == b.place.0);
    let is_data = |entry: &&Table| entry.contains_key("input") || entry.contains_key("files");
    let with_entries = by_entry
        .zip(written.iter().filter(is_data))
        .flat_map(|(tests, entry)| tests.iter().map(move |test| (test, entry)));
    // The examples are the first cases, in their order.
    for ((test, entry), case) in with_entries.zip(cases) {
        if test.is_public {
            let name = format!("examples/{}", examples.len() + 1);
            add_case(problem, test, case, &name, bundle)?;
            examples.push(case_entry(&name, entry));
        }
    }
    Ok(examples)
}

/// Adds an example's input and answer, as `name` with an ending for each.
fn add_case(
    problem: &Problem,
    test: &WrittenTest,
    case: &Case,
    name: &str,
    bundle: &mut Bundle,
) -> Result<(), Fault> {
    let codec = problem.codec();
    // The statement may discuss the answer that it states, where several are right.
    let stored = match &test.data {
        TestData::Inline {
            output: Some(stated),
            ..
        } => stated.clone(),
        _ => case.expected.bytes()?,
    };
    let (input, answer) = if codec.signature().is_some() {
        let answer = case.answer(problem, &stored.into())?;
        let answer = answer.map(|answer| format!("{answer}\n"));
        let input = format!("{}\n", codec.show_input(&case.values(problem)?));
        (input.into_bytes(), answer.unwrap_or_default().into_bytes())
    } else {
        (case.input.bytes()?, stored)
    };
    bundle.add(&format!("{name}.in"), input);
    match &test.data {
        TestData::Files {
            output: Some(stated),
            ..
        } => bundle.add(&format!("{name}.ans"), Contents::of(problem, stated)),
        _ if answer.is_empty() && !problem.kind.has_answers() => {}
        _ => bundle.add(&format!("{name}.ans"), answer),
    }
    if let Some(shown) = &test.shown_output {
        bundle.add(&format!("{name}.out"), Contents::of(problem, shown));
    }
    Ok(())
}

fn case_entry(name: &str, written: &Table) -> Table {
    let mut entry = Table::new();
    entry.insert("files".into(), format!("{name}.in").into());
    for (key, value) in written {
        if PUBLIC_KEYS.contains(&key.as_str()) {
            entry.insert(key.clone(), value.clone());
        }
    }
    entry
}

/// Returns the entries of the public Rust tests. They name their tests, as a copy has no reference.
fn add_rust_tests(suite: &RustSuite, bundle: &mut Bundle) -> Vec<Table> {
    let mut entries = Vec::new();
    for tests in public_tests(suite) {
        let check = &tests.entry.check;
        let mut entry = Table::new();
        if let Some(source) = &tests.source {
            let name = format!("examples/rust-{}", tests.position + 1);
            let mut code = Value::Table(Table::new());
            add_code(bundle, &name, &mut code, source);
            entry.insert("rust".into(), code);
            // Feedback comes from the whole problem, and must name the files that the student has.
            let stem = Path::new(&source.name).file_stem().unwrap_or_default();
            entry.insert("saved-as".into(), stem.to_string_lossy().as_ref().into());
        }
        if let Some((_, Placement::Inside(module))) = check.code() {
            let inside = if module.is_empty() {
                true.into()
            } else {
                module.join("::").into()
            };
            entry.insert("inside".into(), inside);
        }
        match check {
            Check::Tests { .. } => {}
            Check::OwnTests { .. } => {
                entry.insert("own-tests".into(), true.into());
            }
            Check::CompileFail { code, .. } => {
                let code = code.clone().map_or(true.into(), Value::from);
                entry.insert("compile-fail".into(), code);
            }
            Check::Runs => {
                entry.insert("runs".into(), true.into());
            }
            // A crate problem with no entry has just this test.
            Check::Compiles
            | Check::Doctests { .. }
            | Check::Catches { .. }
            | Check::CatchesMutants => continue,
        }
        if !matches!(check, Check::Runs) {
            entry.insert("names".into(), tests.names.into());
        }
        if tests.entry.repeat > 1 {
            entry.insert("repeat".into(), tests.entry.repeat.into());
        }
        let leaking = suite
            .tests
            .iter()
            .filter(|it| it.entry == tests.position && it.may_leak);
        let leaking = Vec::from_iter(leaking.map(|it| it.path.as_str()));
        if !leaking.is_empty() {
            entry.insert("may-leak".into(), leaking.into());
        }
        let surroundings = &tests.entry.surroundings;
        let fixtures: Vec<String> = surroundings
            .fixtures
            .iter()
            .map(|file| file.path.display().to_string())
            .collect();
        if !fixtures.is_empty() {
            entry.insert("fixtures".into(), fixtures.into());
        }
        if !surroundings.arguments.is_empty() {
            entry.insert("arguments".into(), surroundings.arguments.clone().into());
        }
        entries.push(entry);
    }
    entries
}
