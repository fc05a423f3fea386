//! Finds an exercise's solution, and lays it over the starter.

use std::path::{Path, PathBuf};

use rjudge_base::Mistake;

use super::manifest::Manifest;
use super::original::{Package, Site};
use super::tree::{MANIFEST, Tree, beside, is_within, name_of, read_text, stem_of};

const NAMES: [&str; 6] = [
    "solution",
    "solutions",
    "reference",
    "answer",
    "answers",
    "solved",
];
const SUFFIXES: [&str; 4] = ["-solution", "_solution", "-solutions", "_solutions"];
/// An exercise may have such a name too, so these count only beside a folder of the shorter name.
const TWIN_SUFFIXES: [&str; 6] = [
    "-ref",
    "_ref",
    "-reference",
    "_reference",
    "-solved",
    "_solved",
];
/// How many folders above the course a folder of solutions is looked for.
const MAX_CLIMBS: usize = 3;
pub const MAIN_FILES: [&str; 2] = ["src/lib.rs", "src/main.rs"];
pub const NOT_FOUND: &str = "no solution was found; name its file or folder with --solution \
                             (for one on a Git branch, check that out into another folder first)";

/// Whether a folder's name says that it holds solutions.
pub fn is_solution_folder(folder: &Path) -> bool {
    let name = name_of(folder).to_lowercase();
    let has_twin = |suffix: &&str| {
        let own = name_of(folder);
        own.strip_suffix(suffix)
            .is_some_and(|it| holds_code(&folder.with_file_name(it)))
    };
    NAMES.contains(&name.as_str())
        || SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || TWIN_SUFFIXES.iter().any(has_twin)
}

fn holds_code(path: &Path) -> bool {
    let marks = ["src", MANIFEST, "lib.rs", "main.rs"];
    path.extension().is_some_and(|it| it == "rs") && path.is_file()
        || marks.iter().any(|mark| path.join(mark).exists())
}

/// The places in `folder` that mirror the end of `exercise`, the longest first.
fn mirrored(folder: &Path, exercise: &Path) -> Vec<PathBuf> {
    let parts: Vec<_> = exercise.iter().skip(1).collect();
    let tails = (0..parts.len()).map(|start| folder.join(PathBuf::from_iter(&parts[start..])));
    tails
        .flat_map(|path| [path.with_added_extension("rs"), path])
        .collect()
}

fn usual_places(site: &Site, exercise: &Path) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for name in NAMES {
        let within = [name.into(), format!(".{name}"), format!("{name}.rs")];
        places.extend(within.map(|place| exercise.join(place)));
    }
    for suffix in SUFFIXES.into_iter().chain(TWIN_SUFFIXES) {
        let name = if exercise.is_file() {
            format!("{}{suffix}.rs", stem_of(exercise))
        } else {
            format!("{}{suffix}", name_of(exercise))
        };
        places.push(exercise.with_file_name(name));
    }
    let top = site.root.ancestors().take(MAX_CLIMBS + 1).last();
    let above = exercise.ancestors().skip(1);
    for folder in above.take_while(|folder| top.is_some_and(|top| folder.starts_with(top))) {
        let rest = exercise.strip_prefix(folder).unwrap_or(exercise);
        // The solutions may stand beside the folder of exercises, or inside it.
        let tails = [PathBuf::from_iter(rest.iter().skip(1)), rest.to_owned()];
        for name in NAMES {
            for tail in tails.iter().filter(|tail| tail.file_name().is_some()) {
                let path = folder.join(name).join(tail);
                places.extend([path.with_added_extension("rs"), path]);
            }
        }
    }
    if is_starter_folder(exercise) {
        places.extend(NAMES.map(|name| exercise.with_file_name(name)));
        places.push(exercise.with_file_name("solution.rs"));
    }
    // A file that the starter declares as a module is the one that the student fills in.
    let declares_it = |root: &&str| {
        let text = read_text(&exercise.join(root), &site.root);
        text.is_ok_and(|text| text.is_some_and(|text| text.contains("mod solution;")))
    };
    if !MAIN_FILES.iter().any(declares_it) {
        places.push(exercise.join("src/solution.rs"));
    }
    places
}

/// Whether a folder's name says only that it holds a starter, so that its parent is the exercise.
pub fn is_starter_folder(folder: &Path) -> bool {
    let names = [
        "starter", "start", "exercise", "problem", "template", "skeleton", "handout", "student",
    ];
    names.contains(&name_of(folder).to_lowercase().as_str())
}

/// The solution of the exercise whose folder or file is `exercise`. `is_alone` says that the
/// course has no other exercise.
pub fn find(site: &Site, exercise: &Path, is_alone: bool) -> Option<PathBuf> {
    let places = match &site.solution {
        None => usual_places(site, exercise),
        Some(given) if given.is_relative() => vec![exercise.join(given)],
        Some(given) => {
            let mut places = mirrored(given, exercise);
            places.extend((is_alone || exercise == site.root).then(|| given.clone()));
            return places
                .into_iter()
                .find(|path| path != exercise && holds_code(path) && is_within(path, given));
        }
    };
    places
        .into_iter()
        .find(|path| path != exercise && holds_code(path) && is_within(path, &site.fence))
}

/// The place of a package's main file: its library's, or else its program's.
pub fn main_file(tree: &Tree, manifest: &Manifest) -> Option<String> {
    let library = manifest.text(&["lib", "path"]);
    let programs = manifest.targets("bin");
    let programs: Vec<&str> = programs.filter_map(|it| it.get("path")?.as_str()).collect();
    let only_program = programs.first().copied().filter(|_| programs.len() == 1);
    let places = library.into_iter().chain(MAIN_FILES).chain(only_program);
    places
        .map(|place| place.trim_start_matches("./").to_owned())
        .find(|place| tree.has(place))
}

/// The starter with the solution at `path` in place of its files.
pub fn package(site: &Site, starter: &Package, path: &Path) -> Result<Package, Mistake> {
    let mut solution = starter.clone();
    if path.is_file() {
        let name = name_of(path);
        let mut place = beside(&starter.root, &name);
        if ["lib.rs", "main.rs"].contains(&name.as_str()) {
            // A crate's main file brings the modules that lie beside it.
            let folder = path.with_file_name("");
            let tree = Tree::of(&folder, &folder.canonicalize().unwrap_or_default())?;
            for (module, _) in tree.source(&name)?.modules {
                let place = beside(&starter.root, &module);
                solution.tree.insert(&place, folder.join(module));
            }
            place.clone_from(&starter.root);
        } else if !starter.tree.has(&place) {
            place.clone_from(&starter.root);
        }
        solution.tree.insert(&place, path.to_owned());
        return Ok(solution);
    }
    let real = path.canonicalize().unwrap_or_default();
    let tree = Tree::of(path, &real)?;
    let is_project = tree.has(MANIFEST) || path.join("src").is_dir();
    if tree.has(MANIFEST) {
        let fence = if real.starts_with(&site.fence) {
            &site.fence
        } else {
            site.solution.as_ref().unwrap_or(&real)
        };
        solution.manifest = Manifest::read(&path.join(MANIFEST), path, fence)?;
    }
    if MAIN_FILES.contains(&starter.root.as_str()) {
        let root = main_file(&tree, &solution.manifest);
        let is_library = root.as_deref() == Some(MAIN_FILES[0]);
        if is_library || !tree.has(&starter.root) && starter.root != MAIN_FILES[0] {
            solution.root = root.unwrap_or(solution.root);
        }
    }
    let prefix = if is_project { "" } else { "src/" };
    solution.tree.overlay(prefix, tree);
    Ok(solution)
}
