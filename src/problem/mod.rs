//! From a TOML file to a checked [`Problem`], and the bundled catalogue.

pub mod archive;
pub mod catalogue;
mod error;
mod example;
pub mod folder;
mod interface;
mod load;
mod load_tests;
pub mod spec;
mod versioned;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::Bytes;
use crate::compare::Comparison;
use crate::solvers::Builtin;
use crate::submission::Source;
use crate::value::{Domain, Seed};

pub use error::{Place, ProblemError};
pub use example::Example;
pub use folder::Folder;
pub use interface::Interface;
pub use load::parse_duration;
pub use spec::{Difficulty, Edition, Protocol, Scoring, Text, Verdict};
pub use versioned::parse_versioned;

/// The most tests in one problem.
pub const MAX_TESTS: usize = 100_000;

/// A problem that has been read and checked.
#[derive(Debug)]
pub struct Problem {
    pub(crate) id: String,
    pub(crate) about: About,
    pub(crate) interface: Interface,
    /// The valid inputs, if the problem declares constraints.
    pub(crate) domain: Option<Domain>,
    pub(crate) limits: Limits,
    pub(crate) build: BuildSettings,
    pub(crate) reference: Option<Reference>,
    pub(crate) explainer: Option<Source>,
    pub(crate) comparison: Comparison,
    pub(crate) checker: Option<Helper>,
    pub(crate) interactor: Option<Helper>,
    /// Never empty: a problem that declares none has one, with no name.
    pub(crate) groups: Vec<Group>,
    pub(crate) written: Vec<WrittenTest>,
    pub(crate) generated: Vec<GeneratedBlock>,
    pub(crate) solutions: Vec<KnownSolution>,
    pub(crate) has_constant_answer: bool,
    pub(crate) allows_counterexamples: bool,
    pub(crate) folder: Folder,
    /// The problem file's name in messages, and its text.
    pub(crate) file: Source,
}

#[derive(Debug)]
pub struct About {
    pub title: Text,
    pub statement: Text,
    pub editorial: Option<Text>,
    pub hints: Vec<Text>,
    pub aliases: Vec<String>,
    #[cfg_attr(
        not(feature = "server"),
        expect(dead_code, reason = "only the pages show it")
    )]
    pub difficulty: Option<Difficulty>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub memory: Bytes,
    pub output: Bytes,
    pub compile_time: Duration,
}

#[derive(Clone, Debug)]
pub struct BuildSettings {
    /// Without one, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    pub optimize: bool,
    pub overflow_checks: bool,
    pub crates: BTreeMap<String, Crate>,
    /// Lets a backtrace be matched to source lines.
    pub line_tables: bool,
    /// Leaves a function's prints out.
    pub mutes_prints: bool,
}

impl Default for BuildSettings {
    fn default() -> Self {
        Self {
            edition: None,
            optimize: true,
            overflow_checks: true,
            crates: BTreeMap::new(),
            line_tables: false,
            mutes_prints: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Crate {
    pub version: String,
    pub features: Vec<String>,
}

#[derive(Debug)]
pub enum Reference {
    Builtin(Builtin),
    Source(Source),
}

/// A checker or an interactor.
#[derive(Debug)]
pub enum Helper {
    Rust(Source),
    /// A C, C++ or Python program that follows another judge's conventions.
    Foreign {
        protocol: Protocol,
        files: Vec<(PathBuf, Vec<u8>)>,
        args: Vec<String>,
    },
}

/// A position in [`Problem::groups`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct GroupId(pub usize);

#[derive(Debug)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    pub requires: Vec<GroupId>,
    pub requires_examples: bool,
    pub domain: Option<Domain>,
}

#[derive(Debug)]
pub struct WrittenTest {
    pub place: Place,
    pub is_public: bool,
    /// An example of a problem with groups belongs to none.
    pub group: Option<GroupId>,
    pub note: Option<Text>,
    /// These two replace the problem's own.
    pub comparison: Option<Comparison>,
    pub helper_args: Option<Vec<String>>,
    pub data: TestData,
}

#[derive(Debug)]
pub enum TestData {
    /// In the form that the solution reads and writes.
    Inline {
        input: Vec<u8>,
        output: Option<Vec<u8>>,
    },
    Files {
        input: PathBuf,
        output: Option<PathBuf>,
    },
}

#[derive(Debug)]
pub struct GeneratedBlock {
    pub place: Place,
    pub count: usize,
    pub seed: Seed,
    pub group: GroupId,
    pub domain: Option<Domain>,
    pub generator: Option<Source>,
}

#[derive(Debug)]
pub struct KnownSolution {
    pub name: String,
    pub source: Source,
    /// Any of these will do.
    pub verdicts: Vec<Verdict>,
    pub score: Option<f64>,
}

impl Problem {
    /// Opens a problem file, a folder that holds `problem.toml`, or a bundled problem by its id or alias.
    pub(crate) fn find(name: &Path) -> Result<Self, ProblemError> {
        catalogue::find(name, Path::new(""))
    }

    /// The folder's name for `problem.toml`, else the file's stem.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn max_score(&self) -> f64 {
        rounded(self.groups.iter().map(|group| group.points).sum())
    }

    pub(crate) fn has_groups(&self) -> bool {
        !self.groups[0].name.is_empty()
    }

    pub(crate) fn error_at(&self, place: &Place, message: &str) -> ProblemError {
        ProblemError::at(&self.file, place, message)
    }

    /// The constraints that a test in `group` must keep.
    pub(crate) fn domain_of(&self, group: Option<GroupId>) -> Option<&Domain> {
        group
            .and_then(|group| self.groups[group.0].domain.as_ref())
            .or(self.domain.as_ref())
    }

    /// A hash of the problem file and of every file that its tests depend on.
    pub(crate) fn fingerprint(&self) -> Result<blake3::Hash, ProblemError> {
        let mut hasher = blake3::Hasher::new();
        let reference = self.reference.iter().filter_map(|r| {
            if let Reference::Source(source) = r {
                Some(source)
            } else {
                None
            }
        });
        let generators = self
            .generated
            .iter()
            .filter_map(|block| block.generator.as_ref());
        for source in reference.chain(generators).chain([&self.file]) {
            hasher.update(source.hash().as_bytes());
        }
        for helper in self.checker.iter().chain(&self.interactor) {
            hasher.update(helper.hash().as_bytes());
        }
        for test in &self.written {
            let TestData::Files { input, output } = &test.data else {
                continue;
            };
            for path in [input].into_iter().chain(output) {
                let contents = self
                    .folder
                    .open(path)
                    .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
                let contents = contents.map_err(|error| {
                    self.error_at(
                        &test.place,
                        &format!("cannot read {}: {error}", path.display()),
                    )
                })?;
                hasher
                    .update(path.as_os_str().as_encoded_bytes())
                    .update(contents.as_bytes());
            }
        }
        Ok(hasher.finalize())
    }
}

/// Points to six places, so that thirds add up to a whole.
pub fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

impl Helper {
    pub fn hash(&self) -> blake3::Hash {
        match self {
            Self::Rust(source) => source.hash(),
            Self::Foreign { files, .. } => {
                let mut hasher = blake3::Hasher::new();
                for (path, contents) in files {
                    hasher
                        .update(path.as_os_str().as_encoded_bytes())
                        .update(blake3::hash(contents).as_bytes());
                }
                hasher.finalize()
            }
        }
    }
}
