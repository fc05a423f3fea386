//! Runs cases on the reference and on the solution, and says where the two part.

use std::time::{Duration, Instant};

use rjudge_problem::value::Value;
use rjudge_problem::variation::Template;
use rjudge_problem::{Fault, Verdict};

use crate::exercise::{Exercise, Observations, Observed, Probe};

/// The time for all the cases of one process.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// Running out of that time means something only if the reference needs much less.
const QUICK: Duration = Duration::from_millis(5);
/// A case is run this many times to confirm a difference.
const REPEATS: usize = 4;
/// The reference must give the same records in all these runs. The search tries thousands of cases,
/// so a few agreeing runs of a random answer would come up by chance. Some answers vary only from
/// one process to the next, such as the order of a hash map in a `static`.
const STEADY_PROCESSES: usize = 20;
const STEADY_RUNS_PER_PROCESS: usize = 25;
const FIRST_SHRINKING_BATCH: usize = 100;
const MAX_BATCH: usize = 600;

/// A case with the position of its template.
pub type Case = (usize, Value);

#[derive(Clone)]
pub struct Difference {
    pub case: Case,
    /// The position of the statement at which the two part.
    pub position: usize,
    /// The reference's records, for as many statements as a test needs.
    pub expected: Vec<String>,
    /// The solution's record for that statement, if it finished it.
    pub actual: Option<String>,
    pub verdict: Verdict,
    /// Where the solution panicked.
    pub crash: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub exercise: Exercise<'a>,
    pub templates: &'a [Template],
    pub reference: &'a Probe,
    pub solution: &'a Probe,
}

impl Pair<'_> {
    /// Returns what the reference did, and what the solution did.
    pub async fn run(self, cases: &[Case]) -> Result<(Observations, Observations), Fault> {
        tokio::try_join!(
            self.reference.run(self.exercise, cases, BATCH_TIME, false),
            self.solution.run(self.exercise, cases, BATCH_TIME, false)
        )
    }

    /// The differences among the cases that the reference finished.
    pub fn differences(
        self,
        cases: &[Case],
        right: &Observations,
        found: &Observations,
    ) -> impl Iterator<Item = Difference> {
        let judged = cases
            .iter()
            .zip(&right.finished)
            .enumerate()
            .take(found.finished.len() + 1);
        judged.filter_map(move |(at, (case, right))| match found.finished.get(at) {
            Some(found) => self.difference(case, right, found),
            None => self.ending(case, right, found.ending?),
        })
    }

    fn difference(self, case: &Case, right: &Observed, found: &Observed) -> Option<Difference> {
        if right.records == found.records {
            return None;
        }
        let template = &self.templates[case.0];
        let expected = template.expected(&case.1, &right.records);
        let position =
            (0..expected.len()).find(|it| found.records.get(*it) != Some(&expected[*it]))?;
        let length = template.length_to_show(&case.1, position, expected)?;
        let actual = found.records.get(position).cloned();
        let crash = found.crash.clone().filter(|_| actual.is_none());
        Some(Difference {
            case: case.clone(),
            position,
            expected: expected[..length].to_vec(),
            verdict: if crash.is_some() {
                Verdict::RuntimeError
            } else {
                Verdict::WrongAnswer
            },
            actual,
            crash,
        })
    }

    /// The solution's process ended within the case, so any of its statements may be to blame.
    fn ending(self, case: &Case, right: &Observed, verdict: Verdict) -> Option<Difference> {
        let template = &self.templates[case.0];
        let expected = template.expected(&case.1, &right.records);
        let position = template.statement_count(&case.1).checked_sub(1)?;
        template.length_to_show(&case.1, position, expected)?;
        Some(Difference {
            case: case.clone(),
            position,
            expected: expected.to_vec(),
            actual: None,
            verdict,
            crash: None,
        })
    }

    /// Runs a case alone. Returns `None` if it passes now, or if the reference's records vary.
    pub async fn recheck(self, case: &Case) -> Result<Option<Difference>, Fault> {
        let cases = vec![case.clone(); REPEATS];
        let (right, found) = self.run(&cases).await?;
        let is_fair = |it: &Difference| it.verdict != Verdict::TimeLimit || right.cpu <= QUICK;
        let first = self.differences(&cases[..1], &right, &found).next();
        Ok(match first.filter(is_fair) {
            Some(first) if self.is_steady(case, &right.finished[0]).await? => Some(first),
            _ => None,
        })
    }

    /// Whether the reference does what was `observed` each time that it runs `case`.
    async fn is_steady(self, case: &Case, observed: &Observed) -> Result<bool, Fault> {
        let cases = vec![case.clone(); STEADY_RUNS_PER_PROCESS];
        for _ in 0..STEADY_PROCESSES {
            let again = self.reference.run(self.exercise, &cases, BATCH_TIME, false);
            let finished = again.await?.finished;
            if finished.is_empty() || finished.iter().any(|it| it != observed) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Keeps the verdict, and for a panic its place.
    pub async fn shrink(self, first: &Difference, deadline: Instant) -> Result<Difference, Fault> {
        let is_alike = |it: &Difference| it.verdict == first.verdict && it.crash == first.crash;
        let mut smallest = first.clone();
        'smaller: while Instant::now() < deadline {
            let (template, case) = &smallest.case;
            let cases = Vec::from_iter(
                self.templates[*template]
                    .simpler(case)
                    .into_iter()
                    .map(|it| (*template, it)),
            );
            let (mut rest, mut count) = (&cases[..], FIRST_SHRINKING_BATCH);
            while !rest.is_empty() && Instant::now() < deadline {
                let batch = &rest[..count.min(rest.len())];
                let (right, found) = self.run(batch).await?;
                let smaller = self.differences(batch, &right, &found).find(is_alike);
                if let Some(smaller) = smaller {
                    smallest = smaller;
                    continue 'smaller;
                }
                rest = &rest[batch
                    .len()
                    .min(right.finished.len().min(found.finished.len()) + 1)..];
                count = MAX_BATCH;
            }
            break;
        }
        let checked = self.recheck(&smallest.case).await?;
        Ok(checked.filter(is_alike).unwrap_or_else(|| first.clone()))
    }

    /// The test that shows `difference`.
    pub async fn test(self, difference: &Difference) -> Result<Option<String>, Fault> {
        let (template, case) = &difference.case;
        let cases = std::slice::from_ref(&difference.case);
        let spelled = self
            .reference
            .run(self.exercise, cases, BATCH_TIME, true)
            .await?;
        let records = spelled
            .finished
            .first()
            .and_then(|it| it.records.get(..difference.expected.len()));
        Ok(records.and_then(|it| self.templates[*template].test(case, difference.position, it)))
    }
}
