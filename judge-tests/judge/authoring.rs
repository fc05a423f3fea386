//! `new`, `verify` and `schema`.

use crate::support::{Run, Workspace, repository};

const SAME: &str = r#"
format = 1
title = "Same"
statement = "Return it."
signature = "fn same(n: u32) -> u32"
constraints.n = "1..=100"
examples = [{ input = { n = 1 } }]
"#;
const RIGHT: &str = "reference.source = 'fn same(n: u32) -> u32 { n }'\n";

fn verify(lines: &str) -> Run {
    Workspace::new()
        .write("same.toml", format!("{SAME}{lines}"))
        .run(&["verify", "same.toml"])
}

fn solution(body: &str, rest: &str) -> String {
    format!(
        "{RIGHT}[[solutions]]\nname = 'slip'\nsource = 'fn same(n: u32) -> u32 {{ {body} }}'\n{rest}"
    )
}

#[test]
fn every_template_verifies_and_overwrites_nothing() {
    let workspace = Workspace::new();
    for kind in [
        "function",
        "program",
        "checker",
        "interactive",
        "design",
        "crate",
    ] {
        workspace.run(&["new", kind, "--kind", kind]).exits(0);
        workspace.run(&["verify", kind]).exits(0).says("Verified.");
    }
    workspace
        .write("design/problem.toml", "mine")
        .run(&["new", "design"])
        .exits(2)
        .says("exists already");
    assert_eq!(workspace.read("design/problem.toml"), "mine");
}

#[test]
fn the_schema_knows_the_keys_and_offers_no_null() {
    let schema = Workspace::new()
        .run(&["schema"])
        .exits(0)
        .never_says("\"null\"")
        .json();
    let kept =
        std::fs::read_to_string(repository("judge-tests/formats/problem-1/problem.toml")).unwrap();
    for key in kept.parse::<toml::Table>().unwrap().keys() {
        assert!(schema["properties"][key].is_object(), "{key}");
    }
    assert_eq!(schema["additionalProperties"], false);
}

#[test]
fn a_problem_stored_in_format_1_opens_whole() {
    let problem = repository("judge-tests/formats/problem-1");
    let report = Workspace::new()
        .run(&["verify", problem.to_str().unwrap(), "--format=json"])
        .exits(0)
        .json();
    assert_eq!(report["problems"][0]["hidden_tests"], 55);
    assert_eq!(
        report["problems"][0]["solutions"][0]["groups"][1]["max_score"],
        75.0
    );
}

#[test]
fn a_wrong_solution_that_few_tests_catch_is_named() {
    let rare = solution(
        "if (50..53).contains(&n) { 0 } else { n }",
        "verdict = 'wrong-answer'",
    );
    verify(&format!("generate = [{{ count = 99 }}]\n{rare}"))
        .exits(0)
        .says("slip is wrong, yet passes 97 of 100 tests");
}

#[test]
fn a_solution_that_misses_its_verdict_or_score_is_a_fault() {
    verify(&solution("n", "verdict = 'wrong-answer'"))
        .exits(1)
        .says("should get wrong answer, but passes all");
    verify(&solution("n % 9", "verdict = 'accepted'"))
        .exits(1)
        .says("should get accepted, but gets wrong answer");
    verify(&solution("n % 9", "verdict = 'wrong-answer'\nscore = 40"))
        .exits(1)
        .says("should score 40, but scores 0");
}

#[test]
fn guessable_answers_are_warned_of() {
    let reference =
        |body: &str| format!("reference.source = 'fn same(n: u32) -> u32 {{ {body} }}'\n");
    verify(&reference("7"))
        .exits(0)
        .says("the constant answer `7` passes all 100 tests");
    verify(&(reference("7") + "constant-answer = true"))
        .exits(0)
        .says("Verified.");
    verify(&(reference("n") + "constant-answer = true"))
        .exits(0)
        .says("though `constant-answer` is set");
    verify(&reference("n.max(78)"))
        .exits(0)
        .says("skewed: `78` passes 78 of 100");
}

#[test]
fn maths_that_lost_a_backslash_is_warned_of() {
    verify(&format!("{RIGHT}hints = [\"$2 \\times n$\"]"))
        .exits(0)
        .says("`\\times` lost its backslash");
    verify(&format!("{RIGHT}hints = ['$2 \\times n$']"))
        .exits(0)
        .never_says("warning");
}

#[test]
fn floats_that_print_as_whole_numbers_are_warned_of() {
    let problem = "format = 1\ntitle = ''\nstatement = ''\ncompare.tolerance = 1e-6\n\
        examples = [{ input = '1', output = '0.5' }, { input = '2', output = '1' }]";
    let verify = |text: &str| {
        Workspace::new()
            .write("p.toml", text)
            .run(&["verify", "p.toml"])
            .exits(0)
    };
    verify(problem).says("integers = true");
    verify(&problem.replace("output = '1'", "output = '1.0'")).never_says("integers = true");
}

#[test]
fn an_unsound_reference_is_a_fault() {
    let random = "fn same(n: u32) -> u32 { std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), n) as u32 }";
    verify(&format!("reference.source = '{random}'"))
        .exits(1)
        .says("not deterministic");
    let large = "fn same(n: u32) -> u32 { std::hint::black_box(vec![1_u8; 40 << 20]); n }";
    verify(&format!(
        "generate = []\nlimits.memory = '64MiB'\nreference.source = '{large}'"
    ))
    .exits(1)
    .says("memory limit");
    let explainer = "reference.explain.source = 'fn explain(_: u32) -> String { todo!() }'";
    verify(&format!("{RIGHT}{explainer}"))
        .exits(1)
        .says("the explanation failed");
}

#[test]
fn a_layout_that_cannot_be_read_back_is_a_fault() {
    let problem = "format = 1\ntitle = ''\nstatement = ''\ninputs = 'a: String, b: String'\nlayout = 'a b'\n\
        constraints = { a.len = '0..=2', b.len = '1..=2' }\nreference.source = 'fn main() {}'";
    Workspace::new()
        .write("p.toml", problem)
        .run(&["verify", "p.toml"])
        .exits(1)
        .says("cannot be read back");
}

#[test]
fn a_folder_of_problems_is_verified_past_an_invalid_one() {
    let workspace = Workspace::new();
    workspace
        .write("all/a.toml", "format = 1\ntitel = ''")
        .write("all/b/problem.toml", format!("{SAME}{RIGHT}"));
    workspace
        .run(&["verify", "all"])
        .exits(2)
        .says("did you mean `title`?")
        .says("b: 1 example and 99 hidden tests");
}

#[test]
fn the_tests_that_mutation_prints_catch_the_mutants() {
    let workspace = Workspace::new();
    let weak = format!(
        "{SAME}generate = []\nreference.source = 'fn same(n: u32) -> u32 {{ if n < 60 {{ n }} else {{ 0 }} }}'\n"
    );
    workspace.write("same.toml", &weak);
    let run = workspace
        .run(&["verify", "same.toml", "--mutate"])
        .exits(1)
        .says("n <= 60")
        .says("input = \"n = 60\"");
    let entries = run
        .stdout
        .lines()
        .filter(|line| !line.starts_with(' '))
        .skip(1);
    workspace.write("same.toml", weak + &entries.collect::<Vec<_>>().join("\n"));
    workspace
        .run(&["verify", "same.toml", "--mutate"])
        .exits(0)
        .never_says("but are wrong");
}

#[test]
fn verify_warns_of_unreached_bounds_and_loose_constraints() {
    let workspace = Workspace::new();
    workspace.write(
        "loose.toml",
        r#"format = 1
title = "T"
statement = "The numbers are sorted. Return the largest."
signature = "fn largest(nums: Vec<u8>) -> u8"
constraints.nums = { len = "1..=1000", each = "0..=9" }
reference.source = "fn largest(nums: Vec<u8>) -> u8 { nums[nums.len() - 1] }"
examples = [{ input = "[1,2]" }]
generate = [{ count = 14, constraints.nums = { len = "1..=20", sorted = true } }]
solutions = [{ name = "by max", verdict = "accepted", source = "fn largest(nums: Vec<u8>) -> u8 { nums.into_iter().max().unwrap() }" }]
"#,
    );
    workspace
        .run(&["verify", "loose.toml"])
        .exits(0)
        .says("`nums.len()` may be 1000, but is at most 20")
        .says("by max passes every test, but gets wrong answer");
}

#[test]
fn a_crates_surviving_mutant_gets_a_test_that_catches_it() {
    let workspace = Workspace::new();
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\ncrate.name = 'age'\n\
        reference.source = 'pub fn is_adult(age: u8) -> bool { age >= 18 }'\n\
        examples = [{ rust.file = 'tests.rs' }]";
    let tests = "#[test] fn old() { assert!(age::is_adult(40)); }\n\
        #[test] fn young() { assert!(!age::is_adult(5)); }\n";
    workspace.write("p.toml", problem).write("tests.rs", tests);
    let verify = ["verify", "p.toml", "--mutate"];
    let printed = workspace
        .run(&verify)
        .exits(1)
        .says("which are made by varying the tests")
        .says("assert!(age::is_adult(18));")
        .stdout;
    let end = printed.rfind("\n}\n").unwrap() + 2;
    let pasted = &printed[printed.find("#[test]").unwrap()..end];
    workspace.write("tests.rs", format!("{tests}{pasted}"));
    workspace.run(&verify).exits(0).never_says("These pass");

    workspace.write("p.toml", format!("counterexamples = false\n{problem}"));
    workspace
        .run(&verify[..2])
        .says("Students get no counterexamples, because `counterexamples` is false");
}
