//! Seeded property tests across the module.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::value::fuzz::{SAMPLES, TYPES, signature};
use crate::value::{Rng, *};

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
        let least = threshold.min(weight(&input).parts);
        let fails = |input: &Input| weight(input).parts >= least;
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
        assert!(error.to_string().contains(says), "{error}");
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
        assert!(error.to_string().contains(says), "{text}: {error}");
    }
}
