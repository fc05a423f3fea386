//! Tests of the engine that need the tests' own data, which no report shows.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rjudge_problem::{Problem, catalogue};

use super::Engine;
use crate::cache::Cache;
use crate::exercise;
use crate::suite::Case;

const STORED: &str = "judge-tests/formats/problem-1";

/// `folder` starts at the top of the repository.
fn problem_in(folder: &str) -> Problem {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let file = repository.join(folder).join(catalogue::PROBLEM_FILE);
    catalogue::ProblemFile::on_disk(&file).load().unwrap()
}

async fn engine() -> Engine {
    Engine::with_cache(None, None, Cache::disabled())
        .await
        .unwrap()
}

const LEAVES: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f64 bool char String \
    Option<Box<ListNode>> Option<Rc<RefCell<TreeNode>>>";

fn nested_type() -> impl Strategy<Value = String> {
    let leaves: Vec<String> = LEAVES.split_whitespace().map(String::from).collect();
    prop::sample::select(leaves).prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|ty| format!("Vec<{ty}>")),
            inner.clone().prop_map(|ty| if ty.starts_with("Option") {
                ty
            } else {
                format!("Option<{ty}>")
            }),
            prop::collection::vec(inner, 2..4)
                .prop_map(|fields| format!("({})", fields.join(", "))),
        ]
    })
}

#[tokio::test]
async fn every_type_survives_the_harness() {
    let engine = engine().await;
    let mut runner = TestRunner::deterministic();
    let leaves: Vec<&str> = LEAVES.split_whitespace().collect();
    let plain = leaves
        .chunks(6)
        .map(|some| format!("({0}, Vec<{1}>)", some.join(", "), some.join(">, Vec<")));
    for ty in plain.chain((0..12).map(|_| nested_type().new_tree(&mut runner).unwrap().current())) {
        let signature = format!("fn same(value: {ty}) -> {ty}");
        let text = format!(
            "format = 1\ntitle = ''\nstatement = ''\nsignature = '{signature}'\nconstraints = {{}}\n\
             generate = [{{ count = 25 }}]\nreference.source = '{signature} {{ value }}'"
        );
        let prepared = engine
            .prepare(Arc::new(catalogue::from_text("same", &text).unwrap()))
            .await
            .unwrap();
        let cases = exercise::cases(engine.exercise(&prepared)).await.unwrap();
        assert!(cases.len() > 1, "{ty}");
        for case in cases {
            let problem = prepared.problem();
            let input = case.values(prepared.problem()).unwrap();
            assert_eq!(
                case.answer(problem, &case.expected).unwrap().as_ref(),
                input.first(),
                "{ty}"
            );
            assert_eq!(
                problem
                    .codec()
                    .parse_input(None, &problem.codec().show_input(&input))
                    .unwrap(),
                input
            );
        }
    }
}

/// A class's grades must not move when the judge is updated.
#[tokio::test]
async fn a_seed_gives_the_same_tests_in_every_release() {
    let engine = engine().await;
    let mut found = Vec::new();
    for name in [
        STORED,
        "problems/predict-the-winner",
        "problems/stone-game",
        "problems/pruning-game",
        "problems/nim-referee",
        "problems/play-nim",
    ] {
        let prepared = engine.prepare(Arc::new(problem_in(name))).await.unwrap();
        let show = |case: &Case| {
            prepared
                .problem()
                .codec()
                .show_input(&case.values(prepared.problem()).unwrap())
        };
        let inputs: Vec<String> = exercise::cases(engine.exercise(&prepared))
            .await
            .unwrap()
            .iter()
            .map(show)
            .collect();
        found.push(blake3::hash(inputs.join("\n").as_bytes()).to_hex()[..12].to_owned());
    }
    assert_eq!(
        found,
        [
            "1832810c4bdb",
            "e593e5f31e6a",
            "3e9a186e2fd9",
            "49e85d26b418",
            "bd640813dedf",
            "ae8cd50181bb"
        ]
    );
}

/// Results store it, and a regrade reports "the problem changed" if it differs.
#[test]
fn a_problem_has_the_same_fingerprint_in_every_release() {
    let fingerprint = problem_in(STORED).fingerprint().unwrap();
    assert_eq!(&fingerprint.to_hex()[..16], "7d2100039620bde1");
}
