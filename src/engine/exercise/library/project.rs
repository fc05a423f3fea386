//! What a student gets of a crate problem: its description, and a project to start from.

use std::path::Path;

use rjudge_problem::submission::scan::ItemKind;
use rjudge_problem::submission::{EntryPoint, FileId, Outline, Source, tokens};
use rjudge_problem::value::Value;
use rjudge_problem::{Check, CrateExercise, Driver, Example, Placement, Problem, RustEntry};

use super::fixed_files::open_files;
use crate::exercise::function;
use crate::exercise::rust_suite::RustSuite;
use crate::exercise::starter::{self, Starter};
use crate::exercise::statement::Task;
use crate::exercise::unit_test::{self, Calling};

/// Longer public tests are left to the starter project, as they would bury the statement.
const MAX_SHOWN_LINES: usize = 80;
const EMPTY_CRATE: &str = "// Write your solution here. README.md says what the tests need.\n";

/// Public tests as a student may read them.
pub struct PublicTests<'a> {
    /// The position of their entry, and the entry.
    pub position: usize,
    pub entry: &'a RustEntry,
    /// Their code, which holds no hidden test.
    pub source: Option<Source>,
    pub names: Vec<String>,
}

/// There is one item for each public entry.
pub fn public_tests<'a>(kind: &'a CrateExercise, suite: &RustSuite) -> Vec<PublicTests<'a>> {
    let public = kind
        .entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.is_public);
    let describe = |(position, entry): (usize, &'a RustEntry)| {
        let tests: Vec<_> = suite
            .tests
            .iter()
            .filter(|test| test.entry == position)
            .collect();
        let source = tests
            .first()
            .and_then(|test| suite.batches[test.batch].source.as_ref());
        let names = tests.iter().map(|test| test.path.clone()).collect();
        PublicTests {
            position,
            entry,
            source: source.map(without_gaps),
            names,
        }
    };
    public.map(describe).collect()
}

/// `source` without the runs of blank lines that are left where tests were taken out.
pub(super) fn without_gaps(source: &Source) -> Source {
    let mut tidy = source.clone();
    for file in source.rust_files() {
        let text = source.text_of(file);
        let literals = tokens::literal_ranges(text);
        let mut offset = 0;
        let mut kept = String::new();
        for line in text.split_inclusive('\n') {
            offset += line.len();
            if literals
                .iter()
                .any(|literal| literal.contains(&(offset - 1)))
            {
                kept += line;
            } else if !line.trim().is_empty() || !(kept.is_empty() || kept.ends_with("\n\n")) {
                kept += line.trim_end();
                kept.push('\n');
            }
        }
        *tidy.text_mut(file) = kept.trim_end().to_owned() + "\n";
    }
    tidy
}

/// Nothing is compiled for this, so it shows only files that no hidden entry uses.
pub fn task(kind: &CrateExercise) -> Task {
    let mut shown: Vec<String> = Vec::new();
    let mut is_complete = true;
    for entry in kind.entries.iter().filter(|entry| entry.is_public) {
        let Some(source) = entry.check.source() else {
            continue;
        };
        let uses_it = |other: &RustEntry| {
            other
                .check
                .source()
                .is_some_and(|other| other.text == source.text)
        };
        let is_whole = match &entry.check {
            Check::Tests { selection, .. } => {
                selection.only.is_empty() && selection.except.is_empty()
            }
            _ => true,
        };
        let is_shared = kind
            .entries
            .iter()
            .any(|other| !other.is_public && uses_it(other));
        let warning = if matches!(entry.check, Check::CompileFail { .. }) {
            "// This must not compile.\n"
        } else {
            ""
        };
        let text = format!("{warning}{}", without_gaps(source).text);
        let lines = shown
            .iter()
            .chain([&text])
            .map(|text| text.lines().count())
            .sum::<usize>();
        if !is_whole || is_shared || lines > MAX_SHOWN_LINES {
            is_complete = false;
        } else if !shown.contains(&text) {
            shown.push(text);
        }
    }
    Task::Crate {
        name: kind.name.clone(),
        fixed: kind
            .fixed
            .iter()
            .map(|path| format!("src/{}", path.as_deref().unwrap_or("lib.rs")))
            .collect(),
        tests: shown,
        has_more_tests: !is_complete,
        driver: kind
            .driver
            .as_ref()
            .map(|driver| driver.source.text.trim().to_owned()),
    }
}

pub fn starter(
    problem: &Problem,
    kind: &CrateExercise,
    suite: &RustSuite,
    examples: &[Example],
) -> Starter {
    let mut source = problem
        .starter
        .clone()
        .unwrap_or_else(|| Source::new("lib.rs", EMPTY_CRATE));
    let mut files: Vec<(String, String)> = Vec::new();
    let mut seen = Vec::new();
    for PublicTests {
        position,
        entry,
        source: tests,
        ..
    } in public_tests(kind, suite)
    {
        let (Check::Tests { placement, .. }, Some(mut tests)) = (&entry.check, tests) else {
            continue;
        };
        if seen.contains(&tests) {
            continue;
        }
        seen.push(tests.clone());
        run_ignored_too(&mut tests);
        let stem = Path::new(&tests.name)
            .file_stem()
            .filter(|_| tests.name.ends_with(".rs"));
        let mut name = stem
            .map_or("public".into(), |stem| stem.to_string_lossy())
            .into_owned();
        if name == "driver"
            || name == "lib"
            || files
                .iter()
                .any(|(path, _)| path.ends_with(&format!("/{name}.rs")))
        {
            name = format!("{name}_{}", position + 1);
        }
        let main = match placement {
            Placement::Beside => format!("tests/{name}.rs"),
            Placement::Inside(module) => {
                // Cargo must not take these for tests of their own, so they go in a folder.
                let path = format!("tests/inside/{name}.rs");
                tests.text += "\n#[allow(unused_imports)]\nuse super::*;\n";
                declare_tests(
                    &mut source,
                    module,
                    &path,
                    &format!("public_{}", position + 1),
                );
                path
            }
        };
        files.extend(starter::files_of(&tests, &main));
    }
    if let Some(driver) = &kind.driver {
        files.extend(starter::files_of(
            &driver_with_examples(problem, driver, examples),
            "tests/driver.rs",
        ));
    }
    let is_imported = files
        .iter()
        .any(|(path, _)| !path.starts_with("tests/inside/"));
    let is_program = !is_imported && Outline::of(&source).mains().next().is_some();
    let root = if is_program {
        "src/main.rs"
    } else {
        "src/lib.rs"
    };
    let open = open_files(&source, kind)
        .first()
        .and_then(|file| source.path_of(*file));
    let main_file = open.map_or(root.to_owned(), |path| format!("src/{path}"));
    files.extend(starter::files_of(&source, root));
    Starter {
        package: kind.name.clone(),
        main_file,
        files,
    }
}

/// The judge counts ignored tests, so `cargo test` must run them too.
fn run_ignored_too(tests: &mut Source) {
    for file in tests.rust_files() {
        let is_ignore =
            |line: &&str| line.trim().starts_with("#[ignore") && line.trim().ends_with(']');
        let lines = tests
            .text_of(file)
            .split_inclusive('\n')
            .filter(|line| !is_ignore(line));
        *tests.text_mut(file) = lines.collect();
    }
}

/// Declares the tests at `path` of the project as the child `name` of `module`.
fn declare_tests(source: &mut Source, module: &[String], path: &str, name: &str) {
    let outline = Outline::of(source);
    let in_own_file = outline
        .module_files
        .iter()
        .find(|(own, _)| own == module)
        .map(|(_, file)| *file);
    let inline = module.split_last().and_then(|(last, parents)| {
        outline
            .named(last)
            .filter(|it| it.path == parents)
            .find_map(|it| match it.item.kind {
                ItemKind::InlineModule { closing_brace } => Some((it.file, closing_brace)),
                _ => None,
            })
    });
    let file = in_own_file
        .or(inline.map(|(file, _)| file))
        .unwrap_or(FileId::Main);
    let up = "../".repeat(
        1 + source
            .path_of(file)
            .map_or(0, |path| path.matches('/').count()),
    );
    let text = source.text_mut(file);
    match inline {
        // `#[path]` in an inline module starts at a folder that may not exist, but `include!` does
        // not.
        Some((_, offset)) => {
            let declaration = format!(
                "\n    #[cfg(test)]\n    mod {name} {{\n        include!(\"{up}{path}\");\n    }}\n"
            );
            text.insert_str(offset, &declaration);
        }
        None => {
            *text = format!(
                "{}\n\n#[cfg(test)]\n#[path = \"{up}{path}\"]\nmod {name};\n",
                text.trim_end()
            )
        }
    }
}

fn statements(
    problem: &Problem,
    driver: &Driver,
    input: &[Value],
    expected: &Value,
) -> Vec<String> {
    let entry = EntryPoint::Function(driver.calls.signature.entry.name.clone());
    function::statements(
        problem,
        &driver.calls,
        &Calling::of(&driver.source, &entry),
        input,
        expected,
    )
}

fn driver_with_examples(problem: &Problem, driver: &Driver, examples: &[Example]) -> Source {
    let tests = unit_test::example_tests(examples, |input, answer| {
        statements(problem, driver, input, answer)
    });
    let text = format!(
        "//! The judge calls this driver with generated inputs. Paste a counterexample's test below it.\n\
         #![allow(dead_code)]\n\n{}\n{tests}",
        driver.source.text.trim()
    );
    Source {
        text,
        ..driver.source.clone()
    }
}

/// A test for the starter's `tests/driver.rs`.
pub fn counterexample(
    problem: &Problem,
    kind: &CrateExercise,
    input: &[Value],
    expected: &Value,
) -> Option<String> {
    let driver = kind.driver.as_ref()?;
    Some(unit_test::counterexample(
        &driver.calls.signature,
        statements(problem, driver, input, expected),
    ))
}
