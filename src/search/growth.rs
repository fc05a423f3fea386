//! Measures how the time grows with the size of the input, after a time-out.

use std::time::Instant;

use super::findings::{Growth, SearchOptions, Witness};
use super::witness::{self, probe};
use crate::exercise::{Exercise, Runnable};
use crate::problem::{Fault, Verdict};
use crate::value::{Domain, Input, Rng, Style, Value, weight};

const MAX_ROWS: usize = 8;
const DRAWS_PER_SIZE: usize = 50;
/// A time-out on an input with no more parts than this is likely an endless loop, so it is shown
/// as a counterexample.
const SMALL_INPUT_PARTS: usize = 12;

fn size_of(input: &Input) -> u64 {
    let longest = input
        .iter()
        .filter_map(Value::length)
        .max()
        .map(|length| length as u64);
    longest
        .or_else(|| {
            input
                .iter()
                .filter_map(Value::as_int)
                .max()
                .and_then(|number| u64::try_from(number).ok())
        })
        .unwrap_or(0)
}

pub async fn growth(
    exercise: Exercise<'_>,
    runnable: &Runnable,
    domain: &Domain,
    options: SearchOptions,
) -> Result<(Vec<Growth>, Option<Witness>), Fault> {
    let mut rng = Rng::new("rjudge growth", options.seed);
    let deadline = Instant::now() + options.budget;
    let mut rows = Vec::<Growth>::new();
    let mut witness = None;
    // Small sizes go up in short steps, so that an exponential solution still fills several rows.
    let sizes = std::iter::successors(Some(1_usize), |size| {
        size.checked_add(if *size < 64 { size.div_ceil(4) } else { *size })
    });
    let mut at_ceiling = 0;
    let limits = exercise.problem().limits;
    for wanted in sizes.take_while(|_| Instant::now() < deadline) {
        // The next size is tried too, as a condition may allow only even or odd ones.
        let drawn = (0..DRAWS_PER_SIZE)
            .find_map(|draw| domain.try_draw(Style::sized(wanted + draw % 2), &mut rng));
        let Some(input) =
            drawn.filter(|input| rows.last().is_none_or(|last| size_of(input) > last.size))
        else {
            at_ceiling += usize::from(
                rows.last()
                    .is_some_and(|last| wanted as u64 > 2 * last.size),
            );
            if at_ceiling > 2 { break } else { continue }
        };
        let Ok((case, trial)) = probe(exercise, runnable, &input, &limits).await? else {
            continue;
        };
        let timed_out = trial.verdict == Verdict::TimeLimit;
        rows.push(Growth {
            size: size_of(&input),
            cpu: trial.cpu,
            timed_out,
        });
        if timed_out {
            if weight(&input).0 <= SMALL_INPUT_PARTS {
                witness = Some(witness::witness(exercise, runnable, input, &case, trial).await?);
            }
            break;
        }
    }
    rows.drain(..rows.len().saturating_sub(MAX_ROWS));
    Ok((rows, witness))
}
