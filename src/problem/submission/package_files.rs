//! The files of a package that its library does not name: its programs, and the student's tests.
//!
//! They join a source as modules do, but only for a problem that asks for them.

use std::io;

use serde::{Deserialize, Serialize};

use super::modules::{add, gather, is_module_path};
use super::source::Source;

/// The path of Cargo's folder of tests from the main file's folder.
pub const TEST_FOLDER: &str = "../tests";

/// Which of these files a problem needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PackageFiles {
    /// The main file of each program, such as `main.rs`, from the folder of the library's.
    pub programs: Vec<String>,
    /// Whether it needs every test of the student's.
    pub has_tests: bool,
    /// Whether it needs the files of the `#[cfg(test)]` modules in the crate's own folder.
    pub has_test_modules: bool,
}

/// `text` with spaces in place of each `#[cfg(test)]`, so that the modules behind it are found.
pub fn with_test_modules_on(text: &str) -> String {
    const CONDITION: &str = "#[cfg(test)]";
    text.replace(CONDITION, &" ".repeat(CONDITION.len()))
}

/// `source` with [`with_test_modules_on`] applied to each of its Rust files.
pub fn with_all_test_modules_on(source: &Source) -> Source {
    let mut whole = source.clone();
    for file in source.rust_files() {
        *whole.text_mut(file) = with_test_modules_on(source.text_of(file));
    }
    whole
}

/// Whether Cargo builds the file at `path` of [`TEST_FOLDER`] as a crate of tests.
pub fn is_test_target(path: &str) -> bool {
    path.split_once('/')
        .map_or(path.ends_with(".rs"), |(_, name)| name == "main.rs")
}

/// Adds the `wanted` files, and those that they reach.
///
/// `tests` are paths in [`TEST_FOLDER`]. `read` gives the file at a path from the
/// main file's folder, if there is one.
pub fn with_package_files(
    mut source: Source,
    wanted: &PackageFiles,
    tests: &[String],
    mut read: impl FnMut(&str) -> io::Result<Option<Source>>,
) -> io::Result<Source> {
    let tests = tests
        .iter()
        .filter(|it| wanted.has_tests && is_test_target(it));
    let tests = tests.map(|name| format!("{TEST_FOLDER}/{name}"));
    let mut roots = Vec::new();
    for path in wanted.programs.iter().cloned().chain(tests) {
        if is_module_path(&path)
            && source.file_at(&path).is_none()
            && let Some(file) = read(&path)?
        {
            roots.push(add(&mut source, path, file)?);
        }
    }
    gather(&mut source, roots, &mut read)?;
    if wanted.has_tests || wanted.has_test_modules {
        let mut whole = with_all_test_modules_on(&source);
        // A started project declares the problem's own tests as a module outside that folder.
        gather(&mut whole, source.rust_files().collect(), |path| {
            match wanted.has_tests || !path.starts_with("..") {
                true => read(path),
                false => Ok(None),
            }
        })?;
        source
            .modules
            .extend(whole.modules.split_off(source.modules.len()));
    }
    Ok(source)
}
