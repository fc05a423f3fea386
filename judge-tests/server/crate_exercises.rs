//! A crate exercise on the server, and on a worker that has only the broker.

use serde_json::json;

use crate::rig::{Broker, HIDDEN, Site};
use crate::support::repository;

const FILES: [(&str, &str); 5] = [
    (
        "tally/problem.toml",
        "format = 1\ntitle = 'Tally'\nstatement = 'S'\nlimits.time = '20s'\n\
         crate = {}\nstarter.source = 'pub fn add() {}'\nreference.file = 'solution'\n\
         examples = [{ rust.source = '#[test] fn adds() { assert_eq!(tally::add(1, 2), 3); }' }]\n\
         tests = [{ rust.file = 'tests/hidden.rs' }]",
    ),
    (
        "tally/solution/lib.rs",
        "pub fn add(a: u64, b: u64) -> u64 { a + b } pub fn zero() -> u64 { 0 }",
    ),
    (
        "tally/tests/hidden.rs",
        "mod common;\n#[test] fn adds_91827364() { assert_eq!(tally::add(common::BIG, 0), common::BIG); }\n\
         #[test] fn zero() { assert_eq!(tally::zero(), 0, \"91827364\"); }",
    ),
    (
        "tally/tests/common/mod.rs",
        "pub const BIG: u64 = 91827364;",
    ),
    ("tally/notes.txt", "This is not a part of the problem."),
];

const PARTLY: &str = "pub fn add(a: u64, b: u64) -> u64 { println!(\"{a}\"); a.min(9) + b }";

fn check(site: &Site) {
    let student = site.student("student");
    let id = student.submit("tally", PARTLY);
    let report = student.report(id);
    let verdicts: Vec<_> = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| &test["verdict"])
        .collect();
    assert_eq!(verdicts, ["accepted", "wrong-answer", "compile-error"]);
    assert!(!report.to_string().contains(HIDDEN));
    let page = format!("/submissions/{id}");
    student
        .get(&page)
        .is(200)
        .shows("Passed 1 of 3")
        .shows("needs `zero`")
        .hides(HIDDEN);
    site.instructor().get(&page).shows("adds_91827364");

    let several_files = json!({
        "problem": "tally",
        "source": "mod sums; pub use sums::*;",
        "modules": { "sums.rs": FILES[1].1 },
    });
    let id = student
        .post_json("/api/v1/submissions", several_files)
        .receipt();
    assert_eq!(student.report(id)["verdict"], "accepted");
}

#[test]
fn a_crate_gets_partial_results_and_its_hidden_tests_stay_hidden() {
    let site = Site::teaching(&FILES, &[]);
    check(&site);
    let student = site.student("another");
    student
        .get("/problems/tally")
        .is(200)
        .shows("pub fn add() {}")
        .hides(HIDDEN);
    student
        .trial("tally", PARTLY, None)
        .is(200)
        .shows("Passed 1 of 1 example")
        .hides(HIDDEN);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_gets_every_file_of_a_crate_problem() {
    let broker = Broker::start();
    let site = broker.site(&FILES);
    let _worker = broker.worker();
    check(&site);
}

fn check_a_program(site: &Site) {
    let student = site.student("student");
    student
        .get("/problems/top-player")
        .is(200)
        .shows("Read the file or standard input");
    for (folder, verdict) in [
        ("reference", "accepted"),
        ("solutions/always-succeeds", "wrong-answer"),
    ] {
        let read = |name: &str| {
            let path = repository(&format!("problems/top-player/{folder}/src/{name}"));
            std::fs::read_to_string(path).unwrap()
        };
        let files = json!({
            "problem": "top-player",
            "source": read("lib.rs"),
            "modules": { "main.rs": read("main.rs") },
        });
        let id = student.post_json("/api/v1/submissions", files).receipt();
        assert_eq!(student.report(id)["verdict"], verdict);
    }
}

#[test]
#[ignore = "needs nats-server and user namespaces"]
fn the_server_and_a_worker_judge_a_program_beside_a_library() {
    let folder = repository("problems");
    let paths = glob::glob(folder.join("top-player/**/*.*").to_str().unwrap()).unwrap();
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&folder).unwrap().display().to_string();
        (name, std::fs::read_to_string(path).unwrap())
    };
    let files = Vec::from_iter(paths.flatten().map(read));
    let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
    check_a_program(&Site::teaching(&files, &[]));
    let broker = Broker::start();
    let site = broker.site(&files);
    let _worker = broker.worker();
    check_a_program(&site);
}

#[test]
fn a_counterexample_is_run_again_on_the_edited_code() {
    let site = Site::teaching(&FILES, &[]);
    let student = site.student("student");
    let wrong = "pub fn add(a: u64, b: u64) -> u64 { a.min(5) + b }";
    let id = student.submit("tally", wrong);
    let report = student.report(id);
    let test = report["counterexample"]["test"].as_str().unwrap();
    assert!(test.contains("assert_eq!(tally::add(6, 0), 6);"), "{test}");
    student
        .get(&format!("/submissions/{id}"))
        .shows("The reference solution passes this test")
        .shows("class=\"rerun\"");
    student
        .trial("tally", wrong, Some(test))
        .shows("verdict wrong-answer");
    student
        .trial("tally", FILES[1].1, Some(test))
        .shows("verdict accepted");
}
