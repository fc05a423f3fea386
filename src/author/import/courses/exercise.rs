//! Imports one exercise, and proves that its solution passes and its starter does not.

use glob::Pattern;
use rjudge_base::Mistake;
use rjudge_engine::exercise::{self, Prepared};
use rjudge_engine::judge::{JudgeOptions, Skipping};
use rjudge_problem::Verdict;
use rjudge_problem::submission::Source;
use serde::Serialize;

use super::choices::{BASE_MEMORY, BASE_TIME, Choices, Doctests};
use super::fixtures::Fixtures;
use super::layout::Layout;
use super::leaving_out;
use super::original::{Convention, Notes};
use super::repair::{Job, Repaired};
use super::split_tests::module_name;
use super::test_file::{Hiding, TestKind};
use crate::idle;
use crate::import::conversion::ImportError;

#[derive(Serialize)]
pub struct ImportedExercise {
    pub id: String,
    pub examples: usize,
    pub hidden_tests: usize,
    pub time_limit_ms: u128,
    /// What the untouched starter gets.
    pub starter: Verdict,
    /// Why an assignment gives it no points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_points: Option<&'static str>,
    #[serde(flatten)]
    pub notes: Notes,
    /// The positions of the patterns that match something in it, among those of `--hide`, `--only`
    /// and `--except` in this order.
    #[serde(skip)]
    pub matched_patterns: Vec<usize>,
}

/// A problem that has been written and proved.
struct Proved {
    fitted: Repaired,
    prepared: Prepared,
    starter: Verdict,
}

impl Job<'_> {
    pub async fn import(&self, id: &str) -> Result<ImportedExercise, ImportError> {
        let mut proved = self.prove(self.first_choices().await?).await?;
        if proved.starter == Verdict::Accepted && !self.original.starts_solved {
            for choices in stricter(&proved.fitted) {
                let other = self.prove(choices).await.ok();
                if let Some(other) = other.filter(|it| it.starter != Verdict::Accepted) {
                    proved = other;
                    break;
                }
            }
        }
        let Proved {
            fitted,
            prepared,
            starter,
        } = proved;
        let mut notes = self.notes(&fitted);
        let no_points = if starter == Verdict::Accepted {
            Some("the untouched starter passes")
        } else {
            let passes = idle::empty_crate_passes(self.engine, &prepared).await?;
            passes.then_some("an empty crate passes")
        };
        if let Some(why) = no_points {
            notes.warnings.push(format!(
                "{why}, so it should have no points until you add a test"
            ));
        }
        let tests = exercise::tests(self.engine.exercise(&prepared)).await?;
        let examples = tests.iter().filter(|test| test.is_public()).count();
        self.save(&fitted, &notes, true)?;
        let whole = Layout::of(self.original, &fitted.choices, self.hiding)?;
        let matches = |(_, pattern): &(usize, &Pattern)| {
            let hiding = Hiding(std::slice::from_ref(*pattern));
            let mut places = self.original.solution.tree.places();
            fitted.layout.files.iter().chain(&whole.files).any(|file| {
                let written = file.source.iter().flat_map(leaving_out::written_tests);
                let others = file.tests.iter().chain(&file.dropped).cloned();
                let mut tests = written.map(|(path, _)| path).chain(others);
                tests.any(|test| file.is_asked_for(&test, hiding))
            }) || places.any(|place| !place.ends_with(".rs") && hiding.hides_file(place))
        };
        let patterns = self.hiding.0.iter().chain(self.choosing.patterns());
        Ok(ImportedExercise {
            id: id.to_owned(),
            examples,
            hidden_tests: tests.len() - examples,
            time_limit_ms: fitted.choices.time.as_millis(),
            starter,
            no_points,
            notes,
            matched_patterns: patterns
                .enumerate()
                .filter(matches)
                .map(|(position, _)| position)
                .collect(),
        })
    }

    async fn first_choices(&self) -> Result<Choices, Mistake> {
        let original = self.original;
        let manifest = &original.starter.manifest;
        let level = manifest.profile("opt-level");
        let mut choices = Choices {
            features: Vec::new(),
            own_modules: Default::default(),
            solution_files: Default::default(),
            own_files: Default::default(),
            doctests: Doctests::OfStarter,
            starter_may_have_doctests: true,
            solution_may_have_doctests: true,
            failures: Default::default(),
            runs_main: true,
            optimize: original.needs_optimizing || level.is_some_and(|it| *it != 0.into()),
            overflow_checks: manifest.checks_overflow(),
            sanitize: false,
            time: BASE_TIME,
            memory: BASE_MEMORY,
            requires_clippy: original.needs_clippy,
            forbids_unsafe: manifest.denies("rust", "unsafe_code"),
            notes: Notes::default(),
        };
        let layout = Layout::of(original, &choices, self.hiding)?;
        if layout.reference.has_word("unsafe") {
            choices.sanitize = self.engine.can_sanitize().await;
            let note = "memory errors are not looked for, as this host has no address sanitizer";
            choices
                .notes
                .warnings
                .extend((!choices.sanitize).then(|| note.to_owned()));
        }
        let features = layout.gating_features(original);
        if original.convention != Convention::Exercism {
            choices.features = features;
        } else if !features.is_empty() {
            choices.notes.left_out.push(format!(
                "the bonus tests, which count if you add `features = {features:?}` under [crate]"
            ));
        }
        Ok(choices)
    }

    async fn prove(&self, choices: Choices) -> Result<Proved, ImportError> {
        let mut fitted = self.fit(choices).await?;
        let failures = &fitted.choices.failures;
        let kept: usize = fitted.layout.files.iter().map(|it| it.tests.len()).sum();
        if let Some(why) = failures
            .first_reason
            .as_ref()
            .filter(|_| failures.count() > kept)
        {
            let cure =
                "It fails most tests. Name another solution, or leave tests out with --except.";
            return Err(format!("{why}\n{cure}").into());
        }
        if fitted.layout.files.is_empty() && self.choosing.patterns().next().is_some() {
            return Err(
                "--only and --except leave none of its tests; correct the patterns"
                    .to_owned()
                    .into(),
            );
        }
        let mut prepared = self.save(&fitted, &self.notes(&fitted), true)?;
        let choices = &mut fitted.choices;
        if (choices.requires_clippy || choices.forbids_unsafe)
            && self.verdict(&prepared, &fitted.layout.reference).await? != Verdict::Accepted
        {
            choices.requires_clippy = false;
            choices.forbids_unsafe = false;
            let note = "the course's lints are not checked, as the solution breaks them here";
            choices.notes.warnings.push(note.to_owned());
            prepared = self.save(&fitted, &self.notes(&fitted), true)?;
        }
        exercise::tests(self.engine.exercise(&prepared)).await?;
        let starter = prepared.problem().starter.as_ref();
        let starter = starter.unwrap_or(&fitted.layout.starter);
        Ok(Proved {
            starter: self.verdict(&prepared, starter).await?,
            fitted,
            prepared,
        })
    }

    async fn verdict(&self, prepared: &Prepared, source: &Source) -> Result<Verdict, ImportError> {
        let options = JudgeOptions {
            skipping: Skipping::AfterFailure,
            ..JudgeOptions::default()
        };
        let judgement = self.engine.judge(prepared, source, options).await?;
        Ok(judgement.verdict())
    }

    fn notes(&self, fitted: &Repaired) -> Notes {
        let Repaired {
            choices,
            layout,
            crates,
        } = fitted;
        let mut notes = self.original.notes.clone();
        for more in [&crates.notes, &choices.notes, &layout.notes] {
            notes.extend(more);
        }
        for place in choices.solution_files.difference(&choices.own_files) {
            notes.warnings.push(format!(
                "{place} is the solution's copy, as the solution does not pass the starter's"
            ));
        }
        for place in layout.unused_files(self.original) {
            if place == "build.rs" {
                notes.warnings.push("build.rs is not run".to_owned());
            } else {
                notes.left_out.push(place);
            }
        }
        let doubtful = Fixtures::of(self.original, layout, self.hiding).in_doubt(&layout.files);
        if !doubtful.is_empty() {
            notes.warnings.push(format!(
                "students get these files, as public tests read their folder; \
                 use --hide for any that only hidden tests need: {}",
                doubtful.join(", ")
            ));
        }
        for file in &layout.files {
            let stays = |test: &&str| {
                let name = test.rsplit("::").next().unwrap_or(test);
                let is_written_there = layout.starter.mentions(&format!("fn {name}("))
                    && layout.starter.mentions("#[test]");
                if file.hides(test, self.hiding) {
                    is_written_there && file.kind != TestKind::Beside
                } else {
                    file.is_asked_for(test, self.hiding) && file.kind != TestKind::Runs
                }
            };
            let visible = Vec::from_iter(file.tests.iter().map(String::as_str).filter(stays));
            if !visible.is_empty() {
                notes.warnings.push(format!(
                    "these tests cannot be hidden, as they are a part of the starter: {}",
                    visible.join(", ")
                ));
            }
        }
        notes
    }
}

/// Other ways to judge an exercise whose starter passes, the most likely first.
fn stricter(fitted: &Repaired) -> Vec<Choices> {
    let mut ways = Vec::new();
    let mut own = fitted.choices.clone();
    for place in &fitted.choices.solution_files {
        own.own_files.insert(place.clone());
        own.own_modules.insert(format!("{}::", module_name(place)));
    }
    let mut solved = fitted.choices.clone();
    for file in fitted.layout.files.iter().filter(|file| file.differs) {
        if matches!(file.kind, TestKind::Inside(_)) {
            own.own_modules.insert(file.prefix.clone());
        } else if file.kind == TestKind::Beside {
            solved.solution_files.insert(file.origin.clone());
        }
    }
    if own.own_modules != fitted.choices.own_modules {
        ways.push(own);
    }
    if solved.solution_files != fitted.choices.solution_files {
        ways.push(solved);
    }
    if !fitted.choices.requires_clippy && fitted.layout.starter != fitted.layout.reference {
        let mut linted = fitted.choices.clone();
        linted.requires_clippy = true;
        let note = "clippy is required, as nothing else tells the starter from the solution";
        linted.notes.warnings.push(note.to_owned());
        ways.push(linted);
    }
    ways
}
