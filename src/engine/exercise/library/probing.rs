//! Builds the probes that run a crate on new cases, and runs them.

use std::collections::BTreeSet;
use std::time::Duration;

use rjudge_problem::value::Value;
use rjudge_problem::variation::{self, MARKER, TemplateId};
use rjudge_problem::{Fault, Limits, Verdict};
use tokio::sync::OnceCell;

use super::hosts;
use super::running::TEST_STACK;
use super::{package, preparing};
use crate::build::{self, Area, Executable, OwnCrate, TestProgram};
use crate::exercise::context::Exercise;
use crate::exercise::variation::{Host, Selection, Templates, Variation};
use crate::run::Blob;

/// The templates of one host, built with one crate.
pub struct Probe {
    executable: Executable,
    prefix: String,
    /// Whether each template compiles with that crate.
    pub has_template: Vec<bool>,
}

/// What one case did.
#[derive(Clone, PartialEq)]
pub struct Observed {
    pub records: Vec<String>,
    /// The file and the line of its panic, if that is outside the test's own code.
    pub crash: Option<String>,
}

/// The cases that a process finished, and why it did not finish the next.
pub struct Observations {
    pub finished: Vec<Observed>,
    pub ending: Option<Verdict>,
    pub cpu: Duration,
}

fn name(position: usize) -> String {
    format!("probe_{position}")
}

impl Variation {
    /// Returns `None` unless this is a crate problem with a reference.
    pub async fn of<'a>(exercise: Exercise<'a>) -> Result<Option<&'a Self>, Fault> {
        let problem = exercise.problem();
        let (Some(kind), Some(source)) = (problem.kind.as_crate(), problem.reference_source())
        else {
            return Ok(None);
        };
        let make = async || {
            let suite = preparing::suite(exercise, kind).await?;
            let reference = package::of_reference(exercise, kind, source).await?;
            let (hosts, plan) = hosts::plan(exercise, kind, suite, &reference).await?;
            let templates = hosts.iter().map(|_| OnceCell::new()).collect();
            Ok::<_, Fault>(Self {
                reference,
                hosts,
                plan,
                templates,
            })
        };
        exercise
            .prepared
            .variation
            .get_or_try_init(make)
            .await
            .map(Some)
    }

    pub async fn templates(
        &self,
        exercise: Exercise<'_>,
        host: usize,
    ) -> Result<&Templates, Fault> {
        let make = async || {
            let builder = &exercise.tools.builder;
            let fingerprint = exercise.problem().fingerprint()?;
            let first = self.written(exercise, host, &self.first_selection(host));
            let key = builder.key(
                "templates",
                &[fingerprint.as_bytes(), first.code.as_bytes()],
            );
            let stored = builder
                .cache()
                .get(&key)
                .and_then(|it| postcard::from_bytes(&it).ok());
            let selection: Option<Selection> = match stored {
                Some(selection) => selection,
                None => {
                    let selection = self.narrowed(exercise, host).await?;
                    builder
                        .cache()
                        .put(&key, &postcard::to_stdvec(&selection).unwrap_or_default());
                    selection
                }
            };
            Ok::<_, Fault>(selection.map_or(first, |it| self.written(exercise, host, &it)))
        };
        self.templates[host].get_or_try_init(make).await
    }

    fn first_selection(&self, host: usize) -> Selection {
        Selection {
            templates: self.plan.first_choices(host),
            refused_types: Vec::new(),
        }
    }

    /// `templates` without their calls of what `solution` lacks, or `None` if it lacks nothing.
    /// One function that is not written yet would otherwise keep a whole template from compiling.
    pub fn fitted(
        &self,
        exercise: Exercise<'_>,
        host: usize,
        templates: &Templates,
        solution: &OwnCrate,
    ) -> Option<Templates> {
        let lacking =
            &self.plan.lacking_in(&solution.source) - &self.plan.lacking_in(&self.reference.source);
        (!lacking.is_empty())
            .then(|| self.written_without(exercise, host, &templates.selection, &lacking))
    }

    fn written(&self, exercise: Exercise<'_>, host: usize, selection: &Selection) -> Templates {
        self.written_without(exercise, host, selection, &BTreeSet::new())
    }

    fn written_without(
        &self,
        exercise: Exercise<'_>,
        host: usize,
        selection: &Selection,
        lacking: &BTreeSet<String>,
    ) -> Templates {
        let all = self.plan.templates(&selection.templates, lacking);
        let root = exercise
            .problem()
            .kind
            .as_crate()
            .map_or("", |it| self.hosts[host].root(it));
        let types = self
            .plan
            .types
            .iter()
            .filter(|it| !selection.refused_types.contains(&it.name));
        let mut code = format!("#[allow(warnings)] struct {MARKER};\n");
        code.extend(types.map(|it| it.code(root)));
        code.extend(all.iter().enumerate().map(|(at, it)| it.probe(&name(at))));
        Templates {
            all,
            code,
            selection: selection.clone(),
        }
    }

    /// Replaces each template that the compiler refuses, until it refuses none. Returns `None` if
    /// the first selection will do.
    async fn narrowed(
        &self,
        exercise: Exercise<'_>,
        host: usize,
    ) -> Result<Option<Selection>, Fault> {
        let mut selection = self.first_selection(host);
        let mut has_changed = false;
        while !selection.templates.is_empty() {
            let templates = self.written(exercise, host, &selection);
            let program = templates
                .program(exercise, &self.hosts[host], &self.reference)
                .await?;
            if program.first_refusal.is_none() {
                break;
            }
            has_changed = true;
            let known = selection.refused_types.len();
            let refused = program
                .refused_items
                .iter()
                .filter_map(|it| it.name.clone());
            let refused =
                Vec::from_iter(refused.filter(|it| !selection.refused_types.contains(it)));
            selection.refused_types.extend(refused);
            let is_refused = |position: usize| program.refusal(&name(position)).is_some();
            if known == selection.refused_types.len() && !(0..templates.all.len()).any(is_refused) {
                break;
            }
            let replaced = |(position, id): (usize, &TemplateId)| match is_refused(position) {
                true => self.plan.instead_of(*id),
                false => vec![*id],
            };
            selection.templates = selection
                .templates
                .iter()
                .enumerate()
                .flat_map(replaced)
                .collect();
        }
        Ok(has_changed.then_some(selection))
    }
}

impl Templates {
    async fn program(
        &self,
        exercise: Exercise<'_>,
        host: &Host,
        own: &OwnCrate,
    ) -> Result<TestProgram, Fault> {
        let source = host.with(&self.code);
        let names = Vec::from_iter((0..self.all.len()).map(name));
        let recipe = host.recipe(exercise, own, &source);
        let _slot = exercise.tools.runner.slot().await;
        Ok(Box::pin(build::build_tests(&exercise.tools.builder, recipe, &names)).await?)
    }

    /// Returns `None` if no template compiles with `own`.
    pub async fn probe(
        &self,
        exercise: Exercise<'_>,
        host: &Host,
        own: &OwnCrate,
    ) -> Result<Option<Probe>, Fault> {
        if self.all.is_empty() {
            return Ok(None);
        }
        let program = self.program(exercise, host, own).await?;
        let has_template =
            Vec::from_iter((0..self.all.len()).map(|it| program.refusal(&name(it)).is_none()));
        let executable = program.executable.filter(|_| has_template.contains(&true));
        Ok(executable.map(|executable| Probe {
            executable,
            prefix: program.prefix,
            has_template,
        }))
    }
}

impl Probe {
    /// Runs `cases` in one process, which gets `time` for them all. Each case comes with the
    /// position of its template. With `as_code`, the records spell values as a test would.
    pub async fn run(
        &self,
        exercise: Exercise<'_>,
        cases: &[(usize, Value)],
        time: Duration,
        as_code: bool,
    ) -> Result<Observations, Fault> {
        let limits = exercise.problem().limits;
        let stack = limits.stack.unwrap_or(TEST_STACK).0;
        let request = |(template, case): &(usize, Value)| {
            let mut text = format!("probe {stack} {as_code} {}{}", self.prefix, name(*template));
            variation::encode(case, &mut text);
            Blob::from(text.into_bytes())
        };
        let requests = Vec::from_iter(cases.iter().map(request));
        let limits = Limits { time, ..limits };
        let runner = &exercise.tools.runner;
        let execution = runner
            .execute_many(&self.executable, &requests, &limits, &Default::default())
            .await?;
        let mut finished = Vec::new();
        for answer in &execution.answers {
            let text = String::from_utf8_lossy(&answer.bytes()?).into_owned();
            let mut fields = text.split_terminator('\0').map(str::to_owned);
            let is_crash = |place: &String| {
                !place.is_empty()
                    && !matches!(self.executable.names.find(place), Some((Area::Tests, _)))
            };
            let crash = fields.next().filter(is_crash);
            finished.push(Observed {
                crash,
                records: fields.collect(),
            });
        }
        Ok(Observations {
            ending: execution
                .failure
                .filter(|_| finished.len() < cases.len())
                .map(|it| it.verdict()),
            cpu: execution.cpu,
            finished,
        })
    }
}
