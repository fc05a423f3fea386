//! Many tests, large tests and many problems.

use std::fs::{self, File};
use std::io::Seek;
use std::process::{Command, Stdio};

use crate::measure::{Target, own_peak_memory, race, ratio, row, time, timed};
use crate::support::{Run, Workspace, repository};
use crate::winner::{RUSTC, new_program, rjudge};

const ROUNDS: usize = 7;
const HEAD: &str = "format = 1\ntitle = 'T'\nstatement = 'S'\n";

pub fn run() {
    many_tests();
    a_large_argument();
    a_large_suite();
    many_problems();
}

/// Builds `mine.rs` as a static executable, which is the kind that starts soonest.
fn bare_program(workspace: &Workspace) -> std::path::PathBuf {
    let flags = [
        "-O",
        "-Ctarget-feature=+crt-static",
        "-Crelocation-model=static",
        "-Cstrip=symbols",
    ];
    timed(workspace.program(&*RUSTC).arg("mine.rs").args(flags));
    workspace.path("mine")
}

fn many_tests() {
    let workspace = Workspace::new();
    let source = new_program();
    let problem = "inputs = 'nums: Vec<i32>'\nconstraints.nums = { len = '1..=20', each = '0..=10_000_000' }\n\
        reference.file = 'mine.rs'\nlimits.compile-time = '300s'";
    for count in [1000, 10_000] {
        workspace.write(
            &format!("{count}.toml"),
            format!("{HEAD}{problem}\ngenerate = [{{ count = {count} }}]"),
        );
    }
    workspace
        .write("mine.rs", source)
        .write("input", "7\n0 0 7 6 5 6 1\n");
    let judge = |file: &str, flags: &[&str]| {
        rjudge(&workspace, &[&["run", file, "mine.rs"], flags].concat())
    };
    let bare = bare_program(&workspace);
    let input = File::open(workspace.path("input")).unwrap();
    let start_bare = || {
        (&input).rewind().unwrap();
        let status = Command::new(&bare)
            .env_clear()
            .stdin(input.try_clone().unwrap())
            .stdout(Stdio::null())
            .status();
        assert!(status.unwrap().success());
    };
    let [starts, few, many, few_in_turn, many_in_turn] = race(
        ROUNDS,
        [
            &|_| time(|| (0..3000).for_each(|_| start_bare())),
            &|_| timed(&mut judge("1000.toml", &[])),
            &|_| timed(&mut judge("10000.toml", &[])),
            &|_| timed(&mut judge("1000.toml", &["--jobs=1"])),
            &|_| timed(&mut judge("10000.toml", &["--jobs=1"])),
        ],
    );
    ratio(
        "one more test, against a bare start",
        (many - few) / 9000,
        starts / 3000,
        Target::AtMost(1.0),
    );
    ratio(
        "  with --jobs 1",
        (many_in_turn - few_in_turn) / 9000,
        starts / 3000,
        Target::AtMost(1.0),
    );
    ratio(
        "10,000 tests against 1,000",
        many,
        few,
        Target::AtMost(11.0),
    );
    let [few, many] = ["1000.toml", "10000.toml"]
        .map(|file| own_peak_memory(&mut judge(file, &["--format=json"])));
    let detail = format!("{many:.1} MB against {few:.1} MB");
    row(
        "  the judge's memory for one more test",
        (many - few) * 1e6 / 9000.0,
        "B",
        Target::None,
        &detail,
    );
}

fn a_large_argument() {
    let workspace = Workspace::new();
    let problem = "signature = 'fn last(nums: Vec<i32>) -> i32'\nconstraints.nums = { len = 1_000_000 }\n\
        reference.file = 'mine.rs'\ngenerate = [{ count = 9 }]";
    workspace
        .write("p.toml", format!("{HEAD}{problem}"))
        .write("mine.rs", "fn last(n: Vec<i32>) -> i32 { n[999_999] }");
    let report = Run::of(&mut rjudge(
        &workspace,
        &[
            "run",
            "p.toml",
            "mine.rs",
            "--format=json",
            "--reveal-hidden",
        ],
    ))
    .exits(0)
    .json();
    let times = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| test["time_ms"].as_f64().unwrap());
    row(
        "charged for taking a million integers",
        times.fold(0.0, f64::max),
        "ms",
        Target::None,
        "the worst of 9",
    );
}

fn a_large_suite() {
    let workspace = Workspace::new();
    let text = "123456789\n".repeat(2_500_000);
    for test in 0..10 {
        workspace
            .write(&format!("{test}.in"), &text)
            .write(&format!("{test}.ans"), &text);
    }
    workspace.write(
        "p.toml",
        format!("{HEAD}limits.time = '10s'\ntests = [{{ files = '*.in' }}]"),
    );
    workspace.write(
        "mine.rs",
        "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }",
    );
    let peak = own_peak_memory(&mut rjudge(&workspace, &["run", "p.toml", "mine.rs"]));
    row(
        "the judge's memory on 500 MB of test files",
        peak,
        "MB",
        Target::AtMost(100.0),
        "",
    );
}

fn many_problems() {
    let workspace = Workspace::new();
    let problem = fs::read(repository("problems/stone-game/problem.toml")).unwrap();
    for number in 0..1000 {
        workspace.write(&format!("all/game-{number}/problem.toml"), &problem);
    }
    std::os::unix::fs::symlink(
        repository("problems/stone-game/solutions"),
        workspace.path("all/game-500/solutions"),
    )
    .unwrap();
    // With no compiler on PATH, a command that compiled would fail.
    let without_tools = |args: &[&str]| {
        timed(
            rjudge(&workspace, args)
                .env("PATH", "")
                .env("CARGO_HOME", "/none"),
        )
    };
    let times = race(
        ROUNDS,
        [&|_| without_tools(&["list", "all"]), &|_| {
            without_tools(&["show", "all/game-500"])
        }],
    );
    for (what, time) in ["list, with 1,000 problems", "show, with 1,000 problems"]
        .into_iter()
        .zip(times)
    {
        row(
            what,
            time.as_secs_f64() * 1e3,
            "ms",
            Target::AtMost(100.0),
            "",
        );
    }
}
