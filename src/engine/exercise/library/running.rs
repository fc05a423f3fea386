//! Runs one Rust test in a process of its own, and reads what the runner reports.

use std::hash::{BuildHasher, RandomState};

use rjudge_base::{Bytes, Location, shorten};
use rjudge_problem::{Check, Fault, HELPER_FOLDER, RustEntry, Surroundings, Verdict};

use crate::build::{CompileError, Executable, Rejection, TestProgram};
use crate::exercise::checkpoints::Checkpoints;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, CHECKS, RustSuite, RustTest};
use crate::exercise::trial::{Assessment, Reason, Trial};
use crate::run::{Blob, Execution, Failure, Panic, PanicPlace};

/// Cargo runs a test on a thread with a stack of this size, and a doctest on a program's main thread.
const TEST_STACK: Bytes = Bytes::mib(2);
const DOCTEST_STACK: Bytes = Bytes::mib(8);
/// The errors for a name that does not exist. They do not show that a type refuses a wrong use.
const MISSING_NAME: [&str; 8] = [
    "E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0531", "E0583",
];
const MAX_MESSAGE_CHARS: usize = 60_000;

/// The fields of the runner's one answer.
pub fn fields(execution: &Execution) -> Result<Option<Vec<String>>, Fault> {
    let Ok(answer) = execution.answer() else {
        return Ok(None);
    };
    let text = String::from_utf8_lossy(&answer.bytes()?).into_owned();
    Ok(Some(
        text.split_terminator('\0').map(str::to_owned).collect(),
    ))
}

pub async fn trial(
    exercise: Exercise<'_>,
    built: Option<&BuiltBatch>,
    test: &RustTest,
    suite: &RustSuite,
) -> Result<Trial, Fault> {
    let (entry, batch) = (&suite.entries[test.entry], &suite.batches[test.batch]);
    match built {
        None => Ok(Trial::without_run(Verdict::Skipped, Reason::None)),
        Some(BuiltBatch::Compiled) => Ok(Trial::without_run(Verdict::Accepted, Reason::None)),
        Some(BuiltBatch::Rejection(rejection)) => {
            Ok(judge_rejection(rejection, &entry.check, batch))
        }
        Some(BuiltBatch::Program(Err(refused), _)) => Ok(Trial::does_not_compile(refused.clone())),
        Some(BuiltBatch::Program(Ok(program), checkpoints)) => {
            let mut execution =
                execute(exercise, program, Blob::default(), &entry.surroundings).await?;
            let fault = checkpoints.check(&mut execution.log);
            let assessment = execution.failure.is_none().then(|| passed_unless(fault));
            Ok(Trial::new(execution, assessment))
        }
        Some(BuiltBatch::Tests(program, checkpoints)) => {
            let checkpoints = checkpoints.iter().find(|it| it.function == test.path);
            run_test(exercise, program, checkpoints, test, entry).await
        }
    }
}

fn passed_unless(fault: Option<String>) -> Assessment {
    fault.map_or_else(|| Assessment::of(None), |why| Assessment::new(0.0, &why))
}

async fn execute(
    exercise: Exercise<'_>,
    executable: &Executable,
    input: Blob,
    surroundings: &Surroundings,
) -> Result<Execution, Fault> {
    let limits = &exercise.problem().limits;
    Ok(exercise
        .tools
        .runner
        .execute_in(executable, &input, limits, surroundings)
        .await?)
}

fn judge_rejection(rejection: &Rejection, check: &Check, batch: &Batch) -> Trial {
    let wanted = match check {
        Check::CompileFail { code, .. } => code.as_ref(),
        _ => None,
    };
    // A solution could cause a missing name or a denied lint in any test. So these count only if the
    // reference has them too, or if there is no reference to tell.
    let expected = &batch.listing.error_codes;
    let counts = |code: &Option<String>| match (wanted, code) {
        (Some(wanted), code) => code.as_ref() == Some(wanted),
        (None, Some(name)) if MISSING_NAME.contains(&name.as_str()) => {
            expected.is_empty()
                || expected
                    .iter()
                    .flatten()
                    .any(|it| MISSING_NAME.contains(&it.as_str()))
        }
        (None, Some(name)) if !name.starts_with("E0") || name == "E0080" => {
            expected.is_empty() || expected.contains(code)
        }
        (None, _) => true,
    };
    match rejection {
        Rejection::Compiles => {
            let with = wanted
                .map(|code| format!(" with {code}"))
                .unwrap_or_default();
            let why = format!(
                "this code compiles with your crate, but the compiler must refuse it{with}"
            );
            Trial::without_run(Verdict::WrongAnswer, Reason::Message(why))
        }
        Rejection::Refused(codes, _) if codes.iter().any(counts) => {
            Trial::without_run(Verdict::Accepted, Reason::None)
        }
        Rejection::Refused(_, refused) => {
            let mut refused = refused.clone();
            refused.error.notes.push(match wanted {
                Some(code) => format!("This code must be refused, but with the error {code}."),
                None => "This code must be refused, but not for this reason.".to_owned(),
            });
            Trial::does_not_compile(refused)
        }
    }
}

async fn run_test(
    exercise: Exercise<'_>,
    program: &TestProgram,
    checkpoints: Option<&Checkpoints>,
    test: &RustTest,
    entry: &RustEntry,
) -> Result<Trial, Fault> {
    let missing = || {
        let error = CompileError::plain(&format!(
            "there is no test `{}`; keep it, under this name",
            test.path
        ));
        Trial::does_not_compile(program.first_refusal.clone().unwrap_or(error.into()))
    };
    let executable = match (program.refusal(&test.path), &program.executable) {
        (Some(refused), _) => return Ok(Trial::does_not_compile(refused.clone())),
        (None, Some(_)) if test.path == CHECKS => {
            return Ok(Trial::without_run(Verdict::Accepted, Reason::None));
        }
        (None, Some(executable)) => executable,
        (None, None) => return Ok(missing()),
    };
    let problem = exercise.problem();
    let secret = format!("{:016x}", RandomState::new().hash_one(()));
    let stack = if entry.is_doctest {
        DOCTEST_STACK
    } else {
        TEST_STACK
    };
    let seed = blake3::hash(format!("{} {}", problem.id(), test.path).as_bytes());
    let request = [
        secret.clone(),
        format!("{}{}", program.prefix, test.path),
        problem.limits.stack.unwrap_or(stack).0.to_string(),
        u64::from_le_bytes(std::array::from_fn(|at| seed.as_bytes()[at])).to_string(),
    ];
    let variables = program
        .variables
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    let request: String = request
        .into_iter()
        .chain(variables)
        .map(|it| it + "\0")
        .collect();
    let surroundings = Surroundings {
        sees_folder: program.names_its_folder,
        ..Surroundings::clone(&entry.surroundings)
    };
    let mut execution = execute(
        exercise,
        executable,
        request.into_bytes().into(),
        &surroundings,
    )
    .await?;
    let fault = checkpoints.and_then(|it| it.check(&mut execution.log));
    let Some(fields) = fields(&execution)? else {
        return Ok(Trial::new(execution, None));
    };
    let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    let wrong = |why: &str| Assessment::new(0.0, why);
    let record = fields.strip_prefix(&[secret.as_str()]).unwrap_or_default();
    let assessment = match *record {
        ["missing"] => return Ok(missing()),
        ["returned", "no", _] => passed_unless(fault),
        ["returned" | "failed", "yes", _] => wrong("it should panic, but it does not"),
        ["failed", "no", _] => wrong("the test returned an error"),
        ["panicked", "yes", expected, message, ..] if message.contains(expected) => {
            passed_unless(fault)
        }
        ["panicked", should_panic, expected, message, ref place @ ..] => {
            let message = anstream::adapter::strip_str(message).to_string();
            let message = shorten(&message, MAX_MESSAGE_CHARS);
            let panic = panic_at(place, &message, executable, &execution);
            match panic {
                _ if should_panic == "yes" => wrong(&format!(
                    "it should panic with {expected:?}, but it panics with {message:?}"
                )),
                Some(panic) if !is_assertion(&panic, &message, entry) => {
                    execution.failure = Some(Failure::Panic(panic));
                    return Ok(Trial::new(execution, None));
                }
                panic => {
                    let location = panic.and_then(|panic| panic.own_location().cloned());
                    Assessment {
                        reason: Reason::Assertion { location, message },
                        ..Assessment::default()
                    }
                }
            }
        }
        _ => Assessment {
            verdict: Some(Verdict::RuntimeError),
            ..wrong("it wrote over the judge's record of the test")
        },
    };
    Ok(Trial::new(execution, Some(assessment)))
}

/// A test that joins a thread passes on that thread's panic, which was printed and says more.
fn panic_at(
    place: &[&str],
    message: &str,
    executable: &Executable,
    execution: &Execution,
) -> Option<Panic> {
    let is_passed_on = message == "a scoped thread panicked" || message.ends_with("Any { .. }");
    if is_passed_on && execution.printed_panic.is_some() {
        return execution.printed_panic.clone();
    }
    let [file, line, column] = place else {
        return execution.printed_panic.clone();
    };
    let location = Location {
        file: (*file).to_owned(),
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    };
    Some(Panic::new(location, message, &executable.names))
}

/// A panic in the test's own code is a failed check. One in the solution's is a crash.
fn is_assertion(panic: &Panic, message: &str, entry: &RustEntry) -> bool {
    let is_assert = message.starts_with("assertion");
    match panic.place {
        PanicPlace::Test(_) => true,
        PanicPlace::Own(_) | PanicPlace::CalledFrom(_) => {
            is_assert && matches!(entry.check, Check::OwnTests { .. })
        }
        // The problem's helper crates have checks too, but the standard library's are not the
        // test's.
        PanicPlace::Library(ref at) => is_assert && at.file.starts_with(HELPER_FOLDER),
    }
}
