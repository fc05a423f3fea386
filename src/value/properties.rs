//! Seeded property tests across the module.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Rng, *};

/// Signatures with their constraints, which together use every feature of both.
pub const SAMPLES: [(&str, &str); 21] = [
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
    (
        "fn f<'a>(x: f32, y: [f32; 2], words: &[&'a str], grid: [[u8; 2]; 3]) -> &'a str",
        "x = '0.1..0.7'\nwords = { len = '0..=4' }\ngrid = { each = { each = '1..=3' } }",
    ),
    (
        "fn f(m: HashMap<String, Vec<u8>>, s: BTreeSet<i8>, q: VecDeque<bool>) -> i32",
        "m = { len = '0..=4', each = [{ len = '1..=2' }, { len = '0..=2' }] }\ns = { len = '1..=9', each = '-3..=3' }",
    ),
    (
        "fn f(m: BTreeMap<(u8, char), Option<u8>>, s: HashSet<Point>) -> i32",
        "m = { len = '0..=5' }\ns = { len = '0..=5', each = { x = '0..=2' } }\nwhere = 'm.keys().all(|k| k.0 != 1)'",
    ),
    (
        "fn f(a: Result<(), String>, b: Vec<Result<u8, Shape>>) -> i32",
        "b = { len = '0..=6', each = { Ok = '1..=5', Err = { Dot = false, wide = '2..=3' } } }",
    ),
    (
        "fn f(p: Point, shapes: &[Shape], id: Option<Id>) -> i32",
        "p = { x = '1..=9' }\nid = '5..=6'\nshapes = { len = '1..=9', when = { dot = 'square > dot', oblong = 'wide <= high' } }\nwhere = 'p.x != p.y'",
    ),
    (
        "fn f(n: usize, edges: Vec<(usize, usize, u8)>, from: usize) -> i32",
        "n = '1..=12'\nfrom = '0..n'\nedges = { graph = ['connected', 'simple'], len = '0..=30', each = ['0..n', '0..n', '1..=9'] }",
    ),
    (
        "fn f(n: i32, parent: Vec<i32>) -> i32",
        "n = '1..=12'\nparent = { graph = 'tree', len = 'n', each = '-1..n' }",
    ),
    (
        "fn f(n: i8, edges: Vec<Point>) -> i32",
        "n = '1..=9'\nedges = { graph = 'acyclic', len = '0..=9', each = { x = '1..=n', y = '1..=n' } }",
    ),
];

const TYPES: &str = "struct Point { x: i8, y: i8 } struct Id(u8); \
    enum Shape { Square(u8), Oblong { wide: u8, high: u8 }, Dot, Infinity }";

/// Parses a signature that may name the types of the samples.
pub fn signature(text: &str) -> Result<Signature, String> {
    static PARSED: LazyLock<OwnTypes> = LazyLock::new(|| OwnTypes::parse(TYPES).unwrap());
    Signature::parse_with(text, PARSED.clone())
}

fn domain(signature: &str, constraints: &str) -> (Signature, Domain) {
    let signature = self::signature(signature).unwrap();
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
    fn every_pattern_keeps_the_constraints(sample in 0..SAMPLES.len(), seed: u64) {
        let (signature, domain) = domain(SAMPLES[sample].0, SAMPLES[sample].1);
        let mut rng = Rng::new("test", Seed(seed));
        let style = Style::adversarial(rng.pick(&domain.patterns()), rng.index(4));
        let input = domain.draw(style, &mut rng).unwrap();
        prop_assert_eq!(notation::parse_input(&signature, &notation::print_input(&signature, &input)).unwrap(), input);
    }

    #[test]
    fn new_types_keep_constraints_checked_by_hand(seed: u64) {
        let input = drawn(13, seed).2;
        let x = input[0].as_f64().unwrap();
        prop_assert!((0.1..0.7).contains(&x) && x.to_string() == (x as f32).to_string());
        prop_assert!(input[3].items().len() == 3 && input[3].items().iter().all(|row| numbers(row).len() == 2));
        let input = drawn(14, seed).2;
        prop_assert!(input[0].items().is_sorted_by(|a, b| a.items()[0] < b.items()[0]));
        prop_assert!(numbers(&input[1]).is_sorted_by(|a, b| a < b));
        prop_assert!(!drawn(16, seed).2[1].to_string().contains("Dot"));
        let mut squares = 0;
        for shape in drawn(17, seed).2[1].items() {
            squares += [1, 0, -1, 0][shape.choice().unwrap()];
            prop_assert!(squares >= 0 && numbers(shape).is_sorted());
        }
    }

    #[test]
    fn several_cases_keep_their_totals_and_shrink_to_one(seed: u64) {
        let types = OwnTypes::parse(TYPES).unwrap();
        let params = Param::parse_list("n: usize, a: Vec<i8>, shapes: Vec<Shape>, p: Point", &types).unwrap();
        let totals = [("n".to_owned(), 40), ("shapes.len() * shapes.len()".to_owned(), 90)];
        let cases = Cases::parse(&params, &"1..=12".into(), totals.iter().map(|(a, b)| (a, b))).unwrap();
        let layout = Layout::parse(&params, "n p\na\nshapes.len()\nshapes").unwrap().with_cases(Some(cases));
        let domain = layout.domain("n = '1..=30'\na.len = 'n'\nshapes.len = '1..=9'".parse().unwrap()).unwrap();
        let mut rng = Rng::new("test", Seed(seed));
        let mut input = domain.try_draw(Style::for_test(seed as usize % 40, &mut rng), &mut rng).unwrap();
        let lengths = |at: usize| input[0].items().iter().map(move |case| case.items()[at].items().len());
        prop_assert!(lengths(1).sum::<usize>() <= 40 && lengths(2).map(|it| it * it).sum::<usize>() <= 90);
        prop_assert_eq!(&layout.read(&domain, &layout.print(&input)).unwrap(), &input);
        while let Some(simpler) = { simpler_inputs(&domain, &input, || true).next() } {
            input = simpler;
        }
        prop_assert!(layout.print(&input).starts_with("1\n1 0 0\n0\n1\n"));
    }

    #[test]
    fn a_layout_reads_what_it_prints(seed: u64) {
        let params = Param::parse_list("n: usize, k: f64, row: Vec<i64>, edges: Vec<(u8, char)>, grid: Vec<String>", &OwnTypes::default()).unwrap();
        let constraints = "n = '1..=9'\nedges = { len = 'n - 1' }\ngrid = { rectangular = true, each = { len = '1..=4' } }";
        let domain = Domain::parse(&params, constraints.parse().unwrap()).unwrap();
        let layout = Layout::parse(&params, "n k\nrow\nedges\ngrid.len() grid[0].len()\ngrid").unwrap();
        let mut rng = Rng::new("test", Seed(seed));
        let input = domain.draw(Style::for_test(seed as usize % 40, &mut rng), &mut rng).unwrap();
        prop_assert_eq!(layout.read(&domain, &layout.print(&input)).unwrap(), input);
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

#[test]
fn patterns_are_what_their_names_say() {
    let (_, domain) = domain("fn f(s: &str) -> i32", "s = { len = '1..=8', each = 'ab' }");
    for (pattern, text) in [
        (Pattern::EqualButLast, "aaaaaaab"),
        (Pattern::EqualButFirst, "baaaaaaa"),
        (Pattern::Periodic, "abababab"),
        (Pattern::Fibonacci, "abaababa"),
        (Pattern::Highest, "bbbbbbbb"),
    ] {
        let input = domain.try_draw(
            Style::adversarial(pattern, 0),
            &mut Rng::new("test", Seed(0)),
        );
        assert_eq!(input, Some(vec![Value::Str(text.into())]));
    }
}

#[test]
fn values_are_read_as_rust_writes_them() {
    let signature =
        signature("fn f(query_ip: Vec<Shape>, a: Option<Point>, m: HashMap<u8, bool>) -> i32")
            .unwrap();
    let printed = "query_ip = [Square(2),Oblong { wide: 1, high: 3 }], a = Point { x: 1, y: -2 }, m = {1:true,2:false}";
    for text in [
        printed,
        "queryIP = vec![Shape::Square(2), Oblong{high:3, wide:1,}]\u{200b}, A = Some((1, -2)), m = [(2, false), (1, true)]",
    ] {
        let input = notation::parse_input(&signature, text).unwrap();
        assert_eq!(notation::print_input(&signature, &input), printed);
    }
    for (text, says) in [
        ("[Sqare(2)], null, {}", "did you mean `Square`"),
        ("[Oblong { wide: 1 }], null, {}", "`high` is missing"),
        ("[], null, {1: true, 1: false}", "a key twice"),
    ] {
        let error = notation::parse_input(&signature, text).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn types_that_cannot_be_judged_are_named() {
    let doubling: String = (0..20)
        .map(|at| format!("struct T{at}(T{0}, T{0});", at + 1))
        .collect();
    for (text, says) in [
        ("enum E { Leaf, Node(Box<E>) }", "`E` holds itself"),
        ("struct S<T>(T);", "`S` is generic"),
        ("struct S { when: Instant }", "`Instant`"),
        ("fn helper() {}", "helper"),
        (&format!("{doubling} struct T20;"), "limit"),
    ] {
        let error = OwnTypes::parse(text).unwrap_err();
        assert!(error.contains(says), "{text}: {error}");
    }
}
