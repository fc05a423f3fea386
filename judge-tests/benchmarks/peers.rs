//! Other ways to compile a solution and judge it on 100 tests, two at a time. Those that are not on `PATH` are left out.

use std::fs::File;
use std::time::Duration;

use crate::measure::{Target, is_installed, race, ratio, time, timed};
use crate::support::{Run, Workspace};
use crate::winner::{judge_a_new_solution, new_program, plain_rustc};

const ROUNDS: usize = 5;
const TESTS: usize = 100;
const PACKAGE: &str = "problem_format_version: 2025-09\nname: Winner\nuuid: 6f1d3c1e-8a54-4b0e-9c57-0d2f6a7b9e11\nlimits:\n  time_limit: 1\n";
const BUBBLEWRAP: &str = "--unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --ro-bind plain /plain /plain";

type Peer = fn(&Workspace) -> Duration;

fn with_tests() -> Workspace {
    let workspace = Workspace::new();
    plain_rustc(&workspace);
    for test in 0..TESTS {
        let nums: Vec<String> = (0..=test % 20)
            .map(|at| ((test * 7919 + at * at * 104_729) % 1000).to_string())
            .collect();
        let input = format!("{}\n{}\n", nums.len(), nums.join(" "));
        workspace
            .write(&format!("tests/{test}.in"), &input)
            .write(&format!("winner/data/secret/{test}.in"), input);
        let stdin = File::open(workspace.path(&format!("tests/{test}.in"))).unwrap();
        let answer = Run::of(workspace.program(workspace.path("plain")).stdin(stdin))
            .exits(0)
            .stdout;
        workspace
            .write(&format!("tests/{test}.out"), &answer)
            .write(&format!("winner/data/secret/{test}.ans"), answer);
    }
    workspace.write("winner/problem.yaml", PACKAGE);
    workspace
}

fn bapctools(workspace: &Workspace) -> Duration {
    const SOLUTION: &str = "submissions/accepted/mine.rs";
    workspace.write(&format!("winner/{SOLUTION}"), new_program());
    let mut command = workspace.program("bt");
    command.current_dir(workspace.path("winner")).args([
        "run",
        "--no-generate",
        "--no-bar",
        "--jobs=2",
        SOLUTION,
    ]);
    // Its exit status also reflects what the package lacks, such as a statement.
    time(|| _ = Run::of(&mut command).says(" AC "))
}

fn online_judge_tools(workspace: &Workspace) -> Duration {
    plain_rustc(workspace)
        + timed(
            workspace
                .program("oj")
                .args(["test", "-c", "./plain", "-d", "tests", "-j", "2"]),
        )
}

fn bubblewrap(workspace: &Workspace) -> Duration {
    let judge = |test: usize| {
        let stdin = File::open(workspace.path(&format!("tests/{test}.in"))).unwrap();
        let run = Run::of(
            workspace
                .program("bwrap")
                .args(BUBBLEWRAP.split_whitespace())
                .stdin(stdin),
        )
        .exits(0);
        assert_eq!(run.stdout, workspace.read(&format!("tests/{test}.out")));
    };
    let in_two_lanes = || {
        std::thread::scope(|scope| {
            scope.spawn(|| (0..TESTS).step_by(2).for_each(judge));
            (1..TESTS).step_by(2).for_each(judge);
        })
    };
    plain_rustc(workspace) + time(in_two_lanes)
}

pub fn run() {
    let workspace = with_tests();
    let peers: [(&str, &str, Peer); 3] = [
        ("BAPCtools, no sandbox", "bt", bapctools),
        ("online-judge-tools, no sandbox", "oj", online_judge_tools),
        ("rustc, then bubblewrap for each test", "bwrap", bubblewrap),
    ];
    for (name, program, peer) in peers {
        if !is_installed(program) {
            println!("  {name}: `{program}` is not on PATH");
            continue;
        }
        let ours = |_| judge_a_new_solution(&workspace, &["--jobs=2"]);
        let [unit, theirs, ours] = race(
            ROUNDS,
            [&|_| plain_rustc(&workspace), &|_| peer(&workspace), &ours],
        );
        ratio(name, theirs, unit, Target::None);
        ratio("  rjudge in the same rounds", ours, unit, Target::None);
    }
}
