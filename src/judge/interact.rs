//! Interactive trials. The judge relays the dialogue, so it can record it and count the solution's output.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::future::{Either, select};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::time::timeout;

use super::assess::{Assessment, Trial, decision};
use super::blob::Blob;
use super::execute::{Execution, HELPER_LIMITS, marked, sandbox_limits, unchunked};
use super::foreign::Call;
use super::prepared::ReadyHelper;
use super::suite::Case;
use super::{Engine, Fault, Prepared};
use crate::base::{Bytes, shorten};
use crate::build::Executable;
use crate::compare::visible;
use crate::problem::Limits;
use crate::sandbox::{self, Command, Ending, MemoryFile, Outcome, Program, Stop, Stream};

/// When one side has failed, the other gets this long to show that it had decided already.
const GRACE: Duration = Duration::from_millis(100);
const LINES_AT_EACH_END: usize = 15;
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    Judge,
    Solution,
}

#[derive(Default)]
struct Dialogue {
    lines: Vec<(Speaker, Vec<u8>)>,
    is_line_open: bool,
    left_out: usize,
    from_solution: Bytes,
}

impl Dialogue {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if speaker == Speaker::Solution {
            self.from_solution.0 += bytes.len() as u64;
        }
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            if !self.is_line_open || self.lines.last().is_none_or(|(last, _)| *last != speaker) {
                if self.lines.len() == 2 * LINES_AT_EACH_END {
                    self.lines.remove(LINES_AT_EACH_END);
                    self.left_out += 1;
                }
                self.lines.push((speaker, Vec::new()));
            }
            self.is_line_open = !part.ends_with(b"\n");
            if let Some((_, line)) = self.lines.last_mut() {
                line.extend(
                    part.strip_suffix(b"\n")
                        .unwrap_or(part)
                        .iter()
                        .take(MAX_LINE_BYTES - line.len()),
                );
            }
        }
    }

    fn show(&self) -> String {
        let show = |(speaker, line): &(Speaker, Vec<u8>)| {
            format!(
                "{} {}",
                if *speaker == Speaker::Judge {
                    "judge:"
                } else {
                    "  you:"
                },
                shorten(&visible(line), 100)
            )
        };
        let mut lines: Vec<String> = self.lines.iter().map(show).collect();
        if self.left_out > 0 {
            lines.insert(
                LINES_AT_EACH_END,
                format!("[{} lines left out]", self.left_out),
            );
        }
        lines.join("\n")
    }

    fn deadlock(&self) -> &'static str {
        match self.lines.last() {
            Some((Speaker::Solution, _)) if self.is_line_open => {
                "a deadlock: the judge is waiting for the end of your line; end it with a line break, and flush"
            }
            _ => {
                "a deadlock: your program and the judge both waited; flush stdout after each line, and read only what the judge sends"
            }
        }
    }
}

/// Copies until the speaker closes its end. The listener's end is returned open, for the caller to close.
async fn relay(
    mut from: pipe::Receiver,
    mut to: pipe::Sender,
    speaker: Speaker,
    dialogue: &Mutex<Dialogue>,
    limit: Bytes,
) -> pipe::Sender {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        let so_far = {
            let mut dialogue = dialogue.lock().unwrap_or_else(PoisonError::into_inner);
            dialogue.record(speaker, &buffer[..length]);
            dialogue.from_solution
        };
        if speaker == Speaker::Solution && so_far > limit {
            break;
        }
        // A listener that has gone is no reason to stop the speaker.
        let _ = to.write_all(&buffer[..length]).await;
    }
    to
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

impl Engine {
    pub(super) async fn interact(
        &self,
        prepared: &Prepared,
        interactor: &ReadyHelper,
        executable: &Executable,
        case: &Case,
        limits: &Limits,
    ) -> Result<Trial, Fault> {
        let (mut execution, mut assessment, mut dialogue) = {
            let _slot = self.slots.acquire().await;
            self.converse(prepared, interactor, executable, case, limits)
                .await?
        };
        if assessment.is_none() && execution.is_close_call() {
            let _every_slot = self.slots.acquire_many(self.jobs as u32).await;
            (execution, assessment, dialogue) = self
                .converse(prepared, interactor, executable, case, limits)
                .await?;
        }
        if let (Some(failure), Ending::Stopped(Stop::Idle)) =
            (&mut execution.failure, execution.ending)
        {
            failure.reason = dialogue.deadlock().to_owned();
        }
        Ok(Trial {
            dialogue: Some(dialogue.show()),
            ..Trial::new(execution.trustworthy()?, assessment)
        })
    }

    /// The assessment is `None` when the solution's own failure decides.
    async fn converse(
        &self,
        prepared: &Prepared,
        interactor: &ReadyHelper,
        executable: &Executable,
        case: &Case,
        limits: &Limits,
    ) -> Result<(Execution, Option<Assessment>, Dialogue), Fault> {
        let ([stdin, stdout], to_solution, from_solution) = pipes()?;
        let (judge_streams, to_judge, from_judge) = pipes()?;
        let dialogue = Mutex::new(Dialogue::default());
        let written = || {
            dialogue
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .from_solution
        };
        let solution_limits = sandbox_limits(limits, limits.output);
        let command = Command {
            streams: vec![stdin, stdout, Stream::Log],
            ..Command::new(Program::Open(executable.file.as_fd()), solution_limits)
        };
        // Each side's input stays open until the other's ending is known, so that neither fails from an early end of input.
        let solution = Box::pin(async {
            let (outcome, to_judge) = tokio::join!(
                self.in_cell(command),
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
            let deciding =
                self.run_interactor(prepared, interactor, case, judge_streams, &solution_limits);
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
        let (execution, assessment) = match select(solution, judge).await {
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
                        let cut_off = Outcome {
                            ending: Ending::Exited(0),
                            cpu: Duration::ZERO,
                            memory: Bytes(0),
                            log: Vec::new(),
                            waited_for_processor: Duration::ZERO,
                            refused_file: None,
                        };
                        let ended = timeout(GRACE, solution).await.ok().transpose()?;
                        (
                            ended.map_or_else(
                                || Execution::new(&cut_off, Bytes(0), executable, limits),
                                |(execution, _)| execution,
                            ),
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
        let dialogue =
            std::mem::take(&mut *dialogue.lock().unwrap_or_else(PoisonError::into_inner));
        Ok((execution, assessment, dialogue))
    }

    async fn run_interactor(
        &self,
        prepared: &Prepared,
        interactor: &ReadyHelper,
        case: &Case,
        [stdin, stdout]: [Stream; 2],
        solution: &sandbox::RunLimits,
    ) -> Result<Assessment, Fault> {
        // It waits for the solution, so it must outlast whatever the solution is allowed.
        let limits = sandbox::RunLimits {
            idle: 2 * solution.idle + 30 * solution.cpu,
            ..sandbox_limits(&HELPER_LIMITS, HELPER_LIMITS.output)
        };
        match interactor {
            ReadyHelper::Rust(interactor) => {
                let arguments = marked(&[case.arguments(&prepared.problem)?.into()])?;
                let output = MemoryFile::empty()?;
                let streams = vec![
                    stdin,
                    stdout,
                    Stream::Log,
                    Stream::File(arguments.into()),
                    Stream::shared(&output)?,
                ];
                let outcome = self
                    .in_cell(Command {
                        streams,
                        ..Command::new(Program::Open(interactor.file.as_fd()), limits)
                    })
                    .await?;
                let (mut answers, written) = unchunked(&Blob::whole(output)?, 1)?;
                answers.resize(1, Blob::default());
                decision(
                    prepared,
                    "interactor",
                    &Execution {
                        answers,
                        ..Execution::new(&outcome, written, interactor, &HELPER_LIMITS)
                    },
                    case,
                )
            }
            ReadyHelper::Foreign {
                program,
                protocol,
                args,
            } => {
                let mut call = Call::new(self, prepared, program, *protocol, args, case)?;
                let outcome = call.run(stdin, stdout, limits).await?;
                let assessment = call.decision(prepared, "interactor", &outcome, case)?;
                // With testlib, a checker may then judge the file that the interactor wrote.
                match (&prepared.checker, call.written("test.out")) {
                    (
                        Some(ReadyHelper::Foreign {
                            program,
                            protocol,
                            args,
                        }),
                        Some(file),
                    ) if assessment.credit > 0.0 => {
                        self.foreign_check(
                            prepared,
                            program,
                            *protocol,
                            args,
                            case,
                            &Blob::whole(file)?,
                        )
                        .await
                    }
                    _ => Ok(assessment),
                }
            }
        }
    }
}
