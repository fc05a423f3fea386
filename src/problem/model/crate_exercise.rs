//! An exercise whose solution is a crate, and whose tests are Rust.

use std::collections::BTreeMap;
use std::sync::Arc;

use glob::Pattern;

use super::codec::{Calls, Codec, Stdin};
use super::group::GroupId;
use super::settings::Surroundings;
use crate::format::place::Place;
use crate::format::spec::Edition;
use crate::submission::shared_code::SharedFunction;
use crate::submission::{EntryPoint, PackageFiles, Source};

#[derive(Debug)]
pub struct CrateExercise {
    /// The name by which tests import the crate.
    pub name: String,
    pub driver: Option<Driver>,
    /// The starter's files that replace the student's, by their paths from the main file's folder.
    /// `None` stands for the main file.
    pub fixed: Vec<Option<String>>,
    pub entries: Vec<RustEntry>,
    /// The programs that tests may start, or that take inputs. The one that takes inputs is first.
    pub programs: Vec<Program>,
    /// Names that a solution is likely to define, by which `grade` tells it from other files.
    pub landmarks: Vec<String>,
    /// What a solution must keep of each function, where there is no reference to tell.
    pub keeps: BTreeMap<String, SharedFunction>,
}

/// A binary target of the student's package.
#[derive(Clone, Debug)]
pub struct Program {
    pub name: String,
    /// The path of its main file from the folder of the crate's root. `None` stands for that root.
    pub root: Option<String>,
}

impl Program {
    /// The paths at which Cargo finds a program of this name, with the problem's own choice first.
    pub fn possible_roots(&self) -> Vec<String> {
        let Some(root) = &self.root else {
            return Vec::new();
        };
        let mut roots = vec![root.clone()];
        let usual = [".rs", "/main.rs"].map(|end| format!("bin/{}{end}", self.name));
        roots.extend(usual.into_iter().filter(|it| it != root));
        roots
    }

    /// The path of its main file in `source`, unless that is the crate's root.
    pub fn root_in(&self, source: &Source) -> Option<String> {
        let mut roots = self.possible_roots().into_iter();
        roots.find(|it| source.file_at(it).is_some())
    }
}

/// A function of the problem's signature that is written against the crate.
#[derive(Debug)]
pub struct Driver {
    pub source: Source,
    pub placement: Placement,
    pub calls: Calls,
}

/// One `[[examples]]` or `[[tests]]` entry that is not an input with an answer.
#[derive(Clone, Debug)]
pub struct RustEntry {
    pub place: Place,
    pub is_public: bool,
    pub group: Option<GroupId>,
    /// Whether students see the names of its tests even if they are hidden.
    pub shows_names: bool,
    pub surroundings: Arc<Surroundings>,
    pub check: Check,
    /// The edition of its code, where that differs from the problem's. Only a doctest can say so.
    pub edition: Option<Edition>,
    /// Whether its tests were made from doctests, which Cargo runs as programs.
    pub is_doctest: bool,
    /// How many runs each of its tests must pass.
    pub repeat: u32,
    /// The paths of its tests that may leak memory, because they do so with a right solution.
    pub may_leak: Vec<String>,
    /// The name of its file in a student's project, without `.rs`, if the entry gives one.
    pub saved_as: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Check {
    /// Each selected `#[test]` of `source` is a test.
    Tests {
        source: Source,
        placement: Placement,
        selection: Selection,
    },
    /// The solution's own `#[test]` functions are run. It must have those that the reference has.
    OwnTests {
        selection: Selection,
    },
    /// The compiler must refuse `source`, with the error `code` if one is given.
    CompileFail {
        name: String,
        source: Source,
        placement: Placement,
        code: Option<String>,
    },
    /// Each doctest of `source` is a test. The engine asks rustdoc for them, and puts entries of the
    /// other kinds in the place of this one.
    Doctests {
        source: Source,
    },
    /// One of the solution's own tests must pass with the reference and fail with `wrong`.
    Catches {
        name: String,
        wrong: Source,
    },
    /// The engine puts an entry of the kind above in the place of this one, for each mutant of the
    /// reference that the reference's own tests catch.
    CatchesMutants,
    /// The crate's `main` must run and succeed.
    Runs,
    Compiles,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The tests are a crate of their own, as those in Cargo's `tests` folder are.
    Beside,
    /// The tests are a child of the module at this path, so they reach its private items.
    Inside(Vec<String>),
}

/// Which of a file's tests an entry means.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// With no pattern here, it means every test that `except` leaves.
    pub only: Vec<Pattern>,
    pub except: Vec<Pattern>,
    /// The names of the tests, for a problem that has no reference to list them with.
    pub names: Option<Vec<String>>,
}

impl Selection {
    /// A pattern may match the test's whole path, or its name without the modules.
    pub fn includes(&self, test: &str) -> bool {
        let name = test.rsplit("::").next().unwrap_or(test);
        let matches = |patterns: &[Pattern]| {
            patterns
                .iter()
                .any(|it| it.matches(test) || it.matches(name))
        };
        (self.only.is_empty() || matches(&self.only))
            && !matches(&self.except)
            && self
                .names
                .as_ref()
                .is_none_or(|names| names.iter().any(|listed| listed == test))
    }
}

impl Check {
    fn grades_tests(&self) -> bool {
        matches!(self, Self::Catches { .. } | Self::CatchesMutants)
    }

    /// The problem's code that this compiles, and where that goes.
    pub fn code(&self) -> Option<(&Source, &Placement)> {
        match self {
            Self::Tests {
                source, placement, ..
            }
            | Self::CompileFail {
                source, placement, ..
            } => Some((source, placement)),
            Self::OwnTests { .. }
            | Self::Doctests { .. }
            | Self::Catches { .. }
            | Self::CatchesMutants
            | Self::Runs
            | Self::Compiles => None,
        }
    }

    /// The problem's code that this compiles.
    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Doctests { source } => Some(source),
            _ => self.code().map(|(source, _)| source),
        }
    }
}

impl CrateExercise {
    /// Without a driver, a test's input goes to the crate's `main` as text.
    pub fn codec(&self) -> Codec<'_> {
        static PLAIN: Stdin = Stdin::Plain;
        self.driver
            .as_ref()
            .map_or(Codec::Text(&PLAIN), |driver| Codec::Values(&driver.calls))
    }

    pub fn has_tests_inside(&self) -> bool {
        let mut drivers = self.driver.iter();
        drivers.any(|it| it.placement != Placement::Beside)
            || self.entries.iter().any(|entry| {
                matches!(entry.check, Check::OwnTests { .. })
                    || matches!(entry.check.code(), Some((_, Placement::Inside(_))))
            })
    }

    /// The problem's code that decides a result.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let tests = self.entries.iter().filter_map(|entry| entry.check.source());
        let wrong = self.entries.iter().filter_map(|entry| match &entry.check {
            Check::Catches { wrong, .. } => Some(wrong),
            _ => None,
        });
        tests
            .chain(wrong)
            .chain(self.driver.iter().map(|driver| &driver.source))
    }

    /// Whether the student's own tests are graded by what they catch.
    pub fn grades_tests(&self) -> bool {
        self.entries.iter().any(|it| it.check.grades_tests())
    }

    /// Whether no test runs the student's code, so that only their tests matter.
    pub fn grades_only_tests(&self) -> bool {
        self.driver.is_none()
            && self.grades_tests()
            && self.entries.iter().all(|it| it.check.grades_tests())
    }

    /// The files that a submission has besides those that its crate's root reaches.
    pub fn package_files(&self) -> PackageFiles {
        PackageFiles {
            programs: self
                .programs
                .iter()
                .flat_map(Program::possible_roots)
                .collect(),
            has_tests: self.grades_tests(),
            has_test_modules: self
                .entries
                .iter()
                .any(|it| matches!(it.check, Check::OwnTests { .. })),
        }
    }

    pub fn entry_point(&self) -> EntryPoint {
        match self.package_files() {
            files if files == PackageFiles::default() => EntryPoint::Crate(self.landmarks.clone()),
            files => EntryPoint::Package(self.landmarks.clone(), files),
        }
    }
}
