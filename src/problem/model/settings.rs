//! How a solution is built, and what it may use as it runs.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rjudge_base::Bytes;

use crate::format::spec::Edition;
use crate::submission::{Source, helper_crates};

/// The folder that holds the problem's own crates, in every project that the judge writes.
pub const HELPER_FOLDER: &str = "helpers";

/// What a solution may use on one test, and how long it may take to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    pub memory: Bytes,
    pub output: Bytes,
    pub compile_time: Duration,
    /// The stack of a `#[test]`, if the problem sets it.
    pub stack: Option<Bytes>,
}

/// Its `Debug` form is a part of cache keys, so that covers all that can change a build.
#[derive(Clone, Debug)]
pub struct BuildSettings {
    /// Without an edition, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    pub optimize: bool,
    pub overflow_checks: bool,
    pub debug_assertions: bool,
    /// Whether each test is also run under the address sanitizer.
    pub sanitize: bool,
    /// The Cargo features that are on.
    pub features: Vec<String>,
    pub crates: BTreeMap<String, Dependency>,
    /// The crates that only tests may use.
    pub dev_crates: BTreeMap<String, Dependency>,
    /// The `[package]` table of a crate problem's manifest, without its edition.
    pub package: Option<toml::Table>,
}

impl Default for BuildSettings {
    fn default() -> Self {
        Self {
            edition: None,
            optimize: true,
            overflow_checks: true,
            debug_assertions: false,
            sanitize: false,
            features: Vec::new(),
            crates: BTreeMap::new(),
            dev_crates: BTreeMap::new(),
            package: None,
        }
    }
}

impl BuildSettings {
    pub fn all_crates(&self) -> impl Iterator<Item = (&String, &Dependency)> {
        self.crates.iter().chain(&self.dev_crates)
    }

    /// Whether a solution gets the crate that its code knows as `name` from the problem.
    pub fn provides(&self, name: &str) -> bool {
        self.crates.keys().any(|it| it.replace('-', "_") == name)
    }

    /// The `[package]` table of a solution's manifest.
    pub fn package_table(&self) -> toml::Table {
        let mut package = self.package.clone().unwrap_or_else(|| {
            toml::toml! { name = "solution" version = "0.1.0" }
        });
        let edition = self.edition.unwrap_or(Edition::Rust2024);
        package.insert("edition".into(), edition.year().into());
        package
    }

    /// The tables of a `Cargo.toml` that builds a solution with these settings.
    pub fn manifest(&self) -> toml::Table {
        let lines = |crates: &BTreeMap<String, Dependency>| -> toml::Table {
            let line = |(name, wanted): (&String, &Dependency)| (name.clone(), wanted.as_toml());
            crates.iter().map(line).collect()
        };
        let mut features = toml::Table::new();
        features.insert("default".into(), self.features.clone().into());
        let none = toml::Value::Array(Vec::new());
        features.extend(self.features.iter().map(|it| (it.clone(), none.clone())));
        let tables = [
            ("package", self.package_table()),
            ("dependencies", lines(&self.crates)),
            ("dev-dependencies", lines(&self.dev_crates)),
            ("features", features),
            ("workspace", toml::Table::new()),
        ];
        (tables
            .into_iter()
            .map(|(name, table)| (name.to_owned(), table.into())))
        .collect()
    }

    /// Lays `source` out as a package, whose main file is at `root`. Each of the student's helper
    /// crates becomes a package of its own in it.
    pub fn laid_out(&self, source: &Source, root: &str) -> PackageLayout {
        let (source, members) = helper_crates::split(source);
        let mut layout = PackageLayout {
            files: source.placed_at(root),
            members: toml::Table::new(),
        };
        let at_path = |path: String| toml::Value::from(toml::toml! { path = path });
        let mut dependencies = toml::Table::new();
        for (name, wanted) in &self.crates {
            let mut line = wanted.as_toml();
            if let Some(toml::Value::String(path)) = line.get_mut("path") {
                path.insert_str(0, "../../");
            }
            dependencies.insert(name.clone(), line);
        }
        for (name, member) in members {
            let folder = format!("{}/{name}", helper_crates::MEMBER_FOLDER);
            let mut package = self.package_table();
            package.insert("name".into(), name.as_str().into());
            let tables = [("package", package), ("dependencies", dependencies.clone())];
            let manifest =
                toml::Table::from_iter(tables.map(|(key, it)| (key.to_owned(), it.into())));
            layout
                .files
                .push((format!("{folder}/Cargo.toml"), manifest.to_string()));
            layout
                .files
                .extend(member.placed_at(&format!("{folder}/src/lib.rs")));
            dependencies.insert(name.clone(), at_path(format!("../{name}")));
            layout.members.insert(name, at_path(folder));
        }
        layout
    }
}

/// A source as the files of a Cargo package, without the package's own manifest.
pub struct PackageLayout {
    /// Each file by its path in the package, with the main file first.
    pub files: Vec<(String, String)>,
    /// The lines under `[dependencies]` that lead to the student's helper crates.
    pub members: toml::Table,
}

impl PackageLayout {
    /// The files, with a manifest if the judge needs one to find the helper crates again.
    pub fn into_problem_files(mut self) -> Vec<(String, String)> {
        if !self.members.is_empty() {
            let members = self.members;
            let manifest = toml::toml! { package = { name = "solution" } dependencies = members };
            self.files
                .push(("Cargo.toml".to_owned(), manifest.to_string()));
        }
        self.files
    }
}

/// A crate that a problem allows.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub origin: Origin,
    pub features: Vec<String>,
    pub has_default_features: bool,
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// It comes from the registry, in exactly this version.
    Registry(String),
    /// It is the problem's own. Its folder has this name, and holds these files.
    Folder { name: PathBuf, files: Vec<DataFile> },
}

/// A file of the problem's, held in memory.
#[derive(Clone)]
pub struct DataFile {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.path, blake3::hash(&self.bytes))
    }
}

impl Dependency {
    /// The value of this crate's line under `[dependencies]`.
    pub fn as_toml(&self) -> toml::Value {
        let mut table = toml::Table::new();
        match &self.origin {
            Origin::Registry(version) if self.features.is_empty() && self.has_default_features => {
                return format!("={version}").into();
            }
            Origin::Registry(version) => {
                table.insert("version".into(), format!("={version}").into())
            }
            Origin::Folder { name, .. } => table.insert(
                "path".into(),
                format!("{HELPER_FOLDER}/{}", name.display()).into(),
            ),
        };
        if !self.features.is_empty() {
            table.insert("features".into(), self.features.clone().into());
        }
        if !self.has_default_features {
            table.insert("default-features".into(), false.into());
        }
        table.into()
    }

    /// The files of one of the problem's own crates, where [`Self::as_toml`] expects them.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        let (folder, files) = match &self.origin {
            Origin::Registry(_) => (PathBuf::new(), &[][..]),
            Origin::Folder { name, files } => (Path::new(HELPER_FOLDER).join(name), &files[..]),
        };
        files
            .iter()
            .map(move |file| (folder.join(&file.path), &*file.bytes))
    }

    pub fn version(&self) -> Option<&str> {
        match &self.origin {
            Origin::Registry(version) => Some(version),
            Origin::Folder { .. } => None,
        }
    }
}

/// The files, arguments and scratch space that a test's process gets besides its input.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    pub arguments: Vec<String>,
    /// Files that it may read, by their paths from its working folder.
    pub fixtures: Vec<DataFile>,
    /// How much it may write in its working folder.
    pub scratch: Option<Bytes>,
    /// Whether it may look at its working folder even if that is empty.
    pub sees_folder: bool,
    /// The most processes at once, if it may start any.
    pub processes: Option<u32>,
    pub has_loopback: bool,
}

impl Surroundings {
    pub fn has_folder(&self) -> bool {
        !self.fixtures.is_empty() || self.scratch.is_some() || self.sees_folder || self.is_project()
    }

    /// Whether it may start programs or use a loopback.
    pub fn is_project(&self) -> bool {
        self.processes.is_some() || self.has_loopback
    }
}
