//! Generating large graphs, and searching among them.

use std::time::Duration;

use crate::measure::{Target, race, ratio, row, timed};
use crate::support::{Run, Workspace, repository};
use crate::winner::rjudge;

const ROUNDS: usize = 3;

pub fn run() {
    graphs();
    search();
}

/// The reference and the solution do no work, so the time is that of making and passing the tests.
fn graphs() {
    let workspace = Workspace::new();
    let source = "fn count(n: usize, edges: Vec<(usize, usize, u32)>) -> usize { n + edges.len() }";
    workspace.write("mine.rs", source);
    // A new seed in each round keeps the tests out of the cache.
    let generate = |edges: usize, style: &str, seed: usize| {
        let problem = format!(
            "format = 1\ntitle = 'T'\nstatement = 'S'\nreference.file = 'mine.rs'\n\
             signature = 'fn count(n: usize, edges: Vec<(usize, usize, u32)>) -> usize'\n\
             generate = [{{ count = 100, seed = {seed}, style = '{style}' }}]\n\
             [constraints]\nn = '2..={}'\n\
             edges = {{ graph = ['connected', 'simple'], len = 'n - 1..={edges}', \
             each = ['0..n', '0..n', '1..=1_000_000_000'] }}",
            edges / 2
        );
        workspace.write("graphs.toml", problem);
        timed(&mut rjudge(&workspace, &["run", "graphs.toml", "mine.rs"]))
    };
    for style in ["mixed", "adversarial"] {
        let [small, large] = race(
            ROUNDS,
            [&|round| generate(20_000, style, round), &|round| {
                generate(200_000, style, round)
            }],
        );
        let what = format!("100 {style} graphs: 200,000 edges against 20,000");
        ratio(&what, large, small, Target::AtMost(13.0));
    }
}

fn search() {
    let workspace = Workspace::new();
    let solution = repository("problems/farthest-town/solutions/one-way.rs");
    let judge = |flag: &str| {
        let args = ["run", "farthest-town", solution.to_str().unwrap(), flag];
        let start = std::time::Instant::now();
        let run = Run::of(&mut rjudge(&workspace, &args)).exits(1);
        let took = start.elapsed();
        if flag != "--no-search" {
            run.says("A small input that fails");
        }
        took
    };
    let [with, without]: [Duration; 2] = race(
        ROUNDS,
        [&|_| judge("--search=1s"), &|_| judge("--no-search")],
    );
    row(
        "finding and shrinking a graph, against the budget",
        with.saturating_sub(without).as_secs_f64(),
        "x",
        Target::AtMost(1.0),
        &format!("{with:.1?} with the search and {without:.1?} without"),
    );
}
