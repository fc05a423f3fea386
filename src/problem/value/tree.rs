//! Converts binary trees to and from their level order. Nothing here recurses, because a tree may
//! be one long chain.

use std::collections::VecDeque;

use super::Value;

#[derive(Clone)]
pub struct Node {
    pub value: Value,
    pub children: [Option<usize>; 2],
}

#[derive(Clone)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub root: Option<usize>,
}

impl Tree {
    /// Returns `None` if a value comes after the last place that has a parent.
    pub fn from_level_order(items: &[Value]) -> Option<Self> {
        let mut nodes: Vec<Node> = Vec::new();
        for (position, item) in items
            .iter()
            .enumerate()
            .filter(|(_, item)| **item != Value::Null)
        {
            if let Some(slot) = position.checked_sub(1) {
                let child = nodes.len();
                nodes.get_mut(slot / 2)?.children[slot % 2] = Some(child);
            }
            nodes.push(Node {
                value: item.clone(),
                children: [None; 2],
            });
        }
        Some(Self {
            root: (!nodes.is_empty()).then_some(0),
            nodes,
        })
    }

    /// Builds a tree whose in-order walk is `values`. `pick_root(n)` chooses which of `n` values
    /// becomes the root of their subtree.
    pub fn over(values: Vec<Value>, mut pick_root: impl FnMut(usize) -> usize) -> Self {
        let mut pending = vec![(0..values.len(), None::<(usize, usize)>)];
        let nodes = values
            .into_iter()
            .map(|value| Node {
                value,
                children: [None; 2],
            })
            .collect();
        let mut tree = Self { nodes, root: None };
        while let Some((span, parent)) = pending.pop() {
            if span.is_empty() {
                continue;
            }
            let root = span.start + pick_root(span.len());
            match parent {
                Some((parent, side)) => tree.nodes[parent].children[side] = Some(root),
                None => tree.root = Some(root),
            }
            pending.push((span.start..root, Some((root, 0))));
            pending.push((root + 1..span.end, Some((root, 1))));
        }
        tree
    }

    pub fn level_order(&self) -> Value {
        let mut items = Vec::new();
        let mut queue = VecDeque::from([self.root]);
        while let Some(slot) = queue.pop_front() {
            items.push(slot.map_or(Value::Null, |at| self.nodes[at].value.clone()));
            queue.extend(slot.iter().flat_map(|at| self.nodes[*at].children));
        }
        while items.last() == Some(&Value::Null) {
            items.pop();
        }
        Value::Seq(items)
    }

    pub fn in_order(&self) -> Vec<Value> {
        let mut values = Vec::new();
        let mut above = Vec::new();
        let mut next = self.root;
        loop {
            while let Some(at) = next {
                above.push(at);
                next = self.nodes[at].children[0];
            }
            let Some(at) = above.pop() else { return values };
            values.push(self.nodes[at].value.clone());
            next = self.nodes[at].children[1];
        }
    }
}
