//! Reads a submission: a file and its `mod` files, or the right file of a Cargo project.
//!
//! Only `.rs` files inside the folder are compiled. `build.rs` and `.cargo` are never opened, and `Cargo.toml` gives
//! nothing but the name by which a binary knows `lib.rs`.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::Role;
use crate::base::{Bytes, text};
use crate::submission::Source;
use crate::submission::scan::{self, Function, ModuleFile};

pub const MAX_SOURCE: Bytes = Bytes::mib(1);
const MAX_FILES: usize = 100;
pub const LIBRARY_FILE: &str = "lib.rs";
pub const MANIFEST: &str = "../Cargo.toml";
pub(super) const LIBRARY_CRATE: &str = "own_library";

/// A function, and where in a source it is.
pub struct Located {
    pub function: Function,
    /// The modules from the crate's root down to it.
    pub path: Vec<String>,
    /// A position in [`Source::modules`], or `None` for the main file.
    pub file: Option<usize>,
}

/// A file's name for messages, and its text.
pub fn file_of(source: &Source, file: Option<usize>) -> (String, &str) {
    match file.map(|at| &source.modules[at]) {
        Some((path, text)) => (
            Path::new(&source.name)
                .with_file_name(path)
                .display()
                .to_string(),
            text,
        ),
        None => (source.name.clone(), &source.text),
    }
}

/// Where the compiler looks for a module that `file` declares, from the main file's folder.
fn places(declared: &ModuleFile, file: Option<&str>) -> Vec<String> {
    let file = Path::new(file.unwrap_or("mod.rs"));
    let beside = file.parent().unwrap_or(Path::new(""));
    let folder = if file.ends_with("mod.rs") {
        beside.to_owned()
    } else {
        file.with_extension("")
    };
    let folder = declared
        .modules
        .iter()
        .fold(folder, |folder, inline| folder.join(inline));
    let name = declared.name.trim_start_matches("r#");
    let paths = match &declared.path {
        Some(path) => vec![if declared.modules.is_empty() {
            beside.join(path)
        } else {
            folder.join(path)
        }],
        None => vec![
            folder.join(format!("{name}.rs")),
            folder.join(name).join("mod.rs"),
        ],
    };
    let paths = paths.iter().map(|path| {
        path.components()
            .filter(|part| *part != Component::CurDir)
            .collect::<PathBuf>()
    });
    let is_plain = |path: &PathBuf| {
        path.components()
            .all(|part| matches!(part, Component::Normal(_)))
            && path.extension().is_some_and(|e| e == "rs")
    };
    paths
        .filter(is_plain)
        .map(|path| path.display().to_string())
        .collect()
}

/// Every function of a source, and the path of every struct.
pub fn locate(source: &Source) -> (Vec<Located>, Vec<Vec<String>>) {
    let mut functions = Vec::new();
    let mut structs = Vec::new();
    let mut pending = vec![(None, Vec::<String>::new())];
    let mut visited = Vec::new();
    while let Some((file, outer)) = pending.pop() {
        let items = scan::items(file_of(source, file).1).unwrap_or_default();
        let within = |inner: &[String]| [&outer, inner].concat();
        structs.extend(items.structs.iter().map(|path| within(path)));
        functions.extend(items.functions.into_iter().map(|function| Located {
            path: within(&function.modules),
            function,
            file,
        }));
        for declared in &items.module_files {
            let places = places(declared, file.map(|at| source.modules[at].0.as_str()));
            if let Some(at) = source
                .modules
                .iter()
                .position(|(path, _)| places.contains(path))
                .filter(|at| !visited.contains(at))
            {
                visited.push(at);
                pending.push((
                    Some(at),
                    [within(&declared.modules), vec![declared.name.clone()]].concat(),
                ));
            }
        }
    }
    (functions, structs)
}

/// Reads the submission at `path` that is to play `role`.
pub fn read(path: &Path, role: &Role) -> io::Result<Source> {
    let path = if path.ends_with("Cargo.toml") {
        path.parent().unwrap_or(path)
    } else {
        path
    };
    if !path.join(".").is_dir() {
        let project = library_folder(path).and_then(|sources| Some(sources.parent()?.to_owned()));
        return read_with_modules(
            path,
            &project.map_or_else(|| path.with_file_name(".").canonicalize(), Ok)?,
        );
    }
    let root = path.join(".").canonicalize()?;
    let relative = path.strip_prefix(".").unwrap_or(path);
    let rust_files_in = |folder: &str| {
        let listing = fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<PathBuf> = listing
            .map(|entry| relative.join(folder).join(entry.file_name()))
            .take(10 * MAX_FILES)
            .collect();
        names.retain(|name| {
            name.extension().is_some_and(|ending| ending == "rs") && !name.ends_with("build.rs")
        });
        names.sort();
        names
    };
    let tiers = [
        vec![relative.join("src/lib.rs"), relative.join("src/main.rs")],
        [
            rust_files_in("src/bin"),
            rust_files_in("src"),
            rust_files_in(""),
        ]
        .concat(),
    ];
    let mut first = None;
    for tier in tiers {
        let sources = tier
            .iter()
            .filter(|file| is_file_within(file, &root))
            .take(MAX_FILES)
            .map(|file| read_with_modules(file, &root));
        let mut sources: Vec<Source> = sources.collect::<io::Result<_>>()?;
        first = first.or_else(|| sources.first().cloned());
        sources.retain(|source| role.entry(&locate(source).0).is_some());
        match &sources[..] {
            [] => {}
            [one, other, ..] if !one.name.ends_with("lib.rs") => {
                return Err(io::Error::other(format!(
                    "both {} and {} could be the solution; name one of them",
                    one.name, other.name
                )));
            }
            _ => return Ok(sources.remove(0)),
        }
    }
    // Compiling it gives the most useful account of what is missing.
    first.ok_or_else(|| {
        io::Error::other("it holds no Rust file of its own; name a .rs file or a Cargo project")
    })
}

fn is_file_within(path: &Path, root: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|real| real.starts_with(root) && real.is_file())
}

fn read_with_modules(path: &Path, root: &Path) -> io::Result<Source> {
    let mut budget = MAX_SOURCE;
    let mut read_file = |path: &Path| {
        let bytes = text::read_limited(File::open(path)?, budget);
        let bytes = bytes.map_err(|error| {
            if error.kind() == io::ErrorKind::FileTooLarge {
                text::too_large(MAX_SOURCE)
            } else {
                error
            }
        })?;
        budget.0 -= bytes.len() as u64;
        io::Result::Ok(Source::new(&path.display().to_string(), bytes))
    };
    let source = read_file(path)?;
    let library = library_folder(path);
    with_modules(source, |place| {
        let beside = (place != MANIFEST).then(|| path.with_file_name(place));
        let mut places = beside
            .into_iter()
            .chain(library.iter().map(|folder| folder.join(place)));
        places
            .find(|on_disk| is_file_within(on_disk, root))
            .map(|on_disk| read_file(&on_disk))
            .transpose()
    })
}

/// The `src` folder, if `file` is a binary of a Cargo project that has a library.
fn library_folder(file: &Path) -> Option<PathBuf> {
    let real = file
        .with_file_name(".")
        .canonicalize()
        .ok()?
        .join(file.file_name()?);
    let folder = real
        .ancestors()
        .skip(1)
        .take(3)
        .find(|folder| folder.ends_with("src"))?;
    let is_binary = real == folder.join("main.rs") || real.starts_with(folder.join("bin"));
    (is_binary
        && [LIBRARY_FILE, MANIFEST]
            .iter()
            .all(|name| folder.join(name).is_file()))
    .then(|| folder.to_owned())
}

fn library_name(manifest: &str) -> Option<String> {
    let manifest: toml::Table = manifest.parse().ok()?;
    let name = ["lib", "package"]
        .iter()
        .find_map(|table| manifest.get(*table)?.get("name")?.as_str())?
        .replace('-', "_");
    name.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        .then_some(name)
}

/// Whether the main file uses its project's library, which is then a crate of its own.
pub(super) fn has_library(source: &Source) -> bool {
    source.text.contains(LIBRARY_CRATE)
        && source.modules.iter().any(|(path, _)| path == LIBRARY_FILE)
}

/// Adds the `mod` files that `source` declares. `read` gives the file at a path from the main file's folder, if any.
/// For a binary whose project has a library, it also gives [`MANIFEST`], and looks in the library's folder too.
pub fn with_modules(
    mut source: Source,
    mut read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<Source> {
    let mut pending = vec![None];
    if let Some(name) = read(MANIFEST)?.and_then(|manifest| library_name(&manifest.text))
        && source.text.contains(&format!("{name}::"))
        && let Some(library) = read(LIBRARY_FILE)?
    {
        source.text += &format!("\nextern crate {LIBRARY_CRATE} as {name};\n");
        source.is_lossy |= library.is_lossy;
        pending.push(Some(source.modules.len()));
        source.modules.push((LIBRARY_FILE.to_owned(), library.text));
    }
    while let Some(file) = pending.pop() {
        for declared in scan::items(file_of(&source, file).1)
            .unwrap_or_default()
            .module_files
        {
            let path = file.map(|at: usize| source.modules[at].0.as_str());
            for place in places(
                &declared,
                path.filter(|path| *path != LIBRARY_FILE || !has_library(&source)),
            ) {
                if source.modules.iter().any(|(known, _)| *known == place) {
                    continue;
                }
                let Some(module) = read(&place)? else {
                    continue;
                };
                if source.modules.len() == MAX_FILES {
                    return Err(io::Error::other(format!(
                        "it has more than the limit of {MAX_FILES} module files"
                    )));
                }
                source.is_lossy |= module.is_lossy;
                pending.push(Some(source.modules.len()));
                source.modules.push((place, module.text));
            }
        }
    }
    Ok(source)
}
