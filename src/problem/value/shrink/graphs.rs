//! Shrinks a graph by removing nodes and numbering the others anew.

use std::collections::HashSet;
use std::ops::Range;

use super::ranges::{removable_ranges, without};
use crate::value::constraints::bounds::Bounds;
use crate::value::constraints::shape::{Container, Sequence, Shape};
use crate::value::graph::{Graph, GraphForm, Nodes, merged_into, renumbered};
use crate::value::{Domain, Input, Value};

/// A graph with more nodes than this is left to the other ways of shrinking, because each candidate
/// allocates for every node.
const MAX_NODES: usize = 4_000_000;

/// Yields inputs in which a graph has fewer nodes. They may break a constraint.
pub fn fewer_nodes<'a>(
    domain: &'a Domain,
    input: &'a [Value],
) -> impl Iterator<Item = Input> + Send + 'a {
    let graphs = domain
        .shapes
        .iter()
        .enumerate()
        .filter_map(move |(at, shape)| {
            let Shape::Sequence(sequence) = shape else {
                return None;
            };
            let graph = sequence.graph.as_ref()?;
            let nodes = graph.nodes(input, input[at].items().len())?;
            (nodes.count <= MAX_NODES).then_some(Shrinker {
                domain,
                input,
                at,
                sequence,
                graph,
                nodes,
            })
        });
    graphs.flat_map(|shrinker| {
        removable_ranges(shrinker.nodes.count).flat_map(move |removed| {
            [false, true]
                .into_iter()
                .filter_map(move |merges| shrinker.remove(&removed, merges))
        })
    })
}

#[derive(Clone, Copy)]
struct Shrinker<'a> {
    domain: &'a Domain,
    input: &'a [Value],
    /// The position of the graph among the parameters.
    at: usize,
    sequence: &'a Sequence,
    graph: &'a Graph,
    nodes: Nodes,
}

impl Shrinker<'_> {
    /// The edges of a removed node go with it, unless it `merges` into a neighbour.
    fn remove(self, removed: &Range<usize>, merges: bool) -> Option<Input> {
        let items = self.input[self.at].items();
        let edges = self.graph.edges(self.nodes, items)?;
        let numbers = if merges {
            merged_into(self.nodes.count, &edges, removed)
        } else {
            (0..self.nodes.count)
                .map(|node| renumbered(node, removed))
                .collect()
        };
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        for (position, &(from, to)) in edges.iter().enumerate() {
            let Some((a, b)) = numbers[from].zip(numbers[to]) else {
                continue;
            };
            let is_repeated = self.graph.promises.simple && !seen.insert((a.min(b), a.max(b)));
            if (a != b || from == to) && !is_repeated {
                kept.push((position, a, b));
            }
        }
        let mut changed = self.input.to_vec();
        for (at, shape) in self
            .domain
            .shapes
            .iter()
            .enumerate()
            .filter(|(at, _)| *at != self.at)
        {
            self.follow(shape, &mut changed[at], removed, &numbers);
        }
        changed[self.at] = Value::Seq(self.items(&kept, self.nodes.count - removed.len())?);
        let holder = self
            .sequence
            .len
            .as_ref()
            .and_then(|len| len.only_parameter());
        for &at in &self.graph.nodes.0.uses {
            if let Some(count) = self.input[at].as_int() {
                changed[at] = Value::Int(count.checked_sub(removed.len() as i128)?);
            }
        }
        if let Some(at) = holder.filter(|at| self.input[*at].as_int().is_some()) {
            changed[at] = Value::count(changed[self.at].items().len());
        }
        Some(changed)
    }

    /// Writes the edges that are kept, each given as its old position and its new ends.
    fn items(self, kept: &[(usize, usize, usize)], node_count: usize) -> Option<Vec<Value>> {
        let GraphForm::Parents { root } = self.graph.form else {
            let edge = |&(position, from, to): &(usize, usize, usize)| {
                let mut edge = self.input[self.at].items()[position].clone();
                edge.items_mut()[..2]
                    .clone_from_slice(&[self.nodes.value(from), self.nodes.value(to)]);
                edge
            };
            return Some(kept.iter().map(edge).collect());
        };
        let mut parents = vec![None; node_count];
        for &(_, parent, node) in kept {
            parents[node] = Some(self.nodes.value(parent));
        }
        let root = root.map(|root| Some(Value::Int(root)));
        root.into_iter()
            .chain(parents.into_iter().skip(1))
            .collect()
    }

    /// Changes another parameter along with the graph. An integer with the nodes' range is a node,
    /// and a vector whose length is the number of nodes has an item for each.
    fn follow(
        self,
        shape: &Shape,
        value: &mut Value,
        removed: &Range<usize>,
        numbers: &[Option<usize>],
    ) {
        let counts_nodes =
            |uses: &[usize]| uses.iter().any(|at| self.graph.nodes.0.uses.contains(at));
        match shape {
            Shape::Int(_, Some(bounds))
                if counts_nodes(&bounds.0.uses) && self.is_node_range(bounds) =>
            {
                if let Some(node) = self.nodes.position(value) {
                    *value = self.nodes.value(numbers[node].unwrap_or(0));
                }
            }
            Shape::Option(inner) => self.follow(inner, value, removed, numbers),
            Shape::Sequence(sequence) => {
                let is_per_node = sequence.container != Container::Tree
                    && value.length() == Some(self.nodes.count)
                    && sequence
                        .len
                        .as_ref()
                        .is_some_and(|len| counts_nodes(&len.0.uses));
                if is_per_node {
                    *value = without(value, removed);
                }
                for item in value.items_mut() {
                    self.follow(&sequence.each, item, removed, numbers);
                }
            }
            _ => {
                for (field, item) in shape.fields_of(value).iter().zip(value.items_mut()) {
                    self.follow(field, item, removed, numbers);
                }
            }
        }
    }

    fn is_node_range(self, bounds: &Bounds) -> bool {
        let last = self.nodes.first + self.nodes.count as i128 - 1;
        bounds.integers(self.input, (i128::MIN, i128::MAX)) == Ok((self.nodes.first, last))
    }
}
