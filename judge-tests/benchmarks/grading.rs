//! Grading a class: how it scales with jobs, what an unchanged regrade costs, and the judge's own memory.
//!
//! `RJUDGE_BENCH_STUDENTS` sets the size of the class, for a quicker look.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::measure::{Target, median, peak_resident_kib, ratio, row, time};
use crate::support::{Run, Workspace, repository};

const STUDENTS: usize = 200;
/// The class whose memory is measured is this many times as large.
const GROWTH: usize = 10;
/// For each problem. The bundled suites have up to 1,600, with which a run would take half an hour.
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

/// Writes `<class>.toml`: the four games with that many generated tests, or else with all of their own.
fn write_assignment(workspace: &Workspace, class: &str, generated: Option<usize>) {
    let mut assignment = "format = 1\ntitle = 'Games'\n".to_owned();
    for (id, ..) in PROBLEMS {
        let name = generated.map_or(id.to_owned(), |count| {
            let mut problem: toml::Table = bundled(id, "problem.toml").parse().unwrap();
            problem.retain(|key, _| !["generate", "solutions"].contains(&key));
            let path = format!("{class}-problems/{id}.toml");
            workspace.write(&path, format!("{problem}\n[[generate]]\ncount = {count}\n"));
            path
        });
        assignment += &format!("[[problems]]\nproblem = '{name}'\npoints = 5\n");
    }
    workspace.write(&format!("{class}.toml"), assignment);
}

/// One solution in four is wrong. Texts repeat after `texts` students, and file names after `names`.
///
/// A text is compiled once, but is judged under each of its names.
fn write_class(workspace: &Workspace, class: &str, students: usize, [texts, names]: [usize; 2]) {
    for student in 0..students {
        for (at, (id, right, wrong)) in PROBLEMS.into_iter().enumerate() {
            let author = student % texts;
            let folder = student % names;
            let solution = bundled(
                id,
                &format!(
                    "solutions/{}.rs",
                    if author % 4 == at { wrong } else { right }
                ),
            );
            let text = format!("{solution}\npub const AUTHOR: usize = {author};\n");
            workspace.write(
                &format!("{class}/student-{student}/work-{folder}/{id}.rs"),
                text,
            );
        }
    }
}

/// Each number of jobs has a cache of its own, so that it starts cold.
fn grade(workspace: &Workspace, class: &str, jobs: usize) -> Command {
    let mut command = workspace.command(&[
        "grade",
        &format!("{class}.toml"),
        class,
        &format!("--out={class}-{jobs}"),
    ]);
    command
        .arg(format!("--jobs={jobs}"))
        .env("RJUDGE_CACHE_DIR", workspace.path(&format!("cache-{jobs}")));
    command
}

fn timed(mut command: Command, judged: usize) -> Duration {
    time(|| {
        drop(
            Run::of(&mut command)
                .exits(0)
                .says(&format!("\n{judged} solutions judged")),
        )
    })
}

/// The peak resident size of the judge's own process, in MB.
fn peak_memory(command: &mut Command, judged: usize) -> f64 {
    let mut judge = command
        .arg("--format=json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdout = judge.stdout.take().unwrap();
    let mut printed = vec![0];
    // The result is more than a pipe holds, so the judge is still there with all its work behind it.
    stdout.read_exact(&mut printed).unwrap();
    let peak_kib = peak_resident_kib(judge.id());
    stdout.read_to_end(&mut printed).unwrap();
    assert!(judge.wait().unwrap().success());
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["judged"],
        judged
    );
    peak_kib.expect("a class large enough to fill a pipe") * 1024.0 / 1e6
}

fn memory_row(workspace: &Workspace, class: &str, what: &str, judged: usize, options: &[&str]) {
    let [first, again] =
        [judged, 0].map(|judged| peak_memory(grade(workspace, class, 2).args(options), judged));
    row(
        what,
        first.max(again),
        "MB",
        Target::AtMost(200.0),
        &format!("{first:.0} MB to grade, {again:.0} MB to regrade"),
    );
}

pub fn run() {
    let students =
        std::env::var("RJUDGE_BENCH_STUDENTS").map_or(STUDENTS, |count| count.parse().unwrap());
    let workspace = Workspace::new();
    let solutions = students * PROBLEMS.len();
    write_assignment(&workspace, "class", Some(GENERATED_TESTS));
    write_class(&workspace, "class", students, [students; 2]);

    let one = timed(grade(&workspace, "class", 1), solutions);
    fs::remove_dir_all(workspace.path("cache-1")).unwrap();
    let two = timed(grade(&workspace, "class", 2), solutions);
    assert_eq!(
        workspace.read("class-1/grades.csv"),
        workspace.read("class-2/grades.csv")
    );
    ratio(
        &format!("{students} students: one job against two"),
        one,
        two,
        Target::AtLeast(1.7),
    );

    let again = median(
        (0..3)
            .map(|_| timed(grade(&workspace, "class", 2), 0))
            .collect(),
    );
    let share = 100.0 * again.div_duration_f64(two);
    let detail = format!("{again:.1?} against {two:.1?}");
    row(
        "an unchanged regrade against the first",
        share,
        "%",
        Target::AtMost(5.0),
        &detail,
    );

    // Memory can grow with the solutions judged, or with the failures kept. Both at once would take hours.
    let large = GROWTH * students;
    write_assignment(&workspace, "apart", Some(1));
    write_class(&workspace, "apart", large, [students, large]);
    memory_row(
        &workspace,
        "apart",
        &format!("own memory, {large} students, each judged"),
        GROWTH * solutions,
        &["--search=0"],
    );
    write_assignment(&workspace, "alike", None);
    write_class(&workspace, "alike", large, [4; 2]);
    memory_row(
        &workspace,
        "alike",
        &format!("own memory, {large} students, whole suites"),
        4 * PROBLEMS.len(),
        &[],
    );
}
