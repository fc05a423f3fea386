//! A k-d tree that finds a point inside a box, and then leaves it out of later searches.

use std::ops::Range;

use super::Tolerance;

/// A node with no more points than this is searched one point at a time.
const LEAF_POINTS: usize = 32;

/// The closed range that one coordinate may lie in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Points with equally many coordinates, numbered from 0.
pub struct Points {
    pub count: usize,
    pub dimensions: usize,
    pub coordinates: Vec<f64>,
}

impl Points {
    pub fn get(&self, point: u32) -> &[f64] {
        &self.coordinates[point as usize * self.dimensions..][..self.dimensions]
    }
}

/// A subtree. The root has index 1, and the children of index `i` have `2i` and `2i + 1`.
struct Node {
    index: usize,
    /// Where its points are in `PointTree::order`.
    positions: Range<usize>,
}

impl Node {
    fn children(&self) -> Option<[Self; 2]> {
        let Range { start, end } = self.positions;
        let middle = start.midpoint(end);
        let child = |index, positions| Self { index, positions };
        (end - start > LEAF_POINTS).then(|| {
            [
                child(2 * self.index, start..middle),
                child(2 * self.index + 1, middle..end),
            ]
        })
    }
}

pub struct PointTree {
    points: Points,
    order: Vec<u32>,
    node_count: usize,
    /// For each node, the smallest box around its points.
    boxes: Vec<Interval>,
}

/// The points of a tree that searches have removed.
pub struct Removed {
    points: Vec<bool>,
    /// The nodes that are known to have no point left.
    nodes: Vec<bool>,
    /// Whether searches go through the points from the last to the first.
    pub is_backwards: bool,
}

impl PointTree {
    /// `tolerance` tells how wide the boxes of searches will be. It affects only the speed.
    pub fn new(points: Points, tolerance: Tolerance) -> Self {
        let node_count = 2 * points.count.div_ceil(LEAF_POINTS).next_power_of_two();
        let mut tree = Self {
            order: (0..points.count as u32).collect(),
            boxes: vec![Interval::default(); node_count * points.dimensions],
            node_count,
            points,
        };
        tree.build(&tree.root(), tolerance);
        tree
    }

    fn root(&self) -> Node {
        Node {
            index: 1,
            positions: 0..self.points.count,
        }
    }

    fn build(&mut self, node: &Node, tolerance: Tolerance) {
        let dimensions = self.points.dimensions;
        let order = &mut self.order[node.positions.clone()];
        let sides = &mut self.boxes[node.index * dimensions..][..dimensions];
        sides.fill(Interval {
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
        });
        for point in &*order {
            for (side, coordinate) in sides.iter_mut().zip(self.points.get(*point)) {
                side.low = side.low.min(*coordinate);
                side.high = side.high.max(*coordinate);
            }
        }
        let Some(children) = node.children() else {
            return;
        };
        // A split helps only where the points are further apart than a search is wide.
        let spread = |axis: &usize| {
            let Interval { low, high } = sides[*axis];
            let size = low.abs().max(high.abs());
            (high - low) / (tolerance.bound(size) + f64::EPSILON * size + f64::MIN_POSITIVE)
        };
        if let Some(axis) = (0..dimensions).max_by(|a, b| spread(a).total_cmp(&spread(b))) {
            let coordinate = |point: &u32| self.points.get(*point)[axis];
            order.select_nth_unstable_by(children[0].positions.len(), |a, b| {
                coordinate(a).total_cmp(&coordinate(b))
            });
        }
        for child in &children {
            self.build(child, tolerance);
        }
    }

    /// The record of a tree from which the points with `is_removed` have been removed.
    pub fn without(&self, is_removed: impl Fn(u32) -> bool) -> Removed {
        Removed {
            points: self.order.iter().map(|point| is_removed(*point)).collect(),
            nodes: vec![false; self.node_count],
            is_backwards: false,
        }
    }

    /// Removes and returns a point that lies in `area` and that `accepts`.
    pub fn take(
        &self,
        removed: &mut Removed,
        area: &[Interval],
        accepts: &impl Fn(u32) -> bool,
    ) -> Option<u32> {
        self.take_below(&self.root(), removed, area, accepts)
    }

    fn take_below(
        &self,
        node: &Node,
        removed: &mut Removed,
        area: &[Interval],
        accepts: &impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let dimensions = self.points.dimensions;
        let sides = &self.boxes[node.index * dimensions..][..dimensions];
        let are_apart = |(a, b): (&Interval, &Interval)| a.high < b.low || b.high < a.low;
        if removed.nodes[node.index] || sides.iter().zip(area).any(are_apart) {
            return None;
        }
        if let Some(mut children) = node.children() {
            if removed.is_backwards {
                children.reverse();
            }
            let found = children
                .iter()
                .find_map(|child| self.take_below(child, removed, area, accepts));
            removed.nodes[node.index] = children.iter().all(|child| removed.nodes[child.index]);
            return found;
        }
        let is_inside = |point: u32| {
            let mut axes = area.iter().zip(self.points.get(point));
            axes.all(|(side, coordinate)| (side.low..=side.high).contains(coordinate))
        };
        let is_match = |&position: &usize| {
            let point = self.order[position];
            !removed.points[position] && is_inside(point) && accepts(point)
        };
        let position = if removed.is_backwards {
            node.positions.clone().rfind(is_match)
        } else {
            node.positions.clone().find(is_match)
        };
        if let Some(position) = position {
            removed.points[position] = true;
        }
        removed.nodes[node.index] = !removed.points[node.positions.clone()].contains(&false);
        position.map(|position| self.order[position])
    }
}
