//! What students get of an imported exercise, and whether it agrees with the instructor's copy.

use crate::import_courses::{DOUBLE, MANIFEST, STUB, TEST, exercise, import, judge};
use crate::support::Workspace;

/// Packs `made`, starts the project `given` from that copy, and returns the text of both.
fn hand_out(workspace: &Workspace) -> String {
    workspace.run(&["pack", "made", "--out", "copy"]).exits(0);
    workspace
        .run(&["start", "copy/made", "--out", "given"])
        .exits(0);
    workspace.read_all("copy") + &workspace.read_all("given")
}

#[test]
fn test_only_items_of_the_crate_go_with_the_hidden_tests_that_use_them() {
    let tests = "
pub struct Pair(pub u8);
impl Pair {
    pub fn first(&self) -> u8 { self.0 }
    #[cfg(test)]
    fn odd() -> Self { Self(SEED) }
}
#[cfg(test)]
const SEED: u8 = 107;
#[cfg(test)]
fn expected() -> u8 { 214 }
#[cfg(test)]
fn shared() -> u8 { 2 }

#[cfg(test)]
mod tests {
    use super::{Pair, double, expected, shared};
    #[test]
    fn small() { assert_eq!(double(1), shared()); }
    #[test]
    fn secret() { assert_eq!(double(Pair::odd().first()), expected()); shared(); }
}
";
    let workspace = exercise(&[
        ("course/src/lib.rs", &format!("{STUB}{tests}")),
        ("course/solution/src/lib.rs", &format!("{DOUBLE}{tests}")),
    ]);
    import(&workspace, &["--hide", "secret"])
        .exits(0)
        .says("2 public tests, 1 hidden test");
    let given = hand_out(&workspace);
    assert!(given.contains("fn shared"), "{given}");
    assert!(
        !given.contains("107") && !given.contains("expected"),
        "{given}"
    );
    let solved = workspace.read("made/starter/src/lib.rs");
    let report = judge(&workspace, "made", &solved.replace("todo!()", "_n * 2"));
    assert_eq!(report["verdict"], "accepted");
}

#[test]
fn a_file_whose_path_a_helper_makes_for_a_hidden_test_is_not_handed_out() {
    let tests = r#"
fn size(name: &str) -> u8 { std::fs::read(format!("tests/data/{name}.txt")).unwrap().len() as u8 }
#[test]
fn short() { assert_eq!(twice::double(size("small")), 4); }
#[test]
fn secret() { assert_eq!(twice::double(size("large")), 12); }
"#;
    let workspace = exercise(&[
        ("course/tests/public.rs", tests),
        ("course/tests/data/small.txt", "ab"),
        ("course/tests/data/large.txt", "MARKER"),
        ("course/tests/data/spare.txt", ""),
    ]);
    import(&workspace, &["--hide", "secret"])
        .exits(0)
        .says("1 public test, 1 hidden test")
        .says("need: tests/data/spare.txt\n");
    assert!(!hand_out(&workspace).contains("MARKER"));
}

#[test]
fn the_reference_passes_a_copy_whose_files_have_the_names_that_feedback_gives() {
    let documented = "\
/// ```compile_fail
/// twice::double(-1);
/// ```
/// ```compile_fail
/// twice::triple(1);
/// ```
";
    let workspace = exercise(&[
        ("course/src/lib.rs", &format!("{documented}{STUB}")),
        ("course/tests/basics.rs", &format!("mod common;\n{TEST}")),
        ("course/tests/common/mod.rs", "\n"),
    ]);
    import(&workspace, &[]).exits(0).says("4 public tests");
    hand_out(&workspace);
    assert_eq!(judge(&workspace, "copy/made", DOUBLE)["score"], 100.0);
    let signed = "pub fn double(n: i8) -> i8 { n * 2 }";
    assert_eq!(judge(&workspace, "copy/made", signed)["passed"], 3);
    assert!(workspace.read("given/tests/basics.rs").contains("doubles"));
    workspace
        .run(&["start", "copy"])
        .exits(2)
        .says("such as copy/made");
}

#[test]
fn a_module_may_move_into_a_folder_of_its_own() {
    let root = "mod inner;\npub use inner::double;\n";
    let workspace = exercise(&[
        ("course/src/lib.rs", root),
        ("course/src/inner.rs", STUB),
        ("course/solution/src/lib.rs", root),
        ("course/solution/src/inner/mod.rs", DOUBLE),
    ]);
    import(&workspace, &[]).exits(0);
    workspace.run(&["run", "made", "course/solution"]).exits(0);
    // A student who hands in only the root still gets the starter's module.
    assert_eq!(judge(&workspace, "made", root)["verdict"], "runtime-error");
}

#[test]
fn a_public_test_file_is_no_rival_of_the_solution_in_a_started_project() {
    let tests = "mod common;\n#[test]\nfn doubles() { assert_eq!(twice::double(common::TWO), 4); }";
    let workspace = exercise(&[
        ("course/tests/lib.rs", tests),
        ("course/tests/common/mod.rs", "pub const TWO: u8 = 2;\n"),
    ]);
    import(&workspace, &[]).exits(0);
    let week = "format = 1\ntitle = 'Week'\nproblems = [{ problem = 'made', points = 1 }]";
    workspace.write("week.toml", week);
    workspace
        .run(&["start", "week.toml", "--out", "class/one"])
        .exits(0);
    workspace.write("class/one/made/src/lib.rs", DOUBLE);
    workspace
        .run(&["grade", "week.toml", "class", "--out", "grades"])
        .exits(0)
        .never_says("to review");
}

#[test]
fn a_copy_holds_a_solution_to_the_same_statements_as_the_whole_problem() {
    let program = |argument: &str| {
        format!(
            "fn total(all: {argument}) -> u8 {{ all.iter().sum() }}\n\
             fn main() {{ let all = vec![1, 2]; let sum = total(all.clone()); assert_eq!(sum, 3); }}\n"
        )
    };
    let right = program("Vec<u8>");
    let workspace = Workspace::new();
    workspace
        .write("course/Cargo.toml", MANIFEST)
        .write("course/src/main.rs", program("u8"))
        .write("course/solution/src/main.rs", &right);
    import(&workspace, &[]).exits(0);
    hand_out(&workspace);
    for (source, score) in [
        (
            right.replace("let sum", "let it").replace("(sum,", "(it,"),
            100.0,
        ),
        (
            right.replace("fn main()", "fn main() { run() }\nfn run()"),
            100.0,
        ),
        (
            right.replace("fn main()", "fn main() { if false { run() } }\nfn run()"),
            0.0,
        ),
        (right.replace("(sum, 3)", "(3, 3)"), 0.0),
    ] {
        for problem in ["made", "copy/made"] {
            assert_eq!(
                judge(&workspace, problem, &source)["score"],
                score,
                "{problem}: {source}"
            );
        }
    }

    let (function, main) = right.split_once('\n').unwrap();
    workspace
        .write("class/one/made/Cargo.toml", MANIFEST)
        .write("class/one/made/src/lib.rs", format!("pub {function}"))
        .write(
            "class/one/made/src/main.rs",
            format!("use twice::total;\n{main}"),
        );
    workspace.run(&["run", "made", "class/one/made"]).exits(0);
    let week = "format = 1\ntitle = 'Week'\nproblems = [{ problem = 'made', points = 1 }]";
    workspace
        .write("week.toml", week)
        .run(&["check", "week.toml", "class/one"])
        .exits(0);
}

#[test]
fn a_solution_in_a_program_beside_the_library_earns_nothing_in_any_command() {
    let workspace = exercise(&[]);
    import(&workspace, &[]).exits(0);
    let week = "format = 1\ntitle = 'Week'\nproblems = [{ problem = 'made', points = 1 }]";
    let program = format!("{DOUBLE}fn main() {{}}");
    workspace
        .write("week.toml", week)
        .write("one/made/Cargo.toml", MANIFEST)
        .write("one/made/src/main.rs", &program)
        .write("one/made/src/bin/scratch.rs", &program);
    for library in [STUB, "pub fn other() {}"] {
        workspace.write("one/made/src/lib.rs", library);
        workspace.run(&["run", "made", "one/made"]).exits(1);
        workspace.run(&["check", "week.toml", "one"]).exits(1);
        let _ = std::fs::remove_dir_all(workspace.path("one/made/src/bin"));
    }
    std::fs::remove_file(workspace.path("one/made/src/lib.rs")).unwrap();
    workspace.run(&["run", "made", "one/made"]).exits(0);
    workspace.run(&["check", "week.toml", "one"]).exits(0);
}

#[test]
fn a_started_project_has_a_member_that_its_starter_does_not_use_yet() {
    let manifest = format!("{MANIFEST}[dependencies]\nfactor.path = 'crates/factor'\n");
    let workspace = Workspace::new();
    workspace
        .write("made/starter/Cargo.toml", manifest)
        .write("made/starter/src/lib.rs", STUB)
        .write(
            "made/starter/crates/factor/Cargo.toml",
            MANIFEST.replace("twice", "factor"),
        )
        .write(
            "made/starter/crates/factor/src/lib.rs",
            "pub const TWO: u8 = 2;",
        )
        .write("made/public.rs", TEST)
        .write(
            "made/problem.toml",
            "format = 1\ntitle = 'Twice'\nstatement = 'Do it.'\ncrate.name = 'twice'\n\
             starter.file = 'starter'\nexamples = [{ rust.file = 'public.rs' }]",
        );
    assert!(hand_out(&workspace).contains("`crates/factor` is a crate of your own"));
    workspace.write("given/src/lib.rs", DOUBLE.replace('2', "factor::TWO"));
    workspace.run(&["run", "made", "given"]).exits(0);
}

#[test]
fn a_helper_of_the_solutions_hidden_test_stays_out_of_a_file_of_public_tests() {
    let module = |tests: &str| format!("#[cfg(test)]\nmod tests {{\nuse super::*;\n{tests}\n}}\n");
    let emptied = module("#[test]\nfn small() {}");
    let solved = module(
        "#[test]\nfn small() { assert_eq!(double(1), 2); }\n\
         #[test]\nfn secret() { assert_eq!(double(107), expected()); }",
    );
    let helper = "#[cfg(test)]\nfn expected() -> u8 { 214 }\n";
    let workspace = exercise(&[
        ("course/src/lib.rs", &format!("{STUB}{emptied}")),
        (
            "course/solution/src/lib.rs",
            &format!("{DOUBLE}{helper}{solved}"),
        ),
    ]);
    import(&workspace, &["--hide", "secret"])
        .exits(0)
        .says("2 public tests, 1 hidden test");
    let given = hand_out(&workspace);
    assert!(!given.contains("214"), "{given}");
    assert_eq!(judge(&workspace, "made", DOUBLE)["verdict"], "accepted");
}
