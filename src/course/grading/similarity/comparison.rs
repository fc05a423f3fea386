//! Compares all solutions to one problem with each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use rjudge_problem::submission::Source;
use serde::Serialize;

use super::code::{Code, Line};
use super::dead_code;
use super::features::{Described, Feature, describe};
use super::statements::statements;

/// A solution with fewer tokens of its own than this could be written in few other ways.
const MIN_TOKENS: usize = 36;
/// A pair must share this many features. A token has two, so that is a few lines of code.
const MIN_SHARED: usize = 45;
const MIN_SCORE: Score = Score(550);
/// How much of a score depends on the two solutions being of one size. It is small, so that added
/// code cannot hide a copy.
const WEIGHT_OF_SIZE: f64 = 0.15;

/// A solution, by the order in which it was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkId(pub usize);

/// Who wrote a solution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// A team of this class, by any number that its members share. One student is a team too.
    Team(usize),
    /// A student of an earlier term.
    Earlier,
}

/// How much of the smaller solution's own code is in the other, in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "f64")]
pub struct Score(u16);

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        Self::from(score.0) / 1000.0
    }
}

impl Score {
    pub fn percent(self) -> u16 {
        self.0 / 10
    }
}

/// Writes a number from 0 to 1.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", f64::from(*self))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The one that was added first comes first.
    pub works: [WorkId; 2],
    pub score: Score,
    /// How many features they share. Of pairs with one score, the larger is the less likely chance.
    pub shared: usize,
}

struct Starter {
    features: HashSet<Feature>,
    /// The names of its functions, which are those that the tests call.
    entries: HashSet<String>,
}

impl Starter {
    fn describe(&self, source: &Source) -> Vec<Described> {
        let code = dead_code::without_decoration(&Code::of(source));
        let code = dead_code::without_unused_variables(code);
        let code = dead_code::without_unused_functions(code, &self.entries);
        let code = dead_code::without_unused_variables(code);
        describe(&statements(&code))
    }
}

fn features(tokens: &[Described]) -> impl Iterator<Item = Feature> {
    tokens.iter().flat_map(|token| [token.loose, token.strict])
}

/// Collects the solutions to one problem.
pub struct Comparison {
    starter: Starter,
    authors: Vec<Author>,
    /// Each feature, with each solution that has it.
    holdings: Vec<(Feature, u32)>,
}

pub struct Findings {
    /// The most suspicious pair comes first.
    pub pairs: Vec<Pair>,
    /// Each cluster has three or more solutions that pairs connect. The largest comes first.
    pub clusters: Vec<Vec<WorkId>>,
    starter: Starter,
    common: HashSet<Feature>,
}

/// A feature that more solutions than this have is the class's, and not a student's own.
///
/// The limit is half of a small class. It grows more slowly than a large one, in which even a few
/// percent of the students are too many to have copied from each other.
fn most_holders(solutions: usize) -> usize {
    (solutions / 2).min((4 * solutions).isqrt()).max(4)
}

impl Comparison {
    /// What is in `starter` counts for nothing.
    pub fn new(starter: &Source) -> Self {
        let code = dead_code::without_decoration(&Code::of(starter));
        let starter = Starter {
            features: features(&describe(&statements(&code))).collect(),
            entries: dead_code::function_names(&code),
        };
        Self {
            starter,
            authors: Vec::new(),
            holdings: Vec::new(),
        }
    }

    /// The first solution that is added is `WorkId(0)`.
    pub fn add(&mut self, source: &Source, author: Author) {
        let work = self.authors.len();
        self.authors.push(author);
        let tokens = self.starter.describe(source);
        let is_own = |feature: &Feature| !self.starter.features.contains(feature);
        if tokens.iter().filter(|token| is_own(&token.loose)).count() >= MIN_TOKENS {
            let own: HashSet<Feature> = features(&tokens).filter(is_own).collect();
            self.holdings
                .extend(own.into_iter().map(|feature| (feature, work as u32)));
        }
    }

    /// Only solutions that share a rare feature meet, so the time does not grow with all pairs.
    pub fn finish(mut self) -> Findings {
        let count = self.authors.len();
        self.holdings.sort_unstable();
        let mut common = HashSet::new();
        let mut sizes = vec![0; count];
        // For each solution and each of its rare features, this has the later solutions with it.
        let mut later_holders = vec![Vec::new(); count];
        for holders in self.holdings.chunk_by(|a, b| a.0 == b.0) {
            if holders.len() > most_holders(count) {
                common.insert(holders[0].0);
                continue;
            }
            for (at, (_, work)) in holders.iter().enumerate() {
                sizes[*work as usize] += 1;
                let later = &holders[at + 1..];
                if !later.is_empty() {
                    later_holders[*work as usize].push(later);
                }
            }
        }

        let mut pairs = Vec::new();
        let mut shared = vec![0; count];
        for (work, lists) in later_holders.iter().enumerate() {
            let mut met = Vec::new();
            for (_, other) in lists.iter().copied().flatten() {
                let other = *other as usize;
                if shared[other] == 0 {
                    met.push(other);
                }
                shared[other] += 1;
            }
            for other in met {
                let shared = std::mem::take(&mut shared[other]);
                let pair = Pair {
                    works: [WorkId(work), WorkId(other)],
                    score: score(shared, sizes[work], sizes[other]),
                    shared,
                };
                // Teammates are not compared, and neither are two solutions of earlier terms.
                let are_strangers = self.authors[work] != self.authors[other];
                if are_strangers && shared >= MIN_SHARED && pair.score >= MIN_SCORE {
                    pairs.push(pair);
                }
            }
        }
        pairs.sort_by_key(|pair| (Reverse((pair.score, pair.shared)), pair.works));
        Findings {
            clusters: clusters(&pairs, count),
            pairs,
            starter: self.starter,
            common,
        }
    }
}

fn score(shared: usize, one_size: usize, other_size: usize) -> Score {
    let smaller = one_size.min(other_size) as f64;
    let larger = one_size.max(other_size) as f64;
    let evenness = 1.0 - WEIGHT_OF_SIZE * (1.0 - smaller / larger);
    Score((1000.0 * evenness * shared as f64 / smaller) as u16)
}

fn clusters(pairs: &[Pair], count: usize) -> Vec<Vec<WorkId>> {
    let mut neighbours = vec![Vec::new(); count];
    for [one, other] in pairs.iter().map(|pair| pair.works) {
        neighbours[one.0].push(other);
        neighbours[other.0].push(one);
    }
    let mut is_placed = vec![false; count];
    let mut clusters = Vec::new();
    for start in (0..count).map(WorkId) {
        let mut cluster = Vec::new();
        let mut pending = vec![start];
        while let Some(work) = pending.pop() {
            if !is_placed[work.0] {
                is_placed[work.0] = true;
                cluster.push(work);
                pending.extend(&neighbours[work.0]);
            }
        }
        cluster.sort();
        if cluster.len() > 2 {
            clusters.push(cluster);
        }
    }
    clusters.sort_by_key(|cluster| Reverse(cluster.len()));
    clusters
}

impl Findings {
    /// For each of two solutions, lists the lines on which most tokens match the other solution.
    ///
    /// A line is left out if all that matches on it is the starter's, or common in the class.
    pub fn matching_lines(&self, sources: [&Source; 2]) -> [Vec<Line>; 2] {
        let [one, other] = sources.map(|source| self.starter.describe(source));
        [self.lines_in(&one, &other), self.lines_in(&other, &one)]
    }

    /// Lists the lines of `ours` that match `theirs`.
    fn lines_in(&self, ours: &[Described], theirs: &[Described]) -> Vec<Line> {
        let theirs: HashSet<Feature> = features(theirs).collect();
        let is_evidence = |feature: &Feature| {
            theirs.contains(feature)
                && !self.starter.features.contains(feature)
                && !self.common.contains(feature)
        };
        let mut lines = BTreeMap::<Line, Vec<&Described>>::new();
        for token in ours {
            lines.entry(token.line).or_default().push(token);
        }
        lines.retain(|_, tokens| {
            let matching = tokens.iter().filter(|token| theirs.contains(&token.loose));
            let mostly_matches = 3 * matching.count() >= 2 * tokens.len();
            let has_evidence = tokens
                .iter()
                .any(|token| is_evidence(&token.loose) || is_evidence(&token.strict));
            mostly_matches && has_evidence
        });
        lines.into_keys().collect()
    }
}
