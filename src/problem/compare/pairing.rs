//! Pairs each expected item with an actual item of its own, for answers in any order.
//!
//! Being within a tolerance is not transitive, so sorting both sides does not always find a
//! pairing that exists. Items are therefore grouped by the parts that must be equal. In each
//! group, sorting gives the first pairs, and a bipartite matching completes them.

use std::cmp::Ordering;

use super::Tolerance;
use super::point_tree::{Interval, PointTree, Points, Removed};

/// How items of one kind are compared. Only `accepts` decides; the rest narrows the search.
pub trait Rule {
    type Item: Copy;

    fn tolerance(&self) -> Tolerance;

    fn accepts(&self, expected: Self::Item, actual: Self::Item) -> bool;

    /// Orders items by the parts that have no tolerance. An accepted pair must be `Equal`.
    fn exact_order(&self, a: Self::Item, b: Self::Item) -> Ordering;

    /// Appends the item's numbers that have a tolerance. They are finite, and items that are
    /// equal in `exact_order` have equally many.
    fn push_numbers(&self, item: Self::Item, numbers: &mut Vec<f64>);

    /// For each number of an item that `expected` accepts, an interval that holds it.
    fn intervals(&self, expected: Self::Item) -> Vec<Interval>;
}

/// An item that shows why no pairing exists.
pub enum Unpaired<T> {
    Missing(T),
    Extra(T),
}

impl<T> Unpaired<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Unpaired<U> {
        match self {
            Self::Missing(item) => Unpaired::Missing(convert(item)),
            Self::Extra(item) => Unpaired::Extra(convert(item)),
        }
    }

    pub fn describe(self, show: impl Fn(T) -> String) -> String {
        match self {
            Self::Missing(item) => format!("{} is missing", show(item)),
            Self::Extra(item) => format!("{} is one too many", show(item)),
        }
    }
}

/// An interval that holds every number that `tolerance` admits for `expected`.
pub fn interval_around(expected: f64, tolerance: Tolerance) -> Interval {
    // It is a little too wide, so that rounding cannot leave out an admitted number.
    let radius = tolerance.bound(expected) * (1.0 + 1e-6);
    Interval {
        low: (expected - radius).next_down(),
        high: (expected + radius).next_up(),
    }
}

/// Returns `None` exactly when the items can be paired one to one so that `rule` accepts every
/// pair. It reorders both lists, each of which must have fewer than `u32::MAX` items.
pub fn unpaired<R: Rule>(
    rule: &R,
    mut expected: &mut [R::Item],
    mut actual: &mut [R::Item],
) -> Option<Unpaired<R::Item>> {
    expected.sort_unstable_by(|a, b| rule.exact_order(*a, *b));
    actual.sort_unstable_by(|a, b| rule.exact_order(*a, *b));
    loop {
        let first = match (expected.first(), actual.first()) {
            (None, None) => return None,
            (Some(&wanted), None) => return Some(Unpaired::Missing(wanted)),
            (None, Some(&found)) => return Some(Unpaired::Extra(found)),
            (Some(&wanted), Some(&found)) => match rule.exact_order(wanted, found) {
                Ordering::Less => return Some(Unpaired::Missing(wanted)),
                Ordering::Greater => return Some(Unpaired::Extra(found)),
                Ordering::Equal => wanted,
            },
        };
        let group_length = |items: &[R::Item]| {
            let is_in_group = |item: &&R::Item| rule.exact_order(first, **item).is_eq();
            1 + items[1..].iter().take_while(is_in_group).count()
        };
        let (wanted, rest) = expected.split_at_mut(group_length(expected));
        expected = rest;
        let (found, rest) = actual.split_at_mut(group_length(actual));
        actual = rest;
        if let Some(item) = unpaired_in_group(rule, wanted, found) {
            return Some(item);
        }
    }
}

fn unpaired_in_group<R: Rule>(
    rule: &R,
    expected: &mut [R::Item],
    actual: &mut [R::Item],
) -> Option<Unpaired<R::Item>> {
    sort_by_numbers(rule, expected);
    sort_by_numbers(rule, actual);
    let mut pairs = expected.iter().zip(&*actual);
    if expected.len() == actual.len() && pairs.all(|(a, b)| rule.accepts(*a, *b)) {
        return None;
    }
    Matching {
        rule,
        expected,
        actual,
        tree: PointTree::new(points_of(rule, actual), rule.tolerance()),
        partners: vec![NO_PARTNER; actual.len()],
    }
    .complete()
}

fn points_of<R: Rule>(rule: &R, items: &[R::Item]) -> Points {
    let mut coordinates = Vec::new();
    rule.push_numbers(items[0], &mut coordinates);
    let dimensions = coordinates.len();
    if dimensions > 0 {
        coordinates.reserve_exact(dimensions * (items.len() - 1));
        for item in &items[1..] {
            rule.push_numbers(*item, &mut coordinates);
        }
    }
    Points {
        count: items.len(),
        dimensions,
        coordinates,
    }
}

fn sort_by_numbers<R: Rule>(rule: &R, items: &mut [R::Item]) {
    if items.len() < 2 {
        return;
    }
    let points = points_of(rule, items);
    if points.dimensions == 0 {
        return;
    }
    let mut order: Vec<u32> = (0..items.len() as u32).collect();
    order.sort_unstable_by(|a, b| {
        let ordering = points.get(*a).partial_cmp(points.get(*b));
        ordering.unwrap_or(Ordering::Equal)
    });
    drop(points);
    let sorted: Vec<R::Item> = order.into_iter().map(|at| items[at as usize]).collect();
    items.copy_from_slice(&sorted);
}

/// An `Option<u32>` would take twice the memory.
const NO_PARTNER: u32 = u32::MAX;

/// A bipartite matching by the method of Pothen and Fan. The edges are not stored, because there
/// may be quadratically many; the tree finds them when they are needed.
struct Matching<'a, R: Rule> {
    rule: &'a R,
    expected: &'a [R::Item],
    actual: &'a [R::Item],
    /// The numbers of the actual items.
    tree: PointTree,
    /// For each actual item, the position of the expected item that it is paired with.
    partners: Vec<u32>,
}

impl<R: Rule> Matching<'_, R> {
    fn complete(mut self) -> Option<Unpaired<R::Item>> {
        let mut waiting = Vec::new();
        for (at, wanted) in (0..).zip(self.expected) {
            let found = self.actual.get(at as usize);
            if found.is_some_and(|found| self.rule.accepts(*wanted, *found)) {
                self.partners[at as usize] = at;
            } else {
                waiting.push(at);
            }
        }
        let mut paired = self
            .tree
            .without(|at| self.partners[at as usize] != NO_PARTNER);
        let mut is_backwards = false;
        while let Some(&first) = waiting.first() {
            // The searches of one round share their visits, so a round takes near-linear time.
            // Only the first search sees every item, so only its failure proves anything.
            let mut visited = self.tree.without(|_| false);
            // Changing direction in each round makes far fewer rounds necessary.
            visited.is_backwards = is_backwards;
            is_backwards = !is_backwards;
            if !self.augment(first, &mut paired, &mut visited) {
                return Some(Unpaired::Missing(self.expected[first as usize]));
            }
            waiting.retain(|&at| at != first && !self.augment(at, &mut paired, &mut visited));
        }
        let extra = self.partners.iter().position(|it| *it == NO_PARTNER)?;
        Some(Unpaired::Extra(self.actual[extra]))
    }

    /// Gives the expected item `start` a partner, moving others to new partners where needed.
    /// Returns false, with no pair changed, if that is impossible without the `visited` items.
    fn augment(&mut self, start: u32, paired: &mut Removed, visited: &mut Removed) -> bool {
        // Each actual item on the path is wanted by the partner of the one before it.
        let mut path: Vec<u32> = Vec::new();
        loop {
            let seeker = path.last().map_or(start, |at| self.partners[*at as usize]);
            let wanted = self.expected[seeker as usize];
            let area = self.rule.intervals(wanted);
            let accepts = |at: u32| self.rule.accepts(wanted, self.actual[at as usize]);
            if let Some(free) = self.tree.take(paired, &area, &accepts) {
                let mut displaced = start;
                for at in path.into_iter().chain([free]) {
                    displaced = std::mem::replace(&mut self.partners[at as usize], displaced);
                }
                return true;
            }
            // No free item is accepted, so whichever item this finds has a partner.
            if let Some(taken) = self.tree.take(visited, &area, &accepts) {
                path.push(taken);
            } else if path.pop().is_none() {
                return false;
            }
        }
    }
}
