//! Gets inputs from a problem's own generator.

use std::collections::HashSet;

use futures_util::stream::{self, StreamExt};
use rjudge_problem::submission::Source;
use rjudge_problem::value::{Input, Rng, wire};
use rjudge_problem::{Fault, GeneratedBlock};

use super::oracle::Oracle;
use super::pack::Pack;
use crate::build::Executable;
use crate::run::{Blob, HELPER_LIMITS};

const GENERATOR_TRIES: usize = 20;

/// Returns the block's inputs. It leaves out those for which every try repeats one in `taken`.
pub async fn run_generator(
    oracle: &impl Oracle,
    pack: &Pack,
    block: &GeneratedBlock,
    source: &Source,
    mut taken: HashSet<blake3::Hash>,
    on_made: &(dyn Fn() + Sync),
) -> Result<Vec<Blob>, Fault> {
    let problem = oracle.problem();
    let generator = oracle.generator(source).await?;
    let mut rng = Rng::new("rjudge generator", block.seed);
    let mut inputs: Vec<Option<Blob>> = vec![None; block.count];
    for _ in 0..GENERATOR_TRIES {
        let missing: Vec<(usize, usize, u64)> = (0..block.count)
            .filter(|index| inputs[*index].is_none())
            .map(|index| {
                (
                    index,
                    generator_argument(block, index, &mut rng),
                    rng.bits(),
                )
            })
            .collect();
        let generator = &generator;
        let calls = stream::iter(missing).map(|(index, argument, seed)| async move {
            let input = call_generator(oracle, block, generator, argument, seed).await?;
            Ok::<_, Fault>((index, problem.codec().store_input(&input)))
        });
        let mut calls = calls.buffered(oracle.runner().jobs());
        while let Some(called) = calls.next().await {
            let (index, stored) = called?;
            if taken.insert(blake3::hash(&stored)) {
                inputs[index] = Some(pack.add_generated(problem, block, &stored)?);
                on_made();
            }
        }
    }
    Ok(inputs.into_iter().flatten().collect())
}

/// The index of a test, or its size if the generator takes one. The first size is the smallest, a
/// quarter are the largest, and the others have any number of digits.
fn generator_argument(block: &GeneratedBlock, index: usize, rng: &mut Rng) -> usize {
    match &block.sizes {
        None => index,
        Some(sizes) if index == 0 && block.count > 1 => *sizes.start(),
        Some(sizes) if index % 4 == 1 || block.count == 1 => *sizes.end(),
        Some(sizes) => {
            sizes.start() + rng.spread_up_to((sizes.end() - sizes.start()) as u128) as usize
        }
    }
}

/// Runs a generator once. `argument` is the index or the size that it takes.
pub async fn call_generator(
    oracle: &impl Oracle,
    block: &GeneratedBlock,
    generator: &Executable,
    argument: usize,
    seed: u64,
) -> Result<Input, Fault> {
    let problem = oracle.problem();
    let meaning = if block.sizes.is_some() {
        "size"
    } else {
        "index"
    };
    let failed = |what: &str, details: &str| {
        problem
            .error_at(
                &block.place,
                &format!("at {meaning} {argument}, the generator {what}; correct it"),
            )
            .and(details, true)
    };
    let arguments = [seed.to_le_bytes(), (argument as u64).to_le_bytes()]
        .concat()
        .into();
    let execution = oracle
        .runner()
        .execute(generator, &arguments, &HELPER_LIMITS)
        .await?;
    let answer = execution
        .answer()
        .map_err(|failure| failed(&format!("gets {}", failure.verdict()), &failure.to_string()))?;
    let input = wire::decode_input(&problem.codec().params(), &answer.bytes()?);
    let input = input.map_err(|_| {
        failed(
            &format!("makes more than the limit of {} values", wire::MAX_PARTS),
            "",
        )
    })?;
    match block
        .domain
        .as_ref()
        .and_then(|domain| domain.check(&input).err())
    {
        Some(breach) => Err(failed(
            &format!("breaks a constraint: {}", breach.rule),
            &breach.to_string(),
        )
        .into()),
        None => Ok(input),
    }
}
