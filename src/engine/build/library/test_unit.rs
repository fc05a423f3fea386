//! Joins `#[test]` functions to a student's crate and to the judge's own runner.

use std::path::{Path, PathBuf};
use std::time::Duration;

use proc_macro2::TokenTree;
use rjudge_base::HostError;
use rjudge_problem::submission::scan::ItemKind;
use rjudge_problem::submission::tokens::{self, is_mark, word};
use rjudge_problem::submission::{FileId, Outline, Source, pieces, tidy_path};
use rjudge_problem::{BuildSettings, Edition, Placement};

use super::own_crate::OwnCrate;
use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc;
use crate::build::compiler::unit::{Library, Product, Unit};
use crate::build::diagnostics::compile_error::CompileError;

const RUNNER_CRATE: &str = "rjudge_test";
const RUNNER_ALIAS: &str = "__rjudge_test";
/// The module that holds tests inside the student's crate.
const TEST_MODULE: &str = "__tests";
/// The macros that decide a test. The runner exports each with its first letter in upper case.
const DECIDING_MACROS: [&str; 9] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "matches",
    "panic",
    "unreachable",
];

/// Tests to build against a crate.
#[derive(Clone, Copy)]
pub struct TestRecipe<'a> {
    pub own: &'a OwnCrate,
    /// The problem's tests and where they go. Without them, the crate's own tests are built.
    pub tests: Option<(&'a Source, &'a Placement)>,
    pub settings: &'a BuildSettings,
    /// The edition of tests beside the crate. Without one, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    pub time: Duration,
}

impl<'a> TestRecipe<'a> {
    /// What the runner puts before the name of each test.
    pub fn prefix(&self) -> String {
        match self.tests {
            Some((_, Placement::Inside(module))) => module
                .iter()
                .map(String::as_str)
                .chain([TEST_MODULE, ""])
                .collect::<Vec<_>>()
                .join("::"),
            Some((_, Placement::Beside)) | None => String::new(),
        }
    }

    /// The call of the compiler. It fails if the crate lacks the module that the tests go in.
    pub(crate) fn unit(&self, runner: &Library) -> Result<Unit<'a>, CompileError> {
        let Self {
            own,
            settings,
            time,
            ..
        } = *self;
        let link_runner =
            format!("\n#[macro_use] extern crate {RUNNER_CRATE} as {RUNNER_ALIAS};\n");
        let new_unit = |name: &str, area: Area, source: &Source| {
            let mut unit = Unit::new(name, Product::Tests, area, source, settings, time);
            unit.files[0].1 += &link_runner;
            unit.edition = Some(own.edition);
            if area == Area::Solution {
                own.give_dependencies(&mut unit);
            }
            unit
        };
        let mut unit = match self.tests {
            None => new_unit(&own.library.name, Area::Solution, &own.source),
            Some((tests, Placement::Beside)) => {
                let mut unit = new_unit("__tests", Area::Tests, &with_real_macros(tests));
                own.link_into(&mut unit);
                unit.edition = self.edition;
                unit
            }
            Some((tests, Placement::Inside(module))) => {
                let (host, folder) = with_test_module(&own.source, module)?;
                let mut unit = new_unit(&own.library.name, Area::Solution, &host);
                let mut tests = with_real_macros(tests);
                // A pasted `mod tests { use super::*; … }` reaches the crate's items through this.
                tests.text += "\nuse super::*;\n";
                let in_folder = |path: &str| tidy_path(&folder.join(path)).display().to_string();
                let files = tests.files().map(|file| {
                    (
                        in_folder(&Area::Tests.path_of(&tests, file)),
                        tests.text_of(file).to_owned(),
                    )
                });
                unit.files.extend(files);
                let top = Area::Tests.top().trim_end_matches('/');
                unit.flags.push(format!(
                    "--remap-path-prefix={}={top}",
                    folder.join(top).display()
                ));
                unit
            }
        };
        unit.libraries.push(runner.clone());
        // Lints were reported when the crate was built alone.
        unit.flags.extend([
            "--cap-lints=allow".to_owned(),
            "-Zallow-features=custom_test_frameworks".to_owned(),
            "-Zcrate-attr=feature(custom_test_frameworks)".to_owned(),
            format!("-Zcrate-attr=test_runner(crate::{RUNNER_ALIAS}::run)"),
        ]);
        Ok(unit)
    }
}

fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

/// `text` with the macros under the names that their authors wrote.
pub fn with_written_macros(text: &str) -> String {
    let restore = |text: String, name: &&str| {
        text.replace(&format!("{}!", capitalised(name)), &format!("{name}!"))
    };
    DECIDING_MACROS.iter().fold(text.to_owned(), restore)
}

/// Makes the tests call the runner's copies of the deciding macros, which no macro of the student's
/// can hide. A macro that the tests import or define themselves is left alone.
fn with_real_macros(tests: &Source) -> Source {
    let mut renamed = tests.clone();
    let pieces = pieces::pieces(tests, &[]);
    let is_standard = |name: &str| {
        DECIDING_MACROS.contains(&name)
            && !pieces.iter().any(|piece| {
                piece.name.as_deref() == Some(name)
                    && piece.role != pieces::PieceRole::Test
                    && name != "panic"
            })
    };
    for file in tests.rust_files() {
        let mut offsets = Vec::new();
        let mut find_calls = |level: &[TokenTree]| {
            for (position, call) in level.windows(3).enumerate() {
                let has_path = position > 1
                    && level[position - 2..position]
                        .iter()
                        .all(|it| is_mark(it, ':'));
                let is_call = is_mark(&call[1], '!') && tokens::inside_any(&call[2]).is_some();
                if is_call && !has_path && word(&call[0]).is_some_and(|name| is_standard(&name)) {
                    offsets.push(call[0].span().byte_range().start);
                }
            }
        };
        tokens::with_tokens(tests.text_of(file), |stream| {
            tokens::each_level(stream, &mut find_calls)
        });
        for offset in offsets {
            renamed.text_mut(file)[offset..=offset].make_ascii_uppercase();
        }
    }
    renamed
}

/// The student's crate without its own tests, and with a module for the problem's at the end of
/// `module`. Also returns the folder from which the compiler follows that module's `#[path]`.
fn with_test_module(source: &Source, module: &[String]) -> Result<(Source, PathBuf), CompileError> {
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
    // A macro that is defined last hides any of the same name that the student defined before it.
    let macros = DECIDING_MACROS.map(capitalised).map(|name| {
        format!("macro_rules! {name} {{ ($($part:tt)*) => {{ crate::{RUNNER_ALIAS}::{name}!($($part)*) }} }} ")
    });
    let line_break = if offset == source.text_of(file).len() {
        "\n"
    } else {
        ""
    };
    let declaration = format!(
        "{line_break}{}#[path = \"{}\"] mod {TEST_MODULE};",
        macros.concat(),
        Area::Tests.main_path()
    );
    let mut host = pieces::without_tests(source);
    host.text_mut(file).insert_str(offset, &declaration);
    Ok((host, folder))
}

pub(crate) async fn runner(builder: &Builder) -> Result<Library, HostError> {
    let make = async {
        let settings = BuildSettings {
            edition: Some(Edition::Rust2024),
            ..BuildSettings::default()
        };
        let source = Source::new("test_runner.rs", include_str!("test_runner.rs"));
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
        .shared(builder.key("test-runner", &[]), make)
        .await?;
    Ok(Library::of_the_judge(RUNNER_CRATE, bytes))
}
