//! Times pieces of work side by side, and prints how they stand against their targets.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Run;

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
    let laps: Vec<[Duration; N]> = (0..=rounds)
        .map(|round| contenders.map(|work| work(round)))
        .collect();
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
    row(
        what,
        time.div_duration_f64(unit),
        "x",
        target,
        &format!("{time:.1?} against {unit:.1?}"),
    );
}

/// Runs `command`, which must succeed, and says how long it took.
#[track_caller]
pub fn timed(command: &mut Command) -> Duration {
    time(|| _ = Run::of(command).exits(0))
}

/// The most that a process has had resident so far. `None` once it has ended.
pub fn peak_resident_kib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status
        .split_once("VmHWM:")?
        .1
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

/// The peak resident size of `command` itself, in MB. `wait4` would count its compilers and solutions too.
#[track_caller]
pub fn own_peak_memory(command: &mut Command) -> f64 {
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib: f64 = 0.0;
    while child.try_wait().unwrap().is_none() {
        peak_kib = peak_resident_kib(child.id()).unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success(), "{command:?}");
    peak_kib * 1024.0 / 1e6
}

pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}
