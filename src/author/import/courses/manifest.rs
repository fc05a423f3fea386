//! Reads a `Cargo.toml`, with the keys that it inherits from its workspace.
//!
//! Cargo is never run in a course's folder, where `.cargo/config.toml` could name a program to run
//! outside the sandbox.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rjudge_base::Mistake;
use toml::{Table, Value};

use super::tree::{MANIFEST, name_of, read_text};

#[derive(Clone, Default)]
pub struct Manifest {
    pub folder: PathBuf,
    /// It has no `workspace = true` left, and each dependency is a table with a whole `path`.
    pub table: Table,
    /// The profiles of the workspace, which are the ones that Cargo uses.
    profiles: Table,
    /// The text of the `Cargo.lock`, or nothing.
    pub lock: String,
}

pub const DEPENDENCIES: &str = "dependencies";
pub const DEV_DEPENDENCIES: &str = "dev-dependencies";
pub const BUILD_DEPENDENCIES: &str = "build-dependencies";

pub fn read_table(path: &Path, fence: &Path) -> Result<Option<Table>, Mistake> {
    let parse = |text: String| {
        text.parse()
            .map_err(|error| format!("{}: {error}", name_of(path)))
    };
    Ok(read_text(path, fence)?.map(parse).transpose()?)
}

/// The value at a path of keys.
pub fn lookup<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter()
        .try_fold(table.get(*first)?, |value, key| value.get(*key))
}

pub fn strings(value: Option<&Value>) -> Vec<String> {
    let items = value.and_then(Value::as_array).into_iter().flatten();
    items
        .filter_map(|item| Some(item.as_str()?.to_owned()))
        .collect()
}

fn is_inherited(value: &Value) -> bool {
    value.get("workspace").and_then(Value::as_bool) == Some(true)
}

/// A dependency as a table, whose path no longer depends on the manifest in `folder`.
fn detailed(value: &Value, folder: &Path) -> Table {
    let mut table = match value {
        Value::Table(table) => table.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    };
    if let Some(Value::String(path)) = table.get_mut("path") {
        *path = folder.join(path.replace('\\', "/")).display().to_string();
    }
    table
}

impl Manifest {
    /// Reads `file` as the manifest of the package in `folder`. Nothing outside `fence` is read.
    pub fn read(file: &Path, folder: &Path, fence: &Path) -> Result<Self, Mistake> {
        let table = read_table(file, fence)?;
        let table = table.ok_or_else(|| format!("{} has no {MANIFEST}", name_of(folder)))?;
        let mut root = (folder, table.clone());
        if !table.contains_key("workspace") {
            let above = folder.ancestors().skip(1).find_map(|above| {
                let table = read_table(&above.join(MANIFEST), fence).ok()??;
                table.contains_key("workspace").then_some((above, table))
            });
            root = above.unwrap_or(root);
        }
        let (root_folder, root) = root;
        let lock = [folder, root_folder]
            .iter()
            .find_map(|it| read_text(&it.join("Cargo.lock"), fence).ok()?);
        let profiles = root.get("profile").and_then(Value::as_table);
        let mut manifest = Self {
            folder: folder.to_owned(),
            profiles: profiles.cloned().unwrap_or_default(),
            lock: lock.unwrap_or_default(),
            table,
        };
        manifest.inherit_keys(&root);
        for kind in [DEPENDENCIES, DEV_DEPENDENCIES, BUILD_DEPENDENCIES] {
            manifest.inherit_dependencies(kind, &root, root_folder)?;
        }
        manifest.table.remove("target");
        Ok(manifest)
    }

    fn inherit_keys(&mut self, root: &Table) {
        if let Some(Value::Table(package)) = self.table.get_mut("package") {
            for (key, value) in package.iter_mut().filter(|(_, it)| is_inherited(it)) {
                if let Some(shared) = lookup(root, &["workspace", "package", key]) {
                    *value = shared.clone();
                }
            }
        }
        if self.table.get("lints").is_some_and(is_inherited)
            && let Some(shared) = lookup(root, &["workspace", "lints"])
        {
            self.table.insert("lints".to_owned(), shared.clone());
        }
    }

    fn inherit_dependencies(
        &mut self,
        kind: &str,
        root: &Table,
        root_folder: &Path,
    ) -> Result<(), Mistake> {
        let is_for_linux = |target: &str| {
            let names_it = target.contains("unix") || target.contains("linux");
            names_it != target.starts_with("cfg(not(")
        };
        let targets = self.table.get("target").and_then(Value::as_table);
        let targets = targets.into_iter().flatten();
        let lists = targets
            .filter(|(target, _)| is_for_linux(target))
            .map(|(_, tables)| tables.get(kind))
            .chain([self.table.get(kind)]);
        let mut whole = Table::new();
        for (name, value) in lists.filter_map(|list| list?.as_table()).flatten() {
            let mut entry = detailed(value, &self.folder);
            if entry.remove("workspace").is_some() {
                let shared = lookup(root, &["workspace", DEPENDENCIES, name]).ok_or_else(|| {
                    format!(
                        "{MANIFEST} takes `{name}` from a workspace that is not here; \
                         import from the whole course"
                    )
                })?;
                let shared = detailed(shared, root_folder);
                let features = [&shared, &entry].map(|it| strings(it.get("features")));
                entry.extend(shared);
                entry.insert("features".to_owned(), features.concat().into());
            }
            whole.insert(name.clone(), entry.into());
        }
        self.table.insert(kind.to_owned(), whole.into());
        Ok(())
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        lookup(&self.table, keys)
    }

    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    pub fn crate_name(&self) -> Option<String> {
        let name = self.text(&["lib", "name"]);
        Some(name.or(self.text(&["package", "name"]))?.replace('-', "_"))
    }

    pub fn dependencies(&self, kind: &str) -> impl Iterator<Item = (&String, &Table)> {
        let list = self.table.get(kind).and_then(Value::as_table);
        list.into_iter()
            .flatten()
            .filter_map(|(name, entry)| Some((name, entry.as_table()?)))
    }

    /// The entries of `[[test]]` or `[[bin]]`.
    pub fn targets(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let list = self.table.get(kind).and_then(Value::as_array);
        list.into_iter().flatten()
    }

    pub fn feature_names(&self) -> impl Iterator<Item = &String> {
        let features = self.table.get("features").and_then(Value::as_table);
        features.into_iter().flat_map(Table::keys)
    }

    /// All that is on with the default features and `wanted`: features, and items such as
    /// `dep:rand` and `serde/derive`.
    pub fn enabled(&self, wanted: &[String]) -> BTreeSet<String> {
        let mut enabled = BTreeSet::new();
        let mut pending = [wanted, &strings(self.get(&["features", "default"]))].concat();
        while let Some(feature) = pending.pop() {
            if enabled.insert(feature.clone()) {
                pending.extend(strings(self.get(&["features", &feature])));
            }
        }
        enabled
    }

    /// A setting of the profile with which `cargo test` builds this package.
    pub fn profile(&self, key: &str) -> Option<&Value> {
        let name = self.text(&["package", "name"]).unwrap_or_default();
        let places: [&[&str]; 4] = [
            &["test", "package", name, key],
            &["dev", "package", name, key],
            &["test", key],
            &["dev", key],
        ];
        places.iter().find_map(|keys| lookup(&self.profiles, keys))
    }

    pub fn checks_overflow(&self) -> bool {
        self.profile("overflow-checks").and_then(Value::as_bool) != Some(false)
    }

    /// Whether `[lints]` makes `lint` an error.
    pub fn denies(&self, tool: &str, lint: &str) -> bool {
        let level = self.get(&["lints", tool, lint]);
        let level = level.and_then(|it| it.get("level").unwrap_or(it).as_str());
        matches!(level, Some("deny" | "forbid"))
    }
}
