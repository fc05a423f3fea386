//! What a problem can promise about a graph, and whether a graph keeps it.

use std::collections::{HashMap, HashSet};

use rjudge_base::{Mistake, suggest};

use crate::value::constraints::one_or_many::one_or_many;

pub type Edge = (usize, usize);

#[derive(Clone, Copy, Debug, Default)]
pub struct Promises {
    pub tree: bool,
    pub connected: bool,
    pub simple: bool,
    /// There is no cycle when each edge leads from its first end to its second.
    pub acyclic: bool,
    pub bipartite: bool,
    /// The first end of each edge is the lower one, or each parent comes before its children.
    pub ordered: bool,
}

impl Promises {
    pub const NAMES: [&str; 6] = [
        "tree",
        "connected",
        "simple",
        "acyclic",
        "bipartite",
        "ordered",
    ];

    pub fn parse(written: &toml::Value) -> Result<Self, Mistake> {
        let words = one_or_many(written);
        let mut promises = Self::default();
        for word in words {
            let word = word
                .as_str()
                .ok_or("write words in quotes, such as [\"connected\", \"simple\"]")?;
            let promise = match word {
                "tree" => &mut promises.tree,
                "connected" => &mut promises.connected,
                "simple" => &mut promises.simple,
                "acyclic" => &mut promises.acyclic,
                "bipartite" => &mut promises.bipartite,
                "ordered" => &mut promises.ordered,
                _ => {
                    return Err(
                        format!("`{word}` is unknown; {}", suggest(word, Self::NAMES)).into(),
                    );
                }
            };
            *promise = true;
        }
        Ok(promises)
    }

    pub fn is_connected(self) -> bool {
        self.tree || self.connected
    }

    /// The fewest and the most edges that such a graph on `nodes` nodes can have.
    pub fn edge_counts(self, nodes: usize) -> (usize, usize) {
        let joining = nodes.saturating_sub(1);
        let most = if self.tree {
            joining
        } else if self.simple && self.bipartite {
            (nodes / 2).saturating_mul(nodes.div_ceil(2))
        } else if self.simple {
            nodes.saturating_mul(joining) / 2
        } else if nodes == 0 || (nodes == 1 && !self.allows_loops()) {
            0
        } else {
            usize::MAX
        };
        (if self.is_connected() { joining } else { 0 }, most)
    }

    pub(super) fn allows_loops(self) -> bool {
        !(self.tree || self.simple || self.acyclic || self.bipartite || self.ordered)
    }

    /// Each promise in words that can follow "the graph".
    pub fn in_words(self) -> Vec<&'static str> {
        let all = [
            (self.tree, "is a tree: it is connected and has no cycle"),
            (
                self.connected,
                "is connected, if edges can be followed either way",
            ),
            (
                self.simple,
                "has no edge from a node to itself, and no two edges between the same nodes",
            ),
            (
                self.acyclic,
                "has no cycle, if each edge leads from its first node to its second",
            ),
            (
                self.bipartite,
                "is bipartite: its nodes fall into two sides, and every edge joins the two",
            ),
            (self.ordered, "has the lower node first in each edge"),
        ];
        all.into_iter()
            .filter(|(is_made, _)| *is_made)
            .map(|(_, words)| words)
            .collect()
    }

    /// Says what the graph must do and does not, in words that can follow "must".
    pub fn broken_by(self, nodes: usize, edges: &[Edge]) -> Option<&'static str> {
        if self.tree && edges.len() + 1 != nodes {
            return Some("be a tree, with one edge fewer than it has nodes");
        }
        if self.ordered && edges.iter().any(|(from, to)| from >= to) {
            return Some("have the lower node first in each edge");
        }
        if self.simple && !is_simple(edges) {
            return Some(
                "have no edge from a node to itself, and no two edges between the same nodes",
            );
        }
        if self.is_connected() && nodes > edges.len() + 1 {
            return Some("be connected");
        }
        let (nodes, edges) = without_idle_nodes(nodes, edges);
        if self.is_connected() || self.bipartite {
            let (components, is_bipartite) = two_colour(nodes, &edges);
            if self.is_connected() && components > 1 {
                return Some("be connected");
            }
            if self.bipartite && !is_bipartite {
                return Some("be bipartite");
            }
        }
        (self.acyclic && has_directed_cycle(nodes, &edges)).then_some("have no directed cycle")
    }
}

fn is_simple(edges: &[Edge]) -> bool {
    let mut seen = HashSet::with_capacity(edges.len());
    edges
        .iter()
        .all(|&(a, b)| a != b && seen.insert((a.min(b), a.max(b))))
}

/// Numbers the nodes anew if most have no edge, because there may be too many to allocate for.
fn without_idle_nodes(nodes: usize, edges: &[Edge]) -> (usize, Vec<Edge>) {
    if nodes <= 2 * edges.len() + 1 {
        return (nodes, edges.to_vec());
    }
    let mut numbers = HashMap::new();
    let mut number = |node: usize| {
        let next = numbers.len();
        *numbers.entry(node).or_insert(next)
    };
    let edges = edges.iter().map(|&(a, b)| (number(a), number(b))).collect();
    (numbers.len(), edges)
}

pub(super) fn neighbours(nodes: usize, edges: &[Edge]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); nodes];
    for &(a, b) in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    neighbours
}

/// Returns the number of components, and whether two colours suffice.
fn two_colour(nodes: usize, edges: &[Edge]) -> (usize, bool) {
    let neighbours = neighbours(nodes, edges);
    let mut colours = vec![None; nodes];
    let mut components = 0;
    for start in 0..nodes {
        if colours[start].is_some() {
            continue;
        }
        components += 1;
        colours[start] = Some(false);
        let mut pending = vec![(start, false)];
        while let Some((node, colour)) = pending.pop() {
            for &next in &neighbours[node] {
                if colours[next].is_none() {
                    colours[next] = Some(!colour);
                    pending.push((next, !colour));
                }
            }
        }
    }
    (
        components,
        edges.iter().all(|&(a, b)| colours[a] != colours[b]),
    )
}

fn has_directed_cycle(nodes: usize, edges: &[Edge]) -> bool {
    let mut successors = vec![Vec::new(); nodes];
    let mut incoming = vec![0_usize; nodes];
    for &(from, to) in edges {
        successors[from].push(to);
        incoming[to] += 1;
    }
    let mut free: Vec<usize> = (0..nodes).filter(|node| incoming[*node] == 0).collect();
    while let Some(node) = free.pop() {
        for &next in &successors[node] {
            incoming[next] -= 1;
            if incoming[next] == 0 {
                free.push(next);
            }
        }
    }
    incoming.iter().any(|count| *count > 0)
}
