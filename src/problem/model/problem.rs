//! A problem that has been read and checked, and its parts.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::codec::Codec;
use super::group::{Group, GroupId};
use super::helper::Helper;
use super::kind::Kind;
use super::pictures::Picture;
use super::rules::Rules;
use super::settings::{BuildSettings, DataFile, Limits, Surroundings};
use super::text::Text;
use super::verdict::Verdict;
use crate::compare::Comparison;
use crate::files::folder::Folder;
use crate::files::owned_files::OwnedFiles;
use crate::format::error::{Fault, ProblemError};
use crate::format::place::Place;
use crate::format::secrecy;
use crate::format::spec::Difficulty;
use crate::solvers::Builtin;
use crate::submission::Source;
use crate::value::{Domain, Seed};

/// The most tests in one problem.
pub const MAX_TESTS: usize = 100_000;

/// A problem that has been read and checked.
#[derive(Debug)]
pub struct Problem {
    pub id: String,
    pub about: About,
    pub kind: Kind,
    /// The valid inputs, if the problem declares constraints.
    pub domain: Option<Domain>,
    pub limits: Limits,
    pub build: BuildSettings,
    pub rules: Rules,
    pub reference: Option<Reference>,
    /// The code that a student starts from, if the author wrote any.
    pub starter: Option<Source>,
    /// The files and arguments of a test whose entry gives none of its own.
    pub surroundings: Arc<Surroundings>,
    pub explainer: Option<Source>,
    pub comparison: Comparison,
    pub checker: Option<Helper>,

    /// This is never empty: a problem that declares no groups has one with no name.
    pub groups: Vec<Group>,
    pub written: Vec<WrittenTest>,
    pub generated: Vec<GeneratedBlock>,
    pub solutions: Vec<KnownSolution>,
    pub has_constant_answer: bool,
    pub allows_counterexamples: bool,
    /// Whether a server opens it although it is in no assignment. `None` leaves that to the server.
    pub is_practice: Option<bool>,
    /// Whether this is a student's copy, from which the hidden tests were left out.
    pub is_examples_only: bool,
    pub owned_files: OwnedFiles,
    pub folder: Folder,
    /// The problem file's name in messages, and its text.
    pub file: Source,
}

#[derive(Debug)]
pub struct About {
    pub title: Text,
    pub statement: Text,
    pub editorial: Option<Text>,
    pub hints: Vec<Text>,
    pub pictures: Vec<Picture>,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    pub difficulty: Option<Difficulty>,
}

#[derive(Debug)]
pub enum Reference {
    Builtin(Builtin),
    Source(Source),
}

#[derive(Debug)]
pub struct WrittenTest {
    pub place: Place,
    pub is_public: bool,
    /// An example of a problem with groups belongs to none.
    pub group: Option<GroupId>,
    pub note: Option<Text>,
    /// The comparison and the helper's arguments replace the problem's own for this test.
    pub comparison: Option<Comparison>,
    pub helper_args: Option<Vec<String>>,
    pub hides_input: bool,
    /// What the statement shows instead of an example's answer, which may be meant only for a checker.
    pub shown_output: Option<PathBuf>,
    pub surroundings: Arc<Surroundings>,
    pub data: TestData,
}

#[derive(Debug)]
pub enum TestData {
    /// These are in the form that the solution reads and writes.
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
    /// The sizes that the generator takes, if it takes a size rather than an index.
    pub sizes: Option<RangeInclusive<usize>>,
    pub is_adversarial: bool,
    /// Whether all its tests together earn as much as one written test.
    pub weighs_as_one: bool,
}

#[derive(Debug)]
pub struct KnownSolution {
    pub name: String,
    pub source: Source,
    /// The solution must get one of these.
    pub verdicts: Vec<Verdict>,
    pub score: Option<f64>,
}

impl Problem {
    /// Whether any test is public, be it an input or a Rust test.
    pub fn has_examples(&self) -> bool {
        self.written.iter().any(|test| test.is_public)
            || self.kind.rust_entries().iter().any(|it| it.is_public)
    }

    /// The folder's name for `problem.toml`, else the file's stem.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn codec(&self) -> Codec<'_> {
        self.kind.codec()
    }

    /// The reference, unless it is built in or there is none.
    pub fn reference_source(&self) -> Option<&Source> {
        match &self.reference {
            Some(Reference::Source(source)) => Some(source),
            Some(Reference::Builtin(_)) | None => None,
        }
    }

    /// Whether its inputs have answers, and there is no reference to give them.
    pub(crate) fn needs_written_answers(&self) -> bool {
        self.kind.has_answers() && self.reference.is_none()
    }

    /// The surroundings of every entry, with whether it is public.
    fn all_surroundings(&self) -> impl Iterator<Item = (&Surroundings, bool)> {
        let written = self
            .written
            .iter()
            .map(|test| (&*test.surroundings, test.is_public));
        let in_rust = self
            .kind
            .rust_entries()
            .iter()
            .map(|entry| (&*entry.surroundings, entry.is_public));
        let own = written
            .chain(in_rust)
            .filter(|(it, _)| !std::ptr::eq(*it, &*self.surroundings));
        own.chain([(&*self.surroundings, true)])
    }

    pub(crate) fn has_surroundings(&self) -> bool {
        self.all_surroundings()
            .any(|(it, _)| it.has_folder() || !it.arguments.is_empty())
    }

    /// The fixtures that a public test gets. One may come more than once.
    pub fn public_fixtures(&self) -> impl Iterator<Item = &DataFile> {
        self.all_surroundings()
            .filter(|(_, is_public)| *is_public)
            .flat_map(|(it, _)| &it.fixtures)
    }

    /// The real paths of the files on this disk that a submission must not reach.
    pub fn secret_files(&self) -> HashSet<PathBuf> {
        self.owned_files
            .secret()
            .filter_map(|path| self.folder.real_path(path))
            .collect()
    }

    pub fn max_score(&self) -> f64 {
        rounded(self.groups.iter().map(|group| group.points).sum())
    }

    pub fn has_groups(&self) -> bool {
        !self.groups[0].name.is_empty()
    }

    /// A mistake in the problem file. `message` is shown to everyone, so it must hold no data of a
    /// test.
    pub fn error_at(&self, place: &Place, message: &str) -> ProblemError {
        secrecy::error(&self.file, place, message, message)
    }

    /// A failure of the problem's own code. Only instructors see `details`, unless it `is_public`.
    pub fn fault(&self, what: &str, details: &str, is_public: bool) -> Fault {
        ProblemError::plain(format!("{}: {what}", self.file.name))
            .and(details, !is_public)
            .into()
    }

    pub fn limits_of(&self, group: Option<GroupId>) -> &Limits {
        group.map_or(&self.limits, |group| &self.groups[group.0].limits)
    }

    /// The constraints that a test in `group` must keep.
    pub fn domain_of(&self, group: Option<GroupId>) -> Option<&Domain> {
        group
            .and_then(|group| self.groups[group.0].domain.as_ref())
            .or(self.domain.as_ref())
    }

    /// A hash of the problem file and of everything else that its tests depend on. Results store it,
    /// so it must stay the same in every release.
    pub fn fingerprint(&self) -> Result<blake3::Hash, ProblemError> {
        let mut hasher = blake3::Hasher::new();
        let reference = self.reference_source().into_iter();
        let generators = self
            .generated
            .iter()
            .filter_map(|block| block.generator.as_ref());
        for source in reference.chain(generators).chain([&self.file]) {
            hasher.update(source.hash().as_bytes());
        }
        for helper in self.checker.iter().chain(self.kind.interactor()) {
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
        // A problem without any of these must add nothing here, or stored hashes would change.
        for source in self.kind.sources(self.starter.as_ref()) {
            hasher.update(source.hash().as_bytes());
        }
        let helpers = self
            .build
            .all_crates()
            .flat_map(|(_, dependency)| dependency.files());
        let fixtures = self.all_surroundings().flat_map(|(it, _)| &it.fixtures);
        for (path, bytes) in helpers.chain(fixtures.map(|file| (file.path.clone(), &*file.bytes))) {
            hasher
                .update(path.as_os_str().as_encoded_bytes())
                .update(blake3::hash(bytes).as_bytes());
        }
        Ok(hasher.finalize())
    }
}

/// Points to six places, so that thirds add up to a whole.
pub fn rounded(points: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (points * 1e6).round() / 1e6 + 0.0
}
