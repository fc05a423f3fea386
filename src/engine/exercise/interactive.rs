//! A program that talks with an interactor. The judge relays the dialogue, so that it can record it
//! and count the solution's output.

use std::os::fd::OwnedFd;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::future::{Either, select};
use rjudge_problem::{Fault, Limits, Problem};
use rjudge_sandbox::{Command, Ending, MemoryFile, RunLimits, Stop, Stream};
use tokio::net::unix::pipe;
use tokio::time::timeout;

use super::assess::decision;
use super::context::{Exercise, ReadyHelper};
use super::dialogue::{Dialogue, Speaker, relay};
use super::foreign::{self, Call};
use super::starter::Starter;
use super::trial::{Assessment, Trial};
use crate::build::Executable;
use crate::run::{Blob, Execution, Failure, HELPER_LIMITS, marked, sandbox_limits, unchunked};
use crate::suite::Case;

pub const STUB: &str = r#"fn main() {
    // `println!` sends its line at once. With `print!` or a `BufWriter`, flush before you read.
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    todo!("reply to {first:?}")
}
"#;

/// When one side has failed, the other gets this long to show that it had decided already.
const GRACE: Duration = Duration::from_millis(100);

pub fn starter(problem: &Problem) -> Starter {
    Starter::new(problem, "src/main.rs", STUB)
}

/// A process's stdin and stdout, and the judge's ends of them.
fn pipes() -> std::io::Result<([Stream; 2], pipe::Sender, pipe::Receiver)> {
    let (its_input, to_it) = std::io::pipe()?;
    let (from_it, its_output) = std::io::pipe()?;
    let streams = [
        Stream::File(its_input.into()),
        Stream::File(its_output.into()),
    ];
    Ok((
        streams,
        pipe::Sender::from_owned_fd(OwnedFd::from(to_it))?,
        pipe::Receiver::from_owned_fd(OwnedFd::from(from_it))?,
    ))
}

pub async fn trial(
    exercise: Exercise<'_>,
    executable: &Executable,
    case: &Case,
    limits: &Limits,
) -> Result<Trial, Fault> {
    let runner = &exercise.tools.runner;
    // Building a helper takes a slot, so it must be done before this holds one.
    exercise.build_helpers().await?;
    let (mut execution, mut assessment, mut dialogue) = {
        let _slot = runner.slot().await;
        converse(exercise, executable, case, limits).await?
    };
    if assessment.is_none() && execution.is_close_call() {
        let _every_slot = runner.every_slot().await;
        (execution, assessment, dialogue) = converse(exercise, executable, case, limits).await?;
    }
    let mut execution = execution.trustworthy()?;
    if let Some(Failure::Idle(_)) = execution.failure {
        execution.failure = Some(dialogue.deadlock());
    }
    Ok(Trial {
        dialogue: Some(dialogue.show()),
        ..Trial::new(execution, assessment)
    })
}

/// The assessment is `None` when the solution's own failure decides.
async fn converse(
    exercise: Exercise<'_>,
    executable: &Executable,
    case: &Case,
    limits: &Limits,
) -> Result<(Execution, Option<Assessment>, Dialogue), Fault> {
    let ([stdin, stdout], to_solution, from_solution) = pipes()?;
    let (judge_streams, to_judge, from_judge) = pipes()?;
    let dialogue = Mutex::new(Dialogue::default());
    let interactor_waited = OnceLock::new();
    let written = || {
        dialogue
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .from_solution
    };
    let solution_limits = sandbox_limits(limits, limits.output);
    let command = Command {
        streams: vec![stdin, stdout, Stream::Log],
        ..executable.command(solution_limits)
    };
    // Each side's input stays open until the other's ending is known, so that neither
    // fails from an early end of input.
    let solution = Box::pin(async {
        let (outcome, to_judge) = tokio::join!(
            exercise.tools.runner.in_cell(command),
            relay(
                from_solution,
                to_judge,
                Speaker::Solution,
                &dialogue,
                limits.output
            )
        );
        Ok::<_, Fault>((
            Execution::new(&outcome?, written(), executable, limits),
            to_judge,
        ))
    });
    let judge = Box::pin(async {
        let deciding = run_interactor(
            exercise,
            case,
            judge_streams,
            &solution_limits,
            &interactor_waited,
        );
        let (assessment, to_solution) = tokio::join!(
            deciding,
            relay(
                from_judge,
                to_solution,
                Speaker::Judge,
                &dialogue,
                limits.output
            )
        );
        Ok::<_, Fault>((assessment?, to_solution))
    });
    let (mut execution, assessment) = match select(solution, judge).await {
        Either::Left((ended, mut judge)) => {
            let (execution, to_judge) = ended?;
            let decided_already = if execution.failure.is_some() {
                timeout(GRACE, &mut judge).await.ok()
            } else {
                None
            };
            drop(to_judge);
            let assessment = match decided_already {
                Some(decided) => Some(decided?.0).filter(|it| it.credit == 0.0),
                None => Some(judge.await?.0).filter(|_| execution.failure.is_none()),
            };
            (execution, assessment)
        }
        // The solution's input closes here, so that it may read to the end.
        Either::Right((decided, solution)) => {
            match decided.map(|(assessment, _input)| assessment)? {
                rejected if rejected.credit == 0.0 => {
                    // A solution that carries on after losing is cut off, and goes unmeasured.
                    let ended = timeout(GRACE, solution).await.ok().transpose()?;
                    (
                        ended.map_or_else(Execution::unmeasured, |(execution, _)| execution),
                        Some(rejected),
                    )
                }
                accepted => {
                    let (execution, _) = solution.await?;
                    let assessment = execution.failure.is_none().then_some(accepted);
                    (execution, assessment)
                }
            }
        }
    };
    // Waiting for an interactor that got no processor is not the solution's fault.
    if matches!(execution.failure, Some(Failure::Idle(_)))
        && interactor_waited
            .get()
            .is_some_and(|waited| *waited > solution_limits.idle / 2)
    {
        execution.ending = Ending::Stopped(Stop::Starved);
    }
    let dialogue = std::mem::take(&mut *dialogue.lock().unwrap_or_else(PoisonError::into_inner));
    Ok((execution, assessment, dialogue))
}

/// Sets `waited` to how long the interactor was ready to run but had no processor.
async fn run_interactor(
    exercise: Exercise<'_>,
    case: &Case,
    [stdin, stdout]: [Stream; 2],
    solution: &RunLimits,
    waited: &OnceLock<Duration>,
) -> Result<Assessment, Fault> {
    // It waits for the solution, so it must outlast whatever the solution is allowed.
    let limits = RunLimits {
        idle: 2 * solution.idle + 30 * solution.cpu,
        ..sandbox_limits(&HELPER_LIMITS, HELPER_LIMITS.output)
    };
    match exercise.interactor().await? {
        None => Err(exercise
            .problem()
            .fault("the problem has no interactor", "", true)),
        Some(ReadyHelper::Rust(interactor)) => {
            let arguments = marked(&[case.arguments(exercise.problem())?.into()])?;
            let output = MemoryFile::empty()?;
            let streams = vec![
                stdin,
                stdout,
                Stream::Log,
                Stream::File(arguments.into()),
                Stream::shared(&output)?,
            ];
            let outcome = exercise
                .tools
                .runner
                .in_cell(Command {
                    streams,
                    ..interactor.command(limits)
                })
                .await?;
            waited.get_or_init(|| outcome.waited_for_processor);
            let (mut answers, written) = unchunked(&Blob::whole(output)?, 1)?;
            answers.resize(1, Blob::default());
            decision(
                exercise.problem(),
                "interactor",
                &Execution {
                    answers,
                    ..Execution::new(&outcome, written, interactor, &HELPER_LIMITS)
                },
                case,
            )
        }
        Some(ReadyHelper::Foreign(interactor)) => {
            let mut call = Call::new(exercise, interactor, case)?;
            let outcome = call.run(stdin, stdout, limits).await?;
            waited.get_or_init(|| outcome.waited_for_processor);
            let assessment = call.decision("interactor", &outcome)?;
            // With testlib, a checker may then judge the file that the interactor wrote.
            match (exercise.checker().await?, call.written("test.out")) {
                (Some(ReadyHelper::Foreign(checker)), Some(file)) if assessment.credit > 0.0 => {
                    foreign::check(exercise, checker, case, &Blob::whole(file)?).await
                }
                _ => Ok(assessment),
            }
        }
    }
}
