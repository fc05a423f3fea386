//! Tries a problem on its solution, and changes it until the solution passes.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rjudge_base::{Bytes, Mistake, shorten};
use rjudge_engine::exercise::{self, Prepared, SurveyedEntry, SurveyedTest};
use rjudge_engine::judge::Engine;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::{Fault, Verdict};

use super::choices::{BASE_MEMORY, Choices, Doctests};
use super::dependencies::{self, Crates};
use super::layout::Layout;
use super::original::{Convention, Notes, Original};
use super::problem_writer::Draft;
use super::requirements::{self, Vocabulary};
use super::test_file::{Hiding, TestFile, TestKind};
use crate::import::conversion::ImportError;

const MAX_TIME: Duration = Duration::from_secs(128);
const MAX_MEMORY: Bytes = Bytes::mib(4096);
/// A limit that the solution breaks is raised by this factor.
const STEP: u32 = 4;
/// A student's solution may take this many times the time of the course's, and twice its memory.
const TIME_HEADROOM: u32 = 5;
const MAX_REASON_CHARS: usize = 1500;

/// One exercise on its way into `folder`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub engine: &'a Engine,
    pub original: &'a Original,
    pub hiding: Hiding<'a>,
    pub fence: &'a Path,
    pub folder: &'a Path,
}

/// A problem whose solution passes every test that it keeps.
pub struct Repaired {
    pub choices: Choices,
    pub layout: Layout,
    pub crates: Crates,
}

/// Why the solution does not pass.
struct Miss {
    /// The position of the file of tests. Without one, the solution does not compile.
    file: Option<usize>,
    /// The test that it fails. Without one, the file does not compile.
    test: Option<SurveyedTest>,
    why: String,
}

impl Job<'_> {
    /// Writes the problem and loads it.
    pub fn save(
        &self,
        fitted: &Repaired,
        notes: &Notes,
        is_final: bool,
    ) -> Result<Prepared, Mistake> {
        let draft = Draft {
            original: self.original,
            choices: &fitted.choices,
            layout: &fitted.layout,
            crates: &fitted.crates,
            hiding: self.hiding,
            notes,
            is_final,
        };
        draft.write(self.folder)?;
        let problem = ProblemFile::on_disk(&self.folder.join(PROBLEM_FILE)).load();
        let problem = problem.map_err(|error| error.revealed().to_owned())?;
        Ok(Prepared::new(Arc::new(problem)))
    }

    pub async fn fit(&self, mut choices: Choices) -> Result<Repaired, ImportError> {
        let mut may_optimize = !choices.optimize;
        loop {
            let toolchain = self.engine.toolchain();
            let crates =
                dependencies::resolve(toolchain, self.fence, self.original, &choices.features);
            let mut fitted = Repaired {
                crates: crates.await?,
                layout: Layout::of(self.original, &choices, self.hiding)?,
                choices,
            };
            let Some(miss) = self.try_solution(&mut fitted).await? else {
                return Ok(fitted);
            };
            choices = fitted.choices;
            let file = miss.file.map(|position| &fitted.layout.files[position]);
            let has_changed = raise_limits(&mut choices, &miss, &mut may_optimize)
                || self.change_build(&mut choices)
                || file.is_some_and(|file| change_tests(&mut choices, file, &miss));
            if !has_changed {
                return Err(shorten(&miss.why, MAX_REASON_CHARS).into());
            }
        }
    }

    /// Runs the solution on every test, and notes in `fitted` which tests there are.
    async fn try_solution(&self, fitted: &mut Repaired) -> Result<Option<Miss>, ImportError> {
        let prepared = self.save(fitted, &Notes::default(), false)?;
        let Some(kind) = prepared.problem().kind.as_crate() else {
            return Ok(None);
        };
        let entries = match exercise::survey(self.engine.exercise(&prepared), kind).await {
            Ok(entries) => entries,
            Err(Fault::Host(error)) => return Err(ImportError::Host(error)),
            Err(Fault::Problem(error)) => {
                return Ok(Some(Miss {
                    file: None,
                    test: None,
                    why: error.revealed().to_owned(),
                }));
            }
        };
        // Doctests give several entries, which all have the same place in the problem file.
        let mut files: Vec<SurveyedEntry> = Vec::new();
        for (position, entry) in entries.into_iter().enumerate() {
            let place = |position: usize| &kind.entries[position].place.0;
            let is_more = position > 0 && place(position) == place(position - 1);
            match (files.last_mut().filter(|_| is_more), entry) {
                (Some(Ok(tests)), Ok(more)) => tests.extend(more),
                (Some(earlier), Err(errors)) => *earlier = Err(errors),
                (Some(Err(_)), Ok(_)) => {}
                (None, entry) => files.push(entry),
            }
        }
        files.truncate(fitted.layout.files.len());
        let mut passed = Vec::new();
        for (position, tests) in files.into_iter().enumerate() {
            match self.sort_tests(&mut fitted.layout, position, tests) {
                Ok(tests) => passed.extend(tests),
                Err(miss) => return Ok(Some(*miss)),
            }
        }
        fitted.layout.files.retain(|file| !file.tests.is_empty());
        let choices = &mut fitted.choices;
        for test in passed {
            let time = (test.cpu * TIME_HEADROOM).as_secs_f64().ceil();
            choices.time = choices
                .time
                .max(Duration::from_secs_f64(time).min(MAX_TIME));
            let memory = Bytes((2 * test.memory.0).next_multiple_of(BASE_MEMORY.0));
            choices.memory = choices.memory.max(memory);
        }
        Ok(None)
    }

    /// Keeps the tests of one file that pass, and drops those that can never pass here.
    fn sort_tests(
        &self,
        layout: &mut Layout,
        position: usize,
        surveyed: SurveyedEntry,
    ) -> Result<Vec<SurveyedTest>, Box<Miss>> {
        let file = &mut layout.files[position];
        let origin = &file.origin;
        let mut tests = surveyed.map_err(|errors| Miss {
            file: Some(position),
            test: None,
            why: format!("the tests of {origin} do not compile with the solution\n{errors}"),
        })?;
        if let TestKind::Own(paths) = &file.kind {
            let is_it = |path: &String, test: &str| match path.strip_suffix('*') {
                Some(prefix) => test.starts_with(prefix),
                None => path == test,
            };
            tests.retain(|test| paths.iter().any(|path| is_it(path, &test.path)));
        }
        let own_need = Vocabulary::of(&file.source).need();
        let need = own_need.or(Vocabulary::of([&layout.reference]).need());
        let can_drop = !matches!(file.kind, TestKind::Doctests | TestKind::Runs);
        let (passed, failed): (Vec<_>, Vec<_>) = tests
            .into_iter()
            .partition(|test| test.verdict == Verdict::Accepted);
        let mut needy = Vec::new();
        for test in failed {
            let is_ignored = |source| requirements::is_ignored(source, &test.path);
            if self.original.convention != Convention::Exercism
                && file.source.iter().any(is_ignored)
            {
                layout.notes.left_out.push(format!(
                    "the ignored test {} of {origin}, which the solution does not pass",
                    test.path
                ));
            } else if need.is_some() && can_drop {
                needy.push(test.path.clone());
            } else {
                let why = format!(
                    "the solution gets {} on `{}` of {origin}: {}",
                    test.verdict, test.path, test.reason
                );
                return Err(Box::new(Miss {
                    file: Some(position),
                    test: Some(test),
                    why,
                }));
            }
            file.dropped.insert(test.path);
        }
        if let Some(need) = need
            && !needy.is_empty()
        {
            layout.had_tests = true;
            layout.notes.warnings.push(format!(
                "these tests of {origin} are left out, as they need {need}: {}",
                needy.join(", ")
            ));
        } else if let Some(need) = own_need {
            layout.notes.warnings.push(format!(
                "the tests of {origin} seem to use {need}, which they do not get here"
            ));
        }
        file.tests = passed.iter().map(|test| test.path.clone()).collect();
        Ok(passed)
    }

    /// Goes back to the way in which the solution's own package is built.
    fn change_build(&self, choices: &mut Choices) -> bool {
        let solution = &self.original.solution.manifest;
        if !choices.features.is_empty() {
            choices.notes.left_out.push(format!(
                "the tests behind the features {}, as the solution does not pass with them",
                std::mem::take(&mut choices.features).join(", ")
            ));
        } else if choices.overflow_checks != solution.checks_overflow() {
            choices.overflow_checks = solution.checks_overflow();
        } else {
            return false;
        }
        true
    }
}

fn raise_limits(choices: &mut Choices, miss: &Miss, may_optimize: &mut bool) -> bool {
    let Some(test) = &miss.test else {
        return false;
    };
    // A test that sleeps gains nothing from optimising.
    let is_busy = test.cpu > choices.time / 2;
    match test.verdict {
        Verdict::TimeLimit if is_busy && *may_optimize => {
            *may_optimize = false;
            choices.optimize = true;
        }
        Verdict::TimeLimit if choices.time < MAX_TIME => choices.time *= STEP,
        Verdict::MemoryLimit if choices.memory < MAX_MEMORY => choices.memory.0 *= u64::from(STEP),
        _ => return false,
    }
    true
}

/// Takes the tests of `file` in another way. Returns `false` if there is none left.
fn change_tests(choices: &mut Choices, file: &TestFile, miss: &Miss) -> bool {
    let origin = &file.origin;
    match file.kind {
        // A module that compiles only in its old place can still run there, as the student's own.
        TestKind::Inside(_) if file.differs || miss.test.is_none() => {
            choices.own_modules.insert(file.prefix.clone())
        }
        TestKind::Beside if file.differs => choices.solution_files.insert(origin.clone()),
        TestKind::Doctests if file.differs => {
            choices.doctests = Doctests::OfSolution;
            true
        }
        TestKind::Doctests => {
            choices.doctests = Doctests::LeftOut;
            let note = "the doctests are left out, as the solution does not pass them here";
            choices.notes.warnings.push(note.to_owned());
            true
        }
        TestKind::Runs | TestKind::Beside
            if origin.ends_with("src/main.rs") && choices.runs_main =>
        {
            choices.runs_main = false;
            let note = format!("the program is not run, as {}", miss.why);
            choices.notes.warnings.push(shorten(&note, 200));
            true
        }
        _ => false,
    }
}
