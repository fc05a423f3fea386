//! Takes nodes out of a graph.

use std::collections::VecDeque;
use std::ops::Range;

use super::promise::{Edge, neighbours};

/// The number of a node that stays, after the nodes in `removed` are gone.
pub fn renumbered(node: usize, removed: &Range<usize>) -> Option<usize> {
    if node < removed.start {
        Some(node)
    } else {
        (node >= removed.end).then(|| node - removed.len())
    }
}

/// The new number of each node, if each removed one is merged into the nearest that stays. Merging
/// keeps a graph connected, and a tree a tree. A node that is joined to none that stays has `None`.
pub fn merged_into(nodes: usize, edges: &[Edge], removed: &Range<usize>) -> Vec<Option<usize>> {
    let neighbours = neighbours(nodes, edges);
    let mut numbers: Vec<Option<usize>> =
        (0..nodes).map(|node| renumbered(node, removed)).collect();
    let mut pending: VecDeque<usize> = (0..removed.start).chain(removed.end..nodes).collect();
    while let Some(node) = pending.pop_front() {
        for &next in &neighbours[node] {
            if numbers[next].is_none() {
                numbers[next] = numbers[node];
                pending.push_back(next);
            }
        }
    }
    numbers
}
