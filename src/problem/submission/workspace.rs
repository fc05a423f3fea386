//! Finds the Cargo package and the workspace that a file on disk belongs to.

use std::path::{Path, PathBuf};

use rjudge_base::text;

use super::modules::{MAX_CLIMBS, MAX_FILES, MAX_SOURCE};

fn manifest_in(folder: &Path) -> Option<toml::Table> {
    let path = folder.join("Cargo.toml");
    let is_ordinary = path
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file());
    text::read_file(is_ordinary.then_some(&path)?, MAX_SOURCE)
        .ok()?
        .parse()
        .ok()
}

/// Lists the members of the workspace in `folder`, by their paths from there.
pub fn members(folder: &Path) -> Vec<PathBuf> {
    let manifest = manifest_in(folder).unwrap_or_default();
    let written = manifest
        .get("workspace")
        .and_then(|table| table.get("members")?.as_array());
    let patterns = written
        .into_iter()
        .flatten()
        .filter_map(toml::Value::as_str);
    // A member lies below the workspace. Other patterns could search the whole disk.
    let is_below = |pattern: &&str| {
        !pattern.starts_with('/') && !pattern.contains("..") && !pattern.contains("**")
    };
    let escaped = glob::Pattern::escape(&folder.to_string_lossy());
    patterns
        .filter(is_below)
        .take(MAX_FILES)
        .filter(|pattern| pattern.matches('/').count() <= MAX_CLIMBS)
        .filter_map(|pattern| glob::glob(&format!("{escaped}/{pattern}")).ok())
        .flatten()
        .filter_map(|member| Some(member.ok()?.strip_prefix(folder).ok()?.to_owned()))
        .take(MAX_FILES)
        .collect()
}

/// The folder within which the helper crates of the file at the real path `file` may lie. That is
/// the workspace that lists the file's package as a member, or else the package.
pub fn boundary(file: &Path) -> Option<&Path> {
    let above = |path| Path::ancestors(path).skip(1).take(MAX_CLIMBS);
    let package = above(file).find(|folder| folder.join("Cargo.toml").is_file())?;
    let lists_package =
        |folder: &&Path| members(folder).iter().any(|it| folder.join(it) == package);
    above(package).find(lists_package).or(Some(package))
}
