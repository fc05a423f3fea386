//! Joins `#[test]` functions to a student's crate and to the judge's own runner.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proc_macro2::TokenTree;
use rjudge_base::HostError;
use rjudge_problem::submission::scan::ItemKind;
use rjudge_problem::submission::tokens::{self, is_mark, is_word, word};
use rjudge_problem::submission::{FileId, MAX_CLIMBS, Outline, Source, pieces, tidy_path};
use rjudge_problem::{BuildSettings, Edition, Placement};

use super::own_crate::OwnCrate;
use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc;
use crate::build::compiler::sanitizer::LEAK_STATUS;
use crate::build::compiler::unit::{Library, Product, Unit, Variant};
use crate::build::diagnostics::compile_error::CompileError;

const RUNNER_CRATE: &str = "rjudge_test";
pub(crate) const RUNNER_ALIAS: &str = "__rjudge_test";
/// The module that holds tests inside the student's crate.
const TEST_MODULE: &str = "__tests";
/// The macros of the standard library that a test can call without a path.
#[rustfmt::skip]
pub const STANDARD_MACROS: [&str; 35] = [
    "assert", "assert_eq", "assert_ne", "cfg", "column", "compile_error", "concat", "dbg",
    "debug_assert", "debug_assert_eq", "debug_assert_ne", "env", "eprint", "eprintln", "file",
    "format", "format_args", "include", "include_bytes", "include_str", "line", "matches",
    "module_path", "option_env", "panic", "print", "println", "stringify", "thread_local", "todo",
    "unimplemented", "unreachable", "vec", "write", "writeln",
];
/// The other items that it can name without a path.
#[rustfmt::skip]
pub(super) const PRELUDE: [&str; 42] = [
    "AsMut", "AsRef", "Box", "Clone", "Copy", "Default", "DoubleEndedIterator", "Drop", "Eq", "Err",
    "ExactSizeIterator", "Extend", "Fn", "FnMut", "FnOnce", "From", "FromIterator", "Into",
    "IntoIterator", "Iterator", "None", "Ok", "Option", "Ord", "PartialEq", "PartialOrd", "Result",
    "Send", "Sized", "Some", "String", "Sync", "ToOwned", "ToString", "TryFrom", "TryInto", "Vec",
    "align_of", "align_of_val", "drop", "size_of", "size_of_val",
];
/// A solution that lowers these lints for its crate could make a test mean something else.
const TEST_LINTS: &str = "arithmetic_overflow, overflowing_literals, unconditional_panic";
/// Taking tests out leaves code unused, which must not trip a `#![deny(warnings)]`.
pub const UNUSED_LINTS: [&str; 3] = ["dead_code", "unused_imports", "unused_macros"];

/// Tests to build against a crate.
#[derive(Clone, Copy)]
pub struct TestRecipe<'a> {
    pub own: &'a OwnCrate,
    /// The tests and where they go. With no place, they are the crate itself with its own tests.
    pub tests: &'a Source,
    pub placement: Option<&'a Placement>,
    pub settings: &'a BuildSettings,
    /// The edition of tests beside the crate. Without one, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    /// The reference, or else the starter. A standard macro that it replaces is not pinned.
    pub model: Option<&'a Source>,
    /// Whether the tests are the student's and the crate is the problem's, which they must not read.
    pub hides_crate: bool,
    pub time: Duration,
}

impl<'a> TestRecipe<'a> {
    /// What the runner puts before the name of each test.
    pub fn prefix(&self) -> String {
        match self.placement {
            Some(Placement::Inside(module)) => module
                .iter()
                .map(String::as_str)
                .chain([TEST_MODULE, ""])
                .collect::<Vec<_>>()
                .join("::"),
            Some(Placement::Beside) | None => String::new(),
        }
    }

    /// The area in which the compiler finds the tests.
    pub(crate) fn area(&self) -> Area {
        self.placement.map_or(Area::Solution, |_| Area::Tests)
    }

    /// The call of the compiler. It fails if the crate lacks the module that the tests go in.
    pub(crate) fn unit(&self, runner: &Library) -> Result<Unit<'a>, CompileError> {
        let Self {
            own,
            tests,
            settings,
            time,
            ..
        } = *self;
        let mut attribute = String::new();
        let mut unit = match self.placement {
            None => own.again(tests, Product::Tests, settings, time),
            Some(Placement::Beside) => {
                let mut unit = Unit::new(
                    "__tests",
                    Product::Tests,
                    Area::Tests,
                    tests,
                    settings,
                    time,
                );
                own.link_into(&mut unit, false);
                unit.edition = self.edition;
                // The last `macro_use` wins over any that the tests have for the student's crate.
                attribute = format!("#[macro_use({})]", self.pinned_macros().join(", "));
                unit
            }
            Some(Placement::Inside(module)) => self.inside(module)?,
        };
        unit.files[0].1 += &format!("\n{attribute} {}", link_runner());
        if self.placement.is_some() {
            unit.history = own.history.map(|it| it.with(tests.hash()));
        }
        unit.libraries.push(runner.clone());
        unit.flags
            .extend(UNUSED_LINTS.map(|lint| format!("--force-warn={lint}")));
        unit.flags.extend([
            "-Zallow-features=custom_test_frameworks".to_owned(),
            "-Zcrate-attr=feature(custom_test_frameworks)".to_owned(),
            format!("-Zcrate-attr=test_runner(crate::{RUNNER_ALIAS}::run)"),
        ]);
        Ok(unit)
    }

    fn inside(&self, module: &[String]) -> Result<Unit<'a>, CompileError> {
        // The student's code is compiled beside the problem's, and must not guess a path to include it.
        // An incremental build needs the same path after an edit. The tests are unknown to the student.
        let secret = match self.own.history {
            Some(history) => format!(
                "__{}/",
                &blake3::hash(history.with(self.tests.hash()).as_bytes()).to_hex()[..24]
            ),
            None => self.own.secret(&self.tests.hash().to_string()) + "/",
        };
        let (home, way_to_tests) = if self.hides_crate {
            (secret, "../".repeat(MAX_CLIMBS + 2))
        } else {
            (String::new(), secret)
        };
        // A macro that is defined last hides any of the same name that the student defined before it.
        let macros = self.pinned_macros().into_iter().map(|name| {
        format!("macro_rules! {name} {{ ($($part:tt)*) => {{ crate::{RUNNER_ALIAS}::{name}! {{ $($part)* }} }} }} ")
    });
        // The compiler reports a use of a deprecated item only from code that has another mark.
        let declaration = format!(
            "{}#[deprecated] #[deny({TEST_LINTS})] #[path = \"{way_to_tests}{}\"] mod {TEST_MODULE};",
            String::from_iter(macros),
            Area::Tests.main_path()
        );
        let source = without_exports(&self.own.source, &self.pinned_macros());
        let (host, folder) = with_test_module(&source, module, &declaration)?;
        let mut unit = self
            .own
            .again(&host, Product::Tests, self.settings, self.time);
        if self.hides_crate {
            for (path, _) in &mut unit.files {
                path.insert_str(0, &home);
            }
            unit.root.insert_str(0, &home);
            unit.files[0].1 += &format!("\nextern crate self as {};", unit.name);
            unit.flags.push(format!("--remap-path-prefix={home}="));
        }
        let first = unit.files.len();
        unit.add(Area::Tests, self.tests);
        let folder = Path::new(&home).join(folder).join(way_to_tests);
        for (path, _) in &mut unit.files[first..] {
            *path = tidy_path(&folder.join(&path)).display().to_string();
        }
        let top = Area::Tests.top().trim_end_matches('/');
        unit.flags.push(format!(
            "--remap-path-prefix={}={top}",
            folder.join(top).display()
        ));
        Ok(unit)
    }

    /// The standard macros that the tests call, and that neither they nor the model define or import.
    pub(super) fn pinned_macros(&self) -> Vec<&'static str> {
        let mut replaced = BTreeSet::new();
        for source in self.model.into_iter().chain([self.tests]) {
            let mut visit = |level: &[TokenTree]| {
                for (position, token) in level.iter().enumerate() {
                    let rest = &level[position + 1..];
                    if is_word(token, "macro_rules") {
                        replaced.extend(rest.get(1).and_then(word));
                    } else if is_word(token, "use")
                        && !rest.first().is_some_and(|it| is_word(it, "std"))
                    {
                        let tree = rest.split(|it| is_mark(it, ';')).next().unwrap_or_default();
                        let names = tokens::imported_names(tree).into_iter();
                        replaced.extend(names.map(|(_, name)| name.to_string()));
                    }
                }
            };
            for file in source.rust_files() {
                tokens::with_tokens(source.text_of(file), |stream| {
                    tokens::each_level(stream, &mut visit)
                });
            }
        }
        let macros = STANDARD_MACROS.into_iter();
        macros
            .filter(|name| self.tests.mentions(name) && !replaced.contains(*name))
            .collect()
    }
}

/// The item through which generated code reaches the runner's crate. The name `crate::…` cannot be
/// taken over, as the name of another crate could.
pub(crate) fn link_runner() -> String {
    format!("extern crate {RUNNER_CRATE} as {RUNNER_ALIAS};\n")
}

/// `source` without the `#[macro_export]` of macros with these `names`, unless it needs that itself.
/// A test's `use super::*` would otherwise bring in a rival of the standard macro.
fn without_exports(source: &Source, names: &[&str]) -> Source {
    let mut changed = source.clone();
    for file in source
        .rust_files()
        .filter(|_| source.mentions("macro_export"))
    {
        let mut visit = |level: &[TokenTree]| {
            for part in level.windows(5) {
                let range = part[0].span().byte_range().start..part[1].span().byte_range().end;
                let is_rival =
                    |name: &&str| is_word(&part[4], name) && !source.mentions(&format!("::{name}"));
                if is_word(&part[2], "macro_rules")
                    && source.text_of(file).get(range.clone()) == Some("#[macro_export]")
                    && names.iter().any(is_rival)
                {
                    changed
                        .text_mut(file)
                        .replace_range(range.clone(), &" ".repeat(range.len()));
                }
            }
        };
        tokens::with_tokens(source.text_of(file), |it| {
            tokens::each_level(it, &mut visit)
        });
    }
    changed
}

/// The student's crate without its own tests, and with `declaration` at the end of `module`. Also
/// returns the folder from which the compiler follows a `#[path]` there.
pub(crate) fn with_test_module(
    source: &Source,
    module: &[String],
    declaration: &str,
) -> Result<(Source, PathBuf), CompileError> {
    let outline = Outline::of(source);
    let folder_of =
        |file: FileId| Path::new(&Area::Solution.path_of(source, file)).with_file_name("");
    let in_own_file = outline
        .module_files
        .iter()
        .find(|(path, _)| path == module)
        .map(|(_, file)| *file);
    let (file, offset, folder) = match (module.split_last(), in_own_file) {
        (None, _) => (FileId::Main, source.text.len(), folder_of(FileId::Main)),
        (_, Some(file)) => (file, source.text_of(file).len(), folder_of(file)),
        (Some((name, parents)), None) => {
            let inline = outline
                .named(name)
                .filter(|it| it.path == parents)
                .find_map(|it| match it.item.kind {
                    ItemKind::InlineModule { closing_brace } => Some((it, closing_brace)),
                    _ => None,
                });
            let missing = || {
                CompileError::plain(&format!(
                    "{} has no module `{}`",
                    source.name,
                    module.join("::")
                ))
            };
            let (placed, closing_brace) = inline.ok_or_else(missing)?;
            let mut folder = folder_of(placed.file);
            let path = source
                .path_of(placed.file)
                .map(Path::new)
                .filter(|path| !path.ends_with("mod.rs"));
            folder.extend(path.and_then(Path::file_stem));
            folder.extend(placed.item.modules.iter().chain([name]));
            (placed.file, closing_brace, folder)
        }
    };
    let line_break = if offset == source.text_of(file).len() {
        "\n"
    } else {
        ""
    };
    let mut host = pieces::without_tests(source);
    host.text_mut(file)
        .insert_str(offset, &format!("{line_break}{declaration}"));
    Ok((host, folder))
}

pub(crate) async fn runner(builder: &Builder, variant: Variant) -> Result<Library, HostError> {
    let watcher = match variant {
        Variant::Sanitized => format!(
            "{}const LEAK_STATUS: i32 = {LEAK_STATUS};",
            include_str!("runner/leaks.rs")
        ),
        Variant::Switching => include_str!("runner/switching.rs").to_owned(),
        Variant::Plain | Variant::Traced | Variant::Muted => {
            "pub fn start(_seed: u64) {} pub fn finish() {}".to_owned()
        }
    };
    let make = async {
        let settings = BuildSettings {
            edition: Some(Edition::Rust2024),
            ..BuildSettings::default()
        };
        // Any crate may have a `Result` of its own, because that leaves `Ok` and `Err` as they are.
        let prelude = Vec::from_iter(PRELUDE.into_iter().filter(|it| *it != "Result"));
        let text = format!(
            "{}\nmod watcher {{\n{watcher}\n}}\nmod seeded_random {{\n{}}}\nmod standard_types {{\n{}}}\n\
             pub mod probe {{\n{}}}\nmod spelling {{\n{}}}\npub use std::{{{}}};\n\
             pub mod prelude {{ pub use std::prelude::rust_2021::{{{}}}; }}",
            include_str!("runner/main.rs"),
            include_str!("runner/seeded_random.rs"),
            include_str!("runner/standard_types.rs"),
            include_str!("runner/probe.rs"),
            include_str!("runner/spelling.rs"),
            STANDARD_MACROS.join(", "),
            prelude.join(", ")
        );
        let source = Source::new("test_runner.rs", text);
        let mut unit = Unit::new(
            RUNNER_CRATE,
            Product::Library,
            Area::Harness,
            &source,
            &settings,
            GENEROUS_TIME,
        );
        unit.is_unstable = true;
        rustc::must_compile(builder, &unit, "the judge's test runner", "update rjudge").await
    };
    let bytes = builder
        .shared(builder.key("test-runner", &[watcher.as_bytes()]), make)
        .await?;
    Ok(Library::of_the_judge(RUNNER_CRATE, bytes))
}
