//! Times pieces of work side by side, and prints how they stand against their targets.

use std::time::{Duration, Instant};

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Given the number of the round, it does its work once and says how long the part that counts took.
pub type Contender<'a> = &'a dyn Fn(usize) -> Duration;

/// The median time of each. They take turns, so that a busy spell of the machine falls on all alike.
pub fn race<const N: usize>(rounds: usize, contenders: [Contender; N]) -> [Duration; N] {
    let laps: Vec<[Duration; N]> = (0..=rounds).map(|round| contenders.map(|work| work(round))).collect();
    // The first round warms the caches.
    std::array::from_fn(|lane| median(laps[1..].iter().map(|lap| lap[lane]).collect()))
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// Prints one line of the table. `detail` holds the measurements behind `figure`.
pub fn row(what: &str, figure: f64, unit: &str, target: Target, detail: &str) {
    let outcome = |is_met: bool| if is_met { "met" } else { "MISSED" };
    let target = match target {
        Target::AtMost(most) => format!("at most {most}: {}", outcome(figure <= most)),
        Target::AtLeast(least) => format!("at least {least}: {}", outcome(figure >= least)),
        Target::None => String::new(),
    };
    let digits = if figure < 100.0 { 2 } else { 0 };
    println!("  {what:<52} {figure:>8.digits$} {unit:<4} {target:<24} {detail}");
}

pub fn ratio(what: &str, time: Duration, unit: Duration, target: Target) {
    row(what, time.div_duration_f64(unit), "x", target, &format!("{time:.1?} against {unit:.1?}"));
}
