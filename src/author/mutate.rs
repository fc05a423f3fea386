//! Tries the tests on small changes to the right solutions, and looks for inputs that catch those that pass.

use futures_util::stream::{self, StreamExt};
use serde::Serialize;

use super::mutants::{self, Change};
use super::verify::Verification;
use crate::base::counted;
use crate::judge::{Engine, Fault, Judgement, Prepared, Progress, SearchOptions, Skipping};
use crate::problem::{Problem, Reference, Verdict};
use crate::submission::Source;
use crate::value::Value;

/// For each solution. A long one has its changes thinned evenly.
const MAX_MUTANTS: usize = 300;

#[derive(Default, Serialize)]
pub struct Mutation {
    /// Those that compiled.
    pub mutants: usize,
    pub survivors: Vec<Survivor>,
}

/// A mutant that passes every test.
#[derive(Serialize)]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
    /// A `[[tests]]` entry that it fails, if the search found one.
    pub test: Option<String>,
}

/// The reference and the known solutions that were accepted.
fn right_solutions<'a>(problem: &'a Problem, verification: &Verification) -> Vec<&'a Source> {
    let reference = problem.reference.iter().filter_map(|it| {
        if let Reference::Source(it) = it {
            Some(it)
        } else {
            None
        }
    });
    let sources = reference
        .chain(problem.solutions.iter().map(|known| &known.source))
        .zip(&verification.solutions);
    let accepted = sources
        .filter(|(_, checked)| checked.is_as_declared && checked.verdict == Verdict::Accepted);
    let mut sources: Vec<&Source> = accepted.map(|(source, _)| source).collect();
    sources.dedup_by_key(|source| source.text.trim());
    sources
}

impl Verification {
    pub async fn mutate(
        &mut self,
        engine: &Engine,
        prepared: &Prepared,
        progress: Progress<'_>,
    ) -> Result<(), Fault> {
        let mut pending: Vec<(&Source, Change)> = Vec::new();
        for source in right_solutions(&prepared.problem, self) {
            match mutants::changes(&source.text) {
                Ok(changes) => {
                    let step = changes.len().div_ceil(MAX_MUTANTS).max(1);
                    pending.extend(
                        changes
                            .into_iter()
                            .step_by(step)
                            .map(|change| (source, change)),
                    );
                }
                Err(why) => self
                    .warnings
                    .push(format!("{} was not mutated: {why}", source.name)),
            }
        }
        if pending.is_empty() {
            self.warnings
                .push("there is nothing to mutate; add an accepted [[solutions]] entry".into());
        }
        let judge = |at: usize| {
            let (source, change) = &pending[at];
            let mutant = Source {
                text: change.apply(&source.text),
                ..(*source).clone()
            };
            async move {
                engine
                    .judge(prepared, &mutant, Skipping::AfterFailure)
                    .await
            }
        };
        let mut mutation = Mutation::default();
        let mut passing = Vec::new();
        let mut judging = stream::iter(0..pending.len())
            .map(judge)
            .buffered(engine.jobs)
            .enumerate();
        while let Some((at, judgement)) = judging.next().await {
            progress(at + 1, pending.len());
            let judgement = judgement?;
            mutation.mutants += usize::from(judgement.verdict() != Verdict::CompileError);
            passing.extend(
                (judgement.verdict() == Verdict::Accepted).then_some((&pending[at], judgement)),
            );
        }
        // The searches are timed, so each gets the machine to itself.
        for ((source, change), judgement) in passing {
            mutation.survivors.push(Survivor::new(
                source,
                change,
                telling_test(engine, prepared, &judgement).await?,
            ));
        }
        let wrong = mutation
            .survivors
            .iter()
            .filter(|survivor| survivor.test.is_some())
            .count();
        if wrong > 0 {
            self.faults.push(format!(
                "the tests miss {}; add the tests printed above",
                counted(wrong, "wrong mutant")
            ));
        }
        self.mutation = Some(mutation);
        Ok(())
    }
}

impl Survivor {
    fn new(source: &Source, change: &Change, test: Option<String>) -> Self {
        let line = source.text[..change.span.start].matches('\n').count();
        let line_of = |text: &str| text.lines().nth(line).unwrap_or_default().trim().to_owned();
        let before = line_of(&source.text);
        let after = line_of(&change.apply(&source.text));
        Self {
            file: source.name.clone(),
            line: line + 1,
            before,
            after,
            test,
        }
    }
}

async fn telling_test(
    engine: &Engine,
    prepared: &Prepared,
    judgement: &Judgement,
) -> Result<Option<String>, Fault> {
    let options = SearchOptions {
        stress: true,
        may_start_from_hidden: true,
        ..SearchOptions::default()
    };
    let witness = engine
        .investigate(prepared, judgement, options)
        .await?
        .and_then(|findings| findings.witness);
    Ok(witness.map(|witness| test_entry(&prepared.problem, &witness.input)))
}

fn test_entry(problem: &Problem, input: &[Value]) -> String {
    let mut entry = format!(
        "[[tests]]\ninput = {}\n",
        toml::Value::from(problem.interface.show_input(input))
    );
    let admitting = problem
        .groups
        .iter()
        .find(|it| it.domain.as_ref().is_none_or(|it| it.check(input).is_ok()));
    if let Some(group) = admitting
        .or(problem.groups.last())
        .filter(|_| problem.has_groups())
    {
        entry += &format!("group = {}\n", toml::Value::from(group.name.as_str()));
    }
    entry
}
