//! What tells a solution to one problem from other files.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::modules::ROOT_FILES;
use super::outline::{Outline, Placed};
use super::package_files::PackageFiles;
use super::source::Source;

/// The type whose functions count like free ones, as on LeetCode.
pub const SOLUTION_TYPE: &str = "Solution";

/// What a solution must define.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryPoint {
    Main,
    /// A function of this name, on its own or in `impl Solution`.
    Function(String),
    /// A type of this name with a function `new`.
    Type(String),
    /// A crate that defines most of these names. `main` is not counted, but says that the crate is a
    /// program. With no other names, only its file's name can tell.
    Crate(Vec<String>),
    /// Such a crate, together with other files of its package.
    Package(Vec<String>, PackageFiles),
}

impl EntryPoint {
    pub fn package_files(&self) -> Option<&PackageFiles> {
        match self {
            Self::Package(_, files) => Some(files),
            Self::Main | Self::Function(_) | Self::Type(_) | Self::Crate(_) => None,
        }
    }

    /// For a crate, the file in a project's `src` folder that is its root, and the other one, which
    /// counts only if the first is absent. Under Cargo, tests cannot reach the other's items.
    pub fn roots(&self) -> Option<[&'static str; 2]> {
        let (Self::Crate(names) | Self::Package(names, _)) = self else {
            return None;
        };
        let [library, program] = ROOT_FILES;
        Some(match names.iter().any(|it| it == "main") {
            true => [program, library],
            false => [library, program],
        })
    }

    /// The definitions that may be the entry point, the likeliest first.
    pub fn definitions<'a>(&self, outline: &'a Outline) -> Vec<&'a Placed> {
        let mut found: Vec<&Placed> = match self {
            Self::Main => outline.mains().collect(),
            Self::Crate(_) | Self::Package(..) => Vec::new(),
            Self::Function(name) => outline
                .named(name)
                .filter(|it| it.is_function_of(None) || it.is_function_of(Some(SOLUTION_TYPE)))
                .collect(),
            Self::Type(name) => outline
                .named("new")
                .filter(|it| it.is_function_of(Some(name)))
                .collect(),
        };
        found.sort_by_key(|it| (it.is_function_of(None), it.path.len()));
        found
    }

    /// Whether `source` seems to define it. A file whose brackets do not balance is searched as
    /// text, so that the compiler gets to say what is wrong with it.
    pub fn is_defined_in(&self, source: &Source, outline: &Outline) -> bool {
        if let Self::Crate(names) | Self::Package(names, _) = self {
            let is_defined = |name: &&String| {
                outline.named(name).any(|it| !it.is_import())
                    || (outline.is_unbalanced && source.text.contains(*name))
            };
            let others = || names.iter().filter(|it| *it != "main");
            let lacks_main = others().count() < names.len()
                && outline.mains().next().is_none()
                && !outline.is_unbalanced;
            return !lacks_main && 2 * others().filter(is_defined).count() > others().count();
        }
        let (keyword, name) = self.words();
        if outline.is_unbalanced {
            let words = source
                .text
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let words = words.filter(|word| !word.is_empty());
            return words
                .clone()
                .zip(words.skip(1))
                .any(|pair| pair == (keyword, name));
        }
        let is_exported = |it: &Placed| it.is_import() && it.item.is_public && it.path.is_empty();
        !self.definitions(outline).is_empty() || outline.named(name).any(is_exported)
    }

    fn words(&self) -> (&'static str, &str) {
        match self {
            Self::Main => ("fn", "main"),
            Self::Function(name) => ("fn", name),
            Self::Type(name) => ("impl", name),
            Self::Crate(names) | Self::Package(names, _) => {
                ("", names.first().map_or("the crate", String::as_str))
            }
        }
    }
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (keyword, name) = self.words();
        f.write_str(format!("{keyword} {name}").trim_start())
    }
}
