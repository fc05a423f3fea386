//! The one list of the files that a problem needs besides its TOML file.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::format::place::Place;
use crate::submission::tidy_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// A part of the starter, or a picture, which students get anyway.
    Starting,
    Judging,
    /// A known solution, which only `verify` reads.
    Verifying,
}

/// The loader records each file here as it reads or finds it.
#[derive(Debug, Default)]
pub struct OwnedFiles {
    /// The paths start at the problem file's folder.
    files: BTreeMap<PathBuf, Purpose>,
    /// Each string of the problem file that is a path or a pattern, by its offset.
    mentions: BTreeMap<usize, (Place, String)>,
}

impl OwnedFiles {
    pub(crate) fn add(&mut self, path: &Path, purpose: Purpose) {
        let known = self.files.entry(path.to_owned()).or_insert(purpose);
        *known = purpose.min(*known);
    }

    pub(crate) fn mention(&mut self, place: Place, path: &str) {
        self.mentions
            .insert(place.0.start, (place, path.to_owned()));
    }

    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    pub fn for_judging(&self) -> impl Iterator<Item = &Path> {
        let needed = self
            .files
            .iter()
            .filter(|(_, purpose)| **purpose != Purpose::Verifying);
        needed.map(|(path, _)| path.as_path())
    }

    /// The files that a submission must not reach. A known solution's files may be the submission.
    pub fn secret(&self) -> impl Iterator<Item = &Path> {
        let secret = self
            .files
            .iter()
            .filter(|(_, purpose)| **purpose == Purpose::Judging);
        secret.map(|(path, _)| path.as_path())
    }

    /// The most folders that any path climbs with `..`.
    pub fn climbs(&self) -> usize {
        let climbs = |path: &Path| {
            path.components()
                .filter(|part| *part == Component::ParentDir)
                .count()
        };
        self.all().map(climbs).max().unwrap_or(0)
    }

    /// Where a file goes in a copy that keeps everything below the problem file's folder.
    pub fn relocated(&self) -> impl Fn(&Path) -> PathBuf + use<> {
        let home: PathBuf = std::iter::once("outside")
            .chain(std::iter::repeat_n("_", self.climbs()))
            .collect();
        move |path| match path.strip_prefix("/") {
            Ok(from_root) => Path::new("root").join(tidy_path(from_root)),
            Err(_) if tidy_path(path).starts_with("..") => tidy_path(&home.join(path)),
            Err(_) => tidy_path(path),
        }
    }

    /// The problem file's `text`, with every path as [`Self::relocated`] gives it.
    pub fn with_relocated_paths(&self, text: &str) -> String {
        let relocated = self.relocated();
        let mut text = text.to_owned();
        for (place, path) in self.mentions.values().rev() {
            let path = relocated(Path::new(path)).display().to_string();
            text.replace_range(place.0.clone(), &toml::Value::from(path).to_string());
        }
        text
    }
}
