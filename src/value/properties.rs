//! Seeded property tests across the module.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Rng, *};

/// Signatures with their constraints, which together use every feature of both.
pub const SAMPLES: [(&str, &str); 13] = [
    (
        "fn f(a: i8, b: u128, c: i128, d: usize, e: f64, g: bool, h: char) -> i32",
        "e = '-1.5..2.5'\nh = ['a..=c', '\"\\手']",
    ),
    (
        "fn f(k: i32, nums: Vec<i32>) -> i32",
        "k = '1..=nums.len()'\nnums = { len = '0..=30', each = '-9..=40', distinct = true }",
    ),
    (
        "fn f(piles: Vec<i32>) -> i32",
        "piles = { len = '2..=50', each = '1..=500' }\nwhere = ['piles.len() % 2 == 0', 'piles.iter().sum::<i32>() % 2 == 1']",
    ),
    (
        "fn f(grid: Vec<Vec<char>>) -> i32",
        "grid = { len = '1..=6', rectangular = true, each = { len = '1..=6', each = '.#' } }",
    ),
    (
        "fn f(words: Vec<String>) -> i32",
        "words = { len = '1..=9', sorted = true, distinct = true, each = { len = '0..=3', each = 'ab' } }",
    ),
    (
        "fn f(n: usize, edges: Vec<(u8, Option<f64>)>) -> i32",
        "n = '1..=20'\nedges = { len = 'n - 1', each = ['0..n', '0..=1'] }",
    ),
    (
        "fn f(root: Option<Rc<RefCell<TreeNode>>>) -> i32",
        "root = { len = '0..=25', each = '0..=99', sorted = true, distinct = true }",
    ),
    (
        "fn f(head: Option<Box<ListNode>>, s: Option<String>) -> i32",
        "head = { len = '0..=9', each = [1, 5] }",
    ),
    (
        "impl A { fn new(n: i32) -> Self; fn put(&mut self, x: i32); fn get(&self) -> i32; }",
        "n = '1..=5'\ncalls = { len = '1..=9', each = { x = '0..n' } }",
    ),
    (
        "fn f(a: Vec<u64>, b: Vec<u64>) -> i32",
        "a = { len = '1..=20' }\nb = { len = 'a.len()', each = '1e9..=2e9' }",
    ),
    (
        "fn f(a: Vec<Vec<u8>>) -> i32",
        "a = { len = '1..=6', each = { len = 'a.len()', distinct = true, each = '0..a.len()' } }",
    ),
    (
        "impl A { fn new(n: u8) -> Self; fn push(&mut self, a: u8, k: u8); fn pop(&mut self) -> u8; }",
        "n = '1..=3'\ncalls = { len = '1..=40', when = { pop = 'push > pop', push = 'a <= k && push - pop < n' } }",
    ),
    (
        "fn f(a: Vec<(u8, u8)>) -> i32",
        "a = { len = '0..=3', each = ['0..=a.len()', '0..=a.len()'] }\nwhere = 'a.is_tree()'",
    ),
];

fn domain(signature: &str, constraints: &str) -> (Signature, Domain) {
    let signature = Signature::parse(signature).unwrap();
    let domain = Domain::parse(&signature.inputs, constraints.parse().unwrap()).unwrap();
    (signature, domain)
}

pub fn drawn(sample: usize, seed: u64) -> (Signature, Domain, Input) {
    let (signature, domain) = domain(SAMPLES[sample].0, SAMPLES[sample].1);
    let mut rng = Rng::new("test", Seed(seed));
    let input = domain
        .draw(Style::for_test(seed as usize % 40, &mut rng), &mut rng)
        .unwrap();
    (signature, domain, input)
}

fn numbers(value: &Value) -> Vec<i128> {
    value.items().iter().filter_map(Value::as_int).collect()
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_type_survives_printing_and_the_wire(sample in 0..SAMPLES.len(), seed: u64) {
        let (signature, _, input) = drawn(sample, seed);
        prop_assert_eq!(&notation::parse_input(&signature, &notation::print_input(&signature, &input)).unwrap(), &input);
        prop_assert_eq!(wire::decode_input(&signature.inputs, &wire::encode_input(&signature.inputs, &input)).unwrap(), input);
    }

    #[test]
    fn generated_values_keep_constraints_checked_by_hand(seed: u64) {
        let input = drawn(1, seed).2;
        let nums = numbers(&input[1]);
        prop_assert!((1..=nums.len() as i128).contains(&input[0].as_int().unwrap()));
        prop_assert!(nums.len() <= 30 && nums.iter().enumerate().all(|(at, n)| (-9..=40).contains(n) && !nums[..at].contains(n)));
        let piles = numbers(&drawn(2, seed).2[0]);
        prop_assert!(piles.len().is_multiple_of(2) && piles.iter().sum::<i128>() % 2 == 1 && piles.iter().all(|p| (1..=500).contains(p)));
        let grid = drawn(3, seed).2.remove(0);
        prop_assert!(grid.items().iter().all(|row| row.length() == grid.items()[0].length()));
        let nodes = tree::Tree::from_level_order(drawn(6, seed).2[0].items()).unwrap().in_order();
        prop_assert!(nodes.is_sorted_by(|a, b| a < b));
        let square = drawn(10, seed).2.remove(0);
        let sorted = |row: &Value| numbers(row).into_iter().collect::<std::collections::BTreeSet<_>>();
        prop_assert!(square.items().iter().all(|row| sorted(row).into_iter().eq(0..square.items().len() as i128)));
        let stack = drawn(11, seed).2;
        let mut height = 0;
        for call in stack[1].items() {
            height += if matches!(call, Value::Call(0, _)) { 1 } else { -1 };
            prop_assert!((0..=stack[0].as_int().unwrap()).contains(&height) && numbers(call).is_sorted());
        }
    }

    #[test]
    fn a_shrunk_input_keeps_its_constraints_and_still_fails(sample in 0..SAMPLES.len(), seed: u64, threshold in 0..12_usize) {
        let (signature, domain, mut input) = drawn(sample, seed);
        let least = threshold.min(weight(&input).0);
        let fails = |input: &Input| weight(input).0 >= least;
        while let Some(simpler) = { simpler_inputs(&domain, &input, || true).find(fails) } {
            prop_assert!(weight(&simpler) < weight(&input));
            input = simpler;
        }
        prop_assert!(domain.check(&input).is_ok() && fails(&input));
        prop_assert_eq!(notation::parse_input(&signature, &notation::print_input(&signature, &input)).unwrap(), input);
    }

    #[test]
    fn a_layout_reads_what_it_prints(seed: u64) {
        let params = Param::parse_list("n: usize, k: f64, row: Vec<i64>, edges: Vec<(u8, char)>, grid: Vec<String>").unwrap();
        let constraints = "n = '1..=9'\nedges = { len = 'n - 1' }\ngrid = { rectangular = true, each = { len = '1..=4' } }";
        let domain = Domain::parse(&params, constraints.parse().unwrap()).unwrap();
        let layout = Layout::parse(&params, "n k\nrow\nedges\ngrid.len() grid[0].len()\ngrid").unwrap();
        let mut rng = Rng::new("test", Seed(seed));
        let input = domain.draw(Style::for_test(seed as usize % 40, &mut rng), &mut rng).unwrap();
        prop_assert_eq!(layout.read(&domain, &layout.print(&params, &input)).unwrap(), input);
    }
}

#[test]
fn a_small_domain_is_listed_whole() {
    for (signature, constraints, count) in [
        (
            "fn f(n: i32, k: i32) -> i32",
            "n = '1..=4'\nk = '1..=n'",
            10,
        ),
        (
            "fn f(a: Vec<u8>) -> i32",
            "a = { len = '4', each = '1..=4', distinct = true }",
            24,
        ),
        (
            "fn f(s: String) -> i32",
            "s = { len = '0..=3', each = 'ab' }\nwhere = '!s.contains(\"bb\")'",
            11,
        ),
        (
            "fn f(t: Option<Rc<RefCell<TreeNode>>>) -> i32",
            "t = { len = '4', each = '0' }",
            14,
        ),
        // Three trees on three nodes, each in two orders of edges that point either way.
        (
            "fn f(a: Vec<Vec<u8>>) -> i32",
            "a = { len = 2, each = { len = 2, each = '0..3' } }\nwhere = 'a.is_tree()'",
            24,
        ),
    ] {
        assert_eq!(
            domain(signature, constraints).1.whole(1000).unwrap().len(),
            count,
            "{constraints}"
        );
    }
    assert!(
        domain("fn f(n: i32) -> i32", "n = '1..=2000'")
            .1
            .whole(1000)
            .is_none()
    );
}

#[test]
fn a_condition_that_is_almost_never_true_is_named() {
    let (_, domain) = domain(
        "fn f(a: Vec<i64>) -> i32",
        "a = { len = '9..=99' }\nwhere = 'a.iter().sum::<i64>() == 123456789012'",
    );
    let mut rng = Rng::new("test", Seed(0));
    assert!(
        domain
            .draw(Style::for_test(0, &mut rng), &mut rng)
            .unwrap_err()
            .0
            .contains("== 123456789012")
    );
}
