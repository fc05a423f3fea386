//! Seeded tests of comparing in any order, against a search of every pairing.

use std::cell::Cell;
use std::cmp::Ordering;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner};

use super::pairing::{Rule, interval_around, unpaired};
use super::point_tree::Interval;
use super::{Comparison, Mode, Order, Tolerance};
use crate::value::{Type, Value};

/// With a tolerance of 0.1, each of the first numbers is close to its neighbours only.
const TOKENS: [&str; 12] = [
    "0.8", "0.9", "1.0", "1.1", "1.2", "1", "1.00", "1e0", "a", "A", "B", "inf",
];
const TOLERANCE: Tolerance = Tolerance::both(0.1);

/// Tries every pairing.
fn can_pair<T: Clone>(expected: &[T], actual: &[T], accepts: &impl Fn(&T, &T) -> bool) -> bool {
    let Some((first, rest)) = expected.split_first() else {
        return actual.is_empty();
    };
    (0..actual.len()).any(|at| {
        let others = [&actual[..at], &actual[at + 1..]].concat();
        accepts(first, &actual[at]) && can_pair(rest, &others, accepts)
    })
}

type Rows = Vec<Vec<&'static str>>;

/// An expected answer, and a shuffled copy in which some tokens are moved to a neighbour.
fn answers() -> impl Strategy<Value = (Rows, Rows)> {
    let token = (0..TOKENS.len(), select(&[0, 0, 0, 0, 1, -1][..]));
    let rows = prop::collection::vec(prop::collection::vec(token, 1..4), 0..4);
    (rows, any::<bool>(), 0..20_usize).prop_flat_map(|(rows, reverses_rows, dropped)| {
        let expected: Rows = rows
            .iter()
            .map(|row| row.iter().map(|(at, _)| TOKENS[*at]).collect())
            .collect();
        let moved = |&(at, step): &(usize, isize)| {
            TOKENS[at.saturating_add_signed(step).min(TOKENS.len() - 1)]
        };
        let mut actual: Rows = rows
            .iter()
            .map(|row| row.iter().map(moved).collect())
            .collect();
        if reverses_rows {
            actual.iter_mut().for_each(|row| row.reverse());
        }
        if dropped < actual.len() {
            actual.remove(dropped);
        }
        (Just(expected), Just(actual).prop_shuffle())
    })
}

/// Checks `judge` against `by_brute_force`, and that both verdicts are common.
fn agree(
    judge: impl Fn(Comparison, &Rows, &Rows) -> bool,
    by_brute_force: impl Fn(Comparison, &Rows, &Rows) -> bool,
) {
    const CASES: u32 = 3000;
    let comparisons = (
        select(&[Mode::Tokens, Mode::Lines][..]),
        select(&[Order::Any, Order::AnyNested][..]),
        prop::option::weighted(0.8, any::<bool>()),
        any::<bool>(),
    )
        .prop_map(|(mode, order, integers, ignore_case)| Comparison {
            mode,
            order,
            tolerance: integers.map(|integers| Tolerance {
                integers,
                ..TOLERANCE
            }),
            ignore_case,
        });
    let accepted = Cell::new(0);
    let mut runner = TestRunner::new(Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let inputs = (comparisons, answers(), any::<bool>());
    let outcome = runner.run(&inputs, |(comparison, (mut a, mut b), swaps)| {
        if swaps {
            std::mem::swap(&mut a, &mut b);
        }
        let is_right = by_brute_force(comparison, &a, &b);
        prop_assert_eq!(judge(comparison, &a, &b), is_right);
        accepted.set(accepted.get() + u32::from(is_right));
        Ok(())
    });
    outcome.unwrap();
    assert!((CASES / 5..CASES * 4 / 5).contains(&accepted.get()));
}

fn in_given_order(comparison: Comparison) -> Comparison {
    Comparison {
        order: Order::Given,
        ..comparison
    }
}

fn rows_can_pair<T: Clone>(
    order: Order,
    expected: &[Vec<T>],
    actual: &[Vec<T>],
    accepts: &impl Fn(&T, &T) -> bool,
) -> bool {
    can_pair(expected, actual, &|a, b| {
        if order == Order::AnyNested {
            can_pair(a, b, accepts)
        } else {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| accepts(a, b))
        }
    })
}

#[test]
fn text_is_accepted_exactly_when_a_pairing_exists() {
    let same = |comparison: Comparison, expected: &str, actual: &str| {
        let mismatch = comparison.texts(expected.as_bytes(), actual.as_bytes());
        mismatch.unwrap().is_none()
    };
    let text = |rows: &Rows| String::from_iter(rows.iter().map(|row| row.join(" ") + "\n"));
    agree(
        |comparison, expected, actual| same(comparison, &text(expected), &text(actual)),
        |comparison, expected, actual| {
            let accepts = |a: &&str, b: &&str| same(in_given_order(comparison), a, b);
            if comparison.mode == Mode::Tokens {
                can_pair(&expected.concat(), &actual.concat(), &accepts)
            } else {
                rows_can_pair(comparison.order, expected, actual, &accepts)
            }
        },
    );
}

#[test]
fn values_are_accepted_exactly_when_a_pairing_exists() {
    let item_type = Type::Tuple(vec![Type::String, Type::Float]);
    let ty = Type::Vec(Box::new(Type::Vec(Box::new(item_type.clone()))));
    let item = |token: &&str| {
        Value::Seq(match token.parse() {
            Ok(number) => vec![Value::Str("a".into()), Value::float(number)],
            Err(_) => vec![Value::Str((*token).into()), Value::float(1.0)],
        })
    };
    let items = |rows: &Rows| -> Vec<Vec<Value>> {
        let row = |row: &Vec<&str>| row.iter().map(item).collect();
        rows.iter().map(row).collect()
    };
    let value = |rows: &Rows| Value::Seq(items(rows).into_iter().map(Value::Seq).collect());
    agree(
        |comparison, expected, actual| {
            let difference = comparison.values(&ty, &value(expected), &value(actual));
            difference.is_none()
        },
        |comparison, expected, actual| {
            let accepts = |a: &Value, b: &Value| {
                let difference = in_given_order(comparison).values(&item_type, a, b);
                difference.is_none()
            };
            rows_can_pair(comparison.order, &items(expected), &items(actual), &accepts)
        },
    );
}

type Point = [f64; 2];

/// Pairs points in the plane, and counts how often it is asked about one.
#[derive(Default)]
struct Plane {
    questions: Cell<usize>,
}

impl Rule for Plane {
    type Item = Point;

    fn tolerance(&self) -> Tolerance {
        Tolerance {
            absolute: 1.0,
            ..Tolerance::default()
        }
    }

    fn accepts(&self, expected: Point, actual: Point) -> bool {
        self.questions.set(self.questions.get() + 1);
        (0..2).all(|axis| self.tolerance().admits(expected[axis], actual[axis]))
    }

    fn exact_order(&self, _: Point, _: Point) -> Ordering {
        Ordering::Equal
    }

    fn push_numbers(&self, item: Point, numbers: &mut Vec<f64>) {
        numbers.extend(item);
    }

    fn intervals(&self, expected: Point) -> Vec<Interval> {
        self.questions.set(self.questions.get() + 1);
        Vec::from(expected.map(|number| interval_around(number, self.tolerance())))
    }
}

/// A number from 0 up to 1.
fn fraction(rng: &mut TestRng) -> f64 {
    f64::from(rng.next_u32()) / f64::from(u32::MAX)
}

/// Kuhn's algorithm, with a scan of all points for each step.
fn can_pair_points(expected: &[Point], actual: &[Point]) -> bool {
    fn place(
        at: usize,
        sides: [&[Point]; 2],
        partners: &mut [Option<usize>],
        seen: &mut [bool],
    ) -> bool {
        (0..partners.len()).any(|other| {
            let is_placed = Plane::default().accepts(sides[0][at], sides[1][other])
                && !std::mem::replace(&mut seen[other], true)
                && partners[other].is_none_or(|partner| place(partner, sides, partners, seen));
            if is_placed {
                partners[other] = Some(at);
            }
            is_placed
        })
    }
    let mut partners = vec![None; actual.len()];
    (0..expected.len()).all(|at| {
        let mut seen = vec![false; actual.len()];
        place(at, [expected, actual], &mut partners, &mut seen)
    })
}

#[test]
fn crowded_points_are_paired_as_a_plain_matching_pairs_them() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut accepted = 0;
    for round in 0..100 {
        let mut expected: Vec<Point> = (0..60 + round)
            .map(|_| [0; 2].map(|_| 7.0 * fraction(&mut rng)))
            .collect();
        // Some points move further than the tolerance, so they need another partner.
        let moved = |point: &Point| point.map(|it| it + 2.3 * (fraction(&mut rng) - 0.5));
        let mut actual: Vec<Point> = expected.iter().map(moved).collect();
        let is_right = can_pair_points(&expected, &actual);
        let item = unpaired(&Plane::default(), &mut expected, &mut actual);
        assert_eq!(item.is_none(), is_right, "round {round}");
        accepted += usize::from(is_right);
    }
    assert!((10..90).contains(&accepted), "{accepted}");
}

#[test]
fn ties_and_repeats_take_few_comparisons_for_each_item() {
    const COUNT: u32 = 10_000;
    let shapes: [fn(u32) -> Point; 4] = [
        |at| [0.3, f64::from(3 * at)],
        |at| [0.3, f64::from(3 * (at % 2))],
        |at| [f64::from(3 * (at % 100)), f64::from(3 * (at / 100))],
        |at| [0.3, f64::from(at) / 50.0],
    ];
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for (number, shape) in shapes.into_iter().enumerate() {
        for is_right in [true, false] {
            let mut expected: Vec<Point> = (0..COUNT).map(shape).collect();
            let noisy = |point: &Point| point.map(|it| it + fraction(&mut rng) / 1000.0);
            let mut actual: Vec<Point> = expected.iter().map(noisy).collect();
            if !is_right {
                actual[5000] = [-9.0, -9.0];
            }
            let plane = Plane::default();
            let item = unpaired(&plane, &mut expected, &mut actual);
            assert_eq!(item.is_none(), is_right, "shape {number}");
            let per_item = plane.questions.get() / COUNT as usize;
            assert!(per_item < 100, "shape {number} takes {per_item}");
        }
    }
}
