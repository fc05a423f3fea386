//! Tries new cases in rounds, until one fails in the way that a test did.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rjudge_problem::value::{Rng, weight};
use rjudge_problem::variation::{Mutator, Template};
use rjudge_problem::{Fault, Verdict};

use super::comparing::{Case, Difference, Pair};
use super::corpus::Corpus;
use super::proving;
use crate::build::OwnCrate;
use crate::exercise::{Exercise, Variation};
use crate::search::findings::{Findings, SearchOptions};

const FIRST_ROUND: usize = 150;
const LARGEST_ROUND: usize = 1000;
/// Drawn numbers have this many bits at first, and this many more in each round.
const BITS_PER_ROUND: u32 = 4;
/// For this many rounds, only the templates that are most like the failed test are used.
const FOCUSED_ROUNDS: usize = 3;
/// One case in this many is not made from an earlier one.
const FRESH_ONE_IN: usize = 6;
const RECHECKS_PER_ROUND: usize = 3;
/// Each proof takes two builds.
const MAX_PROOFS: usize = 4;

/// The test whose failure the search should explain.
#[derive(Clone, Copy)]
pub struct Failed<'a> {
    pub path: &'a str,
    pub verdict: Verdict,
}

/// Why varying the tests of a crate problem gives no counterexamples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NoReference,
    NoPlainTests,
    NothingCompiles,
}

pub async fn obstacle(exercise: Exercise<'_>) -> Result<Option<Obstacle>, Fault> {
    let Some(variation) = Variation::of(exercise).await? else {
        return Ok(Some(Obstacle::NoReference));
    };
    let mut obstacle = Obstacle::NoPlainTests;
    for host in
        (0..variation.hosts.len()).filter(|it| !variation.plan.first_choices(*it).is_empty())
    {
        if !variation.templates(exercise, host).await?.all.is_empty() {
            return Ok(None);
        }
        obstacle = Obstacle::NothingCompiles;
    }
    Ok(Some(obstacle))
}

/// Returns `None` if there is nothing to vary.
pub async fn search(
    exercise: Exercise<'_>,
    solution: &OwnCrate,
    failed: Option<Failed<'_>>,
    options: SearchOptions,
) -> Result<Option<Findings>, Fault> {
    let Some(variation) = Variation::of(exercise).await? else {
        return Ok(None);
    };
    let api = failed
        .map(|it| variation.plan.api_of(it.path))
        .unwrap_or_default();
    let mut hosts = Vec::from_iter(
        (0..variation.hosts.len()).filter(|it| !variation.plan.first_choices(*it).is_empty()),
    );
    hosts.sort_by_cached_key(|it| Reverse(variation.plan.api_in(*it).intersection(&api).count()));
    let mut findings = None::<Findings>;
    for (position, host) in hosts.iter().copied().enumerate() {
        let templates = variation.templates(exercise, host).await?;
        let fitted = variation.fitted(exercise, host, templates, solution);
        let templates = fitted.as_ref().unwrap_or(templates);
        let build = |own| templates.probe(exercise, &variation.hosts[host], own);
        let (Some(reference), Some(probe)) =
            tokio::try_join!(build(&variation.reference), build(solution))?
        else {
            continue;
        };
        let pair = Pair {
            exercise,
            templates: &templates.all,
            reference: &reference,
            solution: &probe,
        };
        let findings = findings.get_or_insert_default();
        findings.is_secret = !exercise.problem().allows_counterexamples;
        let left = options.budget.saturating_sub(findings.took);
        let mut search = Search::new(pair, failed.map(|it| it.verdict), &api, options);
        search.left = if position + 1 == hosts.len() {
            left
        } else {
            left * 2 / 3
        };
        for _ in 0..MAX_PROOFS {
            let Some(first) = search.next(findings).await? else {
                break;
            };
            let smallest = pair.shrink(&first, Instant::now() + options.budget).await?;
            let prove = |it| {
                proving::witness(
                    pair,
                    &variation.hosts[host],
                    &variation.reference,
                    solution,
                    it,
                )
            };
            findings.witness = prove(&smallest).await?;
            // An empty list may leave the compiler without a type.
            if findings.witness.is_none() && smallest.case != first.case {
                findings.witness = prove(&first).await?;
            }
            if findings.witness.is_some() {
                break;
            }
            search.refuted.insert(first.case.0);
        }
        if findings.witness.is_some() {
            break;
        }
    }
    Ok(findings)
}

struct Search<'a> {
    pair: Pair<'a>,
    wanted: Option<Verdict>,
    /// The positions of the templates to use, with those first that are most like the failed test.
    usable: Vec<usize>,
    /// How many of those are most like it.
    focus: usize,
    /// The templates that have given a difference which was no counterexample.
    refuted: BTreeSet<usize>,
    corpora: Vec<Corpus>,
    mutator: Mutator,
    /// The most bits of a number, which falls when a case is slow.
    most_bits: u32,
    round: usize,
    round_size: usize,
    left: Duration,
    /// The first difference that does not have the wanted verdict.
    other: Option<Difference>,
}

impl<'a> Search<'a> {
    fn new(
        pair: Pair<'a>,
        wanted: Option<Verdict>,
        api: &BTreeSet<String>,
        options: SearchOptions,
    ) -> Self {
        let likeness = |it: &usize| pair.templates[*it].api.intersection(api).count();
        let compiles =
            |it: &usize| pair.reference.has_template[*it] && pair.solution.has_template[*it];
        let mut usable = Vec::from_iter((0..pair.templates.len()).filter(compiles));
        usable.sort_by_key(|it| Reverse(likeness(it)));
        Self {
            focus: usable
                .iter()
                .take_while(|it| likeness(it) == likeness(&usable[0]))
                .count(),
            refuted: BTreeSet::new(),
            corpora: pair.templates.iter().map(|_| Corpus::default()).collect(),
            mutator: Mutator::new(
                Rng::new("rjudge varied tests", options.seed),
                BITS_PER_ROUND,
            ),
            most_bits: u128::BITS,
            round: 0,
            round_size: FIRST_ROUND,
            left: options.budget,
            other: None,
            pair,
            wanted,
            usable,
        }
    }

    fn cases(&mut self) -> Vec<Case> {
        let Self {
            mutator,
            corpora,
            pair,
            ..
        } = self;
        let mut usable = self.usable.clone();
        if self.round < FOCUSED_ROUNDS || self.round % 2 == 1 {
            usable.truncate(self.focus);
        }
        if usable.iter().any(|it| !self.refuted.contains(it)) {
            usable.retain(|it| !self.refuted.contains(it));
        }
        let mut cases = Vec::new();
        for _ in (0..self.round_size).filter(|_| !usable.is_empty()) {
            let position = mutator.rng.pick(&usable);
            let template: &Template = &pair.templates[position];
            let rng = &mut mutator.rng;
            let parent = match corpora[position].pick(rng) {
                _ if rng.one_in(FRESH_ONE_IN) => None,
                Some(case) if !rng.one_in(4) => Some(case),
                _ => template.seeds.get(rng.index(template.seeds.len().max(1))),
            };
            cases.extend(template.vary(parent, mutator).map(|it| (position, it)));
        }
        // The small ones come first, so that a slow case costs few others.
        cases.sort_by_cached_key(|it| (weight(std::slice::from_ref(&it.1)), it.clone()));
        cases.dedup();
        cases
    }

    /// The next difference with the wanted verdict. When the time is up, it is any other.
    async fn next(&mut self, findings: &mut Findings) -> Result<Option<Difference>, Fault> {
        while !self.left.is_zero() && !self.usable.is_empty() {
            let started = Instant::now();
            let found = self.run_round(&mut findings.tried).await?;
            findings.took += started.elapsed();
            self.left = self.left.saturating_sub(started.elapsed());
            if found.is_some() {
                return Ok(found);
            }
            tokio::task::yield_now().await;
        }
        Ok(self.other.take())
    }

    async fn run_round(&mut self, tried: &mut usize) -> Result<Option<Difference>, Fault> {
        self.mutator.bits = (self.mutator.bits + BITS_PER_ROUND).min(self.most_bits);
        let cases = self.cases();
        self.round += 1;
        if cases.is_empty() {
            return Ok(None);
        }
        let pair = self.pair;
        let (right, found) = pair.run(&cases).await?;
        *tried += right.finished.len().min(found.finished.len());
        if right.ending.is_some() {
            self.most_bits = (self.mutator.bits * 3 / 4).max(2 * BITS_PER_ROUND);
        } else {
            self.round_size = (2 * self.round_size).min(LARGEST_ROUND);
        }
        for ((position, case), observed) in cases.iter().zip(&right.finished) {
            let expected = pair.templates[*position].expected(case, &observed.records);
            if expected.len() == pair.templates[*position].statement_count(case) {
                self.corpora[*position].learn(case, expected, &mut self.mutator.rng);
            }
        }
        let wanted = self.wanted;
        // Another right solution may be slower, so time counts only where a test ran out of it.
        let is_wanted = |it: &Difference| {
            wanted.map_or(it.verdict != Verdict::TimeLimit, |verdict| {
                it.verdict == verdict
            })
        };
        let (suspects, others): (Vec<_>, Vec<_>) = pair
            .differences(&cases, &right, &found)
            .partition(is_wanted);
        for suspect in suspects.iter().take(RECHECKS_PER_ROUND) {
            if let Some(difference) = pair.recheck(&suspect.case).await?.filter(is_wanted) {
                return Ok(Some(difference));
            }
        }
        let mut others = others.iter().filter(|it| it.verdict != Verdict::TimeLimit);
        if let (None, Some(other)) = (&self.other, others.next()) {
            self.other = pair.recheck(&other.case).await?;
        }
        Ok(None)
    }
}
