//! Reads a set in the style of rustlings: an `info.toml`, and one file for each exercise.

use std::path::{Path, PathBuf};

use rjudge_base::Mistake;
use serde::Deserialize;
use toml::Table;

use super::manifest::{self, Manifest};
use super::original::{About, Convention, Course, Listed, Original, Package, Site};
use super::tree::{MANIFEST, Tree, is_within, name_of};
use super::{cargo, solutions, texts};

pub const INFO_FILES: [&str; 2] = ["info.toml", "rustlings-macros/info.toml"];
/// In the repository of rustlings itself, the top manifest is that of the tool.
const MANIFESTS: [&str; 2] = ["dev/Cargo.toml", MANIFEST];

/// `path` and `mode` are the keys of rustlings 5 and older.
#[derive(Deserialize)]
struct InfoExercise {
    name: String,
    dir: Option<String>,
    path: Option<String>,
    mode: Option<String>,
    test: Option<bool>,
    #[serde(default)]
    strict_clippy: bool,
    #[serde(default)]
    skip_check_unsolved: bool,
    #[serde(default)]
    hint: String,
}

pub fn info_file(site: &Site) -> Option<PathBuf> {
    let mut files = INFO_FILES.iter().map(|file| site.root.join(file));
    files.find(|file| file.is_file())
}

pub fn read(site: &Site, file: &Path) -> Result<Course, Mistake> {
    let info = manifest::read_table(file, &site.root)?.unwrap_or_default();
    let entries = info.get("exercises").and_then(toml::Value::as_array);
    let entries = entries.ok_or("info.toml lists no exercises; add [[exercises]] entries")?;
    let manifest = shared_manifest(site)?;
    let listed = |(position, value): (usize, &toml::Value)| {
        let name = value.get("name").and_then(toml::Value::as_str);
        let entry = InfoExercise::deserialize(value.clone())
            .map_err(|error| format!("info.toml, entry {}: {}", position + 1, error.message()));
        Listed {
            id: texts::id_from(name.unwrap_or_default()),
            is_current: true,
            original: entry
                .map_err(Mistake::from)
                .and_then(|entry| exercise(site, &entry, &manifest)),
        }
    };
    let messages = ["welcome_message", "final_message"].into_iter();
    let messages = messages.filter(|key| info.contains_key(*key));
    Ok(Course {
        title: name_of(&site.root),
        is_set: true,
        exercises: entries.iter().enumerate().map(listed).collect(),
        left_out: messages.map(|key| format!("info.toml: {key}")).collect(),
    })
}

/// The manifest that lists the exercises as its programs. The older sets have none.
fn shared_manifest(site: &Site) -> Result<Manifest, Mistake> {
    for file in MANIFESTS.map(|file| site.root.join(file)) {
        if file.is_file() {
            let manifest = Manifest::read(&file, &file.with_file_name(""), &site.fence)?;
            let is_exercise = |program: &toml::Value| {
                let path = program.get("path").and_then(toml::Value::as_str);
                path.is_some_and(|path| path.contains("exercises/"))
            };
            let is_a_tool = file.with_file_name("src/main.rs").exists();
            if !is_a_tool || manifest.targets("bin").any(is_exercise) {
                return Ok(manifest);
            }
        }
    }
    let mut manifest = Manifest::default();
    let package = Table::from_iter([("edition".to_owned(), "2021".into())]);
    manifest.table.insert("package".to_owned(), package.into());
    Ok(manifest)
}

fn exercise(site: &Site, entry: &InfoExercise, manifest: &Manifest) -> Result<Original, Mistake> {
    let place = match (&entry.path, &entry.dir) {
        (Some(path), _) => path.replace('\\', "/"),
        (None, Some(folder)) => format!("exercises/{folder}/{}.rs", entry.name),
        (None, None) => format!("exercises/{}.rs", entry.name),
    };
    let file = site.root.join(&place);
    if !file.is_file() || !is_within(&file, &site.root) {
        return Err(format!("the set has no file {place}; correct its entry in info.toml").into());
    }
    let file = rjudge_problem::submission::tidy_path(&file);
    let root = file.strip_prefix(&site.root).unwrap_or(&file);
    let root = root.to_string_lossy().into_owned();
    let folder = file.with_file_name("");
    let prefix = root.trim_end_matches(&name_of(&file)).to_owned();
    let mut starter = Package {
        tree: Tree::default(),
        manifest: manifest.clone(),
        root,
    };
    starter
        .tree
        .overlay(&prefix, Tree::of(&folder, &site.root)?);
    let path = solutions::find(site, &file, false).filter(|path| path.is_file());
    let path = path.ok_or(solutions::NOT_FOUND)?;
    let mut solution = starter.clone();
    // The solution may have modules of its own beside it.
    let home = path.with_file_name("").canonicalize().unwrap_or_default();
    solution.tree.overlay(&prefix, Tree::of(&home, &home)?);
    solution.tree.insert(&starter.root, path);

    let comment = texts::opening_comment(&starter.tree.text(&starter.root)?);
    let lesson = cargo::document(&folder, &["readme.md"], &site.root)?;
    let lesson = lesson.map(|text| match texts::split_title(&text) {
        (Some(title), body) => format!("## {title}\n\n{body}"),
        (None, body) => body.to_owned(),
    });
    let mode = entry.mode.as_deref();
    let has_tests = entry.test.unwrap_or(mode.is_none_or(|it| it == "test"));
    let task = if has_tests {
        "Follow the comments in the starter, so that it compiles and passes its tests."
    } else {
        "Follow the comments in the starter, so that it compiles and runs."
    };
    let hint = Some(entry.hint.trim().to_owned());
    Ok(Original {
        about: About {
            title: entry.name.clone(),
            statement: texts::joined([&comment, task, lesson.as_deref().unwrap_or_default()]),
            hints: Vec::from_iter(hint.filter(|hint| !hint.is_empty())),
            tags: Vec::from_iter(entry.dir.as_deref().map(topic)),
            ..About::default()
        }
        .with_pictures(&[&folder], &site.root),
        crate_name: entry.name.replace('-', "_"),
        convention: Convention::Rustlings { has_tests },
        needs_clippy: entry.strict_clippy || mode == Some("clippy"),
        starts_solved: entry.skip_check_unsolved,
        starter,
        solution,
        ..Original::default()
    })
}

/// A folder's name without the number that puts it in order.
fn topic(folder: &str) -> String {
    let name = folder.trim_start_matches(|letter: char| !letter.is_alphabetic());
    if name.is_empty() { folder } else { name }.replace('_', "-")
}
