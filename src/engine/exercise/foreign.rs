//! Calls checkers and interactors that follow the ICPC package format or testlib.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};

use rjudge_base::HostError;
use rjudge_problem::{Fault, Protocol, Scoring};
use rjudge_sandbox::{Cell, Command, Ending, Outcome, RunLimits, Stream};

use super::context::{Exercise, ForeignHelper};
use super::trial::Assessment;
use crate::run::{Blob, HELPER_LIMITS, sandbox_limits};
use crate::suite::Case;

const MAX_FEEDBACK_BYTES: u64 = 16 << 10;

/// One run of a foreign program, in a folder that holds the test's files.
pub struct Call<'a> {
    cell: Cell,
    exercise: Exercise<'a>,
    helper: &'a ForeignHelper,
    case: &'a Case,
    args: Vec<OsString>,
}

impl<'a> Call<'a> {
    pub fn new(
        exercise: Exercise<'a>,
        helper: &'a ForeignHelper,
        case: &'a Case,
    ) -> Result<Self, HostError> {
        let files = match helper.protocol {
            Protocol::Icpc => ["test.in", "test.ans", "feedback/"],
            Protocol::Testlib => ["test.in", "test.out", "test.ans"],
        };
        let extra = case
            .written(exercise.problem())
            .and_then(|test| test.helper_args.as_deref())
            .unwrap_or(&helper.args);
        let args = files
            .into_iter()
            .chain(extra.iter().map(String::as_str))
            .map(OsString::from)
            .collect();
        let call = Self {
            cell: helper.program.cell(exercise.tools.builder.sandbox())?,
            exercise,
            helper,
            case,
            args,
        };
        call.write("test.in", &case.input)?;
        call.write("test.ans", &case.expected)?;
        fs::create_dir(call.cell.folder().join("feedback"))?;
        Ok(call)
    }

    fn write(&self, name: &str, contents: &Blob) -> io::Result<()> {
        io::copy(
            &mut contents.reader(),
            &mut File::create_new(self.cell.folder().join(name))?,
        )
        .map(drop)
    }

    /// A file that the program wrote. A link is not followed, because
    /// the judge can read more than the program can.
    pub fn written(&self, name: &str) -> Option<File> {
        let path = self.cell.folder().join(name);
        path.canonicalize()
            .is_ok_and(|real| real == path && real.is_file())
            .then(|| File::open(path).ok())?
    }

    fn feedback(&self, name: &str) -> Option<String> {
        let mut bytes = Vec::new();
        self.written(&format!("feedback/{name}"))?
            .take(MAX_FEEDBACK_BYTES)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_owned())
    }

    pub async fn run(
        &mut self,
        stdin: Stream,
        stdout: Stream,
        limits: RunLimits,
    ) -> Result<Outcome, HostError> {
        let command = Command {
            streams: vec![stdin, stdout, Stream::Log],
            ..self.helper.program.command(self.args.clone(), limits)
        };
        self.cell.run(command).await
    }

    pub fn decision(&self, what: &str, outcome: &Outcome) -> Result<Assessment, Fault> {
        let problem = self.exercise.problem();
        let case = self.case;
        let log = outcome.log_text();
        let broken =
            |why: &str| case.helper_fault(problem, what, &format!("{why}\n{}", log.trim_end()));
        let number = |text: &str| {
            text.split_whitespace()
                .next()
                .and_then(|word| word.parse::<f64>().ok())
                .unwrap_or(f64::NAN)
        };
        // In a group that is worth nothing, such as one of samples, any score is full credit.
        let share_of = |points: f64| match worth(self.exercise, case) {
            0.0 if points >= 0.0 => 1.0,
            worth => points / worth,
        };
        let group = case.group.map(|group| &problem.groups[group.0]);
        let credit = match (self.helper.protocol, outcome.ending) {
            // The status of `_pc(n)` is n, which other verdicts use too, so only the message tells.
            (Protocol::Testlib, Ending::Exited(_))
                if let Some(rest) = log.trim_start().strip_prefix("partially correct (") =>
            {
                number(rest.split(')').next().unwrap_or_default()) / 100.0
            }
            (Protocol::Icpc, _) if self.written("feedback/nextpass.in").is_some() => {
                return Err(broken("multi-pass problems are not supported"));
            }
            (Protocol::Icpc, Ending::Exited(42)) => {
                match (
                    self.feedback("score_multiplier.txt"),
                    self.feedback("score.txt"),
                ) {
                    (Some(_), Some(_)) => {
                        return Err(broken("it wrote both score.txt and score_multiplier.txt"));
                    }
                    (Some(share), None) => number(&share),
                    (None, Some(points)) if case.group.is_some() && problem.has_groups() => {
                        share_of(number(&points))
                    }
                    _ => 1.0,
                }
            }
            (Protocol::Testlib, Ending::Exited(0)) => 1.0,
            (Protocol::Icpc, Ending::Exited(43))
            | (Protocol::Testlib, Ending::Exited(1 | 2 | 4 | 8)) => 0.0,
            (Protocol::Testlib, Ending::Exited(7)) => {
                share_of(number(log.trim_start().trim_start_matches("points")))
            }
            (_, Ending::Exited(status)) => {
                return Err(broken(&format!(
                    "it exited with status {status}, which is not a verdict"
                )));
            }
            (_, ending) => return Err(broken(&format!("it ended with {ending:?}"))),
        };
        // A score written in decimal may round a little to either side of the whole.
        let credit = if (credit - 1.0).abs() < 1e-6 {
            1.0
        } else {
            credit
        };
        let most = if group.is_some_and(|it| it.test_points.is_some()) {
            f64::MAX
        } else {
            1.0
        };
        if !(0.0..=most).contains(&credit) {
            return Err(broken(
                "its score is not a number between 0 and the test's worth",
            ));
        }
        let feedback = ["teammessage.txt", "judgemessage.txt"]
            .into_iter()
            .filter_map(|name| self.feedback(name));
        let message = feedback
            .chain([log.trim().to_owned()])
            .find(|text| !text.is_empty());
        let message = message.unwrap_or_default();
        // The package format accepts an answer with any score, wherever scores count.
        let counts_scores =
            problem.has_groups() && group.is_none_or(|it| it.scoring != Scoring::AllOrNothing);
        if counts_scores
            && self.helper.protocol == Protocol::Icpc
            && outcome.ending == Ending::Exited(42)
        {
            return Ok(Assessment {
                is_accepted: true,
                ..Assessment::new(credit, &message)
            });
        }
        Ok(Assessment::by_helper(what, credit, &message))
    }
}

/// The points that full credit on this case stands for.
fn worth(exercise: Exercise, case: &Case) -> f64 {
    let Some(group) = case.group.map(|group| &exercise.problem().groups[group.0]) else {
        return 100.0;
    };
    match group.scoring {
        _ if let Some(points) = group.test_points => points,
        Scoring::PerTest => {
            let cases = exercise.prepared.cases.get().into_iter().flatten();
            let in_group = cases.filter(|other| other.group == case.group).count();
            group.points / in_group.max(1) as f64
        }
        Scoring::AllOrNothing | Scoring::Lowest => group.points,
    }
}

/// Runs a checker on the answer `actual`. The caller holds a slot.
pub async fn check(
    exercise: Exercise<'_>,
    checker: &ForeignHelper,
    case: &Case,
    actual: &Blob,
) -> Result<Assessment, Fault> {
    let mut call = Call::new(exercise, checker, case)?;
    call.write("test.out", actual)?;
    let stdin = Stream::File(File::open(call.cell.folder().join("test.out"))?.into());
    let outcome = call
        .run(
            stdin,
            Stream::Log,
            sandbox_limits(&HELPER_LIMITS, HELPER_LIMITS.output),
        )
        .await?;
    call.decision("checker", &outcome)
}
