//! One verdict, against the compiler alone.

use crate::measure::{Target, race, ratio, row, timed};
use crate::support::{Run, Workspace};
use crate::winner::{judge_a_new_solution, plain_rustc, rjudge};

const ROUNDS: usize = 21;

pub fn run() {
    let warm = Workspace::new();
    let empty = Workspace::new();
    let [unit, new, same, fenced, cold] = race(
        ROUNDS,
        [
            &|_| plain_rustc(&warm),
            &|_| judge_a_new_solution(&warm, &[]),
            &|_| {
                timed(&mut rjudge(
                    &warm,
                    &["run", "predict-the-winner", "mine.rs"],
                ))
            },
            &|_| judge_a_new_solution(&warm, &["--sandbox=namespaces"]),
            &|_| {
                let _ = std::fs::remove_dir_all(empty.path("cache"));
                judge_a_new_solution(&empty, &[])
            },
        ],
    );
    ratio(
        "new solution, 100 tests, against rustc -O",
        new,
        unit,
        Target::AtMost(1.0),
    );
    ratio(
        "  on the namespaces route",
        fenced,
        unit,
        Target::AtMost(1.0),
    );
    ratio("the same source again", same, unit, Target::AtMost(0.3));
    ratio("first run, empty cache", cold, unit, Target::AtMost(6.0));

    let stress = [
        "run",
        "predict-the-winner",
        "mine.rs",
        "--stress",
        "--search=3s",
        "--format=json",
    ];
    let report = Run::of(&mut rjudge(&warm, &stress)).exits(0).json();
    let [tried, milliseconds] =
        ["tried", "time_ms"].map(|key| report["search"][key].as_f64().unwrap());
    let detail = format!("{tried} in {milliseconds:.0}ms");
    row(
        "inputs tried by the search",
        tried / milliseconds * 1e3,
        "/s",
        Target::AtLeast(1000.0),
        &detail,
    );
}
