//! Finds the programs of a crate problem, and gives each of its own solutions the rest of its package.

use std::path::{Path, PathBuf};

use super::loader::{Loaded, Loader, MAX_CODE_FILE};
use super::settings::is_plain_name;
use crate::files::owned_files::Purpose;
use crate::format::spec::{self, At, Spec};
use crate::model::crate_exercise::Program;
use crate::model::kind::Kind;
use crate::model::problem::{Problem, Reference};
use crate::model::settings::BuildSettings;
use crate::submission::{
    self, MANIFEST, Outline, PackageFiles, ROOT_FILES, Source, TEST_FOLDER, helper_crates,
    is_module_path, tidy_path,
};

/// Each program takes one more call of the compiler.
const MAX_PROGRAMS: usize = 16;
const MAIN_PROGRAM: &str = "main.rs";

pub fn complete(loader: &Loader, spec: &Spec, problem: &mut Problem) -> Loaded<()> {
    let Some(table) = &spec.crate_table else {
        return Ok(());
    };
    let programs = programs(loader, spec, table, problem)?;
    let Kind::Crate(exercise) = &mut problem.kind else {
        return Ok(());
    };
    exercise.programs = programs;
    let wanted = PackageFiles {
        has_tests: spec.tests.iter().any(|it| it.catches.is_some()),
        has_test_modules: spec
            .examples
            .iter()
            .chain(&spec.tests)
            .any(|it| it.own_tests),
        ..exercise.package_files()
    };
    let reference = match &mut problem.reference {
        Some(Reference::Source(source)) => Some((source, Purpose::Judging)),
        Some(Reference::Builtin(_)) | None => None,
    };
    let starter = problem.starter.iter_mut().map(|it| (it, Purpose::Starting));
    let known = problem.solutions.iter_mut();
    let known = known.map(|it| (&mut it.source, Purpose::Verifying));
    for (source, purpose) in starter.chain(reference).chain(known) {
        *source = with_package(loader, table, source, &wanted, &problem.build, purpose)?;
    }
    Ok(())
}

/// The Rust files that match `pattern`, by their paths from the folder of `source`.
fn files_beside(loader: &Loader, source: &Source, pattern: &str) -> Vec<String> {
    let Some(folder) = Path::new(&source.name)
        .parent()
        .filter(|_| is_in_package(source))
    else {
        return Vec::new();
    };
    let escaped = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let found = loader
        .folder
        .glob(&tidy_path(&escaped.join(pattern)).to_string_lossy());
    let parts = pattern.split('/').count() - pattern.matches("../").count();
    let relative = |path: &PathBuf| {
        let tail = PathBuf::from_iter(path.iter().skip(path.iter().count().saturating_sub(parts)));
        tail.display().to_string()
    };
    found.unwrap_or_default().iter().map(relative).collect()
}

/// Code that is written in the problem file, or in a file of another name, has no package around it.
fn is_in_package(source: &Source) -> bool {
    ROOT_FILES
        .iter()
        .any(|it| Path::new(&source.name).ends_with(it))
}

fn programs(
    loader: &Loader,
    spec: &Spec,
    table: &At<spec::CrateTable>,
    problem: &Problem,
) -> Loaded<Vec<Program>> {
    let model = problem.reference_source().or(problem.starter.as_ref());
    let root_is_program = model.is_some_and(|it| Outline::of(it).mains().next().is_some());
    let mut programs = Vec::new();
    let takes_input = |it: &At<spec::Test>| it.input.is_some() || it.files.is_some();
    let calls_main = (spec.examples.iter().chain(&spec.tests))
        .any(|it| it.runs || (takes_input(it) && table.driver.is_none()));
    let starts_programs = problem.surroundings.processes.is_some();
    if let Some(written) = &table.programs {
        for (name, path) in written {
            let root = path.replace('\\', "/");
            let root = tidy_path(&Path::new("..").join(root)).display().to_string();
            let root = root.strip_prefix("../src/").unwrap_or(&root);
            if !is_plain_name(name) || !is_module_path(root) {
                let message =
                    "this is not a program; write one like `server = \"src/bin/server.rs\"`";
                return Err(loader.error(path, message));
            }
            let is_root = root == ROOT_FILES[0] || (root == MAIN_PROGRAM && root_is_program);
            programs.push(Program {
                name: name.clone(),
                root: (!is_root).then(|| root.to_owned()),
            });
        }
    } else if let Some(model) =
        model.filter(|_| starts_programs || (calls_main && !root_is_program))
    {
        let package = problem.build.package_table();
        let name = package["name"].as_str().unwrap_or_default().to_owned();
        if root_is_program {
            programs.push(Program { name, root: None });
        } else if let Some(root) = files_beside(loader, model, MAIN_PROGRAM).pop() {
            programs.push(Program {
                name,
                root: Some(root),
            });
        }
        for root in ["bin/*.rs", "bin/*/main.rs"]
            .map(|it| files_beside(loader, model, it))
            .concat()
        {
            let name = root.trim_end_matches("/main.rs").trim_end_matches(".rs");
            programs.push(Program {
                name: name.trim_start_matches("bin/").to_owned(),
                root: Some(root),
            });
        }
    }
    if programs.len() > MAX_PROGRAMS {
        let message = format!("a crate may have {MAX_PROGRAMS} programs; name fewer in `programs`");
        return Err(loader.error(table, &message));
    }
    programs.sort_by_key(|it| it.root.as_ref().is_some_and(|root| root != MAIN_PROGRAM));
    Ok(programs)
}

/// `source` with the `wanted` files, and with the crates that its package has by path. Those that
/// the problem itself provides are left out.
pub fn with_package<T>(
    loader: &Loader,
    at: &At<T>,
    source: &Source,
    wanted: &PackageFiles,
    settings: &BuildSettings,
    purpose: Purpose,
) -> Loaded<Source> {
    if !is_in_package(source) {
        return Ok(source.clone());
    }
    let path_of = |place: &str| tidy_path(&Path::new(&source.name).with_file_name(place));
    let read = |place: &str| {
        let path = path_of(place);
        let bytes = loader
            .folder
            .has_file(&path)
            .then(|| loader.folder.read(&path, MAX_CODE_FILE));
        bytes
            .transpose()
            .map(|it| it.map(|bytes| Source::new(place, bytes)))
    };
    let unreadable = |error: std::io::Error| {
        loader.error(
            at,
            &format!("cannot read the package of {}: {error}", source.name),
        )
    };
    let tests = ["*.rs", "*/main.rs"]
        .map(|it| files_beside(loader, source, &format!("{TEST_FOLDER}/{it}")))
        .concat();
    let tests = Vec::from_iter(
        tests
            .iter()
            .map(|it| it.trim_start_matches("tests/").to_owned()),
    );
    let mut whole =
        submission::with_package_files(source.clone(), wanted, &tests, read).map_err(unreadable)?;
    let mut needed: Vec<String> = whole.modules.iter().map(|(path, _)| path.clone()).collect();
    if loader.folder.has_file(&path_of(MANIFEST)) {
        let mut places = Vec::new();
        let members = match purpose {
            Purpose::Starting => helper_crates::Members::All,
            _ => helper_crates::Members::Used,
        };
        let with_helpers = helper_crates::with_helpers(whole.clone(), members, |place| {
            let file = read(place)?;
            places.extend(file.is_some().then(|| place.to_owned()));
            Ok(file)
        });
        let (rest, mut members) = helper_crates::split(&with_helpers.map_err(unreadable)?);
        members.retain(|(name, _)| !settings.provides(name));
        if !members.is_empty() {
            whole = helper_crates::joined(rest, members);
            needed.extend(places);
        }
    }
    for place in needed {
        loader.own(&path_of(&place), purpose);
    }
    Ok(whole)
}
