//! Tries the tests on small changes to the right solutions, and looks for inputs that catch those that pass.

use futures_util::stream::{self, StreamExt};
use serde::Serialize;

use super::mutants::{self, Change};
use crate::exercise::Prepared;
use crate::judge::{Engine, JudgeOptions, Progress, Searched, Skipping};
use crate::problem::{Fault, Problem, Verdict};
use crate::search::SearchOptions;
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

/// Mutates the `right` solutions. Adds to `warnings` what could not be mutated.
pub async fn mutate(
    engine: &Engine,
    prepared: &Prepared,
    right: Vec<&Source>,
    warnings: &mut Vec<String>,
    progress: Progress<'_>,
) -> Result<Mutation, Fault> {
    let mut pending: Vec<(&Source, Change)> = Vec::new();
    for source in right {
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
            Err(why) => warnings.push(format!("{} was not mutated: {why}", source.name)),
        }
    }
    if pending.is_empty() {
        warnings.push("there is nothing to mutate; add an accepted [[solutions]] entry".into());
    }
    let judge = |at: usize| {
        let (source, change) = &pending[at];
        let mutant = mutant(source, change);
        async move {
            let options = JudgeOptions {
                skipping: Skipping::AfterFailure,
                ..JudgeOptions::default()
            };
            engine.judge(prepared, &mutant, options).await
        }
    };
    let mut mutation = Mutation::default();
    let mut passing = Vec::new();
    let mut judging = stream::iter(0..pending.len())
        .map(judge)
        .buffered(engine.jobs())
        .enumerate();
    while let Some((at, judgement)) = judging.next().await {
        progress(at + 1, pending.len());
        let judgement = judgement?;
        mutation.mutants += usize::from(judgement.verdict() != Verdict::CompileError);
        passing.extend((judgement.verdict() == Verdict::Accepted).then_some(&pending[at]));
    }
    // The searches are timed, so each gets the machine to itself.
    for (source, change) in passing {
        mutation.survivors.push(Survivor::new(
            source,
            change,
            telling_test(engine, prepared, &mutant(source, change)).await?,
        ));
    }
    Ok(mutation)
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

fn mutant(source: &Source, change: &Change) -> Source {
    Source {
        text: change.apply(&source.text),
        ..source.clone()
    }
}

/// A test that `mutant` fails, if the search finds one.
async fn telling_test(
    engine: &Engine,
    prepared: &Prepared,
    mutant: &Source,
) -> Result<Option<String>, Fault> {
    let search = SearchOptions {
        stress: true,
        may_start_from_hidden: true,
        ..SearchOptions::default()
    };
    let options = JudgeOptions {
        search: Some(search),
        ..JudgeOptions::default()
    };
    let judgement = engine.judge(prepared, mutant, options).await?;
    if let Searched::Stopped(fault) = judgement.searched {
        return Err(fault);
    }
    let witness = judgement
        .findings()
        .and_then(|findings| findings.witness.as_ref());
    Ok(witness.map(|witness| test_entry(prepared.problem(), &witness.input)))
}

fn test_entry(problem: &Problem, input: &[Value]) -> String {
    let mut entry = format!(
        "[[tests]]\ninput = {}\n",
        toml::Value::from(problem.codec().show_input(input))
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
