//! Tries the tests on small changes to the right solutions, and looks for inputs that catch those that pass.

use futures_util::stream::{self, StreamExt};
use rjudge_engine::build::History;
use rjudge_engine::exercise::{Prepared, kinds};
use rjudge_engine::judge::{Engine, JudgeOptions, Progress, Searched, Skipping};
use rjudge_engine::search::{SearchOptions, varying};
use rjudge_problem::submission::mutants::{self, Change};
use rjudge_problem::submission::{FileId, Source};
use rjudge_problem::value::Value;
use rjudge_problem::variation::COUNTEREXAMPLE;
use rjudge_problem::{Fault, Problem, Verdict};
use serde::Serialize;

/// For each solution. A long one has its changes thinned evenly.
const MAX_MUTANTS: usize = 300;

#[derive(Default, Serialize)]
pub struct Mutation {
    /// Those that compiled.
    pub mutants: usize,
    pub survivors: Vec<Survivor>,
    /// Whether inputs were drawn to tell the survivors from the right solution.
    pub was_searched: bool,
}

/// A mutant that passes every test.
#[derive(Serialize)]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
    /// A `[[tests]]` entry or a `#[test]` that it fails, if the search found one.
    pub test: Option<String>,
    /// For a `#[test]`, the file of a student's project whose imports it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_file: Option<String>,
}

/// Mutates the `right` solutions. Adds to `warnings` what could not be mutated.
pub async fn mutate(
    engine: &Engine,
    prepared: &Prepared,
    right: Vec<&Source>,
    warnings: &mut Vec<String>,
    progress: Progress<'_>,
) -> Result<Mutation, Fault> {
    let problem = prepared.problem();
    let is_fixed = |path: Option<&str>| {
        problem
            .kind
            .as_crate()
            .is_some_and(|it| it.fixed.iter().any(|fixed| fixed.as_deref() == path))
    };
    let mut pending: Vec<Mutant> = Vec::new();
    for source in right {
        let mut all = Vec::new();
        for file in source
            .rust_files()
            .filter(|file| !is_fixed(source.path_of(*file)))
        {
            match mutants::changes(source.text_of(file)) {
                Ok(changes) => all.extend(changes.into_iter().map(|change| Mutant {
                    source,
                    file,
                    change,
                })),
                Err(why) => {
                    warnings.push(format!("{} was not mutated: {why}", source.name_of(file)))
                }
            }
        }
        let step = all.len().div_ceil(MAX_MUTANTS).max(1);
        pending.extend(all.into_iter().step_by(step));
    }
    if pending.is_empty() {
        warnings.push("there is nothing to mutate; add an accepted [[solutions]] entry".into());
    }
    let judge = |at: usize| {
        let mutant = pending[at].changed();
        let history = History::named(pending[at].source.hash().as_bytes());
        async move {
            let options = JudgeOptions {
                skipping: Skipping::AfterFailure,
                history: Some(history),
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
        // A mutant that breaks a rule says nothing of the tests.
        let is_void = matches!(
            judgement.verdict(),
            Verdict::CompileError | Verdict::RuleViolation
        );
        mutation.mutants += usize::from(!is_void);
        passing.extend((judgement.verdict() == Verdict::Accepted).then_some(&pending[at]));
    }
    // The searches are timed, so each gets the machine to itself.
    mutation.was_searched = (problem.domain.is_some() && kinds::can_judge_fresh_inputs(problem))
        || (!passing.is_empty()
            && varying::obstacle(engine.exercise(prepared))
                .await?
                .is_none());
    for mutant in passing {
        let mut survivor = mutant.survivor();
        if mutation.was_searched {
            add_telling_test(engine, prepared, &mutant.changed(), &mut survivor).await?;
        }
        mutation.survivors.push(survivor);
    }
    name_tests(&mut mutation.survivors);
    Ok(mutation)
}

/// One change to one file of a right solution.
struct Mutant<'a> {
    source: &'a Source,
    file: FileId,
    change: Change,
}

impl Mutant<'_> {
    fn changed(&self) -> Source {
        let mut changed = self.source.clone();
        *changed.text_mut(self.file) = self.change.apply(self.source.text_of(self.file));
        changed
    }

    fn survivor(&self) -> Survivor {
        let text = self.source.text_of(self.file);
        let line = text[..self.change.span.start].matches('\n').count();
        let line_of = |text: &str| text.lines().nth(line).unwrap_or_default().trim().to_owned();
        Survivor {
            file: self.source.name_of(self.file),
            line: line + 1,
            before: line_of(text),
            after: line_of(&self.change.apply(text)),
            test: None,
            test_file: None,
        }
    }
}

/// Gives each different `#[test]` its own name, so that they can all go in one file.
fn name_tests(survivors: &mut [Survivor]) {
    let mut different: Vec<String> = Vec::new();
    let in_rust = survivors.iter_mut().filter(|it| it.test_file.is_some());
    for test in in_rust.filter_map(|it| it.test.as_mut()) {
        if !different.contains(test) {
            different.push(test.clone());
        }
        let number = different.iter().take_while(|it| *it != test).count() + 1;
        *test = test.replacen(COUNTEREXAMPLE, &format!("catches_mutant_{number}"), 1);
    }
}

/// Adds a test that `mutant` fails to `survivor`, if the search finds one.
async fn add_telling_test(
    engine: &Engine,
    prepared: &Prepared,
    mutant: &Source,
    survivor: &mut Survivor,
) -> Result<(), Fault> {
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
    if let Some(witness) = witness {
        survivor.test_file.clone_from(&witness.test_file);
        survivor.test = match witness.test_file {
            Some(_) => witness.test.clone(),
            None => Some(test_entry(prepared.problem(), &witness.input)),
        };
    }
    Ok(())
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
