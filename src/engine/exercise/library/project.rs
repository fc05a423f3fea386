//! What a student gets of a crate problem: its description, and a project to start from.

use rjudge_problem::submission::scan::ItemKind;
use rjudge_problem::submission::{EntryPoint, FileId, Outline, Source};
use rjudge_problem::value::Value;
use rjudge_problem::{Check, CrateExercise, Driver, Example, Placement, Problem, RustEntry};

use super::fixed_files::open_files;
use super::project_files::{INSIDE_FOLDER, without_gaps};
use crate::exercise::function;
use crate::exercise::rust_suite::RustSuite;
use crate::exercise::starter::{self, Starter};
use crate::exercise::statement::Task;
use crate::exercise::unit_test::{self, Calling};

/// Longer public tests are left to the starter project, as they would bury the statement.
const MAX_SHOWN_LINES: usize = 80;
const EMPTY_CRATE: &str = "// Write your solution here. README.md says what the tests need.\n";
const EMPTY_PROGRAM: &str = "fn main() {\n    todo!()\n}\n";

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
pub fn public_tests<'a>(suite: &'a RustSuite) -> Vec<PublicTests<'a>> {
    let public = suite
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
            source: source.cloned(),
            names,
        }
    };
    public.map(describe).collect()
}

/// Nothing is compiled for this, so it shows only files that no hidden entry uses.
pub fn task(kind: &CrateExercise) -> Task {
    let mut shown: Vec<String> = Vec::new();
    let mut is_complete = true;
    for entry in kind.entries.iter().filter(|entry| entry.is_public) {
        // The file of doctests may be the reference.
        is_complete &= !matches!(entry.check, Check::Doctests { .. });
        let Some((source, _)) = entry.check.code() else {
            continue;
        };
        let uses_it = |other: &RustEntry| {
            other
                .check
                .source()
                .is_some_and(|other| other.files().any(|it| other.text_of(it) == source.text))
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
    for batch in &suite.batches {
        let entry = &suite.entries[batch.entry];
        let (Check::Tests { placement, .. }, Some(tests), true) =
            (&entry.check, &batch.source, entry.is_public)
        else {
            continue;
        };
        if let Placement::Inside(module) = placement {
            declare_tests(
                &mut source,
                module,
                &tests.name,
                &format!("public_{}", batch.entry + 1),
            );
        }
        files.extend(starter::files_of(tests, &tests.name));
    }
    if let Some(driver) = &kind.driver {
        let mut tests = driver_with_examples(problem, driver, examples);
        let mut path = "tests/driver.rs".to_owned();
        if let Placement::Inside(module) = &driver.placement {
            path = format!("{INSIDE_FOLDER}/driver.rs");
            tests.text += "\n#[allow(unused_imports)]\nuse super::*;\n";
            declare_tests(&mut source, module, &path, "driver");
        }
        files.extend(starter::files_of(&tests, &path));
    }
    let is_imported = files
        .iter()
        .any(|(path, _)| !path.starts_with(INSIDE_FOLDER));
    let is_program = kind.programs.iter().any(|it| it.root.is_none())
        || (!is_imported && Outline::of(&source).mains().next().is_some());
    let root = if is_program {
        "src/main.rs"
    } else {
        "src/lib.rs"
    };
    let open = open_files(&source, kind)
        .first()
        .and_then(|file| source.path_of(*file));
    let main_file = open.map_or(root.to_owned(), |path| format!("src/{path}"));
    source.text = source.text.trim().to_owned() + "\n";
    for root in kind.programs.iter().flat_map(|it| &it.root) {
        if source.file_at(root).is_none() {
            source
                .modules
                .push((root.clone(), EMPTY_PROGRAM.to_owned()));
        }
    }
    let layout = problem.build.laid_out(&source, root);
    files.extend(
        layout
            .files
            .into_iter()
            .filter(|(path, _)| !path.starts_with("..")),
    );
    Starter {
        main_file,
        files,
        members: layout.members,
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
