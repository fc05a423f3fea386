//! Makes the tests of one `[[generate]]` block.

use std::collections::{HashMap, HashSet};

use futures_util::stream::{self, StreamExt};
use rjudge_problem::value::{Domain, Input, NoValidInput, Pattern, Rng, Style, Value, weight};
use rjudge_problem::{Fault, Problem};

use super::case::{Case, Origin};
use super::generator::run_generator;
use super::oracle::{self, Oracle};
use super::pack::Pack;
use crate::run::Blob;

/// After so many repeats in a row, random drawing has found all that it is going to.
const MAX_REPEATS: usize = 2000;
/// Answers are balanced when there are no more kinds than this.
const FEW_ANSWERS: usize = 6;
/// Balancing looks at this many more inputs for each test. It takes only small ones, because
/// the reference must answer them all.
const SPARE_INPUTS_PER_TEST: usize = 8;
const MAX_SPARE_BYTES: usize = 16 << 10;

/// Distinct inputs from a domain: boundaries first, then a mix.
struct Drawn<'a> {
    problem: &'a Problem,
    domain: &'a Domain,
    rng: Rng,
    position: usize,
    taken: HashSet<blake3::Hash>,
    /// The rest of a domain that is small enough to list, heaviest first.
    listed: Option<Vec<Input>>,
    /// Whether random drawing may still find a new input.
    draws: bool,
    /// The patterns that an adversarial block goes through, round after round. Others have none.
    patterns: Vec<Pattern>,
}

impl Drawn<'_> {
    fn keep(&mut self, input: &[Value]) -> Option<Vec<u8>> {
        Some(self.problem.codec().store_input(input))
            .filter(|stored| self.taken.insert(blake3::hash(stored)))
    }

    /// Returns `None` when the domain has no more inputs.
    fn next(&mut self) -> Result<Option<Vec<u8>>, NoValidInput> {
        // The largest inputs take long to draw, and two rounds without a new one show that there are few.
        let repeats = if !self.draws {
            0
        } else if self.patterns.is_empty() {
            MAX_REPEATS
        } else {
            2 * self.patterns.len()
        };
        for _ in 0..repeats {
            let style = match self.patterns.len() {
                0 => Style::for_test(self.position, &mut self.rng),
                count => {
                    Style::adversarial(self.patterns[self.position % count], self.position / count)
                }
            };
            self.position += 1;
            let input = match self.domain.draw(style, &mut self.rng) {
                Err(_) if self.listed.is_some() => break,
                drawn => drawn?,
            };
            if let Some(stored) = self.keep(&input) {
                return Ok(Some(stored));
            }
        }
        self.draws = false;
        while let Some(input) = self.listed.as_mut().and_then(Vec::pop) {
            if let Some(stored) = self.keep(&input) {
                return Ok(Some(stored));
            }
        }
        Ok(None)
    }
}

/// `taken` holds the hashes of inputs that the group already has. `on_made` is called for each input.
pub async fn generate(
    oracle: &impl Oracle,
    pack: &Pack,
    block: usize,
    taken: HashSet<blake3::Hash>,
    on_made: &(dyn Fn() + Sync),
) -> Result<Vec<Case>, Fault> {
    let problem = oracle.problem();
    let written = &problem.generated[block];
    if let Some(generator) = &written.generator {
        let inputs = run_generator(oracle, pack, written, generator, taken, on_made).await?;
        return answered(oracle, Some(pack), block, inputs).await;
    }
    let Some(domain) = &written.domain else {
        return Ok(Vec::new());
    };
    let mut listed = domain.whole(4 * written.count + 4000);
    if let Some(inputs) = &mut listed {
        inputs.sort_by_cached_key(|input| std::cmp::Reverse(weight(input)));
    }
    let draws = listed
        .as_ref()
        .is_none_or(|inputs| inputs.len() > written.count);
    let mut drawn = Drawn {
        problem,
        domain,
        rng: Rng::new("rjudge tests", written.seed),
        position: 0,
        taken,
        listed,
        draws,
        patterns: if written.is_adversarial {
            domain.patterns()
        } else {
            Vec::new()
        },
    };
    let no_valid_input = |NoValidInput(why): NoValidInput| {
        problem.error_at(
            &written.place,
            &format!(
                "cannot generate tests: {why}; loosen the constraints, or write a `generator`"
            ),
        )
    };
    let mut inputs = Vec::new();
    while inputs.len() < written.count
        && let Some(stored) = drawn.next().map_err(no_valid_input)?
    {
        inputs.push(pack.add_generated(problem, written, &stored)?);
        on_made();
        tokio::task::yield_now().await;
    }
    let mut cases = answered(oracle, Some(pack), block, inputs).await?;
    // Balancing would swap the largest inputs for small ones.
    if !written.is_adversarial && !problem.has_constant_answer && problem.kind.has_answers() {
        balance(oracle, pack, block, &mut cases, &mut drawn).await?;
    }
    Ok(cases)
}

async fn answered(
    oracle: &impl Oracle,
    pack: Option<&Pack>,
    block: usize,
    inputs: Vec<Blob>,
) -> Result<Vec<Case>, Fault> {
    let written = &oracle.problem().generated[block];
    let inputs = &inputs;
    let answer = |position: usize| async move {
        let origin = Origin::Generated { block, position };
        let input = inputs[position].clone();
        let case = Case {
            origin,
            is_public: false,
            group: Some(written.group),
            input,
            expected: Blob::default(),
        };
        let answer = oracle::expected(oracle, &case, &written.place).await?;
        let expected = pack.map_or_else(
            || answer.bytes().map(Blob::from),
            |pack| pack.add(answer.reader()),
        )?;
        Ok::<Case, Fault>(Case { expected, ..case })
    };
    let mut answering = stream::iter(0..inputs.len())
        .map(answer)
        .buffered(oracle.runner().jobs());
    let mut cases = Vec::new();
    while let Some(case) = answering.next().await {
        cases.push(case?);
    }
    Ok(cases)
}

/// Where there are few answers, this swaps tests that have the commonest one for tests that have
/// rarer ones. The boundary cases stay.
async fn balance(
    oracle: &impl Oracle,
    pack: &Pack,
    block: usize,
    cases: &mut [Case],
    drawn: &mut Drawn<'_>,
) -> Result<(), Fault> {
    let mut by_answer: HashMap<blake3::Hash, Vec<usize>> = HashMap::new();
    for (position, case) in cases.iter().enumerate() {
        by_answer
            .entry(case.expected.hash()?)
            .or_default()
            .push(position);
    }
    for _ in 0..SPARE_INPUTS_PER_TEST {
        let counts = || by_answer.values().map(Vec::len);
        let most = counts().max().unwrap_or(0);
        let least = counts().min().unwrap_or(0);
        if cases.len() <= Style::BOUNDARY_COUNT
            || by_answer.len() > FEW_ANSWERS
            || (by_answer.len() > 1 && most - least <= cases.len() / 10 + 1)
        {
            break;
        }
        let spares = (0..cases.len())
            .map_while(|_| drawn.next().ok().flatten())
            .filter(|stored| stored.len() <= MAX_SPARE_BYTES);
        for spare in answered(oracle, None, block, spares.map(Blob::from).collect()).await? {
            let answer = spare.expected.hash()?;
            let already = by_answer.get(&answer).map_or(0, Vec::len);
            let commonest = by_answer
                .values_mut()
                .max_by_key(|positions| (positions.len(), positions.first().copied()));
            let freed = commonest
                .filter(|positions| positions.len() > already + 1)
                .and_then(|it| it.pop_if(|last| *last >= Style::BOUNDARY_COUNT));
            if let Some(position) = freed {
                cases[position].input = pack.add(spare.input.reader())?;
                cases[position].expected = pack.add(spare.expected.reader())?;
                by_answer.entry(answer).or_default().push(position);
            }
        }
    }
    Ok(())
}
