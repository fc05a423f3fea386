//! Grading a class: how it scales with jobs, what an unchanged regrade costs, and the judge's own memory.
//!
//! `RJUDGE_BENCH_STUDENTS` sets the size of the class, for a quicker look.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::measure::{Target, median, ratio, row, time};
use crate::support::{Run, Workspace, repository};

const STUDENTS: usize = 200;
/// The class whose memory is measured is this many times as large.
const GROWTH: usize = 10;
const GENERATED_TESTS: usize = 20;

/// Bundled problems, each with a right and a wrong solution.
const PROBLEMS: [(&str, &str, &str); 4] = [
    ("divisor-game", "table", "primes-lose"),
    ("predict-the-winner", "table", "greedy"),
    ("stone-game", "table", "greedy"),
    ("chalkboard-xor-game", "parity", "length-only"),
];

fn bundled(id: &str, file: &str) -> String {
    fs::read_to_string(repository(&format!("problems/{id}/{file}"))).unwrap()
}

/// The four games with fewer tests, which keeps the whole run to a few minutes.
fn write_assignment(workspace: &Workspace) {
    let mut assignment = "format = 1\ntitle = 'Games'\n".to_owned();
    for (id, ..) in PROBLEMS {
        let mut problem: toml::Table = bundled(id, "problem.toml").parse().unwrap();
        problem.retain(|key, _| !["generate", "solutions"].contains(&key));
        workspace.write(&format!("{id}.toml"), format!("{problem}\n[[generate]]\ncount = {GENERATED_TESTS}\n"));
        assignment += &format!("[[problems]]\nproblem = '{id}.toml'\npoints = 5\n");
    }
    workspace.write("week.toml", assignment);
}

/// One solution in four is wrong. Texts repeat after `distinct` students, but file names do not, so each is judged.
fn write_class(workspace: &Workspace, folder: &str, students: usize, distinct: usize) {
    for student in 0..students {
        for (at, (id, right, wrong)) in PROBLEMS.into_iter().enumerate() {
            let author = student % distinct;
            let solution = bundled(id, &format!("solutions/{}.rs", if author % 4 == at { wrong } else { right }));
            let text = format!("{solution}\npub const AUTHOR: usize = {author};\n");
            workspace.write(&format!("{folder}/student-{student}/work-{student}/{id}.rs"), text);
        }
    }
}

/// `lane` names the cache, so that a new lane starts cold.
fn grade(workspace: &Workspace, class: &str, lane: &str, jobs: usize) -> Command {
    let mut command = workspace.command(&["grade", "week.toml", class, "--out", &format!("{class}-{lane}")]);
    command.arg(format!("--jobs={jobs}")).env("RJUDGE_CACHE_DIR", workspace.path(&format!("cache-{lane}")));
    command
}

fn timed(mut command: Command, judged: usize) -> Duration {
    time(|| drop(Run::of(&mut command).exits(0).says(&format!("\n{judged} solutions judged"))))
}

/// The peak resident size of the judge's own process, in MB.
fn peak_memory(mut command: Command, judged: usize) -> f64 {
    let mut judge = command.arg("--format=json").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut stdout, mut printed) = (judge.stdout.take().unwrap(), vec![0]);
    // The result is more than a pipe holds, so the judge is still there with all its work behind it.
    stdout.read_exact(&mut printed).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", judge.id())).unwrap();
    stdout.read_to_end(&mut printed).unwrap();
    assert!(judge.wait().unwrap().success());
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["judged"], judged);
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("a class of at least 4 students");
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

pub fn run() {
    let students = std::env::var("RJUDGE_BENCH_STUDENTS").map_or(STUDENTS, |count| count.parse().unwrap());
    let (workspace, solutions) = (Workspace::new(), students * PROBLEMS.len());
    write_assignment(&workspace);
    write_class(&workspace, "class", students, students);

    let one = timed(grade(&workspace, "class", "one", 1), solutions);
    let two = timed(grade(&workspace, "class", "two", 2), solutions);
    assert_eq!(workspace.read("class-one/grades.csv"), workspace.read("class-two/grades.csv"));
    ratio(&format!("{students} students: one job against two"), one, two, Target::AtLeast(1.7));

    let again = median((0..3).map(|_| timed(grade(&workspace, "class", "two", 2), 0)).collect());
    let (share, detail) = (100.0 * again.div_duration_f64(two), format!("{again:.1?} against {two:.1?}"));
    row("an unchanged regrade against the first", share, "%", Target::AtMost(5.0), &detail);

    write_class(&workspace, "large", GROWTH * students, students);
    let [first, regrade] = [GROWTH * solutions, 0].map(|judged| peak_memory(grade(&workspace, "large", "two", 2), judged));
    let detail = format!("{first:.0} MB to grade, {regrade:.0} MB to regrade");
    let what = format!("{} students: the judge's own memory", GROWTH * students);
    row(&what, first.max(regrade), "MB", Target::AtMost(200.0), &detail);
}
