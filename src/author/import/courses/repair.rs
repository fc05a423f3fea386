//! Tries a problem on its solution, and changes it until the solution passes.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rjudge_base::{Bytes, Mistake, shorten};
use rjudge_engine::exercise::{self, CHECKS, Prepared, SurveyedEntry, SurveyedTest};
use rjudge_engine::judge::Engine;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::{Fault, Verdict};

use super::choices::{BASE_MEMORY, Choices, Doctests};
use super::dependencies::{self, Crates};
use super::layout::Layout;
use super::leaving_out::{self, Choosing};
use super::original::{Convention, Notes, Original};
use super::problem_writer::Draft;
use super::requirements;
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
    pub choosing: Choosing<'a>,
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
    /// All the tests of the file that are known to be at fault.
    failed: Vec<String>,
    why: String,
}

enum Attempt {
    Passed,
    Missed(Box<Miss>),
    /// Rustdoc finds no doctest where there seemed to be some.
    NoDoctests {
        in_starter: bool,
    },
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
            fitted.layout.leave_out(&fitted.choices, self.choosing);
            let miss = match self.try_solution(&mut fitted).await? {
                Attempt::Passed => return Ok(fitted),
                Attempt::Missed(miss) => miss,
                Attempt::NoDoctests { in_starter } => {
                    choices = fitted.choices;
                    choices.starter_may_have_doctests &= !in_starter;
                    choices.solution_may_have_doctests &= in_starter;
                    continue;
                }
            };
            choices = fitted.choices;
            let file = miss.file.map(|position| &fitted.layout.files[position]);
            let why = shorten(&miss.why, MAX_REASON_CHARS);
            let has_changed = raise_limits(&mut choices, &miss, &mut may_optimize)
                || stop_sanitizing(&mut choices, &miss, &why)
                || self.change_build(&mut choices)
                || file.is_some_and(|file| change_tests(&mut choices, file, &miss))
                || file.is_some_and(|file| choices.failures.add(file, &miss.failed, &why));
            if !has_changed {
                return Err(why.into());
            }
        }
    }

    /// Runs the solution on every test, and notes in `fitted` which tests there are.
    async fn try_solution(&self, fitted: &mut Repaired) -> Result<Attempt, ImportError> {
        let prepared = self.save(fitted, &Notes::default(), false)?;
        let Some(kind) = prepared.problem().kind.as_crate() else {
            return Ok(Attempt::Passed);
        };
        let mut files = match exercise::survey(self.engine.exercise(&prepared), kind).await {
            Ok(entries) => entries,
            Err(Fault::Host(error)) => return Err(ImportError::Host(error)),
            Err(Fault::Problem(error)) => {
                return Ok(Attempt::Missed(Box::new(Miss {
                    file: None,
                    test: None,
                    failed: Vec::new(),
                    why: error.revealed().to_owned(),
                })));
            }
        };
        files.truncate(fitted.layout.files.len());
        for (file, tests) in fitted.layout.files.iter().zip(&files) {
            if file.kind == TestKind::Doctests && tests.as_ref().is_ok_and(Vec::is_empty) {
                return Ok(Attempt::NoDoctests {
                    in_starter: file.source.is_some(),
                });
            }
        }
        let mut passed = Vec::new();
        for (position, tests) in files.into_iter().enumerate() {
            match self.sort_tests(&mut fitted.layout, &fitted.choices, position, tests) {
                Ok(tests) => passed.extend(tests),
                Err(miss) => return Ok(Attempt::Missed(miss)),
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
        Ok(Attempt::Passed)
    }

    /// Keeps the tests of one file that pass, and drops those that can never pass here.
    fn sort_tests(
        &self,
        layout: &mut Layout,
        choices: &Choices,
        position: usize,
        surveyed: SurveyedEntry,
    ) -> Result<Vec<SurveyedTest>, Box<Miss>> {
        let file = &mut layout.files[position];
        let origin = &file.origin;
        let mut tests = surveyed.map_err(|errors| Miss {
            file: Some(position),
            test: None,
            failed: file
                .source
                .iter()
                .flat_map(|it| leaving_out::blamed_by(it, &errors))
                .collect(),
            why: format!("the tests of {origin} do not compile with the solution\n{errors}"),
        })?;
        if let TestKind::Own(paths) = &file.kind {
            let is_it = |path: &String, test: &str| match path.strip_suffix('*') {
                Some(prefix) => test.starts_with(prefix),
                None => path == test,
            };
            tests.retain(|test| paths.iter().any(|path| is_it(path, &test.path)));
        }
        let written = file
            .source
            .iter()
            .filter(|_| file.is_divisible())
            .flat_map(leaving_out::written_tests);
        let is_absent = |path: &String| !tests.iter().any(|it| it.path.starts_with(path));
        let absent: Vec<String> = written.map(|(path, _)| path).filter(is_absent).collect();
        if !absent.is_empty() && self.original.convention != Convention::Exercism {
            layout.notes.left_out.push(format!(
                "these tests of {origin}, which a `cfg` turns off: {}",
                absent.join(", ")
            ));
        }
        file.has_checks = tests.len() > 1 && tests.iter().any(|it| it.path == CHECKS);
        tests.retain(|it| it.path != CHECKS || !file.has_checks);
        let is_failure = |it: &SurveyedTest| choices.failures.has(file, Some(&it.path));
        let known: Vec<String> = tests
            .extract_if(.., |it| is_failure(it))
            .map(|it| it.path)
            .collect();
        if !known.is_empty() {
            layout.notes.warnings.push(file.failure_note(&known));
        }
        let is_unwanted = |it: &mut SurveyedTest| {
            file.kind != TestKind::Doctests && !self.choosing.keeps(file, &it.path)
        };
        let unwanted: Vec<String> = tests
            .extract_if(.., is_unwanted)
            .map(|it| it.path)
            .collect();
        file.dropped.extend(known.into_iter().chain(unwanted));
        let (passed, failed): (Vec<_>, Vec<_>) = tests
            .into_iter()
            .partition(|test| test.verdict == Verdict::Accepted);
        let mut missed = Vec::new();
        for test in failed {
            let is_ignored = |source| requirements::is_ignored(source, &test.path);
            if self.original.convention != Convention::Exercism
                && file.source.iter().any(is_ignored)
            {
                layout.notes.left_out.push(format!(
                    "the ignored test {} of {origin}, which the solution does not pass",
                    test.path
                ));
            } else {
                missed.push(test);
                continue;
            }
            file.dropped.insert(test.path);
        }
        let failed: Vec<String> = missed.iter().map(|it| it.path.clone()).collect();
        // A test that breaks a limit comes first, as a higher limit may let it pass.
        let is_within_limits =
            |it: &SurveyedTest| ![Verdict::TimeLimit, Verdict::MemoryLimit].contains(&it.verdict);
        if let Some(test) = missed.into_iter().min_by_key(is_within_limits) {
            let why = format!(
                "the solution gets {} on `{}` of {origin}: {}",
                test.verdict, test.path, test.reason
            );
            return Err(Box::new(Miss {
                file: Some(position),
                test: Some(test),
                failed,
                why,
            }));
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

fn stop_sanitizing(choices: &mut Choices, miss: &Miss, why: &str) -> bool {
    let is_to_blame = choices.sanitize && miss.test.as_ref().is_some_and(|it| it.is_memory_error);
    if is_to_blame {
        choices.sanitize = false;
        choices
            .notes
            .warnings
            .push(format!("memory errors are not looked for, as {why}"));
    }
    is_to_blame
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
            let note = format!("the doctests are left out, as {}", miss.why);
            choices.notes.warnings.push(shorten(&note, 200));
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
