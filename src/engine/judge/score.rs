//! Points, and which tests can no longer change them. Pure.

use std::collections::BTreeMap;

use rjudge_problem::{Group, GroupId, Scoring, Verdict};

use super::judgement::TestResult;
use super::options::Skipping;

/// The credit and the weight of each test of a group.
type Credits = Vec<(f64, f64)>;

const NEVER: usize = usize::MAX;

/// It remembers the earliest test at which each thing went wrong, so that results may arrive in any
/// order.
pub struct Scoreboard<'a> {
    groups: &'a [Group],
    skipping: Skipping,
    skipping_from: usize,
    example_failed: usize,
    failed: Vec<usize>,
    /// When the group's own results left it no points to earn.
    lost: Vec<usize>,
    /// When something that the group requires failed.
    blocked: Vec<usize>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(groups: &'a [Group], skipping: Skipping) -> Self {
        let never = vec![NEVER; groups.len()];
        Self {
            groups,
            skipping,
            skipping_from: NEVER,
            example_failed: NEVER,
            failed: never.clone(),
            lost: never.clone(),
            blocked: never,
        }
    }

    pub fn record(
        &mut self,
        position: usize,
        group: Option<GroupId>,
        verdict: Verdict,
        credit: f64,
    ) {
        let note = |earliest: &mut usize, happened: bool| {
            *earliest = if happened {
                position.min(*earliest)
            } else {
                *earliest
            }
        };
        if verdict == Verdict::Accepted {
            return;
        }
        let broke_limit = matches!(
            verdict,
            Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit
        );
        note(
            &mut self.skipping_from,
            self.skipping == Skipping::AfterFailure
                || (self.skipping == Skipping::AfterLimit && broke_limit),
        );
        note(&mut self.example_failed, group.is_none());
        if let Some(GroupId(group)) = group {
            let scoring = self.groups[group].scoring;
            note(&mut self.failed[group], true);
            note(
                &mut self.lost[group],
                scoring == Scoring::AllOrNothing || (scoring == Scoring::Lowest && credit == 0.0),
            );
        }
        // A group requires only earlier ones, so one pass carries a failure all the way.
        for (at, group) in self.groups.iter().enumerate() {
            let required = group
                .requires
                .iter()
                .map(|earlier| self.failed[earlier.0].min(self.blocked[earlier.0]));
            self.blocked[at] = required
                .chain(group.requires_examples.then_some(self.example_failed))
                .min()
                .unwrap_or(NEVER);
        }
    }

    pub fn can_skip(&self, position: usize, group: Option<GroupId>) -> bool {
        let is_settled =
            group.is_none_or(|GroupId(group)| self.lost[group].min(self.blocked[group]) < position);
        self.skipping_from < position && (is_settled || self.skipping == Skipping::AfterFailure)
    }
}

/// The points earned in each group.
pub fn points(groups: &[Group], tests: &[TestResult]) -> Vec<f64> {
    let mut board = Scoreboard::new(groups, Skipping::Never);
    let mut block_sizes: BTreeMap<usize, f64> = BTreeMap::new();
    for block in tests.iter().filter_map(|test| test.block) {
        *block_sizes.entry(block).or_default() += 1.0;
    }
    // Each credit comes with its weight.
    let mut credits = vec![Vec::new(); groups.len()];
    for (position, test) in tests.iter().enumerate() {
        board.record(position, test.group, test.verdict, test.credit);
        let weight = test.block.map_or(1.0, |block| 1.0 / block_sizes[&block]);
        if let Some(group) = test.group {
            credits[group.0].push((test.credit, weight));
        }
    }
    let earned = |(at, (group, credits)): (usize, (&Group, &Credits))| {
        let share = match group.scoring {
            _ if board.blocked[at] != NEVER || board.lost[at] != NEVER => 0.0,
            Scoring::AllOrNothing | Scoring::Lowest => {
                credits.iter().map(|it| it.0).fold(1.0, f64::min)
            }
            Scoring::PerTest => {
                let earned: f64 = credits.iter().map(|(credit, weight)| credit * weight).sum();
                earned / credits.iter().map(|(_, weight)| weight).sum::<f64>()
            }
        };
        group.points * share.min(1.0)
    };
    groups
        .iter()
        .zip(&credits)
        .enumerate()
        .map(earned)
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn groups() -> Vec<Group> {
        let group = |scoring, requires: &[usize], requires_examples| {
            let requires = requires.iter().copied().map(GroupId).collect();
            Group {
                name: String::new(),
                points: 30.0,
                scoring,
                test_points: None,
                requires,
                requires_examples,
                domain: None,
                limits: crate::run::HELPER_LIMITS,
            }
        };
        vec![
            group(Scoring::AllOrNothing, &[], true),
            group(Scoring::PerTest, &[], false),
            group(Scoring::Lowest, &[1], false),
            group(Scoring::PerTest, &[0], false),
        ]
    }

    /// One example, then two tests for each group.
    fn tests(results: &[(Verdict, f64)]) -> Vec<TestResult> {
        let test = |(at, &(verdict, credit)): (usize, _)| {
            let group = at.checked_sub(1).map(|at| GroupId(at / 2));
            TestResult {
                name: None,
                hint: None,
                is_public: at == 0,
                group,
                verdict,
                credit,
                block: None,
                cpu: Default::default(),
                memory: Default::default(),
                detail: None,
            }
        };
        results.iter().enumerate().map(test).collect()
    }

    const RIGHT: (Verdict, f64) = (Verdict::Accepted, 1.0);
    const HALF: (Verdict, f64) = (Verdict::WrongAnswer, 0.5);
    const SLOW: (Verdict, f64) = (Verdict::TimeLimit, 0.0);

    #[test]
    fn each_way_of_scoring_and_requiring() {
        let with = |at: usize, result| {
            let mut results = [RIGHT; 9];
            results[at] = result;
            points(&groups(), &tests(&results))
        };
        assert_eq!(with(0, RIGHT), [30.0; 4]);
        assert_eq!(with(0, HALF), [0.0, 30.0, 30.0, 0.0]);
        assert_eq!(with(1, HALF), [0.0, 30.0, 30.0, 0.0]);
        assert_eq!(with(3, HALF), [30.0, 22.5, 0.0, 30.0]);
        assert_eq!(with(5, HALF), [30.0, 30.0, 15.0, 30.0]);
        assert_eq!(with(8, SLOW), [30.0, 30.0, 30.0, 15.0]);
    }

    proptest! {
            #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

            #[test]
            fn skipping_never_changes_the_score(results in prop::collection::vec(prop::sample::select(vec![RIGHT, RIGHT, RIGHT, HALF, SLOW]), 9)) {
    let groups = groups();
    let all = tests(&results);
    let mut board = Scoreboard::new(&groups, Skipping::AfterLimit);
    let mut skipped = all.clone();
                for (position, test) in skipped.iter_mut().enumerate() {
                    if board.can_skip(position, test.group) {
                    (test.verdict, test.credit) = (Verdict::Skipped, 0.0);
                } else {
                    board.record(position, test.group, test.verdict, test.credit);
                }
                }
                prop_assert_eq!(points(&groups, &skipped), points(&groups, &all));
            }
        }
}
