//! Runs one Rust test in a process of its own, and reads what the runner reports.

use std::hash::{BuildHasher, RandomState};

use rjudge_base::{Bytes, Location, shorten};
use rjudge_problem::{Check, Fault, HELPER_FOLDER, Limits, RustEntry, Surroundings, Verdict};

use crate::build::{CompileError, Executable, TestProgram, Variant};
use crate::exercise::checkpoints::Checkpoints;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{CHECKS, RustTest};
use crate::exercise::sanitizing;
use crate::exercise::trial::{Assessment, Reason, Trial};
use crate::run::{Blob, Execution, Failure, MemoryErrorKind, Panic, PanicPlace};

/// Cargo runs a test on a thread with a stack of this size, and a doctest on a program's main thread.
pub const TEST_STACK: Bytes = Bytes::mib(2);
const DOCTEST_STACK: Bytes = Bytes::mib(8);
/// The build that switches threads may take this many times the usual time and stack.
const SWITCHING_COST: u32 = 2;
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

pub fn passed_unless(fault: Option<String>) -> Assessment {
    fault.map_or_else(|| Assessment::of(None), |why| Assessment::new(0.0, &why))
}

/// Gives a test all its runs: the plain one, its repetitions, and the one under the sanitizer.
pub async fn run_test(
    exercise: Exercise<'_>,
    program: &TestProgram,
    checkpoints: Option<&Checkpoints>,
    test: &RustTest,
    entry: &RustEntry,
) -> Result<Trial, Fault> {
    let executable = match (program.refusal(&test.path), &program.executable) {
        (Some(refused), _) => return Ok(Trial::does_not_compile(refused.clone())),
        (None, Some(_)) if test.path == CHECKS => {
            return Ok(Trial::without_run(Verdict::Accepted, Reason::None));
        }
        (None, Some(executable)) => executable,
        (None, None) => return Ok(missing(program, test)),
    };
    let usual_stack = if entry.is_doctest {
        DOCTEST_STACK
    } else {
        TEST_STACK
    };
    let limits = *exercise.problem().limits_of(entry.group);
    let first = Run {
        executable,
        number: 0,
        limits,
        stack: limits.stack.unwrap_or(usual_stack),
    };
    let perform = |run| run_once(exercise, program, checkpoints, test, entry, run);
    let plain = perform(first).await?;
    if let Some(executable) = program.in_variant(Variant::Switching) {
        let limits = Limits {
            time: SWITCHING_COST * limits.time,
            ..limits
        };
        let stack = Bytes(u64::from(SWITCHING_COST) * first.stack.0);
        for number in (1..entry.repeat).filter(|_| plain.verdict == Verdict::Accepted) {
            let again = perform(Run {
                executable,
                number,
                limits,
                stack,
            })
            .await?;
            if again.verdict != Verdict::Accepted {
                return Ok(Trial {
                    earlier_passes: number,
                    ..again
                });
            }
        }
    }
    let Some(executable) = program
        .in_variant(Variant::Sanitized)
        .filter(|_| sanitizing::is_worthwhile(&plain))
    else {
        return Ok(plain);
    };
    let sanitized = perform(Run {
        executable,
        limits: sanitizing::ample(&limits),
        stack: Bytes(sanitizing::STACK_FACTOR * first.stack.0),
        ..first
    })
    .await?;
    if test.may_leak && is_leak(&sanitized) {
        return Ok(plain);
    }
    Ok(sanitizing::combined(plain, sanitized))
}

pub fn is_leak(trial: &Trial) -> bool {
    let error = trial.reason.memory_error();
    error.is_some_and(|it| it.kind == MemoryErrorKind::Leak)
}

fn missing(program: &TestProgram, test: &RustTest) -> Trial {
    let why = format!("there is no test `{}`; keep it, under this name", test.path);
    let refused = program.first_refusal.clone();
    Trial::does_not_compile(refused.unwrap_or(CompileError::plain(&why).into()))
}

/// One run of a test.
#[derive(Clone, Copy)]
struct Run<'a> {
    executable: &'a Executable,
    /// How many runs have come before. Each gets another seed.
    number: u32,
    limits: Limits,
    stack: Bytes,
}

async fn run_once(
    exercise: Exercise<'_>,
    program: &TestProgram,
    checkpoints: Option<&Checkpoints>,
    test: &RustTest,
    entry: &RustEntry,
    run: Run<'_>,
) -> Result<Trial, Fault> {
    let executable = run.executable;
    let secret = format!("{:016x}", RandomState::new().hash_one(()));
    let seed = blake3::hash(format!("{} {}", exercise.problem().id(), test.path).as_bytes());
    let seed = u64::from_le_bytes(std::array::from_fn(|at| seed.as_bytes()[at]));
    // A program that the test starts would inherit the runner's trap for random bytes, and die of it.
    let is_seeded = entry.surroundings.processes.is_none();
    let request = [
        secret.clone(),
        format!("{}{}", program.prefix, test.path),
        run.stack.0.to_string(),
        seed.wrapping_add(run.number.into()).to_string(),
        is_seeded.to_string(),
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
    let input = Blob::from(request.into_bytes());
    let runner = &exercise.tools.runner;
    let mut execution = runner
        .execute_in(executable, &input, &run.limits, &surroundings)
        .await?;
    let fault = checkpoints.and_then(|it| it.check(&mut execution.log));
    let Some(fields) = fields(&execution)? else {
        return Ok(Trial::new(execution, None));
    };
    let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    let wrong = |why: &str| Assessment::new(0.0, why);
    let record = fields.strip_prefix(&[secret.as_str()]).unwrap_or_default();
    let assessment = match *record {
        ["missing"] => return Ok(missing(program, test)),
        ["returned", "no", _] => passed_unless(fault),
        ["returned" | "failed", "yes", _] => wrong("it should panic, but it does not"),
        ["failed", "no", _] => wrong("the test returned an error"),
        ["panicked", "yes", expected, message, ..] if message.contains(expected) => {
            passed_unless(fault)
        }
        ["panicked", should_panic, expected, message, ref place @ ..] => {
            let message = anstream::adapter::strip_str(message).to_string();
            let message = shorten(&executable.names.relabel(&message), MAX_MESSAGE_CHARS);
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
