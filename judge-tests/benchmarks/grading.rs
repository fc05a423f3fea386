//! Grading a class: how it scales with jobs, what an unchanged regrade costs, the judge's own
//! memory, and what comparing the solutions adds.
//!
//! `RJUDGE_BENCH_STUDENTS` sets the size of the class, for a quicker look.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::measure::{Target, median, peak_resident_kib, race, ratio, row, time};
use crate::support::{Run, Workspace, repository};

const STUDENTS: usize = 200;
/// The class whose memory is measured is this many times as large.
const GROWTH: usize = 10;
/// Each problem gets this many. With the bundled suites, a run would take half an hour.
const GENERATED_TESTS: usize = 20;

/// What grading costs is measured on one student in this many, as each is judged on their own.
const SAMPLING: usize = 50;
/// The exit status of `grade` when it has no compiler.
const UNGRADED: i32 = 3;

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

/// Writes `<class>.toml` with the four games. Each has `generated` tests, or else all of its own.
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

/// One solution in four is wrong. Texts repeat after `texts` students, and file names after
/// `names`.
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
fn peak_memory(command: &mut Command, status: i32, judged: usize) -> f64 {
    let mut judge = command
        .arg("--format=json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdout = judge.stdout.take().unwrap();
    let mut printed = vec![0];
    // The result is more than a pipe holds, so the judge has finished its work but is still there.
    stdout.read_exact(&mut printed).unwrap();
    let peak_kib = peak_resident_kib(judge.id());
    stdout.read_to_end(&mut printed).unwrap();
    assert_eq!(judge.wait().unwrap().code(), Some(status));
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["judged"],
        judged
    );
    peak_kib.expect("a class large enough to fill a pipe") * 1024.0 / 1e6
}

fn memory_row(workspace: &Workspace, class: &str, what: &str, judged: usize, options: &[&str]) {
    let [first, again] =
        [judged, 0].map(|judged| peak_memory(grade(workspace, class, 2).args(options), 0, judged));
    row(
        what,
        first.max(again),
        "MB",
        Target::AtMost(200.0),
        &format!("{first:.0} MB to grade, {again:.0} MB to regrade"),
    );
}

fn students() -> usize {
    std::env::var("RJUDGE_BENCH_STUDENTS").map_or(STUDENTS, |count| count.parse().unwrap())
}

pub fn run() {
    let students = students();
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

    // Memory can grow with the solutions judged, or with the failures kept. Measuring both at once
    // would take hours.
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

/// The CPU time that `command` and all that it starts take.
fn cpu_time(command: &mut Command, status: i32) -> Duration {
    let of_children = || {
        let stat = fs::read_to_string("/proc/self/stat").unwrap();
        // After the command's name, these fields are the children's user and system time.
        let fields = stat
            .rsplit_once(") ")
            .unwrap()
            .1
            .split(' ')
            .skip(13)
            .take(2);
        let ticks: f64 = fields.map(|field| field.parse::<f64>().unwrap()).sum();
        Duration::from_secs_f64(ticks / rustix::param::clock_ticks_per_second() as f64)
    };
    let before = of_children();
    Run::of(command).exits(status);
    of_children() - before
}

/// Gives `base` twenty more statements, which are chosen by `seed` and are not dead code.
///
/// About 40 of 2,000 students have each statement. That is the most costly case, as a statement
/// that many more share is left out of the comparison.
fn padded(base: &str, seed: usize) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
    let statement = |_| {
        let method = ["add", "sub", "mul", "div"][random.next_u32() as usize % 4];
        let number = 1 + random.next_u32() % 250;
        format!("    mixed = (mixed ^ size).wrapping_{method}({number}) | (size % {number});\n")
    };
    let statements: String = (0..20).map(statement).collect();
    format!(
        "{}\npub fn predict_the_winner(nums: Vec<i32>) -> bool {{\n    let size = nums.len();\n    \
         let mut mixed = size;\n{statements}    std::hint::black_box(mixed);\n    \
         decide(nums)\n}}\n",
        base.replace("predict_the_winner", "decide")
    )
}

/// What comparing every pair of a large class adds to grading it.
pub fn similarity() {
    let students = GROWTH * students();
    let workspace = Workspace::new();
    let problems = "problems = [{ problem = 'predict-the-winner', points = 1 }]";
    workspace.write(
        "class.toml",
        format!("format = 1\ntitle = 'Game'\n{problems}"),
    );
    let table: toml::Table = include_str!("../course/copies.toml").parse().unwrap();
    let bases = table["solutions"].as_array().unwrap();
    for student in 0..students {
        // One student in twenty copies a neighbour.
        let author = student - usize::from(student % 20 == 1);
        let base = bases[author % bases.len()]["source"].as_str().unwrap();
        let text = format!("// By student {student}\n{}", padded(base, author));
        workspace.write(&format!("class/student-{student}/mine.rs"), &text);
        if student % SAMPLING == 0 {
            workspace.write(&format!("sample/student-{student}/mine.rs"), &text);
        }
    }
    let grade = |class: &str, options: &[&str]| {
        let _ = fs::remove_dir_all(workspace.path("out"));
        // Looking for counterexamples would only make grading slower, and so the share smaller.
        let mut command =
            workspace.command(&["grade", "class.toml", class, "--out=out", "--search=0"]);
        command
            .args(options)
            .env("RJUDGE_CACHE_DIR", workspace.path("cache"));
        command
    };
    // The first run makes the tests, which a class of any size does once.
    workspace.write(
        "first/student/mine.rs",
        bundled("predict-the-winner", "solutions/table.rs"),
    );
    cpu_time(&mut grade("first", &[]), 0);
    let grading = cpu_time(&mut grade("sample", &["--no-similarity"]), 0) * SAMPLING as u32;

    // Without a compiler, the whole class is read, compared and reported, but not judged.
    let unjudged = |options: &[&str]| {
        let mut command = grade("class", options);
        command.env("PATH", "/none").env("CARGO_HOME", "/none");
        command
    };
    let [without, with] = race(
        3,
        [
            &|_| cpu_time(&mut unjudged(&["--no-similarity"]), UNGRADED),
            &|_| cpu_time(&mut unjudged(&[]), UNGRADED),
        ],
    );
    let pairs = workspace.read("out/similarity.csv").lines().count() - 1;
    assert!(pairs >= students / 20, "only {pairs} pairs were found");
    let added = with.saturating_sub(without);
    row(
        &format!("similarity for {students} students against grading"),
        100.0 * added.div_duration_f64(grading),
        "%",
        Target::AtMost(5.0),
        &format!("{added:.2?} against {grading:.1?} of CPU time; {pairs} pairs"),
    );
    let memory = peak_memory(&mut unjudged(&[]), UNGRADED, 0);
    row(
        "own memory while comparing",
        memory,
        "MB",
        Target::AtMost(300.0),
        "",
    );
}
