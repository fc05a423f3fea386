//! Grades a student's own tests by the wrong solutions that they catch.
//!
//! The tests are compiled inside the reference, and inside each wrong solution. Nothing that the
//! compiler or a test prints there reaches the student, because it could quote that code.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::{self, StreamExt, TryStreamExt};
use rjudge_base::shorten;
use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::submission::{Source, TEST_FOLDER, mutants};
use rjudge_problem::{Check, CrateExercise, Fault, Placement, RustEntry, Verdict};

use super::fixed_files::with_lacking_files;
use super::test_building::build_tests;
use super::{package, running, student_tests};
use crate::build::{Advice, Built, OwnCrate, TestProgram, TestRecipe};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{RustTest, StudentTests};
use crate::exercise::solution::BuildRequest;
use crate::exercise::tools::does_not_compile;
use crate::exercise::trial::{Reason, Trial};
use crate::run::{Blob, HELPER_LIMITS};

/// The name of the warning for a student's test that does not count.
pub const UNCOUNTED_TEST: &str = "uncounted_test";
const MAX_STUDENT_TESTS: usize = 200;
/// Each mutant takes two builds for each submission. A long reference has its mutants thinned evenly.
const MAX_MUTANTS: usize = 40;
/// A test that fails at random would sooner or later pass with the reference and fail with any
/// other solution. So a catch counts only if it happens this many times in a row.
const CONFIRMATIONS: usize = 8;
const MAX_NAME_CHARS: usize = 100;

/// The loader lets only a crate problem with a reference have such entries.
fn kind_and_reference(exercise: Exercise<'_>) -> Result<(&CrateExercise, &Source), Fault> {
    let problem = exercise.problem();
    let parts = problem.kind.as_crate().zip(problem.reference_source());
    parts.ok_or_else(|| problem.fault("`catches` needs a reference", "", true))
}

async fn build_inside(
    exercise: Exercise<'_>,
    own: &OwnCrate,
    tests: &Source,
    names: &[String],
    time: Duration,
) -> Result<TestProgram, Fault> {
    let recipe = TestRecipe {
        own,
        tests,
        placement: Some(&Placement::Inside(Vec::new())),
        settings: &exercise.problem().build,
        edition: None,
        model: Some(&own.source),
        hides_crate: true,
        time,
    };
    Ok(build_tests(exercise, recipe, names, true).await?)
}

async fn verdict_of(
    exercise: Exercise<'_>,
    program: &TestProgram,
    path: &str,
    entry: &RustEntry,
) -> Result<Verdict, Fault> {
    let test = RustTest::named(path);
    Ok(
        Box::pin(running::run_test(exercise, program, None, &test, entry))
            .await?
            .verdict,
    )
}

/// Takes the tests out of `solution`, and tries each of them on the reference.
pub async fn student_tests(
    exercise: Exercise<'_>,
    entry: &RustEntry,
    solution: &Source,
    time: Duration,
) -> Result<StudentTests, Fault> {
    let (kind, reference) = kind_and_reference(exercise)?;
    let own = package::of_reference(exercise, kind, reference).await?;
    let mut source = student_tests::extracted(solution, &own.source);
    if exercise.problem().rules.forbids_unsafe {
        source.text.insert_str(0, "#![forbid(unsafe_code)] ");
    }
    let written = pieces::pieces(&source, &[]).into_iter();
    let written: BTreeMap<String, _> = written
        .filter(|it| it.role == PieceRole::Test)
        .filter_map(|it| Some((it.path()?, it)))
        .collect();
    // With no name at all, one error would refuse the tests that macros make.
    let names = Vec::from_iter(written.keys().cloned().chain([String::new()]));
    let program = build_inside(exercise, &own, &source, &names, time).await?;
    let mut paths = listed(exercise, &program).await?;
    paths.extend(
        written
            .keys()
            .filter(|it| program.refusal(it).is_some())
            .cloned(),
    );
    paths.sort();
    paths.dedup();
    let mut counted = Vec::new();
    let mut advice = Vec::new();
    for (position, path) in paths.into_iter().enumerate().take(MAX_STUDENT_TESTS + 1) {
        let why = if position == MAX_STUDENT_TESTS {
            format!("and those after it are past the limit of {MAX_STUDENT_TESTS} tests")
        } else {
            match verdict_of(exercise, &program, &path, entry).await? {
                Verdict::Accepted => {
                    counted.push(path);
                    continue;
                }
                Verdict::CompileError => "does not compile with a right solution".to_owned(),
                _ => "fails on a right solution".to_owned(),
            }
        };
        let (file, line) = written.get(&path).map_or((source.name.clone(), 1), |it| {
            let before = &source.text_of(it.file)[..it.code_start];
            (source.name_of(it.file), before.matches('\n').count() + 1)
        });
        advice.push(Advice {
            file,
            line,
            lint: UNCOUNTED_TEST.to_owned(),
            message: format!(
                "not counted: your test `{}` {why}",
                shorten(&path, MAX_NAME_CHARS)
            ),
        });
    }
    Ok(StudentTests {
        source,
        with_reference: program,
        counted,
        advice,
    })
}

/// The paths of the tests that `program` has.
async fn listed(exercise: Exercise<'_>, program: &TestProgram) -> Result<Vec<String>, Fault> {
    let Some(executable) = &program.executable else {
        return Ok(Vec::new());
    };
    let runner = &exercise.tools.runner;
    let execution = runner
        .execute(executable, &Blob::default(), &HELPER_LIMITS)
        .await?;
    let fields = running::fields(&execution)?.unwrap_or_default();
    let path_of = |[path, ..]: &[String; 3]| Some(path.strip_prefix(&program.prefix)?.to_owned());
    Ok(fields.as_chunks().0.iter().filter_map(path_of).collect())
}

async fn build_wrong(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    wrong: &Source,
) -> Built<OwnCrate> {
    // A fixed file must not be put back, because the mistake may lie in it.
    let source = with_lacking_files(exercise.problem(), kind, wrong.clone());
    package::of_whole_source(exercise, kind, BuildRequest::of_own_code(&source))
        .boxed()
        .await
}

/// The verdict of a test that catches `wrong`, if any does.
async fn first_catch(
    exercise: Exercise<'_>,
    tests: &StudentTests,
    wrong: &OwnCrate,
    entry: &RustEntry,
    confirmations: usize,
) -> Result<Option<Verdict>, Fault> {
    let time = HELPER_LIMITS.compile_time;
    let program = build_inside(exercise, wrong, &tests.source, &tests.counted, time).await?;
    'tests: for path in &tests.counted {
        let mut verdict = None;
        for _ in 0..confirmations {
            verdict = Some(verdict_of(exercise, &program, path, entry).await?);
            if matches!(verdict, Some(Verdict::Accepted | Verdict::CompileError))
                || verdict_of(exercise, &tests.with_reference, path, entry).await?
                    != Verdict::Accepted
            {
                continue 'tests;
            }
        }
        return Ok(verdict);
    }
    Ok(None)
}

pub async fn trial(
    exercise: Exercise<'_>,
    tests: &StudentTests,
    entry: &RustEntry,
) -> Result<Trial, Fault> {
    let missed = |why: &str| {
        Ok(Trial::without_run(
            Verdict::WrongAnswer,
            Reason::message(why),
        ))
    };
    let (Check::Catches { wrong, .. }, false) = (&entry.check, tests.counted.is_empty()) else {
        return missed(
            "There is no #[test] that passes with a right solution, so nothing is caught.",
        );
    };
    let (kind, _) = kind_and_reference(exercise)?;
    let wrong = build_wrong(exercise, kind, wrong).await?;
    let wrong = wrong.map_err(|it| does_not_compile(exercise.problem(), "wrong solution", &it))?;
    match first_catch(exercise, tests, &wrong, entry, CONFIRMATIONS).await? {
        Some(_) => Ok(Trial::without_run(Verdict::Accepted, Reason::None)),
        None => missed("A wrong solution got through: none of your tests fails on it."),
    }
}

/// An entry for each mutant of the reference that the reference's own tests catch. One that only
/// runs out of time is left out, because it would slow every verdict.
pub async fn mutant_entries(
    exercise: Exercise<'_>,
    entry: &RustEntry,
) -> Result<Vec<RustEntry>, Fault> {
    let problem = exercise.problem();
    let (kind, reference) = kind_and_reference(exercise)?;
    let mut all = Vec::new();
    for file in reference.rust_files() {
        if !reference
            .path_of(file)
            .is_some_and(|it| it.starts_with(TEST_FOLDER))
        {
            let changes = mutants::changes(reference.text_of(file)).unwrap_or_default();
            all.extend(changes.into_iter().map(|change| (file, change)));
        }
    }
    let step = all.len().div_ceil(MAX_MUTANTS).max(1);
    let mut checks = Vec::new();
    for (file, change) in all.into_iter().step_by(step) {
        let text = reference.text_of(file);
        let line = text[..change.span.start].matches('\n').count() + 1;
        let (old, new) = (&text[change.span.clone()], &change.replacement);
        let name = format!(
            "catches `{new}` for `{old}` at {}:{line}",
            reference.name_of(file)
        );
        let mut wrong = reference.clone();
        *wrong.text_mut(file) = change.apply(text);
        checks.push((name, wrong));
    }
    let builder = &exercise.tools.builder;
    let key = builder.key(
        "mutants",
        &[
            problem.fingerprint()?.as_bytes(),
            &entry.place.0.start.to_le_bytes(),
        ],
    );
    let stored = builder.cache().get(&key);
    let caught: Vec<bool> = match stored.and_then(|it| postcard::from_bytes(&it).ok()) {
        Some(caught) => caught,
        None => {
            let tests =
                &student_tests(exercise, entry, reference, HELPER_LIMITS.compile_time).await?;
            let checks = &checks;
            let is_caught = |position: usize| async move {
                let Ok(wrong) = build_wrong(exercise, kind, &checks[position].1).await? else {
                    return Ok::<_, Fault>(false);
                };
                let verdict = first_catch(exercise, tests, &wrong, entry, 1).await?;
                Ok(verdict.is_some_and(|it| it != Verdict::TimeLimit))
            };
            let tried = stream::iter(0..checks.len()).map(is_caught);
            let caught: Vec<bool> = tried
                .buffered(exercise.tools.runner.jobs())
                .try_collect()
                .await?;
            builder
                .cache()
                .put(&key, &postcard::to_stdvec(&caught).unwrap_or_default());
            caught
        }
    };
    if !caught.contains(&true) {
        let message =
            "the reference's own tests catch none of its mutants; add some #[test] functions to it";
        return Err(problem.error_at(&entry.place, message).into());
    }
    let kept = checks
        .into_iter()
        .zip(caught)
        .filter(|(_, is_caught)| *is_caught);
    let as_entry = |((name, wrong), _)| RustEntry {
        check: Check::Catches { name, wrong },
        ..entry.clone()
    };
    Ok(kept.map(as_entry).collect())
}
