//! How the items of a sequence stand for a graph.

use super::promise::{Edge, Promises};
use crate::value::constraints::bounds::Bounds;
use crate::value::{IntType, Value};

/// The promise that a sequence describes a graph.
#[derive(Clone, Debug)]
pub struct Graph {
    pub promises: Promises,
    /// The range of the ends of the edges, or of the parents.
    pub nodes: Bounds,
    pub node_type: IntType,
    pub form: GraphForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphForm {
    Edges,
    /// Each item is the parent of one node. `root` is what the first item holds instead, if the
    /// root has an item.
    Parents {
        root: Option<i128>,
    },
}

/// Nodes that are numbered one after another.
#[derive(Clone, Copy, Debug)]
pub struct Nodes {
    pub first: i128,
    pub count: usize,
}

impl Nodes {
    pub fn position(self, node: &Value) -> Option<usize> {
        let position = usize::try_from(node.as_int()?.checked_sub(self.first)?).ok()?;
        (position < self.count).then_some(position)
    }

    pub fn value(self, position: usize) -> Value {
        Value::Int(self.first.saturating_add(position as i128))
    }
}

impl Graph {
    /// The nodes of a sequence of `length` items. Only a list of parents needs the length.
    pub fn nodes(&self, input: &[Value], length: usize) -> Option<Nodes> {
        let within = (self.node_type.min(), self.node_type.max());
        let (low, high) = self.nodes.integers(input, within).ok()?;
        let (first, count) = match self.form {
            GraphForm::Edges => {
                let count = high.saturating_sub(low).saturating_add(1);
                (low, count.clamp(0, usize::MAX as i128) as usize)
            }
            GraphForm::Parents { root: None } => (low, length + 1),
            GraphForm::Parents { root: Some(root) } => (root + 1, length),
        };
        Some(Nodes { first, count })
    }

    /// The edges among `nodes`, from parent to child in a list of parents. It is `None` if an item
    /// names something else than a node.
    pub fn edges(&self, nodes: Nodes, items: &[Value]) -> Option<Vec<Edge>> {
        let parents = match self.form {
            GraphForm::Edges => {
                let ends = |edge: &Value| match edge.items() {
                    [from, to, ..] => nodes.position(from).zip(nodes.position(to)),
                    _ => None,
                };
                return items.iter().map(ends).collect();
            }
            GraphForm::Parents { root: None } => items,
            GraphForm::Parents { root } => {
                items
                    .split_first()
                    .filter(|(first, _)| first.as_int() == root)?
                    .1
            }
        };
        parents
            .iter()
            .zip(1..)
            .map(|(parent, node)| Some((nodes.position(parent)?, node)))
            .collect()
    }
}
