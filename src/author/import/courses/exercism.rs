//! Reads an Exercism exercise, or a whole track.

use std::path::{Path, PathBuf};

use rjudge_base::Mistake;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::manifest::Manifest;
use super::original::{About, Convention, Course, Listed, Original, Package, Site};
use super::tree::{self, MANIFEST, is_within, name_of, read_text};
use super::{cargo, solutions, texts};

const TRACK_FILE: &str = "config.json";
/// The second is that of an exercise which a student has downloaded.
const EXERCISE_FILES: [&str; 2] = [".meta/config.json", ".exercism/config.json"];
const KINDS: [&str; 2] = ["concept", "practice"];
const EXAMPLES: [&str; 2] = [".meta/example.rs", ".meta/exemplar.rs"];
const EXAMPLE_MANIFEST: &str = ".meta/Cargo-example.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Track {
    language: String,
    exercises: TrackExercises,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TrackExercises {
    concept: Vec<TrackExercise>,
    practice: Vec<TrackExercise>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct TrackExercise {
    slug: String,
    name: String,
    status: String,
    difficulty: Option<u8>,
    concepts: Vec<String>,
    practices: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    blurb: String,
    source: Option<String>,
    files: Files,
    custom: Custom,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Files {
    solution: Vec<String>,
    test: Vec<String>,
    editor: Vec<String>,
    example: Vec<String>,
    exemplar: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Custom {
    test_in_release_mode: bool,
}

pub fn is_exercise(folder: &Path) -> bool {
    let mut marks = EXERCISE_FILES.iter().chain(&EXAMPLES);
    marks.any(|file| folder.join(file).is_file())
}

/// Whether the course is an exercise, a track, or a folder of a track's exercises.
pub fn is_at(site: &Site) -> bool {
    cargo::packages(site).iter().any(|it| is_exercise(it))
}

fn json<T: DeserializeOwned>(file: &Path, site: &Site) -> Result<Option<T>, Mistake> {
    let parse = |text: String| {
        serde_json::from_str(&text).map_err(|error| format!("{}: {error}", name_of(file)))
    };
    Ok(read_text(file, &site.fence)?.map(parse).transpose()?)
}

pub fn read(site: &Site) -> Result<Course, Mistake> {
    let is_top = |folder: &&Path| folder.join(TRACK_FILE).is_file();
    let top = site.root.ancestors().take(4).find(is_top);
    let top = top.unwrap_or(&site.root);
    let track: Track = match json(&top.join(TRACK_FILE), site) {
        Err(why) if top == site.root => return Err(why),
        track => track.ok().flatten().unwrap_or_default(),
    };
    let mut entries: Vec<(PathBuf, TrackExercise)> = Vec::new();
    let lists = [track.exercises.concept, track.exercises.practice];
    for (kind, list) in KINDS.iter().zip(lists) {
        let home = top.join("exercises").join(kind);
        let placed = |entry: TrackExercise| (home.join(texts::id_from(&entry.slug)), entry);
        entries.extend(list.into_iter().map(placed));
    }
    entries.retain(|(folder, _)| folder.starts_with(&site.root));
    for folder in cargo::packages(site) {
        if is_exercise(&folder) && entries.iter().all(|(known, _)| *known != folder) {
            entries.push((folder, TrackExercise::default()));
        }
    }
    let is_set = !is_exercise(&site.root);
    let listed = |(folder, entry): &(PathBuf, TrackExercise)| Listed {
        id: texts::id_from(&name_of(folder)),
        is_current: entry.status != "deprecated",
        original: exercise(site, folder, entry, !is_set),
    };
    let has_concepts = site.root.join("concepts").is_dir();
    let concepts = has_concepts.then(|| "concepts/, the track's lessons".to_owned());
    Ok(Course {
        title: format!("Exercism {}", track.language).trim().to_owned(),
        is_set,
        exercises: entries.iter().map(listed).collect(),
        left_out: Vec::from_iter(concepts),
    })
}

fn exercise(
    site: &Site,
    folder: &Path,
    entry: &TrackExercise,
    is_alone: bool,
) -> Result<Original, Mistake> {
    let mut config = Config::default();
    for file in EXERCISE_FILES {
        config = json(&folder.join(file), site)?.unwrap_or(config);
    }
    let mut starter = cargo::starters(site, folder)?.swap_remove(0);
    let example = example(site, folder, &config.files, &starter)?;
    let solution = match example.filter(|_| site.solution.is_none()) {
        Some(example) => example,
        None => {
            let path = solutions::find(site, folder, is_alone).ok_or(solutions::NOT_FOUND)?;
            starter.tree.remove(&path);
            solutions::package(site, &starter, &path)?
        }
    };
    let Files { test, editor, .. } = &config.files;
    let mut original = Original {
        about: about(site, folder, entry, &config)?,
        crate_name: starter.manifest.crate_name().unwrap_or_default(),
        convention: Convention::Exercism,
        fixed: [&test[..], editor].concat(),
        needs_optimizing: config.custom.test_in_release_mode,
        starter,
        solution,
        ..Original::default()
    };
    for extra in [".approaches", ".articles"] {
        if folder.join(extra).is_dir() {
            original.notes.left_out.push(format!("{extra}/"));
        }
    }
    Ok(original)
}

/// The starter with the track's own solution in place of its files.
fn example(
    site: &Site,
    folder: &Path,
    files: &Files,
    starter: &Package,
) -> Result<Option<Package>, Mistake> {
    let listed = files.example.iter().chain(&files.exemplar);
    let mut paths: Vec<PathBuf> = listed.map(|file| folder.join(file)).collect();
    paths.extend(EXAMPLES.map(|file| folder.join(file)));
    paths.retain(|path| path.is_file() && is_within(path, &site.root));
    paths.retain(|path| path.extension().is_some_and(|it| it == "rs"));
    if paths.is_empty() {
        return Ok(None);
    }
    let mut solution = starter.clone();
    for path in paths.into_iter().rev() {
        let name = name_of(&path);
        let is_namesake = |place: &&String| name_of(Path::new(place)) == name;
        let place = match files.solution.iter().find(is_namesake) {
            Some(place) => place.clone(),
            None if name.starts_with("example") || name.starts_with("exemplar") => {
                starter.root.clone()
            }
            None => tree::beside(&starter.root, &name),
        };
        solution.tree.insert(&place, path);
    }
    let manifests = [EXAMPLE_MANIFEST, MANIFEST].map(|file| folder.join(file));
    if let Some(file) = manifests.iter().find(|file| file.is_file()) {
        solution.manifest = Manifest::read(file, folder, &site.fence)?;
    }
    Ok(Some(solution))
}

fn about(
    site: &Site,
    folder: &Path,
    entry: &TrackExercise,
    config: &Config,
) -> Result<About, Mistake> {
    let text =
        |name: &str| read_text(&folder.join(name), &site.root).map(Option::unwrap_or_default);
    let mut parts = Vec::new();
    for name in ["introduction", "instructions"] {
        // A page's own heading would stand directly under the title, or say "append".
        let page = text(&format!(".docs/{name}.md"))?;
        let more = text(&format!(".docs/{name}.append.md"))?;
        let (heading, body) = texts::split_title(&page);
        let heading = heading.filter(|_| parts.iter().any(|part: &String| !part.is_empty()));
        parts.extend(heading.map(|heading| format!("## {heading}")));
        parts.extend([body, texts::split_title(&more).1].map(str::to_owned));
    }
    let readme = text("README.md")?;
    let (heading, readme) = texts::split_title(&readme);
    let pages = texts::joined(parts.iter().map(String::as_str));
    let statements = [pages.as_str(), readme, &config.blurb];
    let statement = statements.into_iter().find(|text| !text.is_empty());
    let credit = config.source.as_ref().filter(|it| !it.is_empty());
    let credit = credit.map(|source| format!("Source: {source}"));
    let slug = name_of(folder);
    let titles = [entry.name.as_str(), heading.unwrap_or_default(), &slug];
    let title = titles.into_iter().find(|title| !title.is_empty());
    let about = About {
        title: title.unwrap_or_default().to_owned(),
        statement: texts::joined(statement.into_iter().chain(credit.as_deref())),
        hints: texts::hints(&(text(".docs/hints.md")? + &text("HINTS.md")?)),
        tags: [&entry.concepts[..], &entry.practices].concat(),
        difficulty: entry.difficulty.map(|level| match level {
            ..=3 => "easy",
            4..=7 => "medium",
            _ => "hard",
        }),
        ..About::default()
    };
    Ok(about.with_pictures(&[&folder.join(".docs"), folder], &site.root))
}
