//! Describes one call of the compiler.

use std::sync::Arc;
use std::time::Duration;

use super::layout::Area;
use crate::problem::{BuildSettings, Edition};
use crate::submission::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A static executable.
    Program,
    Library,
}

/// A compiled crate that another one links.
#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// One crate to compile.
#[derive(Clone)]
pub struct Unit<'a> {
    pub name: String,
    pub product: Product,
    /// The path of the crate's root among `files`.
    pub root: String,
    /// Everything that the compiler can read besides the libraries, by path in its folder.
    pub files: Vec<(String, String)>,
    pub libraries: Vec<Library>,
    /// Whether to link the allowed crates even if no file mentions one of them.
    pub needs_crates: bool,
    pub settings: &'a BuildSettings,
    /// Without an edition, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    pub flags: Vec<String>,
    pub time: Duration,
}

impl<'a> Unit<'a> {
    /// A crate whose root is the main file of `source`.
    pub fn new(
        name: &str,
        product: Product,
        area: Area,
        source: &Source,
        settings: &'a BuildSettings,
        time: Duration,
    ) -> Self {
        let mut unit = Self {
            name: name.to_owned(),
            product,
            root: area.main_path(),
            files: Vec::new(),
            libraries: Vec::new(),
            needs_crates: false,
            settings,
            edition: settings.edition,
            flags: Vec::new(),
            time,
        };
        unit.add(area, source);
        unit
    }

    pub fn add(&mut self, area: Area, source: &Source) {
        let files = source
            .files()
            .map(|file| (area.path_of(source, file), source.text_of(file).to_owned()));
        self.files.extend(files);
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.files.iter().any(|(_, text)| text.contains(word))
    }
}
