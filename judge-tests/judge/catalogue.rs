//! The bundled problems.

use crate::support::{Workspace, repository};

const GAMES: [&str; 4] = [
    "divisor-game",
    "predict-the-winner",
    "stone-game",
    "chalkboard-xor-game",
];

#[test]
fn every_shipped_solution_gets_its_verdict() {
    let report = Workspace::new()
        .run(&["verify", "--format=json"])
        .exits(0)
        .json();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(
        problems.len(),
        repository("problems").read_dir().unwrap().count()
    );
    for problem in problems {
        assert_eq!(
            problem["warnings"],
            serde_json::json!([]),
            "{}",
            problem["problem"]
        );
        let solutions = problem["solutions"].as_array().unwrap();
        let accepted = solutions
            .iter()
            .filter(|solution| solution["verdict"] == "accepted")
            .count();
        assert!(
            0 < accepted && accepted < solutions.len(),
            "{} lacks a right or a wrong one",
            problem["problem"]
        );
    }
}

#[test]
#[ignore = "takes about a minute"]
fn no_wrong_mutant_of_the_four_games_survives() {
    let report = Workspace::new()
        .run(&[&["verify", "--mutate", "--format=json"], &GAMES[..]].concat())
        .exits(0)
        .json();
    for problem in report["problems"].as_array().unwrap() {
        assert!(
            problem["mutation"]["mutants"].as_u64().unwrap() >= 10,
            "{}",
            problem["problem"]
        );
    }
}

#[test]
fn the_even_odd_shortcut_comes_down_to_seven_small_numbers() {
    let solution = repository("problems/predict-the-winner/solutions/even-odd.rs");
    let report = Workspace::new()
        .run(&[
            "run",
            "486",
            solution.to_str().unwrap(),
            "--format=json",
            "--search=60s",
        ])
        .exits(1)
        .json();
    let nums = report["counterexample"]["input"]["nums"]
        .as_array()
        .unwrap();
    assert!(
        nums.len() == 7 && nums.iter().all(|number| number.as_i64().unwrap() <= 1),
        "{nums:?}"
    );
    assert_eq!(report["counterexample"]["expected"], false);
}

#[test]
fn one_slip_anywhere_in_the_divisor_game_is_caught() {
    let workspace = Workspace::new();
    workspace.write(
        "mine.rs",
        "fn divisor_game(n: i32) -> bool { n % 2 == 0 && n != 734 }",
    );
    workspace
        .run(&["run", "1025", "mine.rs", "--search=60s"])
        .exits(1)
        .says("999 of 1000")
        .says("n = 734");
}

#[test]
fn the_games_read_in_both_languages() {
    let workspace = Workspace::new();
    for game in GAMES {
        for part in [&[][..], &["--hint"], &["--editorial"]] {
            workspace
                .run(&[&["show", game, "--lang=zh"], part].concat())
                .exits(0)
                .says("。");
            workspace
                .run(&[&["show", game, "--lang=fr"], part].concat())
                .exits(0)
                .never_says("。");
        }
    }
}
