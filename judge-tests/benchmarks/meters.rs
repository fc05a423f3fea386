//! The judge's CPU time and memory against GNU time's, on programs of known cost.

use std::fs::File;
use std::path::Path;

use crate::measure::{Target, row};
use crate::support::{Run, Workspace};
use crate::winner::{RUSTC, rjudge};

const GNU_TIME: &str = "/usr/bin/time";
const ROUNDS: usize = 9;
/// Touches so many MiB, then takes so many million dependent steps.
const PROGRAM: &str = r#"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<usize> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let touched = std::hint::black_box(vec![1_u8; numbers[0] << 20]);
    let state = (0..numbers[1] * 1_000_000).fold(1_usize, |state, _| (state ^ state >> 7).wrapping_mul(31) | 1);
    std::hint::black_box((state, touched));
}"#;

pub fn run() {
    if !Path::new(GNU_TIME).is_file() {
        return println!("  {GNU_TIME} is not installed");
    }
    let workspace = Workspace::new();
    workspace.write("mine.rs", PROGRAM);
    let flags = [
        "-O",
        "-Coverflow-checks",
        "-Ctarget-feature=+crt-static",
        "-Crelocation-model=static",
        "mine.rs",
    ];
    Run::of(workspace.program(&*RUSTC).args(flags)).exits(0);
    for (mebibytes, millions) in [(0, 100), (16, 200), (200, 500)] {
        let input = format!("{mebibytes} {millions}");
        let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\nlimits.time = '30s'";
        workspace.write(
            "p.toml",
            format!("{problem}\ntests = [{{ input = '{input}', output = '' }}]"),
        );
        workspace.write("input", input);
        // Milliseconds and KiB: ours, then theirs.
        let round = || -> [f64; 4] {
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
            let stdin = File::open(workspace.path("input")).unwrap();
            let printed = Run::of(
                workspace
                    .program(GNU_TIME)
                    .args(["-f", "%U %S %M", "./mine"])
                    .stdin(stdin),
            )
            .exits(0);
            let theirs: Vec<f64> = printed
                .stderr
                .split_whitespace()
                .map(|word| word.parse().unwrap())
                .collect();
            let [time, memory] =
                ["time_ms", "memory_kib"].map(|key| report["tests"][0][key].as_f64().unwrap());
            [time, memory, (theirs[0] + theirs[1]) * 1e3, theirs[2]]
        };
        let mut rounds: Vec<[f64; 4]> = (0..ROUNDS).map(|_| round()).collect();
        let [time, memory, their_time, their_memory] = std::array::from_fn(|column| {
            rounds.sort_by(|one, other| one[column].total_cmp(&other[column]));
            rounds[ROUNDS / 2][column]
        });
        let what = format!("{mebibytes} MiB, {millions} million steps:");
        let detail = format!("{time:.1} ms against {their_time:.0} ms");
        row(
            &format!("{what} error in time"),
            time - their_time,
            "ms",
            Target::None,
            &detail,
        );
        let detail = format!("{memory} KiB against {their_memory} KiB");
        row(
            &format!("{what} error in memory"),
            memory - their_memory,
            "KiB",
            Target::None,
            &detail,
        );
    }
}
