//! Verdicts on crates, against Cargo in a folder that is already built.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::measure::{Target, is_installed, race, ratio, row, time, timed};
use crate::support::{Run, Workspace};
use crate::winner::rjudge;

const ROUNDS: usize = 11;
const PUBLIC_TESTS: usize = 10;
const HIDDEN_TESTS: usize = 40;

const PROBLEM: &str = r#"format = 1
title = "Ring"
statement = "Write a queue that drops its oldest item when it is full."
crate = {}
reference.file = "reference.rs"
examples = [{ rust.file = "tests/public.rs" }]
tests = [{ rust.file = "tests/hidden.rs" }]
"#;

/// `round` changes a constant, so that no cache can answer.
fn solution(round: usize) -> String {
    format!(
        "use std::collections::VecDeque;
        pub struct Ring<T> {{ items: VecDeque<T>, room: usize }}
        impl<T> Ring<T> {{
            pub fn new(room: usize) -> Self {{
                assert!(room < 1000 + {round});
                Self {{ items: VecDeque::new(), room }}
            }}
            pub fn push(&mut self, item: T) -> Option<T> {{
                self.items.push_back(item);
                if self.items.len() > self.room {{ self.items.pop_front() }} else {{ None }}
            }}
            pub fn iter(&self) -> impl Iterator<Item = &T> {{ self.items.iter() }}
        }}"
    )
}

fn test(room: usize) -> String {
    format!(
        "#[test] fn keeps_{room}() {{
            let mut ring = ring::Ring::new({room});
            let dropped: Vec<usize> = (0..100).filter_map(|item| ring.push(item)).collect();
            assert_eq!(dropped.len(), 100 - {room});
            assert_eq!(ring.iter().next(), Some(&(100 - {room})));
        }}\n"
    )
}

fn tests(count: usize) -> String {
    (1..=count).map(test).collect()
}

fn ring() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("ring.toml", PROBLEM)
        .write("reference.rs", solution(1_000_000))
        .write("tests/public.rs", tests(PUBLIC_TESTS))
        .write("tests/hidden.rs", tests(HIDDEN_TESTS))
        .write(
            "Cargo.toml",
            "[package]\nname = 'ring'\nedition = '2024'\n[workspace]\n",
        );
    workspace
}

fn cargo(workspace: &Workspace, args: &[&str]) -> Command {
    let mut command = workspace.program(env!("CARGO"));
    // Without this, each call of the compiler would go through rustup's proxy.
    let tools = Path::new(env!("CARGO"));
    command
        .args(args)
        .env("RUSTC", tools.with_file_name("rustc"))
        .env("RUSTDOC", tools.with_file_name("rustdoc"));
    command
}

fn judge(
    workspace: &Workspace,
    problem: &str,
    file: &str,
    source: String,
    status: i32,
) -> Duration {
    workspace.write(file, source);
    let mut command = rjudge(workspace, &["run", problem, file]);
    time(|| _ = Run::of(&mut command).exits(status))
}

fn edits() {
    let workspace = ring();
    let peer = |round: usize, args: &[&str]| {
        workspace.write("src/lib.rs", solution(round));
        timed(&mut cargo(&workspace, args))
    };
    let has_nextest = is_installed("cargo-nextest");
    let [unit, nextest, edited, partial, new] = race(
        ROUNDS,
        [
            &|round| peer(round, &["test", "--offline", "--quiet"]),
            &|round| {
                if has_nextest {
                    peer(100 + round, &["nextest", "run", "--offline"])
                } else {
                    Duration::ZERO
                }
            },
            &|round| judge(&workspace, "ring.toml", "mine.rs", solution(round), 0),
            &|round| {
                judge(
                    &workspace,
                    "ring.toml",
                    "partial.rs",
                    solution(round).replace("fn iter", "fn other"),
                    1,
                )
            },
            &|round| {
                judge(
                    &workspace,
                    "ring.toml",
                    &format!("new-{round}.rs"),
                    solution(100 + round),
                    0,
                )
            },
        ],
    );
    ratio(
        "an edit, 50 tests, against a warm cargo test",
        edited,
        unit,
        Target::AtMost(0.7),
    );
    ratio("  with a method missing", partial, unit, Target::None);
    ratio("  the first verdict on a file", new, unit, Target::None);
    if has_nextest {
        ratio("  cargo nextest", nextest, unit, Target::None);
    }
}

fn entries() {
    let workspace = ring();
    let head = PROBLEM.split("examples =").next().unwrap();
    let entry = |code: String| format!("[[examples]]\nrust.source = '''{code}'''\n");
    let many: String = (1..=100).map(test).map(entry).collect();
    for (name, entries) in [("one", entry(tests(100))), ("many", many)] {
        workspace
            .write(&format!("{name}/ring.toml"), format!("{head}{entries}"))
            .write(&format!("{name}/reference.rs"), solution(1_000_000));
    }
    let [one, many] = race(
        ROUNDS,
        [
            &|round| judge(&workspace, "one/ring.toml", "one.rs", solution(round), 0),
            &|round| {
                judge(
                    &workspace,
                    "many/ring.toml",
                    "many.rs",
                    solution(100 + round),
                    0,
                )
            },
        ],
    );
    ratio(
        "100 tests in 100 entries, against one entry",
        many,
        one,
        Target::AtMost(2.0),
    );
}

/// This needs the network, or Cargo's copies of the crates.
fn one_more_crate() {
    let workspace = ring();
    let mut crates = "[build.crates]\nserde = { version = '1.0.219', features = ['derive'] }\n\
        tokio = { version = '1.45.0', features = ['full'] }\n"
        .to_owned();
    let [first, second] = ["", "either = '1.15.0'"].map(|more| {
        crates += more;
        workspace.write("ring.toml", format!("{PROBLEM}{crates}"));
        judge(
            &workspace,
            "ring.toml",
            "mine.rs",
            solution(0) + "pub use serde;",
            0,
        )
    });
    ratio(
        "one more crate, against serde and tokio",
        second,
        first,
        Target::None,
    );
}

fn mutants() {
    if !is_installed("cargo-mutants") {
        return println!("  needs cargo-mutants");
    }
    let workspace = ring();
    let [ours, theirs] = race(
        3,
        [
            &|round| {
                workspace.write("reference.rs", solution(round));
                let mut command = rjudge(
                    &workspace,
                    &["verify", "ring.toml", "--mutate", "--format=json"],
                );
                let mut count = 0;
                let whole = time(|| {
                    count = Run::of(&mut command).json()["problems"][0]["mutation"]["mutants"]
                        .as_u64()
                        .unwrap()
                });
                whole / count as u32
            },
            &|round| {
                workspace.write("src/lib.rs", solution(round));
                let listed = Run::of(&mut cargo(&workspace, &["mutants", "--list"])).exits(0);
                let whole = time(|| {
                    _ = Run::of(&mut cargo(&workspace, &["mutants", "--jobs=2"]))
                        .says("mutants tested")
                });
                whole / listed.stdout.lines().count() as u32
            },
        ],
    );
    ratio(
        "each mutant, against cargo mutants",
        ours,
        theirs,
        Target::AtMost(0.5),
    );
}

/// Times an edit of each exercise in a copy of Exercism's Rust track.
fn track(folder: &Path) {
    let workspace = Workspace::new();
    let folder = folder.canonicalize().unwrap().join("exercises/practice");
    timed(rjudge(&workspace, &["import", "--out", "course"]).arg(&folder));
    let mut ratios = Vec::new();
    for entry in fs::read_dir(workspace.path("course")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Ok(example) = fs::read_to_string(folder.join(&name).join(".meta/example.rs")) else {
            continue;
        };
        timed(
            workspace
                .program("cp")
                .arg("-R")
                .arg(folder.join(&name))
                .arg("."),
        );
        let project = workspace.path(&name);
        if project.join(".meta/Cargo-example.toml").exists() {
            fs::copy(
                project.join(".meta/Cargo-example.toml"),
                project.join("Cargo.toml"),
            )
            .unwrap();
        }
        let edited = |round: usize| format!("{example}\npub fn edited() -> usize {{ {round} }}\n");
        let (problem, file) = (format!("course/{name}"), format!("{name}/src/lib.rs"));
        let mut test = cargo(&workspace, &["test", "--quiet", "--", "--include-ignored"]);
        workspace.write(&file, &example);
        // A few exercises need more than their example, or have tests that it fails.
        if Run::of(test.current_dir(&project)).status != Some(0) {
            continue;
        }
        let [unit, ours] = race(
            3,
            [
                &|round| {
                    workspace.write(&file, edited(round));
                    timed(
                        cargo(&workspace, &["test", "--quiet", "--", "--include-ignored"])
                            .current_dir(&project),
                    )
                },
                &|round| judge(&workspace, &problem, &file, edited(100 + round), 0),
            ],
        );
        ratios.push((ours.div_duration_f64(unit), name));
        fs::remove_dir_all(project).unwrap();
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = format!("{} exercises", ratios.len());
    row(
        "an edit of a real exercise, median",
        ratios[ratios.len() / 2].0,
        "x",
        Target::AtMost(0.7),
        &count,
    );
    for (figure, name) in ratios.iter().rev().take(5) {
        row(
            "  one of the worst",
            *figure,
            "x",
            Target::AtMost(1.2),
            name,
        );
    }
}

pub fn run() {
    edits();
    entries();
    one_more_crate();
    mutants();
    match std::env::var_os("RJUDGE_BENCH_TRACK") {
        Some(folder) => track(Path::new(&folder)),
        None => println!("  for real exercises, set RJUDGE_BENCH_TRACK"),
    }
}
