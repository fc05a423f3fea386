//! How long a crate's counterexample takes after its verdict, and how much memory the search holds.

use std::fs;

use crate::measure::{Target, own_peak_memory, race, ratio, row, time};
use crate::support::{Run, Workspace, repository};
use crate::winner::rjudge;

const ROUNDS: usize = 7;
const WRONG_SOLUTIONS: [(&str, &str); 4] = [
    ("board-squares", "past-the-goal"),
    ("dice-streaks", "chunks"),
    ("read-a-move", "takes-nothing"),
    ("undo-history", "one-short"),
];

pub fn run() {
    let workspace = Workspace::new();
    for (problem, name) in WRONG_SOLUTIONS {
        let path = repository(&format!("problems/{problem}/solutions/{name}.rs"));
        let source = fs::read_to_string(path).unwrap();
        // The constant changes in each run, so that no cache can answer.
        let judge = |round: usize, flag: &str| {
            let constant = format!("\npub const ROUND: &str = \"{round}{flag}\";");
            workspace.write("mine.rs", source.clone() + &constant);
            let mut command = rjudge(&workspace, &["run", problem, "mine.rs", flag]);
            let mut run = None;
            let took = time(|| run = Some(Run::of(&mut command).exits(1)));
            let has_test = run.unwrap().stdout.contains("fn counterexample");
            assert_eq!(has_test, flag != "--no-search");
            took
        };
        let [verdict, both] = race(
            ROUNDS,
            [&|round| judge(round, "--no-search"), &|round| {
                judge(round, "--search=1s")
            }],
        );
        let what = format!("{problem}: after the verdict, against it");
        ratio(
            &what,
            both.saturating_sub(verdict),
            verdict,
            Target::AtMost(2.0),
        );
    }
    let reference = repository("problems/undo-history/reference.rs");
    let [short, long] = ["--search=1s", "--search=10s"].map(|flag| {
        let args = [
            "run",
            "undo-history",
            reference.to_str().unwrap(),
            "--stress",
            flag,
        ];
        own_peak_memory(&mut rjudge(&workspace, &args))
    });
    let detail = format!("{long:.0} MB against {short:.0} MB");
    row(
        "memory for ten times the search",
        long / short,
        "x",
        Target::AtMost(1.2),
        &detail,
    );
}
