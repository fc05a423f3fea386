//! Describes one call of the compiler.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rjudge_problem::submission::{Source, includes, tidy_path};
use rjudge_problem::{BuildSettings, Edition};

use super::history::History;
use super::layout::Area;
use super::probe::Probe;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A static executable.
    Program,
    Library,
    /// A static executable of `#[test]` functions, which may also use the crates for tests.
    Tests,
}

/// A solution is built again in another variant when a problem or a failure calls for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// This build has line tables, so that a backtrace can be matched to source lines.
    Traced,
    /// In this build, the printing macros print nothing.
    Muted,
    /// This build has line tables and the address sanitizer.
    Sanitized,
    /// In this build, each branch calls the test runner, which sometimes lets another thread go first.
    Switching,
}

impl Variant {
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Plain | Self::Muted => &[],
            Self::Traced => &["-Cdebuginfo=line-tables-only", "-Cstrip=none"],
            Self::Sanitized => &[
                "-Cdebuginfo=line-tables-only",
                "-Cstrip=none",
                "-Cforce-frame-pointers=yes",
                "-Zsanitizer=address",
            ],
            Self::Switching => &[
                "-Cpasses=sancov-module",
                "-Cllvm-args=-sanitizer-coverage-level=3",
                "-Cllvm-args=-sanitizer-coverage-trace-pc",
            ],
        }
    }
}

/// A compiled crate that another one links.
#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
    pub is_the_judges: bool,
    /// Whether it may ask for a library of the system; see [`Unit::may_name_foreign_code`].
    pub may_name_foreign_code: bool,
}

impl Library {
    pub fn of_the_judge(name: &str, bytes: Arc<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            bytes,
            is_the_judges: true,
            may_name_foreign_code: false,
        }
    }

    pub fn compiled_from(unit: &Unit, bytes: Vec<u8>) -> Self {
        Self {
            name: unit.name.clone(),
            bytes: bytes.into(),
            is_the_judges: false,
            may_name_foreign_code: unit.may_name_foreign_code(),
        }
    }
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
    /// The crates that `libraries` depend on. The unit's own code cannot use them.
    pub indirect_libraries: Vec<Library>,
    /// Whether to link the allowed crates even if no file mentions one of them.
    pub needs_crates: bool,
    pub settings: &'a BuildSettings,
    /// Without an edition, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    /// Whether it may use the compiler's unstable features. A build of tests always does.
    pub is_unstable: bool,
    pub variant: Variant,
    /// The variables that it gets besides those of its package.
    pub variables: Vec<(String, String)>,
    pub flags: Vec<String>,
    /// With a probe, nothing is built.
    pub probe: Option<Probe>,
    pub time: Duration,
    /// With this, the build may be incremental. What it makes is the same.
    pub history: Option<History>,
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
            indirect_libraries: Vec::new(),
            needs_crates: false,
            settings,
            edition: settings.edition,
            is_unstable: product == Product::Tests,
            variant: Variant::Plain,
            variables: Vec::new(),
            flags: Vec::new(),
            probe: None,
            time,
            history: None,
        };
        unit.add(area, source);
        unit
    }

    pub fn add(&mut self, area: Area, source: &Source) {
        let files = source.files().map(|file| {
            let depth = source
                .path_of(file)
                .map_or(0, |path| path.matches('/').count());
            let text =
                includes::with_project_folder(source.text_of(file), &"../".repeat(depth + 1));
            (area.path_of(source, file), text)
        });
        self.files.extend(files);
        // A macro of another crate reads a data file from the project's folder, which is the
        // compiler's own.
        if area == Area::Solution && !self.settings.crates.is_empty() {
            for (path, text) in source.modules.iter().filter(|it| !it.0.ends_with(".rs")) {
                let place = tidy_path(&Path::new("src").join(path));
                if !place.starts_with("..") {
                    self.files.push((place.display().to_string(), text.clone()));
                }
            }
        }
    }

    /// A hash of everything that the compiler is given.
    pub fn hash(&self) -> blake3::Hash {
        let Self {
            name,
            product,
            root,
            files,
            libraries,
            indirect_libraries,
            needs_crates,
            settings,
            edition,
            is_unstable,
            variant,
            variables,
            flags,
            probe,
            time,
            history: _,
        } = self;
        let mut hasher = blake3::Hasher::new();
        let options = (
            name,
            product,
            root,
            needs_crates,
            settings,
            edition,
            is_unstable,
            (variant, variables),
            flags,
            probe,
            time,
        );
        hasher.update(format!("{options:?}").as_bytes());
        let files = files.iter().map(|(path, text)| (path, text.as_bytes()));
        let libraries = libraries.iter().chain(indirect_libraries);
        let libraries = libraries.map(|library| (&library.name, &library.bytes[..]));
        for (name, bytes) in files.chain(libraries) {
            hasher
                .update(blake3::hash(name.as_bytes()).as_bytes())
                .update(blake3::hash(bytes).as_bytes());
        }
        hasher.finalize()
    }

    /// The crates that it may use.
    pub fn crates(&self) -> impl Iterator<Item = &String> {
        let for_tests = self
            .settings
            .dev_crates
            .keys()
            .filter(|_| self.product == Product::Tests);
        self.settings.crates.keys().chain(for_tests)
    }

    pub fn all_libraries(&self) -> impl Iterator<Item = &Library> {
        self.libraries.iter().chain(&self.indirect_libraries)
    }

    /// Whether it may have an `extern` block, whose `#[link]` only the system's linker can satisfy.
    pub fn may_name_foreign_code(&self) -> bool {
        let has_block = |text: &str| {
            let goes_on = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
            let mut rests = text.split("extern").skip(1);
            rests.any(|rest| !rest.starts_with(" crate ") && !rest.starts_with(goes_on))
        };
        self.files.iter().any(|(_, text)| has_block(text))
            || self.all_libraries().any(|it| it.may_name_foreign_code)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.files.iter().any(|(_, text)| text.contains(word))
    }
}
