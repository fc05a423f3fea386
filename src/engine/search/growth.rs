//! After a time-out, finds a shape of input on which the solution is slow, and how its time grows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rjudge_problem::value::{Domain, Input, Pattern, Rng, Style, Value, weight};
use rjudge_problem::{Fault, Reference, Verdict};

use super::exponent::{self, MEASURABLE};
use super::findings::{Findings, Growth, SearchOptions, Slowness};
use super::input_source::Generators;
use super::witness::{self, probe};
use crate::exercise::{self, Exercise, Runnable, Trial};
use crate::suite::Case;

const MAX_ROWS: usize = 8;
const DRAWS_PER_SIZE: usize = 12;
const TINY_INPUTS: usize = 12;
/// An input with no more parts than this is shown as a counterexample if it runs out of time.
const SMALL_INPUT_PARTS: usize = 24;
/// Even an exponential solution is quick while the numbers are no larger than this.
const TINY_NUMBER: u128 = 16;
/// Runs of the largest inputs are long, so trying the shapes gets this many times the budget.
const SCOUTING_BUDGETS: u32 = 5;
/// From this length on, a reference that is too quick to measure cannot be worse than about linear.
const LONG_INPUT: u64 = 10_000;

/// Whether an input is so small that running out of time on it suggests an endless loop.
pub fn is_tiny(input: &[Value]) -> bool {
    fn has_tiny_numbers(value: &Value) -> bool {
        let is_tiny = |number: i128| number.unsigned_abs() <= TINY_NUMBER;
        match value {
            Value::Str(text) => text
                .split_whitespace()
                .filter_map(|it| it.parse().ok())
                .all(is_tiny),
            Value::Int(number) => is_tiny(*number),
            Value::Huge(_) => false,
            _ => value.items().iter().all(has_tiny_numbers),
        }
    }
    weight(input).parts <= SMALL_INPUT_PARTS && input.iter().all(has_tiny_numbers)
}

/// Inputs of one shape, at any size.
#[derive(Clone, Copy)]
enum Family<'a> {
    /// The number is the round, which varies the pattern.
    Drawn(&'a Domain, Pattern, usize),
    Generated(&'a Generators<'a>),
}

struct Run {
    row: Growth,
    input: Input,
    case: Case,
    trial: Trial,
}

pub struct Study<'a> {
    exercise: Exercise<'a>,
    runnable: &'a Runnable,
    budget: Duration,
    rng: Rng,
    tried: usize,
    /// The least time of any run, which is that of starting a process.
    overhead: Duration,
}

impl<'a> Study<'a> {
    pub fn new(exercise: Exercise<'a>, runnable: &'a Runnable, options: SearchOptions) -> Self {
        Self {
            exercise,
            runnable,
            budget: options.budget,
            rng: Rng::new("rjudge growth", options.seed),
            tried: 0,
            overhead: Duration::MAX,
        }
    }

    pub async fn findings(
        mut self,
        domain: Option<&Domain>,
        generators: Option<&Generators<'_>>,
    ) -> Result<Findings, Fault> {
        let mut families = Vec::from_iter(generators.map(Family::Generated));
        if let Some(domain) = domain {
            for round in [0, 1] {
                let patterns = domain.patterns().into_iter();
                families.extend(patterns.map(|pattern| Family::Drawn(domain, pattern, round)));
            }
        }
        let mut slowness = Slowness::default();
        let mut timed_out = self.try_tiny_inputs(domain, generators).await?;
        if let Some(run) = &timed_out {
            slowness.growth.push(run.row);
        } else if let Some((family, largest)) = self.slow_family(&families).await? {
            (slowness, timed_out) = self.measure(family, largest).await?;
        }
        let mut witness = None;
        if let Some(run) = timed_out.filter(|run| weight(&run.input).parts <= SMALL_INPUT_PARTS) {
            slowness.suggests_endless_loop = is_tiny(&run.input) && slowness.exponent.is_none();
            witness = Some(
                witness::witness(
                    self.exercise,
                    self.runnable,
                    run.input,
                    &run.case,
                    run.trial,
                )
                .await?,
            );
        }
        Ok(Findings {
            witness,
            tried: self.tried,
            slowness: Some(slowness),
            ..Findings::default()
        })
    }

    async fn run(&mut self, input: Input, size: u64) -> Result<Option<Run>, Fault> {
        let limits = self.exercise.problem().limits;
        let Ok((case, trial)) = probe(self.exercise, self.runnable, &input, &limits).await? else {
            return Ok(None);
        };
        self.tried += 1;
        self.overhead = self.overhead.min(trial.cpu);
        let row = Growth {
            size,
            cpu: trial.cpu,
            timed_out: trial.verdict == Verdict::TimeLimit,
        };
        Ok(Some(Run {
            row,
            input,
            case,
            trial,
        }))
    }

    /// Returns an input with its size. Without `size`, it is as large as it may be.
    async fn draw(
        &mut self,
        family: Family<'_>,
        size: Option<usize>,
    ) -> Result<Option<(Input, u64)>, Fault> {
        match family {
            Family::Drawn(domain, pattern, round) => {
                let style = Style::adversarial(pattern, round);
                let mut size = size;
                for attempt in 0..DRAWS_PER_SIZE {
                    // The next size is tried too, as a condition may allow only even or odd ones.
                    let style = size.map_or(style, |size| style.near(size + attempt % 2));
                    // A condition may rule out the steady input, so later attempts leave it to chance.
                    let style = if attempt < 2 { style.steady() } else { style };
                    if let Some(input) = domain.try_draw(style, &mut self.rng) {
                        let size = domain.size_of(&input);
                        return Ok(Some((input, size)));
                    }
                    if size.is_none() && attempt > 2 {
                        // A condition rules out the largest size, so take one near it.
                        let input = domain
                            .draw(style, &mut self.rng)
                            .ok()
                            .filter(|_| pattern == Pattern::Random);
                        size =
                            input.map(|input| (domain.size_of(&input) as usize).saturating_sub(1));
                        if size.is_none() {
                            break;
                        }
                    }
                }
                Ok(None)
            }
            Family::Generated(generators) => {
                let (smallest, largest) = generators.sizes();
                let size = size.unwrap_or(largest).clamp(smallest, largest);
                Ok(generators
                    .draw(size, &mut self.rng)
                    .await?
                    .map(|input| (input, size as u64)))
            }
        }
    }

    async fn draw_and_run(
        &mut self,
        family: Family<'_>,
        size: Option<usize>,
    ) -> Result<Option<Run>, Fault> {
        match self.draw(family, size).await? {
            Some((input, size)) => self.run(input, size).await,
            None => Ok(None),
        }
    }

    /// Returns the first of a few tiny inputs on which the solution runs out of time.
    async fn try_tiny_inputs(
        &mut self,
        domain: Option<&Domain>,
        generators: Option<&Generators<'_>>,
    ) -> Result<Option<Run>, Fault> {
        for extra in (0..TINY_INPUTS).map(|at| at / 3) {
            let drawn = match (domain, generators) {
                (Some(domain), _) => {
                    domain
                        .try_draw(Style::tiny(extra), &mut self.rng)
                        .map(|input| {
                            let size = domain.size_of(&input);
                            (input, size)
                        })
                }
                (None, Some(generators)) => {
                    self.draw(
                        Family::Generated(generators),
                        Some(generators.sizes().0 + extra),
                    )
                    .await?
                }
                (None, None) => None,
            };
            if let Some((input, size)) = drawn.filter(|(input, _)| is_tiny(input))
                && let Some(run) = self.run(input, size).await?.filter(|run| run.row.timed_out)
            {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Returns the first family whose largest input runs out of time, with that run. Failing that,
    /// it returns the slowest one that took a good share of the limit.
    async fn slow_family<'f>(
        &mut self,
        families: &[Family<'f>],
    ) -> Result<Option<(Family<'f>, Run)>, Fault> {
        let deadline = Instant::now() + self.budget * SCOUTING_BUDGETS;
        let mut slowest = None;
        let mut to_beat = self.exercise.problem().limits.time / 2;
        for &family in families.iter().take_while(|_| Instant::now() < deadline) {
            match self.draw_and_run(family, None).await? {
                Some(run) if run.row.timed_out => return Ok(Some((family, run))),
                Some(run) if run.row.cpu > to_beat => {
                    to_beat = run.row.cpu;
                    slowest = Some((family, run));
                }
                _ => {}
            }
        }
        Ok(slowest)
    }

    /// Times a family at rising sizes. It also returns the smallest run that ran out of time.
    async fn measure(
        &mut self,
        family: Family<'_>,
        largest: Run,
    ) -> Result<(Slowness, Option<Run>), Fault> {
        let limit = self.exercise.problem().limits.time;
        let deadline = Instant::now() + self.budget * SCOUTING_BUDGETS;
        let reference_exponent = self.reference_exponent(family, &largest).await?;
        let mut rows = Vec::<Growth>::new();
        let mut latest_runs = VecDeque::new();
        let mut last = largest;
        let mut wanted = 1;
        while (wanted as u64) < last.row.size && Instant::now() < deadline {
            let run = self.draw_and_run(family, Some(wanted)).await?;
            let is_new = |run: &Run| {
                run.row.size < last.row.size && rows.last().is_none_or(|it| it.size < run.row.size)
            };
            match run.filter(is_new) {
                Some(run) if run.row.timed_out => last = run,
                Some(run) => {
                    rows.push(run.row);
                    latest_runs.push_back(run);
                    if latest_runs.len() == MAX_ROWS {
                        latest_runs.pop_front();
                    }
                }
                None => {}
            }
            let time = rows.last().map_or(Duration::ZERO, |row| row.cpu);
            let is_known = rows.iter().filter(|row| row.cpu >= 4 * MEASURABLE).count() >= 3;
            // Small sizes go up in short steps, so that an exponential solution fills several rows.
            let step = match wanted {
                _ if is_known && time > limit / 5 => break,
                ..64 => wanted.div_ceil(if time > MEASURABLE { 10 } else { 4 }),
                _ if time > MEASURABLE => wanted / 2,
                _ => wanted,
            };
            wanted = wanted.saturating_add(step);
        }
        rows.push(last.row);
        let mut reference_growth = Vec::new();
        for run in latest_runs.iter().chain([&last]) {
            reference_growth.extend(self.time_reference(run).await?);
        }
        let slowness = Slowness {
            reference_growth,
            exponent: exponent::fit(&rows, self.overhead),
            growth: rows.split_off(rows.len().saturating_sub(MAX_ROWS)),
            pattern: match family {
                Family::Drawn(_, pattern, _) => Some(pattern),
                Family::Generated(_) => None,
            },
            reference_exponent,
            suggests_endless_loop: false,
        };
        Ok((slowness, Some(last).filter(|run| run.row.timed_out)))
    }

    /// The reference's time on the input of `run`.
    async fn time_reference(&self, run: &Run) -> Result<Option<Growth>, Fault> {
        let problem = self.exercise.problem();
        let compiled = exercise::reference(self.exercise).await?;
        let cpu = match (compiled, &problem.reference) {
            (Some(reference), _) if problem.kind.has_answers() => {
                let runner = &self.exercise.tools.runner;
                let input = &run.case.input;
                let running =
                    runner.execute_in(reference, input, &problem.limits, &problem.surroundings);
                running.await?.cpu
            }
            // It runs in this process, so the time of starting one is added for a fair comparison.
            (_, Some(Reference::Builtin(builtin))) => {
                let started = Instant::now();
                drop(builtin.solve(&run.input));
                started.elapsed() + self.overhead
            }
            _ => return Ok(None),
        };
        Ok(Some(Growth {
            size: run.row.size,
            cpu,
            timed_out: false,
        }))
    }

    /// Compares the reference's time on the largest input with its time on a quarter of that size.
    async fn reference_exponent(
        &mut self,
        family: Family<'_>,
        largest: &Run,
    ) -> Result<Option<f64>, Fault> {
        let problem = self.exercise.problem();
        let reference = exercise::reference(self.exercise)
            .await?
            .filter(|_| problem.kind.has_answers());
        let smaller = self
            .draw(family, Some(largest.row.size as usize / 4))
            .await?;
        let (Some(reference), Some((smaller, smaller_size))) = (reference, smaller) else {
            return Ok(None);
        };
        let smaller = problem.codec().store_input(&smaller).into();
        let mut rows = Vec::new();
        for (input, size) in [
            (&smaller, smaller_size),
            (&largest.case.input, largest.row.size),
        ] {
            let execution = self
                .exercise
                .tools
                .runner
                .execute_in(reference, input, &problem.limits, &problem.surroundings)
                .await?;
            rows.push(Growth {
                size,
                cpu: execution.cpu,
                timed_out: false,
            });
        }
        // It reads its whole input, so where that is long, it cannot be better than linear.
        let is_long =
            largest.case.input.len() >= largest.row.size && largest.row.size >= LONG_INPUT;
        let fitted = exponent::fit(&rows, self.overhead);
        Ok(if is_long {
            Some(fitted.unwrap_or(1.0).max(1.0))
        } else {
            fitted
        })
    }
}
