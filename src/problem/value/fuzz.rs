//! The samples and checks that the seeded tests share with the fuzzer. A check panics if it fails.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rjudge_base::Mistake;

use super::{
    Domain, Input, OwnTypes, Param, Rng, Seed, Signature, Style, notation, simpler_inputs, wire,
};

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

const MAX_SHRINK_TRIES: u32 = 300;

pub const TYPES: &str = "struct Point { x: i8, y: i8 } struct Id(u8); \
    enum Shape { Square(u8), Oblong { wide: u8, high: u8 }, Dot, Infinity }";

/// Parses a signature that may name the types of the samples.
pub fn signature(text: &str) -> Result<Signature, Mistake> {
    static PARSED: LazyLock<OwnTypes> = LazyLock::new(|| OwnTypes::parse(TYPES).unwrap());
    Signature::parse_with(text, PARSED.clone())
}

/// Whether a parser accepted a fuzzed input.
#[derive(PartialEq)]
pub enum Fate {
    Used,
    Refused,
}

/// Checks that each input that is drawn, shrunk or listed keeps the constraints, and reads back
/// as itself. A domain that yields no input counts as refused.
pub fn check_domain(signature: &Signature, domain: &Domain, seed: Seed) -> Fate {
    let mut rng = Rng::new("fuzz", seed);
    let random: Vec<Input> = (0..3)
        .filter_map(|size| domain.try_draw(Style::small(size, &mut rng), &mut rng))
        .collect();
    // A long input may have very many invalid candidates, so this gives up as the search does.
    let tries = AtomicU32::new(0);
    let has_time = || tries.fetch_add(1, Ordering::Relaxed) < MAX_SHRINK_TRIES;
    let simpler = random
        .iter()
        .filter_map(|input| simpler_inputs(domain, input, has_time).next())
        .collect();
    assert!(domain.describe().iter().all(|line| !line.is_empty()));
    let inputs = [random, simpler, domain.whole(5).unwrap_or_default()].concat();
    if inputs.is_empty() {
        return Fate::Refused;
    }
    for input in inputs {
        assert_eq!(domain.check(&input), Ok(()));
        let text = notation::print_input(signature, &input);
        assert_eq!(notation::parse_input(signature, &text), Ok(input));
    }
    Fate::Used
}

/// Checks that `input` arrives as it was sent.
pub fn check_wire(params: &[Param], input: Input) -> Fate {
    let sent = wire::encode_input(params, &input);
    assert_eq!(wire::decode_input(params, &sent), Ok(input));
    Fate::Used
}

/// Checks that `bytes` are refused, or else decode to values that can be printed and read back.
pub fn check_reply(signature: &Signature, bytes: &[u8]) -> Fate {
    let Ok(read) = wire::decode_input(&signature.inputs, bytes) else {
        return Fate::Refused;
    };
    let text = notation::print_input(signature, &read);
    let reread = notation::parse_input(signature, &text);
    let text_again = reread.map(|input| notation::print_input(signature, &input));
    assert_eq!(text_again, Ok(text));
    Fate::Used
}
