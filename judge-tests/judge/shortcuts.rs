//! Incremental and joint builds must give the verdicts of plain ones, and keep people's code apart.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{RJUDGE, Run, Workspace};

const HEAD: &str = r#"format = 1
title = "Tally"
statement = "Count."
crate = {}
starter.source = "pub fn total<T: Into<u64> + Copy>(all: &[T]) -> u64 { todo!() } pub fn half(n: u64) -> u64 { todo!() }"
reference.file = "right.rs"
"#;

const RIGHT: &str = "pub fn total<T: Into<u64> + Copy>(all: &[T]) -> u64 {
    all.iter().map(|it| (*it).into()).sum()
}
pub fn half(n: u64) -> u64 {
    n / 2
}
";

/// Small entries that can share a build, and three that cannot.
fn entries() -> String {
    let sources = [
        (
            "examples",
            "#[test] fn adds() { assert_eq!(tally::total(&[1u8, 2]), 3); }",
        ),
        (
            "examples",
            "use tally::*;\n\n#[test] fn halves() { assert_eq!(half(9), 4); }",
        ),
        (
            "examples",
            "use tally::*; #[test] fn named() { assert_eq!(std::thread::current().name(), Some(\"named\")); assert!(Some(half(2)) == Some(1)); }",
        ),
        (
            "tests",
            "fn wide() -> [u32; 2] { [7, 8] } #[test] fn adds() { assert_eq!(tally::total(&wide()), 15); }",
        ),
        (
            "tests",
            "fn wide() -> u64 { 1 << 40 } #[test] fn halves() { assert_eq!(tally::half(wide()), 1 << 39); }",
        ),
        (
            "tests",
            "#[test] #[should_panic] fn overflows() { tally::total(&[u64::MAX, 1]); }",
        ),
        (
            "tests",
            "const ONE: u64 = 1; #[test] fn rooted() { assert_eq!(tally::half(2), crate::ONE); }",
        ),
        (
            "tests",
            "#[test] fn placed() { assert_eq!(module_path!().matches(\"::\").count() as u64, tally::half(1)); }",
        ),
    ];
    let beside = sources.map(|(list, code)| format!("[[{list}]]\nrust.source = '''{code}'''\n"));
    beside.concat()
        + "[[tests]]\ninside = true\nrust.source = '#[test] fn within() { assert_eq!(half(5), 2); }'\n"
}

/// A workspace with a cache of its own, in which the folders of the compiler can be counted.
struct Desk(Workspace);

impl Desk {
    fn new() -> Self {
        let workspace = Workspace::new();
        workspace
            .write("tally.toml", format!("{HEAD}{}", entries()))
            .write("right.rs", RIGHT);
        Self(workspace)
    }

    /// Judges `source`, and returns the report without what is measured.
    fn judge(&self, file: &str, source: &str, shortcuts: &str) -> Value {
        self.0.write(file, source);
        let mut command = self.0.command(&[
            "run",
            "tally.toml",
            file,
            "--format=json",
            "--reveal-hidden",
            "--no-search",
        ]);
        command
            .env("RJUDGE_SHORTCUTS", shortcuts)
            .env("RJUDGE_CACHE_DIR", self.0.path("cache"));
        let report = Run::of(&mut command).json();
        let tests = report["tests"].as_array().unwrap().iter();
        let tests = tests.map(|it| json!([it["name"], it["verdict"], it["detail"]]));
        json!({
            "verdict": report["verdict"], "score": report["score"], "message": report["message"],
            "advice": report["advice"], "tests": Vec::from_iter(tests),
        })
    }

    fn in_cache(&self, pattern: &str) -> Vec<PathBuf> {
        let pattern = self.0.path("cache/entries").join(pattern);
        glob::glob(pattern.to_str().unwrap())
            .unwrap()
            .flatten()
            .collect()
    }
}

#[test]
fn each_edit_gets_the_report_of_a_plain_build() {
    let desk = Desk::new();
    let own_type = "#[derive(Debug)] pub struct Any;
        impl PartialEq<u64> for Any { fn eq(&self, _: &u64) -> bool { true } }
        pub fn half(_: u64) -> Any { Any } fn old(n: u64)";
    let own_some = "#[allow(non_snake_case)] pub fn Some(_: u64) -> u8 { 0 }";
    let edits = [
        (RIGHT.to_owned(), "accepted"),
        (RIGHT.replace("n / 2", "n / 3"), "wrong-answer"),
        (RIGHT.replace(".sum()", ".max().unwrap()"), "wrong-answer"),
        (
            RIGHT.replace("n / 2", "let unused = 1; n / (n - n)"),
            "runtime-error",
        ),
        (RIGHT.replace("n / 2", "n / two"), "compile-error"),
        (RIGHT.replace("fn total", "fn other"), "compile-error"),
        (
            RIGHT.replace("pub fn half(n: u64)", own_type),
            "compile-error",
        ),
        (format!("{RIGHT}{own_some}"), "compile-error"),
        (format!("\n\n{RIGHT}"), "accepted"),
    ];
    for (source, verdict) in edits {
        let quick = desk.judge("mine/lib.rs", &source, "on");
        assert_eq!(quick, desk.judge("mine/lib.rs", &source, "off"), "{source}");
        assert_eq!(quick["verdict"], verdict, "{quick:#}");
    }

    // A machine that loses power can leave empty files.
    let objects = desk.in_cache("incremental-*.folder/**/*.o");
    assert!(!objects.is_empty());
    for object in objects {
        fs::write(object, "").unwrap();
    }
    assert_eq!(
        desk.judge("mine/lib.rs", &format!("{RIGHT}\n"), "on")["verdict"],
        "accepted"
    );
}

#[test]
fn another_file_shares_no_work_and_small_entries_share_a_build() {
    let desk = Desk::new();
    let folders = || desk.in_cache("incremental-*.folder").len();
    desk.judge("one/lib.rs", &format!("{RIGHT}// One"), "on");
    // They are for the crate, two joint builds, and the three other entries.
    assert_eq!(folders(), 6);
    desk.judge("one/lib.rs", &RIGHT.replace("n / 2", "n >> 1"), "on");
    assert_eq!(folders(), 6);
    desk.judge("two/lib.rs", &RIGHT.replace("n / 2", "n / 4"), "on");
    assert_eq!(folders(), 12);
    assert_eq!(desk.in_cache("incremental-*.folder/*").len(), 12);

    // The compiler's earlier work is not where a solution last saw it.
    let works = desk.in_cache("incremental-*.folder/__kept/*");
    desk.judge("one/lib.rs", &RIGHT.replace("n / 2", "n / 5"), "on");
    assert_eq!(works.iter().filter(|it| it.exists()).count(), 6);
}

#[test]
fn many_jobs_run_where_a_process_starts_with_few_descriptors() {
    let workspace = Workspace::new();
    let solution = crate::support::repository("problems/predict-the-winner/solutions/greedy.rs");
    let mut shell = workspace.program("sh");
    shell.args([
        "-c",
        "ulimit -Sn 32 && exec \"$@\"",
        "sh",
        RJUDGE,
        "run",
        "--jobs=16",
        "predict-the-winner",
    ]);
    Run::of(shell.arg(solution)).exits(1).says("wrong answer");
}
