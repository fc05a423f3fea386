//! Runs one Rust test in a process of its own, and reads what the runner reports.

use rjudge_base::{Location, shorten};
use rjudge_problem::{Check, Fault, HELPER_FOLDER, RustEntry, Verdict};

use crate::build::{
    CompileError, Executable, Refused, Rejection, TestProgram, with_written_macros,
};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{BuiltBatch, RustTest};
use crate::exercise::trial::{Assessment, Reason, Trial};
use crate::run::{Blob, Execution, Failure, Panic, PanicPlace};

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
    batch: Option<&BuiltBatch>,
    test: &RustTest,
    entry: &RustEntry,
) -> Result<Trial, Fault> {
    match batch {
        None => Ok(Trial::without_run(Verdict::Skipped, Reason::None)),
        Some(BuiltBatch::Compiled) => Ok(Trial::without_run(Verdict::Accepted, Reason::None)),
        Some(BuiltBatch::Rejection(rejection)) => Ok(judge_rejection(rejection, &entry.check)),
        Some(BuiltBatch::Program(Err(error))) => Ok(Trial::does_not_compile(Refused {
            error: error.clone(),
            word: None,
        })),
        Some(BuiltBatch::Program(Ok(program))) => {
            let execution = execute(exercise, program, Blob::default(), entry).await?;
            let assessment = execution.failure.is_none().then(|| Assessment::of(None));
            Ok(Trial::new(execution, assessment))
        }
        Some(BuiltBatch::Tests(program)) => run_test(exercise, program, test, entry).await,
    }
}

async fn execute(
    exercise: Exercise<'_>,
    executable: &Executable,
    input: Blob,
    entry: &RustEntry,
) -> Result<Execution, Fault> {
    let limits = &exercise.problem().limits;
    Ok(exercise
        .tools
        .runner
        .execute_in(executable, &input, limits, &entry.surroundings)
        .await?)
}

fn judge_rejection(rejection: &Rejection, check: &Check) -> Trial {
    let wanted = match check {
        Check::CompileFail { code, .. } => code.as_ref(),
        _ => None,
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
        Rejection::Refused(codes, _)
            if codes
                .iter()
                .any(|code| wanted.is_none() || code.as_ref() == wanted) =>
        {
            Trial::without_run(Verdict::Accepted, Reason::None)
        }
        Rejection::Refused(_, refused) => {
            let mut refused = refused.clone();
            let note =
                wanted.map(|code| format!("This code must be refused, but with the error {code}."));
            refused.error.notes.extend(note);
            Trial::does_not_compile(refused)
        }
    }
}

async fn run_test(
    exercise: Exercise<'_>,
    program: &TestProgram,
    test: &RustTest,
    entry: &RustEntry,
) -> Result<Trial, Fault> {
    let missing = || {
        let error = CompileError::plain(&format!(
            "there is no test `{}`; keep it, under this name",
            test.path
        ));
        Trial::does_not_compile(
            program
                .first_refusal()
                .cloned()
                .unwrap_or(Refused { error, word: None }),
        )
    };
    let executable = match (program.refusal(&test.path), &program.executable) {
        (Some(refused), _) => return Ok(Trial::does_not_compile(refused.clone())),
        (None, Some(executable)) => executable,
        (None, None) => return Ok(missing()),
    };
    let name = format!("{}{}", program.prefix, test.path).into_bytes();
    let mut execution = execute(exercise, executable, name.into(), entry).await?;
    let Some(fields) = fields(&execution)? else {
        return Ok(Trial::new(execution, None));
    };
    let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    let wrong = |why: &str| Assessment::new(0.0, why);
    let assessment = match fields[..] {
        ["missing"] => return Ok(missing()),
        ["returned", "no", _] => Assessment::of(None),
        ["returned" | "failed", "yes", _] => wrong("it should panic, but it does not"),
        ["failed", "no", _] => wrong("the test returned an error"),
        ["panicked", "yes", expected, message, ..] if message.contains(expected) => {
            Assessment::of(None)
        }
        ["panicked", should_panic, expected, message, ref place @ ..] => {
            let message = anstream::adapter::strip_str(&with_written_macros(message)).to_string();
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
