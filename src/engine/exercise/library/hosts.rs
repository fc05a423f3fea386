//! Chooses the files in whose scope a counterexample may go, and plans the templates for them.

use std::collections::BTreeSet;
use std::time::Duration;

use rjudge_problem::submission::Source;
use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::variation::{Material, Plan, TestFile};
use rjudge_problem::{Check, CrateExercise, Fault, Placement, RustEntry};

use super::project_files::INSIDE_FOLDER;
use crate::build::{self, OwnCrate, TestRecipe};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, CHECKS, RustSuite};
use crate::exercise::variation::Host;

/// A probe takes longer to compile than a test, which a tight limit does not allow for.
const LEAST_COMPILE_TIME: Duration = Duration::from_secs(30);

impl Host {
    pub fn with(&self, code: &str) -> Source {
        let mut source = self.source.clone();
        source.text = format!("{}\n{code}", source.text);
        source
    }

    pub fn recipe<'a>(
        &'a self,
        exercise: Exercise<'a>,
        own: &'a OwnCrate,
        tests: &'a Source,
    ) -> TestRecipe<'a> {
        let problem = exercise.problem();
        TestRecipe {
            own,
            tests,
            placement: Some(&self.placement),
            settings: &problem.build,
            edition: self.edition,
            model: problem.reference_source(),
            hides_crate: false,
            time: problem.limits.compile_time.max(LEAST_COMPILE_TIME),
        }
    }

    /// The path by which its code knows the crate.
    pub fn root<'a>(&self, kind: &'a CrateExercise) -> &'a str {
        match self.placement {
            Placement::Beside => &kind.name,
            Placement::Inside(_) => "crate",
        }
    }

    fn parent(&self) -> String {
        match &self.placement {
            Placement::Beside => String::new(),
            Placement::Inside(module) => [&["crate".to_owned()], &module[..]].concat().join("::"),
        }
    }
}

/// A batch whose tests can be varied. Those that use files, programs or threads cannot.
struct Usable<'a> {
    batch: &'a Batch,
    entry: &'a RustEntry,
    source: &'a Source,
    placement: &'a Placement,
}

fn usable<'a>(suite: &'a RustSuite) -> Vec<Usable<'a>> {
    let of_batch = |batch: &'a Batch| {
        let Batch { entry, source, .. } = batch;
        let entry: &RustEntry = &suite.entries[*entry];
        let Check::Tests { placement, .. } = &entry.check else {
            return None;
        };
        let source = source
            .as_ref()
            .filter(|_| !entry.surroundings.has_folder() && entry.repeat == 1)?;
        Some(Usable {
            batch,
            entry,
            source,
            placement,
        })
    };
    let mut usable: Vec<Usable> = suite.batches.iter().filter_map(of_batch).collect();
    usable.sort_by_key(|it| (!it.entry.is_public, it.entry.is_doctest));
    usable
}

impl Usable<'_> {
    fn host(&self, exercise: Exercise<'_>) -> Host {
        let source = if self.entry.is_public {
            let pieces = pieces::pieces(self.source, &self.batch.tests);
            pieces::blanked(self.source, pieces.iter().filter(|it| it.makes_tests()))
        } else {
            match self.placement {
                Placement::Beside => Source::new("tests/counterexample.rs", ""),
                Placement::Inside(_) => {
                    Source::new(&format!("{INSIDE_FOLDER}/counterexample.rs"), "")
                }
            }
        };
        Host {
            source,
            placement: self.placement.clone(),
            entry: self.entry.clone(),
            edition: (self.entry.edition.or(exercise.problem().build.edition))
                .or(self.batch.listing.edition),
        }
    }

    fn has_tests_from_macros(&self) -> bool {
        let pieces = pieces::pieces(self.source, &self.batch.tests);
        let written = pieces.iter().filter(|it| it.role == PieceRole::Test);
        let written: BTreeSet<String> = written.filter_map(|it| it.path()).collect();
        self.batch
            .tests
            .iter()
            .any(|it| it != CHECKS && !written.contains(it))
    }
}

/// The hosts, and for each usable batch the position of its own.
fn assigned(exercise: Exercise<'_>, usable: &[Usable]) -> (Vec<Host>, Vec<usize>) {
    let mut hosts: Vec<Host> = Vec::new();
    let mut positions = Vec::new();
    for batch in usable {
        let fits = |host: &Host| !batch.entry.is_public && host.placement == *batch.placement;
        positions.push(hosts.iter().position(fits).unwrap_or_else(|| {
            hosts.push(batch.host(exercise));
            hosts.len() - 1
        }));
    }
    (hosts, positions)
}

pub fn hosts(exercise: Exercise<'_>, suite: &RustSuite) -> Vec<Host> {
    assigned(exercise, &usable(suite)).0
}

fn texts<'a>(sources: impl Iterator<Item = &'a Source>) -> Vec<&'a str> {
    sources
        .flat_map(|source| source.rust_files().map(|it| source.text_of(it)))
        .collect()
}

/// `reference` is the problem's reference, built.
pub async fn plan(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    suite: &RustSuite,
    reference: &OwnCrate,
) -> Result<(Vec<Host>, Plan), Fault> {
    let usable = usable(suite);
    let (hosts, positions) = assigned(exercise, &usable);
    let mut expansions = Vec::new();
    for (batch, host) in usable.iter().zip(&positions) {
        let recipe = hosts[*host].recipe(exercise, reference, batch.source);
        expansions.push(match batch.has_tests_from_macros() {
            true => {
                let _slot = exercise.tools.runner.slot().await;
                Box::pin(build::expand_tests(&exercise.tools.builder, recipe)).await?
            }
            false => None,
        });
    }
    let files = usable.iter().zip(&positions).zip(&expansions);
    let files = files.map(|((batch, host), expansion)| TestFile {
        source: expansion.as_ref().map_or(batch.source, |it| &it.source),
        top: expansion
            .as_ref()
            .map(|it| it.top.clone())
            .unwrap_or_default(),
        tests: &batch.batch.tests,
        is_public: batch.entry.is_public,
        host: *host,
    });
    let problem = exercise.problem();
    let sources = |is_public: bool| {
        let batches = suite.batches.iter();
        batches
            .filter(move |it| suite.entries[it.entry].is_public == is_public)
            .filter_map(|it| it.source.as_ref())
    };
    let uses = suite
        .batches
        .iter()
        .flat_map(|it| it.listing.uses.iter().flatten());
    let plan = Plan::new(Material {
        files: files.collect(),
        parents: hosts.iter().map(Host::parent).collect(),
        api: uses.map(|it| it.word.clone()).collect(),
        crate_name: &kind.name,
        reference: &reference.source,
        statement: String::from_iter(
            problem
                .about
                .statement
                .all()
                .into_iter()
                .map(|it| format!("{it}\n")),
        ),
        public_code: texts(sources(true).chain(&problem.starter)),
        hidden_code: texts(sources(false)),
    });
    Ok((hosts, plan))
}
