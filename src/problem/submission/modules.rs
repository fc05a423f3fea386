//! Gathers the files that a main file reaches through `mod`, `include!` and its project's library.

use std::io;
use std::path::{Path, PathBuf};

use rjudge_base::Bytes;

use super::includes::Include;
use super::scan::{self, Item, ItemKind};
use super::source::{FileId, Source, tidy_path};

pub const MAX_SOURCE: Bytes = Bytes::mib(1);
pub const MAX_FILES: usize = 100;
/// How many folders above the main file another file of the source may lie.
pub const MAX_CLIMBS: usize = 3;
const MAX_PATH_BYTES: usize = 200;
pub const LIBRARY_FILE: &str = "lib.rs";
/// The names that the root file of a crate may have.
pub const ROOT_FILES: [&str; 2] = [LIBRARY_FILE, "main.rs"];
pub const MANIFEST: &str = "../Cargo.toml";
/// The name under which a project's library is compiled for its binary.
pub const LIBRARY_CRATE: &str = "own_library";

/// Whether a source may have a file at this path from its main file's folder.
///
/// The judge writes such files from outside the sandbox, so a path must stay in the compiler's
/// folder, and must not take a name of the judge's own, which start with two underscores. Hidden
/// files and TOML files are refused because they may hold credentials or a problem's tests.
pub fn is_module_path(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let climbs = parts.iter().take_while(|part| **part == "..").count();
    let is_name = |part: &&str| {
        !part.is_empty()
            && !part.starts_with('.')
            && !part.starts_with("__")
            && !part.contains(|letter: char| letter.is_control() || letter == '\\')
    };
    let Some((file, folders)) = parts[climbs..].split_last() else {
        return false;
    };
    path.len() <= MAX_PATH_BYTES
        && climbs <= MAX_CLIMBS
        && parts[climbs..].iter().all(is_name)
        && file.contains('.')
        && !file.to_lowercase().ends_with(".toml")
        && !folders.iter().any(|folder| folder.contains('.'))
}

fn allowed(paths: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let paths = paths
        .into_iter()
        .map(|path| tidy_path(&path).display().to_string());
    paths.filter(|path| is_module_path(path)).collect()
}

/// The paths at which the compiler looks for the file of `item`, which `file` declares.
pub(super) fn module_places(source: &Source, file: FileId, item: &Item) -> Vec<String> {
    let ItemKind::ModuleFile { path } = &item.kind else {
        return Vec::new();
    };
    let path_of_file = source.path_of(file).unwrap_or("mod.rs");
    let is_crate_root = (path_of_file == LIBRARY_FILE && has_library(source))
        || Path::new(path_of_file).ends_with("src/lib.rs");
    let mut own = PathBuf::from(path_of_file);
    if is_crate_root {
        own.set_file_name("mod.rs");
    }
    let beside = own.with_file_name("");
    let mut folder = if own.ends_with("mod.rs") {
        beside.clone()
    } else {
        own.with_extension("")
    };
    folder.extend(&item.modules);
    let name = item.name.trim_start_matches("r#");
    match path {
        Some(path) if item.modules.is_empty() => allowed([beside.join(path)]),
        Some(path) => allowed([folder.join(path)]),
        // The main file of a program or of tests keeps its modules beside it, as `mod.rs` does. So
        // does a file that `#[path]` brought in.
        None if folder != beside && item.modules.is_empty() => allowed([
            folder.join(format!("{name}.rs")),
            folder.join(name).join("mod.rs"),
            beside.join(format!("{name}.rs")),
            beside.join(name).join("mod.rs"),
        ]),
        None => allowed([
            folder.join(format!("{name}.rs")),
            folder.join(name).join("mod.rs"),
        ]),
    }
}

/// The paths at which a file that `file` includes may be, as far as a source may have them.
pub(super) fn included_places(source: &Source, file: FileId, include: &Include) -> Vec<String> {
    let own = Path::new(source.path_of(file).unwrap_or("mod.rs"));
    let in_project = |path: &String| Path::new("..").join(path);
    match include {
        Include::Beside(path) => allowed([own.with_file_name(path)]),
        Include::InProject(path, _) => allowed([in_project(path)]),
        Include::ForMacro(path) => allowed([in_project(path), path.into()]),
    }
}

fn library_name(manifest: &str) -> Option<String> {
    let manifest: toml::Table = manifest.parse().ok()?;
    let name_in = |table: &&str| manifest.get(*table)?.get("name")?.as_str();
    let name = ["lib", "package"]
        .iter()
        .find_map(name_in)?
        .replace('-', "_");
    let is_plain = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_plain.then_some(name)
}

/// Whether the main file uses its project's library, which is then a crate of its own.
pub fn has_library(source: &Source) -> bool {
    source.text.contains(LIBRARY_CRATE) && source.file_at(LIBRARY_FILE).is_some()
}

/// Adds the files that `source` declares with `mod`, or names in `include!` or `include_str!`.
///
/// `read` gives the file at a path from the main file's folder, if there is one. For a binary whose
/// project has a library, it also gives [`MANIFEST`], and looks in the library's folder too.
pub fn with_modules(
    mut source: Source,
    mut read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<Source> {
    let mut pending = vec![FileId::Main];
    if let Some(name) = read(MANIFEST)?.and_then(|manifest| library_name(&manifest.text))
        && source.text.contains(&format!("{name}::"))
        && let Some(library) = read(LIBRARY_FILE)?
    {
        source.text += &format!("\nextern crate {LIBRARY_CRATE} as {name};\n");
        pending.push(add(&mut source, LIBRARY_FILE.to_owned(), library)?);
    }
    gather(&mut source, pending, read)?;
    Ok(source)
}

/// The name of the module that `line` declares in a comment, as `// pub mod two;` does.
pub fn commented_module(line: &str) -> Option<&str> {
    let code = line.trim_start().strip_prefix("//")?;
    let (declaration, _) = code.split_once(';')?;
    match declaration.split_whitespace().collect::<Vec<_>>()[..] {
        ["mod", name] => Some(name),
        [visibility, "mod", name] if visibility.starts_with("pub") => Some(name),
        _ => None,
    }
}

/// Adds the files of the modules that a starter comments out, for students to turn on one by one.
pub fn with_commented_modules(
    mut source: Source,
    mut read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<Source> {
    let turned_on = |text: &str| -> String {
        let lines = text.split_inclusive('\n');
        lines
            .map(|line| line.replacen("//", "", usize::from(commented_module(line).is_some())))
            .collect()
    };
    let mut whole = source.clone();
    for file in source.rust_files() {
        *whole.text_mut(file) = turned_on(source.text_of(file));
    }
    gather(&mut whole, source.rust_files().collect(), |path| {
        let Some(module) = read(path)? else {
            return Ok(None);
        };
        let text = turned_on(&module.text);
        source.modules.push((path.to_owned(), module.text));
        Ok(Some(Source::new(path, text)))
    })?;
    Ok(source)
}

/// The other path that the file of a module may have: `a/mod.rs` for `a.rs`, and the reverse.
pub fn other_module_path(path: &str) -> Option<String> {
    match path.strip_suffix("/mod.rs") {
        Some(module) => Some(format!("{module}.rs")),
        None => Some(format!("{}/mod.rs", path.strip_suffix(".rs")?)),
    }
}

/// `source` with the files that it reaches, and no others. Each module comes from the first of `from`
/// that has it at either of its paths.
pub fn gathered_from(source: &Source, from: &[&Source]) -> Source {
    let mut gathered = Source {
        modules: Vec::new(),
        ..source.clone()
    };
    let read = |path: &str| {
        let paths = [Some(path.to_owned()), other_module_path(path)];
        let has_it = |it: &&&Source| {
            paths
                .iter()
                .flatten()
                .any(|path| it.file_at(path).is_some())
        };
        let owner = from.iter().find(has_it);
        let text = owner.and_then(|it| Some(it.text_of(it.file_at(path)?)));
        Ok(text.map(|text| Source::new(path, text)))
    };
    // Past the limit on files, the compiler says which one is missing.
    let _ = gather(&mut gathered, vec![FileId::Main], read);
    gathered
}

/// Adds the files that the `pending` files reach.
pub(super) fn gather(
    source: &mut Source,
    mut pending: Vec<FileId>,
    mut read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<()> {
    while let Some(file) = pending.pop() {
        let text = source.text_of(file);
        if !["mod", "include", "#["].iter().any(|it| text.contains(it)) {
            continue;
        }
        let scan = scan::scan(text).unwrap_or_default();
        // Each entry lists the places of one file, of which the first that exists counts.
        let declared = scan
            .items
            .iter()
            .map(|item| module_places(source, file, item));
        let included = scan
            .includes
            .iter()
            .map(|include| included_places(source, file, include));
        for places in declared.chain(included).collect::<Vec<_>>() {
            for place in places {
                if source.file_at(&place).is_some() {
                    break;
                }
                if let Some(module) = read(&place)? {
                    pending.push(add(source, place, module)?);
                    break;
                }
            }
        }
    }
    Ok(())
}

pub(super) fn add(source: &mut Source, path: String, module: Source) -> io::Result<FileId> {
    if source.modules.len() == MAX_FILES {
        return Err(io::Error::other(format!(
            "it has more than the limit of {MAX_FILES} module files"
        )));
    }
    source.is_lossy |= module.is_lossy;
    source.modules.push((path, module.text));
    Ok(FileId::Module(source.modules.len() - 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn a_module_stays_in_the_compilers_folder(path in r"(\.\./|\.|/|\\|a|b\.rs|__main){0,7}\.rs") {
            if is_module_path(&path) {
                let place = tidy_path(&Path::new("root/1/2/3").join(&path));
                prop_assert!(place.starts_with("root") && !place.ends_with("__main.rs"));
                prop_assert!(!path.contains(".rs/"));
            }
        }
    }
}
