//! Gives each dependency an exact version, and copies the course's own helper crates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use cargo_metadata::semver::{Version, VersionReq};
use rjudge_base::Mistake;
use rjudge_engine::build::toolchain::Toolchain;
use toml::{Table, Value};

use super::manifest::{BUILD_DEPENDENCIES, DEPENDENCIES, DEV_DEPENDENCIES, Manifest, strings};
use super::original::{Notes, Original, Package};
use super::texts::id_from;
use super::tree::{MANIFEST, Tree};

const HELPER_FOLDER: &str = "helpers";
const MAX_HELPERS: usize = 32;

/// What a problem needs for `[build]`.
#[derive(Default)]
pub struct Crates {
    pub for_all: BTreeMap<String, Value>,
    pub for_tests: BTreeMap<String, Value>,
    /// The files of the helper crates, by their paths in the problem.
    pub files: BTreeMap<String, Vec<u8>>,
    pub notes: Notes,
}

struct Resolver<'a> {
    toolchain: &'a Toolchain,
    fence: &'a Path,
    original: &'a Original,
    crates: Crates,
    /// The folders of the helper crates that have been met, and whether solutions may use them.
    helpers: Vec<(PathBuf, bool)>,
}

/// The crates of the starter and the solution, with the features `wanted` turned on.
pub async fn resolve(
    toolchain: &Toolchain,
    fence: &Path,
    original: &Original,
    wanted: &[String],
) -> Result<Crates, Mistake> {
    let mut resolver = Resolver {
        toolchain,
        fence,
        original,
        crates: Crates::default(),
        helpers: Vec::new(),
    };
    for kind in [DEPENDENCIES, DEV_DEPENDENCIES] {
        let mut entries: BTreeMap<String, Table> = BTreeMap::new();
        // The starter's entry comes first, as a path in the solution's may lead to other solutions.
        let members = original.members.iter().filter(|_| kind == DEPENDENCIES);
        let members = members.flat_map(|it| [&it.starter, &it.solution]);
        for Package { manifest, .. } in [&original.starter, &original.solution]
            .into_iter()
            .chain(members)
        {
            let enabled = manifest.enabled(wanted);
            for (name, entry) in manifest
                .dependencies(kind)
                .filter(|(_, it)| !is_member(original, it))
            {
                if let Some(mut features) = features_of(name, entry, &enabled) {
                    let known = entries.entry(name.clone()).or_insert(entry.clone());
                    features.extend(strings(known.get("features")));
                    known.insert("features".to_owned(), Vec::from_iter(features).into());
                }
            }
        }
        for (name, entry) in entries {
            resolver.allow(&name, &entry, kind == DEPENDENCIES).await?;
        }
    }
    let mut done = 0;
    while let Some((folder, is_for_all)) = resolver.helpers.get(done).cloned() {
        resolver.copy_helper(&folder, is_for_all).await?;
        done += 1;
    }
    Ok(resolver.crates)
}

/// Whether a dependency is a crate that the student writes.
fn is_member(original: &Original, entry: &Table) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    let mut packages = original
        .members
        .iter()
        .flat_map(|it| [&it.starter, &it.solution]);
    text(entry, "path")
        .is_some_and(|path| packages.any(|it| real(&it.manifest.folder) == real(path.as_ref())))
}

/// The features of a dependency, or `None` if it is optional and nothing turns it on.
fn features_of(name: &str, entry: &Table, enabled: &BTreeSet<String>) -> Option<BTreeSet<String>> {
    let turns_it_on = |item: &String| {
        let item = item.trim_start_matches("dep:");
        item.split('/').next() == Some(name)
    };
    let is_optional = entry.get("optional").and_then(Value::as_bool) == Some(true);
    let passed_on = enabled.iter().filter_map(|item| {
        let (owner, feature) = item.split_once('/')?;
        (owner.trim_end_matches('?') == name).then(|| feature.to_owned())
    });
    let features = strings(entry.get("features")).into_iter().chain(passed_on);
    (!is_optional || enabled.iter().any(turns_it_on)).then(|| features.collect())
}

fn text<'a>(entry: &'a Table, key: &str) -> Option<&'a str> {
    entry.get(key)?.as_str()
}

/// The newest version of `name` in a lock file that meets `requirement`.
fn locked(lock: &str, name: &str, requirement: &VersionReq) -> Option<Version> {
    let lock: Table = lock.parse().ok()?;
    let packages = lock.get("package")?.as_array()?.iter();
    packages
        .filter_map(Value::as_table)
        .filter(|it| text(it, "name") == Some(name) && it.contains_key("source"))
        .filter_map(|it| text(it, "version")?.parse().ok())
        .filter(|version| requirement.matches(version))
        .max()
}

impl Resolver<'_> {
    async fn allow(&mut self, name: &str, entry: &Table, is_for_all: bool) -> Result<(), Mistake> {
        let package = text(entry, "package").unwrap_or(name);
        let mut allowed = Table::new();
        if let Some(path) = text(entry, "path") {
            let place = self.meet_helper(package, path, is_for_all)?;
            allowed.insert("path".into(), format!("{HELPER_FOLDER}/{place}").into());
        } else if entry.contains_key("git") || entry.contains_key("registry") {
            self.crates.notes.warnings.push(format!(
                "the crate `{name}` is not allowed, as it does not come from crates.io"
            ));
            return Ok(());
        } else {
            let version = self.exact_version(package, entry).await?;
            allowed.insert("version".into(), version.to_string().into());
        }
        if package != name {
            self.crates.notes.warnings.push(format!(
                "{MANIFEST} renames `{package}` to `{name}`, but code must use its own name here"
            ));
        }
        let features = strings(entry.get("features"));
        if !features.is_empty() {
            allowed.insert("features".into(), features.into());
        }
        let defaults = entry.get("default-features");
        if defaults.or(entry.get("default_features")) == Some(&false.into()) {
            allowed.insert("default-features".into(), false.into());
        }
        let value = match allowed.get("version") {
            Some(version) if allowed.len() == 1 => version.clone(),
            _ => allowed.into(),
        };
        if is_for_all {
            self.crates.for_all.entry(package.into()).or_insert(value);
        } else if self.crates.for_all.get(package) != Some(&value) {
            self.crates.for_tests.entry(package.into()).or_insert(value);
        }
        Ok(())
    }

    /// Puts a helper crate on the list to copy, and returns the name of its new folder.
    fn meet_helper(&mut self, name: &str, path: &str, is_for_all: bool) -> Result<String, Mistake> {
        let folder = Path::new(path).canonicalize().ok();
        let folder = folder.filter(|folder| folder.starts_with(self.fence));
        let folder = folder.ok_or_else(|| {
            format!("the folder of the crate `{name}` is not here; import from the whole course")
        })?;
        let Original {
            starter, solution, ..
        } = self.original;
        if folder == solution.manifest.folder && folder != starter.manifest.folder {
            return Err(format!(
                "it depends on its own solution as `{name}`, of which students would get a copy; \
                 remove that dependency"
            )
            .into());
        }
        if self.helpers.iter().all(|(known, _)| *known != folder) {
            if self.helpers.len() == MAX_HELPERS {
                return Err(
                    format!("it has more than the limit of {MAX_HELPERS} helper crates").into(),
                );
            }
            self.helpers.push((folder, is_for_all));
        }
        Ok(id_from(name))
    }

    /// Copies a helper crate, with a manifest that needs no workspace.
    async fn copy_helper(&mut self, folder: &Path, is_for_all: bool) -> Result<(), Mistake> {
        let manifest = Manifest::read(&folder.join(MANIFEST), folder, self.fence)?;
        let name = id_from(manifest.text(&["package", "name"]).unwrap_or_default());
        let mut table = manifest.table.clone();
        table.retain(|key, _| ["package", "lib", "features"].contains(&key));
        if let Some(Value::Table(package)) = table.get_mut("package") {
            package.retain(|key, _| ["name", "version", "edition"].contains(&key));
        }
        for kind in [DEPENDENCIES, BUILD_DEPENDENCIES] {
            let mut list = Table::new();
            for (key, entry) in manifest.dependencies(kind) {
                let package = text(entry, "package").unwrap_or(key);
                let mut pinned = entry.clone();
                if let Some(path) = text(entry, "path") {
                    let place = self.meet_helper(package, path, is_for_all)?;
                    pinned.insert("path".into(), format!("../{place}").into());
                    // Only the helper crates that a problem lists are there when it is built.
                    let listed = Table::from_iter([("path".to_owned(), path.into())]);
                    self.allow(package, &listed, is_for_all).await?;
                } else if entry.contains_key("version") {
                    let version = self.exact_version(package, entry).await?;
                    pinned.insert("version".into(), format!("={version}").into());
                }
                list.insert(key.clone(), pinned.into());
            }
            if !list.is_empty() {
                table.insert(kind.to_owned(), list.into());
            }
        }
        let files = &mut self.crates.files;
        let home = format!("{HELPER_FOLDER}/{name}");
        files.insert(format!("{home}/{MANIFEST}"), table.to_string().into());
        let tree = Tree::of(folder, folder)?;
        let is_code = |place: &&str| place.starts_with("src/") || *place == "build.rs";
        for place in tree.places().filter(is_code) {
            files.insert(format!("{home}/{place}"), tree.bytes(place)?);
        }
        Ok(())
    }

    async fn exact_version(&self, name: &str, entry: &Table) -> Result<Version, Mistake> {
        let written = text(entry, "version").unwrap_or("*");
        let requirement = VersionReq::parse(written)
            .map_err(|error| format!("{MANIFEST}: the version of `{name}`: {error}"))?;
        let packages = [&self.original.starter, &self.original.solution];
        let known = packages
            .iter()
            .find_map(|package| locked(&package.manifest.lock, name, &requirement));
        if let Some(version) = known {
            return Ok(version);
        }
        let failed = |why: &dyn std::fmt::Display| {
            format!("cannot choose a version of `{name}`; go online, or add a Cargo.lock\n{why}")
        };
        let lock = self.new_lock(name, written).await;
        let lock = lock.map_err(|error| failed(&error))?;
        Ok(locked(&lock, name, &requirement).ok_or_else(|| failed(&""))?)
    }

    /// Lets Cargo choose, in a package of our own, with the user's registry settings.
    async fn new_lock(&self, name: &str, requirement: &str) -> std::io::Result<String> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join(MANIFEST);
        let dependency = Table::from_iter([(name.to_owned(), requirement.into())]);
        let manifest = format!(
            "[package]\nname = \"rjudge-import\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n\
             [workspace]\n[dependencies]\n{dependency}"
        );
        fs::write(&file, manifest)?;
        let output = tokio::process::Command::new(self.toolchain.program("cargo"))
            .args(["generate-lockfile", "--quiet", "--manifest-path"])
            .arg(&file)
            .env("RUSTC", self.toolchain.program("rustc"))
            .current_dir("/")
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await?;
        if !output.status.success() {
            let why = String::from_utf8_lossy(&output.stderr);
            return Err(std::io::Error::other(why.trim()));
        }
        fs::read_to_string(file.with_file_name("Cargo.lock"))
    }
}
