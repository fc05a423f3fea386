//! One problem in a folder that refers to nothing outside itself.

use std::fmt::Write;
use std::path::Path;

use toml::{Table, Value};

use super::bundle::{Bundle, Contents};
use super::table_of;
use crate::judge::{Fault, Prepared};
use crate::problem::catalogue::PROBLEM_FILE;
use crate::problem::{Helper, Problem, ProblemError, Reference, TestData, WrittenTest};
use crate::report::human;
use crate::submission::Source;

/// What a student's copy keeps. A key that is not listed stays with the instructor, even one added later.
const PUBLIC_KEYS: [&str; 14] = [
    "format",
    "title",
    "aliases",
    "tags",
    "difficulty",
    "signature",
    "inputs",
    "layout",
    "statement",
    "constraints",
    "limits",
    "build",
    "compare",
    "interactor",
];
const PUBLIC_EXAMPLE_KEYS: [&str; 3] = ["note", "compare", "args"];

/// Puts Rust code into the table that names its file. No `.rs` file is left that could pass for a solution.
fn inline(code: Option<&mut Value>, source: Option<&Source>) {
    if let (Some(Value::Table(code)), Some(source)) = (code, source)
        && code.remove("file").is_some()
    {
        code.insert("source".into(), source.text.as_str().into());
    }
}

/// Takes along the checker and the interactor, without which not even an example can be judged.
fn with_helpers(problem: &Problem, table: &mut Table) -> Bundle {
    let mut bundle = Bundle::default();
    let mut copy =
        |name: &str, code: Option<&mut Value>, helper: &Option<Helper>| match (code, helper) {
            (code, Some(Helper::Rust(source))) => inline(code, Some(source)),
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
        &problem.checker,
    );
    copy(
        "interactor",
        table.get_mut("interactor"),
        &problem.interactor,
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
pub fn public_copy(prepared: &Prepared) -> Result<Bundle, Fault> {
    let problem = &prepared.problem;
    let interface = &prepared.problem.interface;
    let mut table = table_of(&problem.file)?;
    let entries = table
        .remove("examples")
        .and_then(|it| it.try_into::<Vec<Table>>().ok())
        .unwrap_or_default();
    let entry_of_each = by_entry(problem)
        .zip(&entries)
        .flat_map(|(tests, entry)| tests.iter().map(move |it| (it, entry)));
    table.retain(|key, _| PUBLIC_KEYS.contains(&key));
    let mut bundle = with_helpers(problem, &mut table);
    table
        .get_mut("statement")
        .filter(|_| problem.has_groups())
        .into_iter()
        .for_each(|it| describe_groups(problem, it));
    let mut examples = Vec::new();
    // The examples are the first cases, in their order.
    for ((test, entry), case) in entry_of_each
        .zip(&prepared.cases)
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
        let (input, answer) = match interface.function() {
            None => (case.input.bytes()?, stored),
            Some(_) => {
                let answer = case
                    .answer(problem, &stored.into())?
                    .map(|answer| format!("{answer}\n"));
                (
                    format!("{}\n", interface.show_input(&case.values(problem)?)).into(),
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
            _ if answer.is_empty() && problem.interactor.is_some() => {}
            _ => bundle.add(&format!("{name}.ans"), answer),
        }
        examples.push(example_entry(&name, entry));
    }
    if examples.is_empty() {
        let message = format!(
            "{} has no examples, so a student's copy would have no tests; add [[examples]]",
            problem.file.name
        );
        return Err(ProblemError::plain(message).into());
    }
    // Without this an interactor would be given tests drawn from the constraints, the same as the hidden ones.
    table.insert("generate".into(), Value::Array(Vec::new()));
    table.insert("examples".into(), examples.into());
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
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
    let mut table = table_of(&problem.file)?;
    table.retain(|key, _| !["solutions", "editorial"].contains(&key));
    let mut bundle = with_helpers(problem, &mut table);
    if let Some(Reference::Source(source)) = &problem.reference {
        inline(table.get_mut("reference"), Some(source));
    }
    inline(
        table
            .get_mut("reference")
            .and_then(|it| it.get_mut("explain")),
        problem.explainer.as_ref(),
    );
    let blocks = table
        .get_mut("generate")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    blocks.zip(&problem.generated).for_each(|(written, block)| {
        inline(written.get_mut("generator"), block.generator.as_ref())
    });
    let mut entries = by_entry(problem);
    for key in ["examples", "tests"] {
        let listed = table
            .get_mut(key)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten();
        for (at, (entry, tests)) in listed
            .zip(&mut entries)
            .enumerate()
            .filter(|(_, (it, _))| it.get("files").is_some())
        {
            let folder = format!("{key}/{}", at + 1);
            entry["files"] = format!("{folder}/*.in").into();
            for (number, test) in (1..).zip(tests) {
                let TestData::Files { input, output } = &test.data else {
                    continue;
                };
                bundle.add(&format!("{folder}/{number}.in"), file(problem, input));
                output.iter().for_each(|output| {
                    bundle.add(&format!("{folder}/{number}.ans"), file(problem, output))
                });
            }
        }
    }
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
}
