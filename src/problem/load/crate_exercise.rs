//! Checks a problem's `[crate]` table, and its tests that are written in Rust.

use std::path::Path;
use std::sync::Arc;

use glob::Pattern;
use rjudge_base::suggest;

use super::loader::{Loaded, Loader};
use super::{code, package};
use crate::files::owned_files::Purpose;
use crate::format::spec::{self, At, Catches, OneOrMany, Spec, Switch};
use crate::model::codec::Calls;
use crate::model::crate_exercise::{Check, CrateExercise, Driver, Placement, RustEntry, Selection};
use crate::model::group::GroupId;
use crate::model::problem::Problem;
use crate::model::settings::Surroundings;
use crate::submission::{
    LIBRARY_FILE, Outline, Placed, ROOT_FILES, Source, is_module_path, pieces, with_test_modules_on,
};

const MAX_LANDMARKS: usize = 20;
const MAX_REPEAT: u32 = 1000;

fn is_identifier(name: &str) -> bool {
    syn::parse_str::<syn::Ident>(name).is_ok()
}

/// The exercise without its tests.
pub fn exercise(
    loader: &Loader,
    spec: &Spec,
    table: &At<spec::CrateTable>,
    id: &str,
    calls: Option<Calls>,
    starter: Option<&Source>,
) -> Loaded<CrateExercise> {
    let name = match &table.name {
        Some(name) if !is_identifier(&name.replace('-', "_")) => {
            return Err(loader.error(
                name,
                "this cannot be a crate's name; use letters, digits and `_`",
            ));
        }
        Some(name) => name.replace('-', "_"),
        None => default_name(id),
    };
    if let Some(other) = spec.inputs.as_ref().or(spec.layout.as_ref()) {
        let message = "a crate takes typed inputs through a driver; write a `signature` and `crate.driver` instead";
        return Err(loader.error(other, message));
    }
    let driver = match (&table.driver, calls, &spec.signature) {
        (Some(_), Some(calls), Some(signature)) if calls.signature.design.is_some() => {
            return Err(loader.error(
                signature,
                "a driver is one function; write `fn name(…) -> T`",
            ));
        }
        (Some(code), Some(calls), _) => Some(Driver {
            source: code::source(loader, code, &code.file, &code.source, Purpose::Judging)?,
            placement: placement(loader, &code.inside)?,
            calls,
        }),
        (Some(code), None, _) => {
            return Err(loader.error(code, "a driver needs a `signature`; add the driver's own"));
        }
        (None, _, Some(signature)) => {
            let message =
                "in a crate problem, the signature is that of a driver; add `driver` under [crate]";
            return Err(loader.error(signature, message));
        }
        (None, ..) => None,
    };
    let fixed = table
        .fixed
        .iter()
        .map(|path| fixed_file(loader, path, starter))
        .collect::<Loaded<_>>()?;
    Ok(CrateExercise {
        name,
        driver,
        fixed,
        entries: Vec::new(),
        programs: Vec::new(),
        landmarks: Vec::new(),
        keeps: table.keeps.clone(),
    })
}

fn default_name(id: &str) -> String {
    let name = id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if is_identifier(&name) {
        name
    } else {
        format!("exercise_{name}")
    }
}

fn fixed_file(
    loader: &Loader,
    written: &At<String>,
    starter: Option<&Source>,
) -> Loaded<Option<String>> {
    let starter = starter.ok_or_else(|| {
        loader.error(
            written,
            "a fixed file is taken from the starter; add `starter`",
        )
    })?;
    let path = written.replace('\\', "/");
    let path = path.strip_prefix("src/").unwrap_or(&path);
    if ROOT_FILES.contains(&path) {
        return Ok(None);
    }
    if starter.file_at(path).is_none() {
        let known = starter
            .modules
            .iter()
            .map(|(path, _)| path.as_str())
            .chain([LIBRARY_FILE]);
        return Err(loader.error(
            written,
            &format!("the starter has no file `{path}`; {}", suggest(path, known)),
        ));
    }
    Ok(Some(path.to_owned()))
}

/// The names of the types, traits and free functions that `model` defines. Public ones come first.
pub fn landmarks(model: &Source) -> Vec<String> {
    let outline = Outline::of(model);
    let is_landmark = |it: &&Placed| {
        (it.is_type() || it.is_trait() || it.is_function_of(None)) && it.item.name != "main"
    };
    let mut found: Vec<&Placed> = outline.items.iter().filter(is_landmark).collect();
    if found.iter().any(|it| it.item.is_public) {
        found.retain(|it| it.item.is_public);
    }
    found
        .iter()
        .take(MAX_LANDMARKS)
        .map(|it| it.item.name.clone())
        .collect()
}

/// Whether the crate's root is a program: a test runs it, or `model` has a `main` and no test imports
/// the crate as a library.
pub fn is_program(exercise: &CrateExercise, entries: &[RustEntry], model: Option<&Source>) -> bool {
    let is_run = entries.iter().any(|it| matches!(it.check, Check::Runs));
    let is_beside = |it: &RustEntry| matches!(it.check.code(), Some((_, Placement::Beside)));
    let is_imported = exercise.driver.is_some() || entries.iter().any(is_beside);
    let has_main = |it: &Source| Outline::of(it).mains().next().is_some();
    exercise.programs.iter().all(|it| it.root.is_none())
        && (is_run || (!is_imported && model.is_some_and(has_main)))
}

/// Whether an entry is one for this file, rather than an input with an answer.
pub fn is_rust(test: &spec::Test) -> bool {
    test.rust.is_some() || test.own_tests || test.doctests || test.runs || test.catches.is_some()
}

pub fn has_keys_for_rust(test: &spec::Test) -> bool {
    test.only.is_some()
        || test.except.is_some()
        || test.names.is_some()
        || test.inside.is_some()
        || test.compile_fail.is_some()
        || test.repeat.is_some()
        || !test.may_leak.is_empty()
        || test.saved_as.is_some()
}

pub fn repeat(loader: &Loader, written: &spec::Test) -> Loaded<u32> {
    match &written.repeat {
        Some(count) if !(1..=MAX_REPEAT).contains(&**count) => {
            let message = format!("this is not a number from 1 to {MAX_REPEAT}; correct it");
            Err(loader.error(count, &message))
        }
        count => Ok(count.as_deref().copied().unwrap_or(1)),
    }
}

pub fn saved_as(loader: &Loader, written: &spec::Test) -> Loaded<Option<String>> {
    match &written.saved_as {
        Some(stem) if stem.contains('/') || !is_module_path(&format!("{}.rs", **stem)) => {
            let message = "this is not the name of a file; use letters, digits and underscores";
            Err(loader.error(stem, message))
        }
        stem => Ok(stem.as_deref().cloned()),
    }
}

fn catches(loader: &Loader, written: &At<Catches>, problem: &Problem) -> Loaded<Check> {
    if problem.reference_source().is_none() {
        let message =
            "a student's test counts only if it passes with a right solution; add a [reference]";
        return Err(loader.error(written, message));
    }
    let (Catches::Solution(code), Some(exercise)) = (&**written, problem.kind.as_crate()) else {
        return Ok(Check::CatchesMutants);
    };
    let wrong = code::source(loader, written, &code.file, &code.source, Purpose::Judging)?;
    let wanted = exercise.package_files();
    let line = written.place().line_in(loader.file);
    let name = code.file.as_deref().cloned();
    Ok(Check::Catches {
        name: format!(
            "catches {}",
            name.unwrap_or(format!("the solution at line {line}"))
        ),
        wrong: package::with_package(
            loader,
            written,
            &wrong,
            &wanted,
            &problem.build,
            Purpose::Judging,
        )?,
    })
}

pub fn check(loader: &Loader, written: &At<spec::Test>, problem: &Problem) -> Loaded<Check> {
    let has_data = written.input.is_some()
        || written.output.is_some()
        || written.files.is_some()
        || written.compare.is_some();
    let ways = [
        written.rust.is_some() || written.doctests,
        written.own_tests,
        written.runs,
        written.catches.is_some(),
        has_data,
    ];
    let rejects = written
        .compile_fail
        .as_ref()
        .filter(|it| ***it != Switch::Flag(false));
    if ways.iter().filter(|is_used| **is_used).count() > 1
        || (rejects.is_some() && (written.rust.is_none() || written.doctests))
    {
        let message = "these keys describe different tests; give `rust`, `own-tests`, `runs`, `catches` and `input` an entry each";
        return Err(loader.error(written, message));
    }
    if let Some(wrong) = &written.catches {
        return catches(loader, wrong, problem);
    }
    if written.runs {
        return Ok(Check::Runs);
    }
    if written.own_tests {
        return Ok(Check::OwnTests {
            selection: selection(loader, written)?,
        });
    }
    let source = match (&written.rust, problem.reference_source()) {
        (Some(code), _) if written.doctests => code::rust(loader, code)?,
        (Some(code), _) => test_source(loader, code)?,
        (None, Some(reference)) => reference.clone(),
        (None, None) => {
            return Err(loader.error(
                written,
                "doctests come from a file; add `rust`, or a [reference]",
            ));
        }
    };
    if written.doctests {
        return Ok(Check::Doctests { source });
    }
    let placement = placement(loader, &written.inside)?;
    let Some(rejects) = rejects else {
        return Ok(Check::Tests {
            source,
            placement,
            selection: selection(loader, written)?,
        });
    };
    let code = match &**rejects {
        Switch::Named(code) => {
            let upper = code.trim().to_uppercase();
            Some(if upper.starts_with("E0") {
                upper
            } else {
                code.clone()
            })
        }
        Switch::Flag(_) => None,
    };
    let name = written
        .names
        .iter()
        .flatten()
        .next()
        .cloned()
        .unwrap_or_else(|| rejected_name(&source));
    Ok(Check::CompileFail {
        name,
        source,
        placement,
        code,
    })
}

/// Code that must not compile is named after its first function.
fn rejected_name(source: &Source) -> String {
    let pieces = pieces::pieces(source, &[]);
    let is_function = |piece: &&pieces::Piece| {
        piece
            .name
            .as_ref()
            .is_some_and(|name| name != "main" && source.text.contains(&format!("fn {name}")))
    };
    let function = pieces
        .iter()
        .find(is_function)
        .and_then(|piece| piece.name.as_deref());
    function.map_or("must_not_compile".to_owned(), |name| {
        format!("{name} must not compile")
    })
}

fn test_source(loader: &Loader, code: &At<spec::Code>) -> Loaded<Source> {
    match &code.file {
        Some(written) if code.source.is_none() => code::source_in_file(
            loader,
            written,
            Path::new(&loader.path(written)),
            Purpose::Judging,
            with_test_modules_on,
        ),
        _ => code::rust(loader, code),
    }
}

fn placement(loader: &Loader, inside: &Option<At<Switch>>) -> Loaded<Placement> {
    let Some(inside) = inside else {
        return Ok(Placement::Beside);
    };
    match &**inside {
        Switch::Flag(false) => Ok(Placement::Beside),
        Switch::Flag(true) => Ok(Placement::Inside(Vec::new())),
        Switch::Named(path) => {
            let modules = path
                .split("::")
                .map(str::trim)
                .skip_while(|part| *part == "crate");
            let modules: Vec<String> = modules.map(str::to_owned).collect();
            if !modules.iter().all(|name| is_identifier(name)) {
                return Err(loader.error(
                    inside,
                    "this is not a module's path; write `true`, or one like \"game::board\"",
                ));
            }
            Ok(Placement::Inside(modules))
        }
    }
}

fn selection(loader: &Loader, written: &spec::Test) -> Loaded<Selection> {
    let patterns = |key: &Option<At<OneOrMany>>| {
        let Some(key) = key else {
            return Ok(Vec::new());
        };
        let invalid = |_| {
            loader.error(
                key,
                "this is not a pattern; write a test's name, with `*` for any letters",
            )
        };
        key.all()
            .iter()
            .map(|text| Pattern::new(text).map_err(invalid))
            .collect::<Loaded<Vec<Pattern>>>()
    };
    Ok(Selection {
        only: patterns(&written.only)?,
        except: patterns(&written.except)?,
        names: written.names.clone(),
    })
}

/// The one test of a crate problem that lists none: it must compile, and run if `model` has a
/// `main`.
pub fn default_entry(
    table: &At<spec::CrateTable>,
    model: Option<&Source>,
    surroundings: Arc<Surroundings>,
) -> RustEntry {
    let has_main = model.is_some_and(|source| Outline::of(source).mains().next().is_some());
    RustEntry {
        place: table.place(),
        is_public: true,
        group: Some(GroupId(0)),
        shows_names: true,
        edition: None,
        is_doctest: false,
        repeat: 1,
        may_leak: Vec::new(),
        saved_as: None,
        surroundings,
        check: if has_main {
            Check::Runs
        } else {
            Check::Compiles
        },
    }
}
