//! Reads a plain Cargo exercise, or a workspace or a folder of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rjudge_base::Mistake;

use super::manifest::{self, DEPENDENCIES, DEV_DEPENDENCIES, Manifest};
use super::original::{About, Course, Listed, Member, Original, Package, Site};
use super::tree::{self, MANIFEST, Tree, name_of, read_text, stem_of};
use super::{solutions, texts};

const MAX_DEPTH: usize = 6;
const MAX_FOLDERS: usize = 20_000;
const STATEMENTS: [&str; 6] = [
    "readme.md",
    "instructions.md",
    "statement.md",
    "exercise.md",
    "readme.txt",
    "readme",
];
const HINTS: [&str; 2] = ["hints.md", "hint.md"];

/// The folders of the packages at or below the course's top, in the course's order.
pub fn packages(site: &Site) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut pending = vec![(site.root.clone(), 0)];
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = pending.pop() else {
            break;
        };
        let table = manifest::read_table(&folder.join(MANIFEST), &site.fence);
        let has = |key: &str| matches!(&table, Ok(Some(table)) if table.contains_key(key));
        // A manifest that cannot be read counts, so that its exercise is named with the error.
        if has("package") || table.is_err() {
            found.push(folder.clone());
            if !has("workspace") {
                continue;
            }
        }
        let is_open = |child: &PathBuf| {
            depth < MAX_DEPTH
                && !child.is_symlink()
                && child.is_dir()
                && !solutions::is_solution_folder(child)
                && site.solution.as_ref() != Some(child)
        };
        let children = tree::children(&folder).into_iter().rev().filter(is_open);
        pending.extend(children.map(|child| (child, depth + 1)));
    }
    let top = manifest::read_table(&site.root.join(MANIFEST), &site.fence);
    let top = top.ok().flatten().unwrap_or_default();
    let members = manifest::strings(manifest::lookup(&top, &["workspace", "members"]));
    found.sort_by_cached_key(|folder| {
        let place = folder.strip_prefix(&site.root).unwrap_or(folder);
        let lists_it = |member: &String| {
            glob::Pattern::new(member.trim_start_matches("./").trim_end_matches('/'))
                .is_ok_and(|pattern| pattern.matches_path(place))
        };
        members.iter().position(lists_it).unwrap_or(members.len())
    });
    found
}

pub fn read(site: &Site) -> Course {
    let mut folders = packages(site);
    let helpers = depended_on(site, &folders);
    folders.retain(|folder| !helpers.contains(folder) || has_work_to_do(site, folder));
    let is_alone = folders.len() == 1;
    let shared = shared_folder(&folders);
    let mut exercises = Vec::new();
    for folder in &folders {
        let home = home_of(folder);
        let name = match home.strip_prefix(&shared) {
            Ok(place) if place.file_name().is_some() => place.to_string_lossy().into_owned(),
            _ => name_of(home),
        };
        let listed = |name: &str, original| Listed {
            id: texts::id_from(name),
            is_current: true,
            original,
        };
        match starters(site, folder) {
            Err(why) => exercises.push(listed(&name, Err(why))),
            Ok(starters) => {
                let has_several = starters.len() > 1;
                for starter in starters {
                    let program = has_several.then(|| program_name(&starter.root));
                    let name = match &program {
                        Some(program) if is_alone => program.clone(),
                        Some(program) => format!("{name}-{program}"),
                        None => name.clone(),
                    };
                    let original = exercise(site, folder, starter, program, is_alone);
                    exercises.push(listed(&name, original));
                }
            }
        }
    }
    let readme = document(&site.root, &STATEMENTS, &site.root).ok().flatten();
    let title = readme.as_deref().and_then(|it| texts::split_title(it).0);
    let is_the_exercise = |folder: &PathBuf| *folder == site.root || home_of(folder) == site.root;
    Course {
        title: title.map_or_else(|| name_of(&site.root), str::to_owned),
        is_set: exercises.len() != 1 || !folders.iter().all(is_the_exercise),
        exercises,
        left_out: Vec::new(),
    }
}

/// The folder that stands for the exercise whose package is in `folder`.
fn home_of(folder: &Path) -> &Path {
    let parent = folder.parent();
    parent
        .filter(|_| solutions::is_starter_folder(folder))
        .unwrap_or(folder)
}

fn shared_folder(folders: &[PathBuf]) -> PathBuf {
    let mut above = folders.iter().take(1).flat_map(|it| it.ancestors());
    let shared = above.find(|above| folders.iter().all(|it| it.starts_with(above)));
    shared.map(Path::to_owned).unwrap_or_default()
}

fn depended_on(site: &Site, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut used = BTreeSet::new();
    for folder in folders {
        let manifest = Manifest::read(&folder.join(MANIFEST), folder, &site.fence);
        let manifest = manifest.unwrap_or_default();
        for kind in [DEPENDENCIES, DEV_DEPENDENCIES] {
            let entries = manifest.dependencies(kind);
            let paths = entries.filter_map(|(_, entry)| entry.get("path")?.as_str());
            used.extend(paths.filter_map(|path| Path::new(path).canonicalize().ok()));
        }
    }
    used
}

/// A package that others depend on is an exercise too only if it has a solution with other code.
fn has_work_to_do(site: &Site, folder: &Path) -> bool {
    let differs = |starter: Package| {
        let solution = solutions::package(site, &starter, &solutions::find(site, folder, false)?);
        let solution = solution.ok()?;
        Some(starter.tree.source(&starter.root) != solution.tree.source(&solution.root))
    };
    let mut starters = starters(site, folder).into_iter().flatten();
    starters.any(|starter| differs(starter) == Some(true))
}

/// Adds the packages that a starter depends on by path, and that the student must complete too.
fn add_members(
    site: &Site,
    [starter, solution]: [&Package; 2],
    seen: &mut Vec<PathBuf>,
    members: &mut Vec<Member>,
) {
    let folder_of = |package: &Package, key: &str| {
        let path = Path::new(package.manifest.text(&[DEPENDENCIES, key, "path"])?);
        path.canonicalize().ok()
    };
    for (key, _) in starter.manifest.dependencies(DEPENDENCIES) {
        let Some(folder) =
            folder_of(starter, key).filter(|it| it.starts_with(&site.fence) && !seen.contains(it))
        else {
            continue;
        };
        seen.push(folder.clone());
        let read = || {
            let own_site = Site {
                root: folder.clone(),
                fence: site.fence.clone(),
                solution: None,
            };
            let given = starters(&own_site, &folder).ok()?.pop()?;
            let named =
                folder_of(solution, key).filter(|it| *it != folder && it.starts_with(&site.fence));
            let path = named.or_else(|| solutions::find(site, &folder, false))?;
            Some((solutions::package(site, &given, &path).ok()?, given))
        };
        if let Some((solution, starter)) = read()
            && starter.tree.source(&starter.root) != solution.tree.source(&solution.root)
        {
            add_members(site, [&starter, &solution], seen, members);
            let name = starter
                .manifest
                .text(&["lib", "name"])
                .unwrap_or(key)
                .replace('-', "_");
            members.push(Member {
                name,
                starter,
                solution,
            });
        }
    }
}

fn program_name(root: &str) -> String {
    stem_of(root.trim_end_matches("/main.rs"))
}

/// The package in `folder`. If it has only several programs, each of them is an exercise.
pub fn starters(site: &Site, folder: &Path) -> Result<Vec<Package>, Mistake> {
    let manifest = Manifest::read(&folder.join(MANIFEST), folder, &site.fence)?;
    let tree = Tree::of(folder, &site.root)?;
    let mut roots = Vec::from_iter(solutions::main_file(&tree, &manifest));
    if roots.is_empty() {
        let listed = manifest.targets("bin");
        let listed: Vec<&str> = listed.filter_map(|it| it.get("path")?.as_str()).collect();
        let is_program = |place: &&str| {
            let name = place.strip_prefix("src/bin/");
            let name = name.and_then(|it| it.strip_suffix("/main.rs").or(it.strip_suffix(".rs")));
            listed.contains(place) || name.is_some_and(|name| !name.contains('/'))
        };
        roots.extend(tree.places().filter(is_program).map(str::to_owned));
        roots.sort_by_cached_key(|root| rjudge_problem::folder::natural_key(root));
    }
    if roots.is_empty() {
        return Err("it has neither src/lib.rs nor src/main.rs; add the starter there".into());
    }
    let package = |root: String| Package {
        tree: tree.clone(),
        manifest: manifest.clone(),
        root,
    };
    Ok(roots.into_iter().map(package).collect())
}

fn exercise(
    site: &Site,
    folder: &Path,
    mut starter: Package,
    program: Option<String>,
    is_alone: bool,
) -> Result<Original, Mistake> {
    let path = solutions::find(site, folder, is_alone).ok_or(solutions::NOT_FOUND)?;
    // A solution that lies inside the exercise must not reach students as a module or a fixture.
    if !folder.starts_with(&path) {
        starter.tree.remove(&path);
    }
    let solution = solutions::package(site, &starter, &path)?;
    let mut about = about(site, folder, &starter)?;
    if let Some(program) = program {
        about.title = format!("{}: {program}", about.title);
    }
    let mut members = Vec::new();
    add_members(
        site,
        [&starter, &solution],
        &mut vec![folder.to_owned()],
        &mut members,
    );
    Ok(Original {
        about,
        members,
        crate_name: starter.manifest.crate_name().unwrap_or_default(),
        starter,
        solution,
        ..Original::default()
    })
}

/// The text of the first of `names` that `folder` has, in any letter case.
pub fn document(folder: &Path, names: &[&str], fence: &Path) -> Result<Option<String>, Mistake> {
    let files = tree::children(folder);
    let named = |name: &&str| files.iter().find(|it| name_of(it).to_lowercase() == *name);
    names
        .iter()
        .find_map(named)
        .map_or(Ok(None), |file| read_text(file, fence))
}

struct Chapter {
    text: String,
    folder: PathBuf,
    book: PathBuf,
}

/// The chapter of the course's mdBook that has the same path as the exercise.
fn chapter(folder: &Path) -> Option<Chapter> {
    folder.ancestors().skip(1).take(MAX_DEPTH).find_map(|top| {
        let place = PathBuf::from_iter(folder.strip_prefix(top).ok()?.iter().skip(1));
        let book = top.join("book/src");
        let file = book.join(place).with_added_extension("md");
        Some(Chapter {
            text: read_text(&file, &book).ok()??,
            folder: file.with_file_name(""),
            book,
        })
    })
}

fn about(site: &Site, folder: &Path, starter: &Package) -> Result<About, Mistake> {
    let home = home_of(folder);
    let find = |names: &[&str]| match document(folder, names, &site.root)? {
        None => document(home, names, &site.root),
        found => Ok(found),
    };
    let readme = find(&STATEMENTS)?;
    let chapter = readme.is_none().then(|| chapter(folder)).flatten();
    let text = readme.as_ref().or(chapter.as_ref().map(|it| &it.text));
    let (title, body) = texts::split_title(text.map_or("", String::as_str));
    let comment = texts::opening_comment(&starter.tree.text(&starter.root)?);
    let description = starter.manifest.text(&["package", "description"]);
    let statements = [body, &comment, description.unwrap_or_default()];
    let statement = statements.into_iter().find(|text| !text.is_empty());
    let about = About {
        title: title.map_or_else(|| name_of(home), str::to_owned),
        statement: statement.unwrap_or_default().to_owned(),
        hints: texts::hints(&find(&HINTS)?.unwrap_or_default()),
        ..About::default()
    };
    Ok(match &chapter {
        Some(chapter) => about.with_pictures(&[&chapter.folder], &chapter.book),
        None => about.with_pictures(&[folder, home], &site.root),
    })
}
