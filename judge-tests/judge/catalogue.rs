//! The bundled problems.

use crate::support::{Workspace, repository};

const GAMES: [&str; 4] = [
    "divisor-game",
    "predict-the-winner",
    "stone-game",
    "chalkboard-xor-game",
];

pub const NEED_NAMESPACES: [&str; 2] = ["top-player", "nim-server"];

#[test]
fn every_shipped_solution_gets_its_verdict() {
    let entries = repository("problems").read_dir().unwrap().flatten();
    let folders = entries.filter(|entry| entry.path().is_dir());
    let names = Vec::from_iter(folders.map(|it| it.file_name().into_string().unwrap()));
    let mut ids = Vec::from_iter(names.iter().map(String::as_str));
    ids.retain(|id| !NEED_NAMESPACES.contains(id));
    verify(&ids);
}

#[test]
#[ignore = "needs user namespaces"]
fn the_shipped_programs_and_servers_get_their_verdicts() {
    verify(&NEED_NAMESPACES);
}

fn verify(ids: &[&str]) {
    let report = Workspace::new()
        .run(&[&["verify", "--format=json"], ids].concat())
        .exits(0)
        .json();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(problems.len(), ids.len());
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

fn ids(workspace: &Workspace, filter: &str) -> Vec<String> {
    let listed = workspace
        .run(&["list", filter, "--format=json"])
        .exits(0)
        .json();
    let id = |problem: &serde_json::Value| problem["id"].as_str().unwrap().to_owned();
    listed.as_array().unwrap().iter().map(id).collect()
}

#[test]
fn the_course_is_listed_in_its_order_and_has_hints() {
    let workspace = Workspace::new();
    let course = ids(&workspace, "rust-by-games");
    assert_eq!(course[..2], ["first-game", "pass-the-cards"]);
    assert_eq!(ids(&workspace, "--tag=course"), course);
    for id in &course {
        workspace.run(&["show", id, "--hint=2"]).exits(0);
    }
    workspace.run(&["list"]).says("rjudge start rust-by-games");
    workspace
        .run(&["show", "rust-by-games"])
        .exits(2)
        .says("is a course");
}

#[test]
#[ignore = "takes about a minute"]
fn no_mutant_of_the_course_survives() {
    let workspace = Workspace::new();
    for id in ids(&workspace, "rust-by-games") {
        let report = workspace
            .run(&["verify", "--mutate", "--format=json", &id])
            .exits(0)
            .json();
        let mutation = &report["problems"][0]["mutation"];
        if id == "test-the-scorer" {
            // It grades only the student's tests, so a change to the student's code means nothing.
            assert!(mutation.is_null());
            continue;
        }
        assert!(mutation["mutants"].as_u64().unwrap() > 0, "{id}");
        assert_eq!(mutation["survivors"], serde_json::json!([]), "{id}");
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
