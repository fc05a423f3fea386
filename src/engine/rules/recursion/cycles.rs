//! The strongly connected components of a graph, by Kosaraju's method. Pure.

/// A number for each node. Two nodes have the same one if each can be reached from the other.
pub fn components(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); count];
    let mut predecessors = vec![Vec::new(); count];
    for &(from, to) in edges {
        successors[from].push(to);
        predecessors[to].push(from);
    }
    let mut finished = Vec::with_capacity(count);
    let mut is_seen = vec![false; count];
    for root in 0..count {
        let mut path = Vec::from_iter((!is_seen[root]).then_some(root));
        while let Some(&node) = path.last() {
            is_seen[node] = true;
            match successors[node].pop() {
                Some(next) => path.extend((!is_seen[next]).then_some(next)),
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut component = vec![None; count];
    for &root in finished.iter().rev() {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if component[node].is_none() {
                component[node] = Some(root);
                pending.append(&mut predecessors[node]);
            }
        }
    }
    component.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::components;

    const COUNT: usize = 8;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn nodes_share_a_number_just_if_each_reaches_the_other(edges in prop::collection::vec((0..COUNT, 0..COUNT), 0..16)) {
            let mut reached: Vec<u8> = (0..COUNT).map(|node| 1 << node).collect();
            for (from, to) in edges.repeat(COUNT) {
                reached[from] |= reached[to];
            }
            let component = components(COUNT, &edges);
            for (a, b) in (0..COUNT * COUNT).map(|pair| (pair / COUNT, pair % COUNT)) {
                prop_assert_eq!(component[a] == component[b], reached[a] == reached[b]);
            }
        }
    }
}
