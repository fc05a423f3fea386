//! Builds a graph that keeps its promises, in time linear in its size. The order of the draws is
//! part of the problem format.

use std::collections::HashSet;

use super::promise::{Edge, Promises};
use crate::value::Rng;
use crate::value::generate::pattern::Pattern;

#[derive(Clone, Copy)]
pub struct Plan {
    pub promises: Promises,
    pub nodes: usize,
    pub pattern: Pattern,
    pub round: usize,
}

impl Plan {
    /// The number of edges that the pattern itself has, if it has one.
    pub fn natural_edge_count(self) -> Option<usize> {
        let joining = self.nodes.saturating_sub(1);
        match self.pattern {
            Pattern::Path | Pattern::Star | Pattern::Caterpillar | Pattern::Balanced => {
                Some(joining)
            }
            Pattern::Grid if self.nodes > 0 => {
                let width = self.nodes.isqrt();
                Some((self.nodes - width).saturating_add(self.nodes - self.nodes.div_ceil(width)))
            }
            _ => None,
        }
    }

    /// The first two rounds keep a pattern's own order of nodes and edges, forwards and backwards,
    /// because that order is the worst one for many solutions.
    fn is_shuffled(self) -> bool {
        self.natural_edge_count().is_none() || self.round >= 2
    }
}

/// A tree in which the edge at position `i` leads to node `i + 1` from an earlier node.
fn tree(pattern: Pattern, nodes: usize, rng: &mut Rng) -> Vec<Edge> {
    let width = nodes.isqrt();
    // A parent that is chosen among the latest few nodes gives a deep tree.
    let reach = rng.pick(&[3, width.max(1), usize::MAX, usize::MAX]);
    let parent = |node: usize| match pattern {
        Pattern::Path => node - 1,
        Pattern::Star => 0,
        Pattern::Caterpillar => (node - 1) / 2 * 2,
        Pattern::Balanced => (node - 1) / 2,
        Pattern::Grid if node < width => node - 1,
        Pattern::Grid => node - width,
        _ => node - 1 - rng.index(node.min(reach)),
    };
    (1..nodes).map(parent).zip(1..).collect()
}

/// Returns the parent of each node after the root, which is node 0. The last node is a leaf.
pub fn parents(plan: Plan, rng: &mut Rng) -> Vec<usize> {
    let mut labels: Vec<usize> = (0..plan.nodes).collect();
    if !plan.promises.ordered && plan.is_shuffled() && plan.nodes > 2 {
        rng.shuffle(&mut labels[1..plan.nodes - 1]);
    }
    let mut parents = vec![0; plan.nodes.saturating_sub(1)];
    for (parent, node) in tree(plan.pattern, plan.nodes, rng) {
        parents[labels[node] - 1] = labels[parent];
    }
    parents
}

/// Returns `count` edges. The promises must allow that many.
pub fn edges(plan: Plan, count: usize, rng: &mut Rng) -> Vec<Edge> {
    let promises = plan.promises;
    // The edges can touch no more nodes than this.
    let nodes = plan.nodes.min(2 * count + 2);
    let has_skeleton = promises.is_connected() || plan.natural_edge_count().is_some();
    let mut skeleton = tree(plan.pattern, nodes, rng);
    let mut sides = Sides::of(&skeleton, nodes);
    if promises.bipartite && promises.simple && sides.pairs() < count {
        // A path has sides of equal size, which leave room for the most edges.
        skeleton = tree(Pattern::Path, nodes, rng);
        sides = Sides::of(&skeleton, nodes);
    }
    let mut edges = if has_skeleton { skeleton } else { Vec::new() };
    if plan.pattern == Pattern::Grid {
        let width = nodes.isqrt();
        let across = (width..nodes).filter(|node| node % width != 0);
        let known: HashSet<Edge> = edges.iter().copied().collect();
        let fits =
            |edge: &Edge| !known.contains(edge) && sides.is_left[edge.0] != sides.is_left[edge.1];
        edges.extend(across.map(|node| (node - 1, node)).filter(fits));
    }
    edges.truncate(count);
    fill(&mut edges, count, promises, &sides, rng);
    arrange(plan, nodes, edges, rng)
}

/// The nodes at an even depth of a tree, and those at an odd depth.
struct Sides {
    is_left: Vec<bool>,
    left: Vec<usize>,
    right: Vec<usize>,
}

impl Sides {
    fn of(tree: &[Edge], nodes: usize) -> Self {
        let mut is_left = vec![true; nodes];
        for &(parent, node) in tree {
            is_left[node] = !is_left[parent];
        }
        let (left, right) = (0..nodes).partition(|node| is_left[*node]);
        Self {
            is_left,
            left,
            right,
        }
    }

    fn pairs(&self) -> usize {
        self.left.len() * self.right.len()
    }
}

/// Adds random edges until there are `count`. Each has its lower end first.
fn fill(edges: &mut Vec<Edge>, count: usize, promises: Promises, sides: &Sides, rng: &mut Rng) {
    let all: Vec<usize> = (0..sides.is_left.len()).collect();
    let (firsts, seconds, pairs) = if promises.bipartite {
        (&sides.left, &sides.right, sides.pairs())
    } else {
        (&all, &all, all.len() * all.len().saturating_sub(1) / 2)
    };
    let mut seen: HashSet<Edge> = edges.iter().copied().filter(|_| promises.simple).collect();
    let mut offer = |a: usize, b: usize| {
        let edge = (a.min(b), a.max(b));
        let is_allowed =
            (a != b || promises.allows_loops()) && (!promises.simple || seen.insert(edge));
        is_allowed.then_some(edge)
    };
    // Drawing until an unused pair comes up would take too long when most pairs are needed.
    if promises.simple && 2 * count > pairs {
        let every_pair = firsts
            .iter()
            .flat_map(|a| seconds.iter().map(move |b| (*a, *b)));
        let mut unused: Vec<Edge> = every_pair.filter_map(|(a, b)| offer(a, b)).collect();
        rng.shuffle(&mut unused);
        unused.truncate(count - edges.len());
        edges.append(&mut unused);
    }
    while edges.len() < count {
        edges.extend(offer(rng.pick(firsts), rng.pick(seconds)));
    }
}

/// Gives the nodes their numbers, and the edges their order and direction.
fn arrange(plan: Plan, used: usize, mut edges: Vec<Edge>, rng: &mut Rng) -> Vec<Edge> {
    let promises = plan.promises;
    let keeps_direction = promises.acyclic || promises.ordered;
    if !plan.is_shuffled() {
        if plan.round == 1 {
            edges.reverse();
        }
        return edges;
    }
    // Each used node takes a number from a stretch of its own, so the numbers differ.
    let stretch = plan.nodes / used.max(1);
    let slack = rng.index(plan.nodes - stretch * used + 1);
    let mut labels: Vec<usize> = (0..used)
        .map(|at| slack + at * stretch + rng.index(stretch))
        .collect();
    // Where the first node stays first and edges lead away from it, it can reach the others.
    let is_rooted = rng.one_in(3);
    rng.shuffle(&mut labels[usize::from(is_rooted).min(used)..]);
    rng.shuffle(&mut edges);
    let is_directed = keeps_direction || (is_rooted && rng.one_in(2));
    for edge in &mut edges {
        let from = labels[edge.0];
        let to = labels[edge.1];
        let is_turned = (promises.ordered && from > to) || (!is_directed && rng.one_in(2));
        *edge = if is_turned { (to, from) } else { (from, to) };
    }
    edges
}
