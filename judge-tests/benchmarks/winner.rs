//! Predict the Winner as a function and as a stdin program, changed in every round so that no cache can answer.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::measure::timed;
use crate::support::{Run, Workspace};

const MAIN: &str = r#"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", predict_the_winner(input.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect()));
}"#;

/// The compiler itself, so that the unit is not padded by rustup's proxy.
pub static RUSTC: LazyLock<PathBuf> = LazyLock::new(|| {
    PathBuf::from(
        Run::of(Command::new("rustc").arg("--print=sysroot"))
            .exits(0)
            .stdout
            .trim(),
    )
    .join("bin/rustc")
});

/// A right solution whose machine code differs from that of every earlier one.
pub fn new_function() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(1000);
    format!(
        "fn predict_the_winner(nums: Vec<i32>) -> bool {{
    assert!(nums.len() < {});
    let mut lead = nums.clone();
    for length in 2..=nums.len() {{
        for start in 0..=nums.len() - length {{
            lead[start] = (nums[start] - lead[start + 1]).max(nums[start + length - 1] - lead[start]);
        }}
    }}
    lead[0] >= 0
}}",
        NEXT.fetch_add(1, Ordering::Relaxed)
    )
}

pub fn new_program() -> String {
    new_function() + MAIN
}

/// The unit of the benchmarks. It leaves the executable `plain`.
pub fn plain_rustc(workspace: &Workspace) -> Duration {
    workspace.write("plain.rs", new_program());
    timed(workspace.program(&*RUSTC).args(["-O", "plain.rs"]))
}

/// `rjudge`, with a cache that no earlier benchmark has filled.
pub fn rjudge(workspace: &Workspace, args: &[&str]) -> Command {
    let mut command = workspace.command(args);
    command.env("RJUDGE_CACHE_DIR", workspace.path("cache"));
    command
}

pub fn judge_a_new_solution(workspace: &Workspace, flags: &[&str]) -> Duration {
    workspace.write("mine.rs", new_function());
    timed(rjudge(workspace, &["run", "predict-the-winner", "mine.rs"]).args(flags))
}
