//! Seeded property tests of graphs. The promises are checked here by other, slower methods.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::value::graph::Promises;
use crate::value::{Rng, *};

const PROMISES: [&str; 6] = Promises::NAMES;

fn domain(signature: &str, constraints: &str) -> Domain {
    let signature = Signature::parse(signature).unwrap();
    Domain::parse(&signature.inputs, constraints.parse().unwrap()).unwrap()
}

fn number(value: &Value) -> usize {
    value.as_int().unwrap() as usize
}

/// Whether each node reaches each other in one step or more, by Warshall's method.
fn closure(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<bool>> {
    let mut reaches = vec![vec![false; nodes]; nodes];
    edges.for_each(|(from, to)| reaches[from][to] = true);
    for through in 0..nodes {
        for from in 0..nodes {
            for to in 0..nodes {
                reaches[from][to] |= reaches[from][through] && reaches[through][to];
            }
        }
    }
    reaches
}

fn keeps(promise: &str, nodes: usize, edges: &[(usize, usize)]) -> bool {
    let both_ways = || edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    match promise {
        "tree" => edges.len() + 1 == nodes && keeps("connected", nodes, edges),
        "connected" => closure(nodes, both_ways())[0][1..].iter().all(|it| *it),
        "simple" => both_ways().all(|edge| both_ways().filter(|other| *other == edge).count() == 1),
        "acyclic" => closure(nodes, edges.iter().copied())
            .iter()
            .enumerate()
            .all(|(at, row)| !row[at]),
        "bipartite" => (0..1_u32 << nodes).any(|side| {
            edges
                .iter()
                .all(|(a, b)| (side >> a) % 2 != (side >> b) % 2)
        }),
        _ => edges.iter().all(|(a, b)| a < b),
    }
}

fn any_style(domain: &Domain, rng: &mut Rng) -> Style {
    if rng.one_in(2) {
        Style::adversarial(rng.pick(&domain.patterns()), rng.index(4))
    } else {
        Style::for_test(rng.index(30), rng)
    }
}

/// Returns the input and each step of shrinking it, while its first value is at least `least`.
fn shrinking(domain: &Domain, input: Input, least: usize) -> Vec<Input> {
    let step =
        |input: &Input| simpler_inputs(domain, input, || true).find(|it| number(&it[0]) >= least);
    std::iter::successors(Some(input), step).collect()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edges_keep_every_set_of_promises_while_they_shrink(promises in prop::sample::subsequence(&PROMISES, 0..=3), seed: u64) {
        let domain = domain(
            "fn f(n: usize, m: usize, edges: Vec<Vec<i32>>, colours: Vec<u8>, start: usize) -> i32",
            &format!(
                "n = '1..=9'\nm = '0..=30'\nstart = '1..=n'\ncolours.len = 'n'\n\
                 edges = {{ graph = {promises:?}, len = 'm', each = ['1..=n', '1..=n', '0..=5'] }}"
            ),
        );
        let mut rng = Rng::new("test", Seed(seed));
        // One attempt must be enough, because a graph is constructed.
        let input = domain.try_draw(any_style(&domain, &mut rng), &mut rng).unwrap();
        let least = number(&input[0]).min(3);
        let steps = shrinking(&domain, input, least);
        for input in &steps {
            let ends = |edge: &Value| (number(&edge.items()[0]) - 1, number(&edge.items()[1]) - 1);
            let edges: Vec<_> = input[2].items().iter().map(ends).collect();
            prop_assert_eq!(edges.len(), number(&input[1]));
            prop_assert!(promises.iter().all(|promise| keeps(promise, number(&input[0]), &edges)), "{:?}", input);
        }
        // Merging two nodes can close a cycle, and so these promises may stop the shrinking early.
        let is_rigid = promises.contains(&"ordered") && promises.len() > 1;
        prop_assert!(is_rigid || number(&steps[steps.len() - 1][0]) == least);
    }

    #[test]
    fn the_check_agrees_with_the_slow_one(promise in prop::sample::select(&PROMISES), edges in prop::collection::vec((0..5_usize, 0..5_usize), 0..7)) {
        let domain = domain("fn f(edges: Vec<(u8, u8)>) -> i32", &format!("edges = {{ graph = '{promise}', each = ['0..5', '0..5'] }}"));
        let pairs = edges.iter().map(|&(a, b)| Value::Seq(vec![Value::count(a), Value::count(b)]));
        prop_assert_eq!(domain.check(&[Value::Seq(pairs.collect())]).is_ok(), keeps(promise, 5, &edges));
    }

    #[test]
    fn parents_form_a_tree_while_they_shrink(form in 0..4_usize, seed: u64) {
        let (keys, first, skipped) = [
            ("graph = 'tree', len = 'n', each = '-1..n'", 0, 1),
            ("graph = 'tree', len = 'n', each = '0..=n', root = 0", 1, 1),
            ("graph = 'tree', len = 'n - 1', each = '1..=n'", 1, 0),
            ("graph = ['tree', 'ordered'], len = 'n - 1', each = '0..n'", 0, 0),
        ][form];
        let domain = domain("fn f(n: usize, parent: Vec<i32>) -> i32", &format!("n = '1..=12'\nparent = {{ {keys} }}"));
        let mut rng = Rng::new("test", Seed(seed));
        let input = domain.try_draw(any_style(&domain, &mut rng), &mut rng).unwrap();
        let least = number(&input[0]).min(3);
        let steps = shrinking(&domain, input, least);
        for input in &steps {
            let edges: Vec<_> = input[1].items()[skipped..].iter().map(|it| number(it) - first).zip(1..).collect();
            prop_assert!(keeps("tree", number(&input[0]), &edges) && (form < 3 || keeps("ordered", 0, &edges)));
        }
        prop_assert_eq!(number(&steps[steps.len() - 1][0]), least);
    }
}

#[test]
fn patterns_have_their_shapes_at_full_size() {
    let domain = domain(
        "fn f(n: usize, edges: Vec<[usize; 2]>) -> i32",
        "n = '2..=100'\nedges = { graph = ['connected', 'simple'], len = 'n - 1..=300', each = ['0..n', '0..n'] }",
    );
    for (pattern, nodes, edges, highest_degree) in [
        (Pattern::Path, 100, 99, 2),
        (Pattern::Star, 100, 99, 99),
        (Pattern::Caterpillar, 100, 99, 3),
        (Pattern::Grid, 100, 180, 4),
        (Pattern::Dense, 26, 300, 25),
    ] {
        let input = domain
            .try_draw(
                Style::adversarial(pattern, 2),
                &mut Rng::new("test", Seed(0)),
            )
            .unwrap();
        let mut degrees = [0; 100];
        input[1]
            .items()
            .iter()
            .flat_map(Value::items)
            .for_each(|end| degrees[number(end)] += 1);
        let found = (
            number(&input[0]),
            input[1].items().len(),
            degrees.into_iter().max(),
        );
        assert_eq!(found, (nodes, edges, Some(highest_degree)), "{pattern:?}");
    }
}

#[test]
fn no_parent_is_drawn_that_its_type_cannot_hold() {
    for (n, each) in [("1..=12", "-129..n"), ("300", "-1..n")] {
        let domain = domain(
            "fn f(n: i32, parent: Vec<i8>) -> i32",
            &format!("n = '{n}'\nparent = {{ graph = 'tree', len = 'n', each = '{each}' }}"),
        );
        let style = Style::adversarial(Pattern::Path, 2);
        assert_eq!(domain.try_draw(style, &mut Rng::new("test", Seed(0))), None);
    }
}

#[test]
fn no_number_of_edges_is_drawn_that_its_parameter_cannot_hold() {
    let edge_count = |nodes: usize| {
        let domain = domain(
            "fn f(n: i32, m: u8, edges: Vec<(i32, i32)>) -> i32",
            &format!(
                "n = '{nodes}'\nedges = {{ graph = 'connected', len = 'm', each = ['0..n', '0..n'] }}"
            ),
        );
        let style = Style::adversarial(Pattern::Path, 2);
        let input = domain.try_draw(style, &mut Rng::new("test", Seed(0)));
        input.map(|input| number(&input[1]))
    };
    assert_eq!(edge_count(256), Some(255));
    assert_eq!(edge_count(257), None);
}

#[test]
fn few_edges_among_very_many_nodes_take_no_memory_for_the_rest() {
    let domain = domain(
        "fn f(edges: Vec<(u64, u64)>) -> i32",
        "edges = { graph = ['acyclic', 'bipartite', 'simple'], len = '50', each = ['0..', '0..'] }",
    );
    let mut rng = Rng::new("test", Seed(0));
    let input = domain
        .try_draw(Style::for_test(2, &mut rng), &mut rng)
        .unwrap();
    assert_eq!(input[0].length(), Some(50));
}
