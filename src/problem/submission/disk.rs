//! Reads a submission from the disk: a file and its modules, or the right file of a Cargo project.
//!
//! Only files inside the submission's folder, or inside the workspace that it is a member of, are
//! read. `build.rs` and `.cargo` are never opened, and `Cargo.toml` gives nothing but the names and
//! the places of the student's own crates.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rjudge_base::text;

use super::entry_point::EntryPoint;
use super::modules::{LIBRARY_FILE, MANIFEST, MAX_FILES, MAX_SOURCE, ROOT_FILES, with_modules};
use super::outline::Outline;
use super::package_files::{PackageFiles, TEST_FOLDER, with_package_files};
use super::source::Source;
use super::{helper_crates, workspace};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("both {} and {} could be the solution; name one of them", .0.display(), .1.display())]
    Ambiguous(PathBuf, PathBuf),
    #[error("it holds no Rust file of its own; name a .rs file or a Cargo project")]
    NoRustFile,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Reads the submission at `path`, which is a Rust file, a folder or a `Cargo.toml`.
///
/// `secret` gives the real paths of files that the submission may not reach through `mod` or
/// `include!`, even if they lie in its folder. It is called only if the submission has such files.
pub fn read(
    path: &Path,
    entry: &EntryPoint,
    secret: &dyn Fn() -> HashSet<PathBuf>,
) -> Result<Source, ReadError> {
    let path = if path.ends_with("Cargo.toml") {
        path.parent().unwrap_or(path)
    } else {
        path
    };
    let wanted = entry.package_files();
    if !path.join(".").is_dir() {
        let root = match library_folder(path).as_deref().and_then(Path::parent) {
            Some(project) => project.to_owned(),
            None => path.with_file_name(".").canonicalize()?,
        };
        return Ok(read_with_modules(path, &root, wanted, secret)?);
    }
    let root = path.join(".").canonicalize()?;
    let mut first = None;
    let roots = entry
        .roots()
        .map(|names| names.map(|it| root.join("src").join(it)));
    let outranked = roots
        .filter(|[own, _]| own.is_file())
        .map(|[_, other]| other);
    for tier in candidates(path, &root) {
        let files = tier
            .iter()
            .filter(|file| real_file_within(file, &root).is_some_and(|it| Some(it) != outranked));
        let sources = files
            .take(MAX_FILES)
            .map(|file| read_with_modules(file, &root, wanted, secret));
        let mut sources: Vec<Source> = sources.collect::<io::Result<_>>()?;
        first = first.or_else(|| sources.first().cloned());
        sources.retain(|source| entry.is_defined_in(source, &Outline::of(source)));
        // In a workspace, a member that another one uses is a part of that other's solution.
        let has_helpers = |source: &Source| !helper_crates::of(source).is_empty();
        if sources.iter().any(has_helpers) {
            sources.retain(has_helpers);
        }
        sources.dedup();
        let is_library_of = |one: &Source, other: &Source| {
            Path::new(&other.name).with_file_name(LIBRARY_FILE) == Path::new(&one.name)
        };
        match &sources[..] {
            [] => {}
            [one, other, ..] if !is_library_of(one, other) => {
                return Err(ReadError::Ambiguous(
                    (&one.name).into(),
                    (&other.name).into(),
                ));
            }
            _ => return Ok(sources.remove(0)),
        }
    }
    // Compiling the first file gives the most useful account of what is missing.
    first.ok_or(ReadError::NoRustFile)
}

/// The files that may be the solution in the folder `path`, whose real path is `root`. A list is
/// tried only if the earlier ones hold no solution.
fn candidates(path: &Path, root: &Path) -> [Vec<PathBuf>; 3] {
    let relative = path.strip_prefix(".").unwrap_or(path);
    let rust_files_in = |folder: &str| {
        let listing = fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let names = listing.map(|entry| relative.join(folder).join(entry.file_name()));
        let mut names: Vec<PathBuf> = names.take(10 * MAX_FILES).collect();
        names.retain(|name| {
            name.extension().is_some_and(|ending| ending == "rs") && !name.ends_with("build.rs")
        });
        names.sort();
        names
    };
    let roots_in = |package: &Path| ROOT_FILES.map(|file| package.join("src").join(file));
    let root_of_member = |member: &PathBuf| {
        let roots = roots_in(&relative.join(member));
        roots.into_iter().find(|file| file.is_file())
    };
    [
        roots_in(relative).to_vec(),
        ["src/bin", "src", ""].map(rust_files_in).concat(),
        workspace::members(root)
            .iter()
            .filter_map(root_of_member)
            .collect(),
    ]
}

fn real_file_within(path: &Path, root: &Path) -> Option<PathBuf> {
    path.canonicalize()
        .ok()
        .filter(|real| real.starts_with(root) && real.is_file())
}

fn read_with_modules(
    path: &Path,
    root: &Path,
    wanted: Option<&PackageFiles>,
    secret: &dyn Fn() -> HashSet<PathBuf>,
) -> io::Result<Source> {
    // A program stands for its whole package, whose source starts at the library.
    let whole = path.with_file_name(LIBRARY_FILE);
    let is_program = wanted.is_some_and(|it| it.programs.iter().any(|name| path.ends_with(name)));
    let path = if is_program && real_file_within(&whole, root).is_some() {
        &whole
    } else {
        path
    };
    let mut room = MAX_SOURCE;
    let mut read_file = |path: &Path| {
        let bytes =
            text::read_limited(File::open(path)?, room).map_err(|error| match error.kind() {
                io::ErrorKind::FileTooLarge => text::too_large(MAX_SOURCE),
                _ => error,
            })?;
        room.0 -= bytes.len() as u64;
        io::Result::Ok(Source::new(&path.display().to_string(), bytes))
    };
    let source = read_file(path)?;
    let library = library_folder(path);
    // An author may judge the reference itself, which needs its own modules.
    let secret = std::cell::LazyCell::new(|| {
        let secret = secret();
        let is_the_problems = path.canonicalize().is_ok_and(|real| secret.contains(&real));
        if is_the_problems {
            HashSet::new()
        } else {
            secret
        }
    });
    let mut read_module = |place: &str| {
        let beside = (place != MANIFEST).then(|| path.with_file_name(place));
        let places = beside
            .into_iter()
            .chain(library.iter().map(|folder| folder.join(place)));
        let mut files = places.filter_map(|place| real_file_within(&place, root));
        files
            .find(|real| !secret.contains(real))
            .map(|real| read_file(&real))
            .transpose()
    };
    let mut source = with_modules(source, &mut read_module)?;
    if let Some(wanted) = wanted {
        let listing = fs::read_dir(path.with_file_name(TEST_FOLDER)).into_iter();
        let names = listing.flatten().flatten().map(|it| it.file_name());
        let mut tests = Vec::from_iter(
            names
                .filter_map(|it| it.into_string().ok())
                .map(|name| {
                    if name.ends_with(".rs") {
                        name
                    } else {
                        format!("{name}/main.rs")
                    }
                })
                .take(10 * MAX_FILES),
        );
        tests.sort();
        source = with_package_files(source, wanted, &tests, read_module)?;
    }
    let real = path.canonicalize().unwrap_or_default();
    let Some(boundary) = workspace::boundary(&real) else {
        return Ok(source);
    };
    helper_crates::with_helpers(source, helper_crates::Members::Used, |place| {
        let file = real_file_within(&real.with_file_name(place), boundary);
        file.filter(|file| !secret.contains(file))
            .map(|file| read_file(&file))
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
    let has_library = [LIBRARY_FILE, MANIFEST]
        .iter()
        .all(|name| folder.join(name).is_file());
    (is_binary && has_library).then(|| folder.to_owned())
}
