//! What does and does not make two solutions alike.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rjudge_problem::submission::Source;

use super::{Author, Comparison, Findings, Line, WorkId};

const STARTER: &str = "pub fn wins(n: i32) -> bool { todo!() }";

const ORIGINAL: &str = "pub fn wins(n: i32) -> bool {
    let n = n as usize;
    let mut table = vec![false; n + 1];
    let mut moves = 0;
    for i in 2..=n {
        for x in divisors(i) {
            moves += 1;
            if !table[i - x] { table[i] = true; break; }
        }
    }
    table[n] && moves > 0
}
fn divisors(of: usize) -> Vec<usize> { (1..of).filter(|x| of % x == 0).collect() }
";

/// This has other names, comments, layout and order than the original, and has dead code.
const DISGUISED: &str = "#![allow(dead_code)] use std::collections::HashMap;
const SPARE: [u8; 3] = [1, 2, 3];
fn unused(text: &str) -> usize { text.chars().rev().skip_while(|c| *c == ' ').count() + deeper() }
fn deeper() -> usize { let mut map = HashMap::new(); map.insert(1, 2); map.len() }
/// All proper factors.
fn factors(len: usize,) -> Vec<usize> {
    return (1..len)
        .filter(|d| len % d == 0) // Keep those that divide.
        .collect();
}
impl Solution { pub fn wins(number: i32) -> bool {
    let mut steps: u64 = 0u64;
    let size = number as usize;
    let junk = size * 7 + 3; let _ = junk;
    let mut dp: Vec<bool> = vec![false; size + 1];
    if false { println!(\"{}\", unused(\"never\")); }
    for k in 2..=size { for step in factors(k) {
        if !dp[k - step] { dp[k] = true; break; }
        steps += 1;
    } }
    dp[size] && steps > 0
} }
#[cfg(test)] mod tests { #[test] fn two() { assert!(super::wins(2)); } }
";

const INDEPENDENT: &str = "pub fn wins(n: i32) -> bool {
    let mut dp = vec![false; n as usize + 1];
    for i in 1..dp.len() {
        let mut x = 1;
        while x * 2 <= i && !dp[i] {
            dp[i] = i % x == 0 && dp[i - x] == false;
            x += 1;
        }
    }
    *dp.last().unwrap()
}";

fn source(text: &str) -> Source {
    Source::new("mine.rs", text)
}

fn compare_by(starter: &str, works: &[(&str, Author)]) -> Findings {
    let mut comparison = Comparison::new(&source(starter));
    for (text, author) in works {
        comparison.add(&source(text), *author);
    }
    comparison.finish()
}

fn compare(texts: &[&str]) -> Findings {
    let authors = (0..).map(Author::Team);
    compare_by(
        STARTER,
        &texts.iter().copied().zip(authors).collect::<Vec<_>>(),
    )
}

fn pairs(findings: &Findings) -> Vec<([usize; 2], u16)> {
    let pairs = findings.pairs.iter();
    pairs
        .map(|pair| (pair.works.map(|work| work.0), pair.score.percent()))
        .collect()
}

#[test]
fn no_usual_disguise_lowers_the_score() {
    let found = pairs(&compare(&[ORIGINAL, INDEPENDENT, DISGUISED]));
    assert!(matches!(found[..], [([0, 2], 99..)]), "{found:?}");
}

#[test]
fn four_copies_are_one_cluster_even_in_a_small_class() {
    let findings = compare(&[ORIGINAL, ORIGINAL, INDEPENDENT, ORIGINAL, DISGUISED]);
    assert_eq!(findings.pairs.len(), 6);
    assert_eq!(findings.clusters, [[0, 1, 3, 4].map(WorkId)]);
}

#[test]
fn short_solutions_accuse_nobody() {
    for body in [
        "n % 2 == 0",
        "let mut x = 0; for i in 0..n { x ^= i; } if x == 0 { return true; } n % 2 == 0",
    ] {
        let text = format!("pub fn wins(n: i32) -> bool {{ {body} }}");
        assert_eq!(pairs(&compare(&[&text, &text])), []);
    }
}

#[test]
fn the_starter_and_what_much_of_the_class_shares_count_for_nothing() {
    let teams = [(ORIGINAL, Author::Team(0)), (DISGUISED, Author::Team(1))];
    assert_eq!(pairs(&compare_by(ORIGINAL, &teams)), []);
    let class = [[ORIGINAL; 7].as_slice(), &[INDEPENDENT; 2]].concat();
    assert_eq!(pairs(&compare(&class)), [([7, 8], 100)]);
}

#[test]
fn earlier_work_is_compared_with_this_class_alone_and_teammates_are_not() {
    let authors = [
        Author::Team(0),
        Author::Team(0),
        Author::Earlier,
        Author::Earlier,
    ];
    let findings = compare_by(STARTER, &authors.map(|author| (ORIGINAL, author)));
    let works: Vec<[usize; 2]> = pairs(&findings).iter().map(|(works, _)| *works).collect();
    assert_eq!(works, [[0, 2], [0, 3], [1, 2], [1, 3]]);
}

#[test]
fn copied_lines_are_marked_and_the_starter_and_dead_code_are_not() {
    let findings = compare(&[ORIGINAL, DISGUISED]);
    let [original, disguised] = findings.matching_lines([&source(ORIGINAL), &source(DISGUISED)]);
    assert_eq!(original, [1, 2, 3, 4, 5, 6, 7, 10, 12].map(Line));
    assert_eq!(
        disguised,
        [5, 6, 7, 8, 11, 12, 14, 16, 17, 18, 20].map(Line)
    );
}

#[test]
fn deep_nesting_and_endless_items_do_not_stop_a_comparison() {
    let nested = format!("fn wins() {}{}", "{(".repeat(50_000), ")}".repeat(50_000));
    for text in [nested, "fn f impl let x : enum e ".repeat(20_000)] {
        assert_eq!(
            pairs(&compare(&[&text, ORIGINAL, ORIGINAL])),
            [([1, 2], 100)]
        );
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_tokens_beside_a_copy_leave_it_found(
        noise in concat!(
            "(fn |let |impl |for |enum |use |pub |if false |a |wins |'b |#|!|:|;|=|,|\\.|\\||1|",
            "\\[test\\]|\\{\\}|\\{ let a \\}|\\(\\)|/// é\n){0,30}",
        ),
    ) {
        let text = format!("{ORIGINAL} mod other {{ {noise} }}");
        let findings = compare(&[ORIGINAL, &text]);
        prop_assert!(findings.pairs[0].score.percent() >= 85);
    }
}
