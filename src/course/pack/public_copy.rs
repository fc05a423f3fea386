//! A student's copy of a problem, which has no hidden test and refers to nothing outside itself.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use rjudge_engine::exercise::{RustSuite, crates_to_give, public_tests, shared_function};
use rjudge_engine::report::human;
use rjudge_engine::suite::Case;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::{Check, Fault, Helper, Problem, ProblemError, Program};
use toml::{Table, Value};

use super::bundle::Bundle;
use super::examples;
use super::tables::{add_code, table_of};

/// A student's copy keeps only these keys, so a new key stays with the instructor by default.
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

/// Copies the statement and the examples, each with its answer.
pub fn public_copy(problem: &Problem, cases: &[Case], suite: &RustSuite) -> Result<Bundle, Fault> {
    let mut table = table_of(&problem.file)?;
    let written_examples = table
        .remove("examples")
        .and_then(|it| it.try_into::<Vec<Table>>().ok())
        .unwrap_or_default();
    table.retain(|key, _| PUBLIC_KEYS.contains(&key));
    let mut bundle = Bundle::default();
    add_helpers(problem, &mut table, &mut bundle);
    if problem.has_groups()
        && let Some(statement) = table.get_mut("statement")
    {
        describe_groups(problem, statement);
    }
    add_starting_material(problem, &mut table, &mut bundle);
    add_crates(problem, suite, &mut table, &mut bundle);
    state_unsafe_rule(problem, &mut table);
    name_programs(problem, &mut table);
    state_kept_statements(problem, suite, &mut table);
    widen_limits(problem, &mut table);
    let examples = examples::add(problem, &written_examples, cases, suite, &mut bundle)?;
    let has_rust_examples = problem.kind.rust_entries().iter().any(|it| it.is_public);
    // Where students write the tests, the copy only checks that their crate compiles.
    let grades_tests = problem.kind.as_crate().is_some_and(|it| it.grades_tests());
    if examples.is_empty() && !has_rust_examples && !grades_tests {
        let message = format!(
            "{} has no examples, so a student's copy would have no tests; add [[examples]]",
            problem.file.name
        );
        return Err(ProblemError::plain(message).into());
    }
    // Otherwise an interactor would get the hidden tests, which are drawn from the constraints.
    table.insert("generate".into(), Value::Array(Vec::new()));
    table.insert("examples-only".into(), true.into());
    table.insert("examples".into(), examples.into());
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
}

/// Takes along the checker and the interactor, without which not even an example can be judged.
fn add_helpers(problem: &Problem, table: &mut Table, bundle: &mut Bundle) {
    if let Some(checker) = &problem.checker
        && let Some(compare) = table.get_mut("compare")
        && let Some(code) = compare.get_mut("checker")
    {
        add_helper(bundle, "checker", code, checker);
    }
    if let Some(interactor) = problem.kind.interactor()
        && let Some(code) = table.get_mut("interactor")
    {
        add_helper(bundle, "interactor", code, interactor);
    }
}

fn add_helper(bundle: &mut Bundle, name: &str, code: &mut Value, helper: &Helper) {
    match helper {
        Helper::Rust(source) => add_code(bundle, name, code, source),
        Helper::Foreign { files, .. } => {
            code["file"] = name.into();
            for (path, bytes) in files.iter() {
                bundle.add(&format!("{name}/{}", path.display()), bytes.clone());
            }
        }
    }
}

/// Lists the groups under the statement. A copy cannot declare them, as it lacks their tests.
fn describe_groups(problem: &Problem, statement: &mut Value) {
    match statement {
        Value::Table(translations) => {
            for (_, text) in translations.iter_mut() {
                describe_groups(problem, text);
            }
        }
        Value::String(text) => {
            *text = format!("{}\n\n", text.trim_end());
            let most = human::points(problem.max_score());
            for group in &problem.groups {
                let narrower: String = group
                    .domain
                    .iter()
                    .flat_map(|domain| domain.describe())
                    .map(|line| format!(", `{line}`"))
                    .collect();
                let points = human::points(group.points);
                let _ = write!(text, "* **{}**: {points}/{most}{narrower}", group.name);
                if group.limits != problem.limits {
                    let _ = write!(text, ", {:?}, {}", group.limits.time, group.limits.memory);
                }
                text.push('\n');
            }
        }
        _ => {}
    }
}

/// Takes along the starter, the driver, the pictures and the fixtures of public tests.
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
    for (path, bytes) in files {
        bundle.add(&path.to_string_lossy(), bytes);
    }
}

/// Takes along the helper crates, except those that only hidden tests use.
fn add_crates(problem: &Problem, suite: &RustSuite, table: &mut Table, bundle: &mut Bundle) {
    let tests = public_tests(suite);
    let driver = problem.kind.as_crate().and_then(|it| it.driver.as_ref());
    let sources = (tests.iter().flat_map(|it| &it.source))
        .chain(&problem.starter)
        .chain(driver.map(|it| &it.source));
    let code: Vec<&str> = sources
        .flat_map(|it| it.files().map(|file| it.text_of(file)))
        .collect();
    let dev_crates = crates_to_give(problem, &code);
    for (key, crates) in [
        ("crates", &problem.build.crates),
        ("dev-crates", &dev_crates),
    ] {
        let Some(Value::Table(listed)) = table.get_mut("build").and_then(|it| it.get_mut(key))
        else {
            continue;
        };
        listed.retain(|name, _| crates.contains_key(name));
        for (name, dependency) in crates.iter().filter(|(_, it)| it.version().is_none()) {
            listed.insert(name.clone(), dependency.as_toml());
            for (path, bytes) in dependency.files() {
                bundle.add(&path.to_string_lossy(), bytes);
            }
        }
    }
}

/// Whether unsafe code is forbidden by default depends on the reference, which a copy lacks.
fn state_unsafe_rule(problem: &Problem, table: &mut Table) {
    if problem.rules.forbids_unsafe
        && let Value::Table(rules) = table.entry("rules").or_insert(Table::new().into())
        && let Value::Array(forbidden) = rules.entry("forbid").or_insert(Value::Array(Vec::new()))
        && !forbidden.contains(&"unsafe".into())
    {
        forbidden.push("unsafe".into());
    }
}

/// A copy has no reference in which to find the programs.
fn name_programs(problem: &Problem, table: &mut Table) {
    let programs = problem
        .kind
        .as_crate()
        .into_iter()
        .flat_map(|it| &it.programs);
    let line = |it: &Program| {
        (
            it.name.clone(),
            format!("src/{}", it.root.as_deref().unwrap_or("lib.rs")).into(),
        )
    };
    let programs: Table = programs.map(line).collect();
    if let Some(Value::Table(written)) = table.get_mut("crate").filter(|_| !programs.is_empty()) {
        written.insert("programs".into(), programs.into());
    }
}

/// A copy has no reference with which to compare the starter's `main` and its tests to complete.
fn state_kept_statements(problem: &Problem, suite: &RustSuite, table: &mut Table) {
    let paths = public_tests(suite)
        .into_iter()
        .flat_map(|tests| match tests.entry.check {
            Check::Runs => vec!["main".to_owned()],
            Check::OwnTests { .. } => tests.names,
            _ => Vec::new(),
        });
    let kept = paths.filter_map(|path| {
        let function = Value::try_from(shared_function(problem, &path)?).ok()?;
        Some((path, function))
    });
    let kept: Table = kept.collect();
    if let Some(Value::Table(written)) = table.get_mut("crate").filter(|_| !kept.is_empty()) {
        written.insert("keeps".into(), kept.into());
    }
}

/// A copy has no groups, so it takes the highest limits that any example has.
fn widen_limits(problem: &Problem, table: &mut Table) {
    let in_rust = problem
        .kind
        .rust_entries()
        .iter()
        .map(|it| (it.is_public, it.group));
    let entries = in_rust.chain(problem.written.iter().map(|it| (it.is_public, it.group)));
    let (mut time, mut memory) = (problem.limits.time, problem.limits.memory);
    for limits in entries
        .filter(|it| it.0)
        .map(|(_, group)| problem.limits_of(group))
    {
        (time, memory) = (time.max(limits.time), memory.max(limits.memory));
    }
    if (time, memory) != (problem.limits.time, problem.limits.memory)
        && let Value::Table(limits) = table.entry("limits").or_insert(Table::new().into())
    {
        limits.insert("time".into(), format!("{}ms", time.as_millis()).into());
        limits.insert("memory".into(), format!("{}KiB", memory.as_kib()).into());
    }
}
