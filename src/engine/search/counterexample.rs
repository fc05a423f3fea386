//! Looks for a small input on which a solution fails, and shrinks it.
//!
//! Inputs are drawn afresh from the constraints, from a random stream that no test shares, so a
//! find reveals no hidden test.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use futures_util::stream::{self, StreamExt};
use rjudge_problem::value::{Domain, Input, Pattern, Rng, Seed, Style, simpler_inputs, weight};
use rjudge_problem::{Fault, Limits, Verdict};

use super::input_source::Generators;
use super::witness::probe;
use crate::build::Channel;
use crate::exercise::{self, Exercise, Runnable, Trial};
use crate::run::{Blob, PanicPlace};
use crate::suite::Case;

/// A domain this small is searched in full.
const LISTED_DOMAIN: usize = 5000;
/// Lengths grow by one for this many rounds, then by half.
const CAREFUL_ROUNDS: usize = 12;
const GROWING_ROUNDS: usize = 30;
/// Shorter inputs have every pattern by chance.
const PATTERNS_FROM_ROUND: usize = 4;
const PATTERNED_ONE_IN: usize = 5;
/// A generator is called this often at each size.
const CALLS_PER_SIZE: usize = 16;
/// A round has this many inputs if one process takes them all, and fewer if each needs its own.
const BATCHED_ROUND: usize = 600;
const UNBATCHED_ROUND: usize = 40;
const MAX_ROUND_PARTS: usize = 100_000;
/// A run always gets this long, however little of the budget is left.
const LEAST_RUN_TIME: Duration = Duration::from_millis(100);

pub struct FailingInput {
    pub input: Input,
    pub case: Case,
    pub trial: Trial,
}

/// Shrinking keeps the verdict, and for a panic its place.
fn kind(trial: &Trial) -> (Verdict, Option<&PanicPlace>) {
    (
        trial.verdict,
        trial.reason.panic().map(|panic| &panic.place),
    )
}

pub struct Search<'a> {
    exercise: Exercise<'a>,
    runnable: &'a Runnable,
    pub deadline: Instant,
    /// How many more rounds of inputs may be run, however much time is left.
    pub rounds_left: usize,
    pub tried: usize,
    /// The first failure that was not of the wanted kind.
    pub other: Option<FailingInput>,
}

type Wanted<'a> = &'a (dyn Fn(&Trial) -> bool + Sync);

/// Takes inputs until there are `count` of them, or they are large.
fn take_round(inputs: &mut impl Iterator<Item = Input>, count: usize) -> Vec<Input> {
    let mut round = Vec::new();
    let mut parts = 0;
    while round.len() < count
        && parts < MAX_ROUND_PARTS
        && let Some(input) = inputs.next()
    {
        parts += weight(&input).parts;
        round.push(input);
    }
    round
}

/// The style of one input. Lengths rise from round to round, and then small and large ones alternate.
fn style_of_draw(round: usize, draw: usize, patterns: &[Pattern], rng: &mut Rng) -> Style {
    let style = match round {
        ..CAREFUL_ROUNDS => Style::small(round, rng),
        CAREFUL_ROUNDS..=GROWING_ROUNDS => {
            let growth = 1.5_f64.powi((round - CAREFUL_ROUNDS) as i32);
            Style::small((CAREFUL_ROUNDS as f64 * growth) as usize, rng)
        }
        _ if round.is_multiple_of(2) => Style::small(rng.index(CAREFUL_ROUNDS), rng),
        _ => Style::for_test(usize::MAX, rng),
    };
    // Random inputs almost never have a pattern, so a share of each round is given one.
    if round >= PATTERNS_FROM_ROUND && draw % PATTERNED_ONE_IN == PATTERNED_ONE_IN - 1 {
        Style::adversarial(rng.pick(patterns), rng.index(8)).sized_as(style)
    } else {
        style
    }
}

impl<'a> Search<'a> {
    pub fn new(exercise: Exercise<'a>, runnable: &'a Runnable, deadline: Instant) -> Self {
        Self {
            exercise,
            runnable,
            deadline,
            rounds_left: usize::MAX,
            tried: 0,
            other: None,
        }
    }

    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    /// Counts one more round, if there may be one.
    fn start_round(&mut self) -> bool {
        self.rounds_left = self.rounds_left.saturating_sub(1);
        self.rounds_left > 0 && self.has_time()
    }

    fn is_batched(&self) -> bool {
        self.runnable.executable.channel == Channel::Harness
    }

    fn round_size(&self) -> usize {
        if self.is_batched() {
            BATCHED_ROUND
        } else {
            UNBATCHED_ROUND
        }
    }

    /// The problem's limits, with no more time than is left.
    fn limits(&self) -> Limits {
        let limits = self.exercise.problem().limits;
        let left = self.deadline.saturating_duration_since(Instant::now());
        Limits {
            time: limits.time.min(left.max(LEAST_RUN_TIME)),
            ..limits
        }
    }

    /// Tries fresh inputs. Returns a failure, and whether the whole domain was tried in vain.
    pub async fn draw(
        &mut self,
        domain: &Domain,
        seed: Seed,
        wanted: Wanted<'_>,
    ) -> Result<(Option<FailingInput>, bool), Fault> {
        if let Some(mut inputs) = domain.whole(LISTED_DOMAIN) {
            inputs.sort_by_cached_key(|input| weight(input));
            let total = inputs.len();
            let found = self.first_among(inputs.into_iter(), wanted).await?;
            return Ok((found, self.tried == total));
        }
        let mut rng = Rng::new("rjudge counterexamples", seed);
        let mut seen = HashSet::new();
        let patterns = domain.patterns();
        for round in 0.. {
            let mut draws = (0..3 * self.round_size())
                .take_while(|_| self.has_time())
                .filter_map(|draw| {
                    let style = style_of_draw(round, draw, &patterns, &mut rng);
                    let input = domain.try_draw(style, &mut rng)?;
                    let hash = seen.hasher().hash_one(&input);
                    seen.insert(hash).then_some(input)
                });
            let mut inputs = take_round(&mut draws, self.round_size());
            inputs.sort_by_cached_key(|input| weight(input));
            let found = self.first_failure(inputs, wanted).await?;
            if found.is_some() || !self.start_round() {
                return Ok((found, false));
            }
            tokio::task::yield_now().await;
        }
        Ok((None, false))
    }

    /// Tries inputs from generators at rising sizes, so the first failure is a small one. It is not
    /// shrunk, because nothing says which simpler inputs are valid.
    pub async fn generate(
        &mut self,
        generators: &Generators<'_>,
        seed: Seed,
        wanted: Wanted<'_>,
    ) -> Result<Option<FailingInput>, Fault> {
        let mut rng = Rng::new("rjudge generated counterexamples", seed);
        let (smallest, largest) = generators.sizes();
        let mut size = smallest;
        while self.start_round() {
            let mut inputs = Vec::new();
            for _ in 0..CALLS_PER_SIZE {
                if self.has_time() {
                    inputs.extend(generators.draw(size, &mut rng).await?);
                }
            }
            inputs.sort_by_cached_key(|input| (weight(input), input.clone()));
            inputs.dedup();
            if let Some(found) = self.first_failure(inputs, wanted).await? {
                return Ok(Some(found));
            }
            let step = ((size - smallest) / 3).max(1);
            size = if size == largest {
                smallest
            } else {
                size.saturating_add(step).min(largest)
            };
            tokio::task::yield_now().await;
        }
        Ok(None)
    }

    pub async fn shrink(
        &mut self,
        domain: &Domain,
        mut found: FailingInput,
    ) -> Result<FailingInput, Fault> {
        // This counts the candidates that the solution passed. Going on from there saves trying them
        // again after each step.
        let mut passed = 0;
        while self.has_time() {
            let before = self.tried;
            let deadline = self.deadline;
            let same_kind = |trial: &Trial| kind(trial) == kind(&found.trial);
            let candidates =
                simpler_inputs(domain, &found.input, move || Instant::now() < deadline)
                    .skip(passed);
            match self.first_among(candidates, &same_kind).await? {
                Some(simpler) => {
                    found = simpler;
                    passed += (self.tried - before).saturating_sub(1);
                }
                None if passed > 0 => passed = 0,
                None => break,
            }
        }
        Ok(found)
    }

    /// Starts with small rounds, as the first inputs are the likeliest to fail.
    async fn first_among(
        &mut self,
        mut inputs: impl Iterator<Item = Input>,
        wanted: Wanted<'_>,
    ) -> Result<Option<FailingInput>, Fault> {
        let mut count = 16;
        while self.start_round() {
            let round = take_round(&mut inputs, count.min(self.round_size()));
            if round.is_empty() {
                break;
            }
            if let Some(found) = self.first_failure(round, wanted).await? {
                return Ok(Some(found));
            }
            count = (4 * count).min(BATCHED_ROUND);
        }
        Ok(None)
    }

    /// The first of `inputs` on which the solution fails in the wanted way, in a process of its own.
    pub async fn first_failure(
        &mut self,
        inputs: Vec<Input>,
        wanted: Wanted<'_>,
    ) -> Result<Option<FailingInput>, Fault> {
        let exercise = self.exercise;
        let runnable = self.runnable;
        let inputs = &inputs;
        let mut next = 0;
        while next < inputs.len() && self.has_time() {
            let (suspects, screened) = if self.is_batched() {
                self.screen(&inputs[next..]).await?
            } else {
                ((0..inputs.len()).collect(), inputs.len())
            };
            let limits = self.limits();
            let run = |at: usize| async move {
                (
                    at,
                    probe(exercise, runnable, &inputs[next + at], &limits).await,
                )
            };
            let mut probes = stream::iter(suspects)
                .map(run)
                .buffered(exercise.tools.runner.jobs());
            while let Some((at, probed)) = probes.next().await {
                // With less than its full time, a time-out proves nothing.
                let failed = probed?.ok().filter(|(_, trial)| {
                    !matches!(trial.verdict, Verdict::Accepted | Verdict::TimeLimit)
                });
                let found = failed.map(|(case, trial)| FailingInput {
                    input: inputs[next + at].clone(),
                    case,
                    trial,
                });
                if found.as_ref().is_some_and(|found| wanted(&found.trial)) || !self.has_time() {
                    self.tried += at + 1;
                    return Ok(found.filter(|found| wanted(&found.trial)));
                }
                self.other = self.other.take().or(found);
            }
            drop(probes);
            self.tried += screened;
            next += screened;
        }
        Ok(None)
    }

    /// Runs many inputs in one process. Returns the positions worth a closer look, and
    /// how many inputs it got through.
    async fn screen(&self, inputs: &[Input]) -> Result<(Vec<usize>, usize), Fault> {
        let exercise = self.exercise;
        let limits = self.limits();
        let surroundings = &*exercise.problem().surroundings;
        let stored: Vec<Blob> = inputs
            .iter()
            .map(|input| self.exercise.problem().codec().store_input(input).into())
            .collect();
        let expected = async {
            if let Some(reference) = exercise::reference(exercise).await? {
                return Ok::<_, Fault>(
                    exercise
                        .tools
                        .runner
                        .execute_many(reference, &stored, &limits, surroundings)
                        .await?
                        .answers,
                );
            }
            let mut answers = Vec::new();
            while let Some(input) = stored.get(answers.len())
                && let Ok(answer) =
                    exercise::ask_reference(exercise, input, &limits, surroundings).await?
            {
                answers.push(answer);
            }
            Ok(answers)
        };
        let actual = async {
            Ok(exercise
                .tools
                .runner
                .execute_many(&self.runnable.executable, &stored, &limits, surroundings)
                .await?
                .answers)
        };
        let (actual, expected) = tokio::try_join!(actual, expected)?;
        let mut suspects = Vec::new();
        let answered = expected.len().min(actual.len());
        for at in 0..answered {
            let case = Case::fresh(stored[at].clone(), expected[at].clone());
            // A checker costs a process, so it is left to the closer look.
            if case.expected.bytes()? != actual[at].bytes()?
                && (exercise.problem().checker.is_some()
                    || exercise::assess(exercise, &case, &actual[at]).await?.credit < 1.0)
            {
                suspects.push(at);
            }
        }
        suspects.extend((answered < expected.len()).then_some(answered));
        Ok((suspects, inputs.len().min(answered + 1)))
    }
}
