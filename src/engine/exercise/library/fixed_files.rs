//! Lays a student's files over the starter, and puts the problem's fixed files back. Pure.

use std::path::Path;

use rjudge_problem::submission::helper_crates::{self, Member};
use rjudge_problem::submission::{
    FileId, LIBRARY_FILE, Outline, PackageFiles, ROOT_FILES, Source, gathered_from,
    other_module_path, with_package_files,
};
use rjudge_problem::{CrateExercise, Problem, Program};

/// The starter's files that a student may change.
pub fn open_files(starter: &Source, exercise: &CrateExercise) -> Vec<FileId> {
    let is_fixed = |file: &FileId| {
        exercise
            .fixed
            .iter()
            .any(|path| path.as_deref() == starter.path_of(*file))
    };
    starter.files().filter(|file| !is_fixed(file)).collect()
}

/// The fixed files that are modules of the starter, each with its path and its place in `source`.
pub fn fixed_modules(
    problem: &Problem,
    exercise: &CrateExercise,
    source: &Source,
) -> Vec<(Vec<String>, FileId)> {
    let Some(starter) = problem
        .starter
        .as_ref()
        .filter(|_| !exercise.fixed.is_empty())
    else {
        return Vec::new();
    };
    let modules = Outline::of(starter)
        .module_files
        .into_iter()
        .filter_map(|(module, file)| {
            let path = starter.path_of(file)?;
            let is_fixed = exercise.fixed.iter().any(|it| it.as_deref() == Some(path));
            Some((module, source.file_at(path).filter(|_| is_fixed)?))
        });
    modules.filter(|(module, _)| !module.is_empty()).collect()
}

/// `source` with the starter's copy of each fixed file, and of each file that it needs but lacks.
pub fn with_fixed_files(problem: &Problem, exercise: &CrateExercise, source: &Source) -> Source {
    let Some(starter) = &problem.starter else {
        return with_lacking_files(problem, exercise, source.clone());
    };
    let mut source = match place_as_module(starter, exercise, source) {
        Some(path) => as_module(source, path),
        None => source.clone(),
    };
    for path in &exercise.fixed {
        let Some(path) = path else {
            source.text.clone_from(&starter.text);
            continue;
        };
        let moved = other_module_path(path);
        source
            .modules
            .retain(|(own, _)| own != path && Some(own) != moved.as_ref());
        source.modules.extend(
            starter
                .modules
                .iter()
                .find(|(fixed, _)| fixed == path)
                .cloned(),
        );
    }
    with_lacking_files(problem, exercise, source)
}

/// `source` with the starter's copy of each module, program and helper crate that it lacks. A crate
/// that the problem provides replaces the student's copy.
pub fn with_lacking_files(
    problem: &Problem,
    exercise: &CrateExercise,
    mut source: Source,
) -> Source {
    let (rest, own) = helper_crates::split(&source);
    let given = problem
        .starter
        .iter()
        .flat_map(|it| helper_crates::split(it).1);
    let is_lacking =
        |(name, _): &Member| source.mentions(name) && own.iter().all(|(it, _)| it != name);
    let mut members: Vec<Member> = given.filter(is_lacking).collect();
    let is_provided = |(name, _): &Member| problem.build.provides(name);
    if !members.is_empty() || own.iter().any(is_provided) {
        members.extend(own.into_iter().filter(|it| !is_provided(it)));
        source = helper_crates::joined(rest, members);
    }
    let Some(starter) = &problem.starter else {
        return source;
    };
    // A student may have written the whole program in the crate's root.
    if Outline::of(&source).mains().next().is_none() {
        let lacking = exercise
            .programs
            .iter()
            .filter(|it| it.root_in(&source).is_none());
        let wanted = PackageFiles {
            programs: lacking.flat_map(Program::possible_roots).collect(),
            ..PackageFiles::default()
        };
        let read = |path: &str| {
            Ok(starter
                .file_at(path)
                .map(|it| Source::new(path, starter.text_of(it))))
        };
        source = with_package_files(source.clone(), &wanted, &[], read).unwrap_or(source);
    }
    if starter
        .modules
        .iter()
        .any(|(path, _)| source.file_at(path).is_none())
    {
        let reached = gathered_from(&source, &[&source, starter]).modules;
        let lacking: Vec<_> = reached
            .into_iter()
            .filter(|(path, _)| source.file_at(path).is_none())
            .collect();
        source.modules.extend(lacking);
    }
    source
}

/// Where the crate's root is fixed, a student may hand in just the module that they wrote. Returns
/// that module's path in the starter.
fn place_as_module<'a>(
    starter: &'a Source,
    exercise: &CrateExercise,
    source: &Source,
) -> Option<&'a str> {
    let name = Path::new(&source.name).file_name()?;
    let declares_modules = starter
        .modules
        .iter()
        .any(|(path, _)| source.file_at(path).is_some());
    if !exercise.fixed.contains(&None)
        || declares_modules
        || ROOT_FILES.iter().any(|root| name == *root)
    {
        return None;
    }
    let open: Vec<&str> = open_files(starter, exercise)
        .into_iter()
        .filter_map(|file| starter.path_of(file))
        .collect();
    match open[..] {
        [only] => Some(only),
        _ => open
            .into_iter()
            .find(|path| Path::new(path).file_name() == Some(name)),
    }
}

/// A crate with an empty root, in which `module` lies at `path`.
fn as_module(module: &Source, path: &str) -> Source {
    let moved = module.modules.iter().map(|(own, text)| {
        (
            Path::new(path).with_file_name(own).display().to_string(),
            text.clone(),
        )
    });
    Source {
        name: Path::new(&module.name)
            .with_file_name(LIBRARY_FILE)
            .display()
            .to_string(),
        text: String::new(),
        is_lossy: module.is_lossy,
        modules: moved
            .chain([(path.to_owned(), module.text.clone())])
            .collect(),
    }
}
