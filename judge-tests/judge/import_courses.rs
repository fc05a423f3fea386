//! `import`, on small Rust courses of each kind.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Run, Workspace};

pub const STUB: &str = "pub fn double(_n: u8) -> u8 { todo!() }\n";
pub const DOUBLE: &str = "pub fn double(n: u8) -> u8 { n * 2 }\n";
pub const TEST: &str = "#[test]\nfn doubles() { assert_eq!(twice::double(2), 4); }\n";
pub const MANIFEST: &str = "[package]\nname = \"twice\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

fn workspace(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    for (name, text) in files {
        workspace.write(name, text);
    }
    workspace
}

/// A plain exercise in `course`, with `more` files added or replaced.
pub fn exercise(more: &[(&str, &str)]) -> Workspace {
    let plain = [
        ("course/Cargo.toml", MANIFEST),
        ("course/src/lib.rs", STUB),
        ("course/solution/src/lib.rs", DOUBLE),
        ("course/tests/public.rs", TEST),
    ];
    workspace(&[&plain, more].concat())
}

pub fn import(workspace: &Workspace, flags: &[&str]) -> Run {
    workspace.run(&[&["import", "course", "--out", "made"], flags].concat())
}

pub fn judge(workspace: &Workspace, problem: &str, source: &str) -> Value {
    workspace.write("mine.rs", source);
    let args = ["run", problem, "mine.rs", "--format=json"];
    workspace.run(&args).json()
}

fn assigned(workspace: &Workspace) -> Vec<String> {
    let assignment: toml::Table = workspace.read("made/assignment.toml").parse().unwrap();
    let problems = assignment["problems"].as_array().unwrap().iter();
    problems
        .map(|it| it["problem"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn hidden_tests_and_their_files_leave_what_students_get() {
    let inner = "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests;\n";
    let workspace = exercise(&[
        ("course/README.md", "# Twice\n\nDouble it.\n"),
        ("course/HINTS.md", "- Multiply.\n- By two.\n"),
        ("course/src/lib.rs", &format!("mod inner;\n{STUB}")),
        (
            "course/solution/src/lib.rs",
            &format!("mod inner;\n{DOUBLE}"),
        ),
        ("course/src/inner.rs", inner),
        (
            "course/src/inner/tests.rs",
            "use super::*;\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n\
             #[test]\nfn edge_private() { assert_eq!(crate::double(one()), 2, \"MARKER\"); }\n",
        ),
        (
            "course/tests/common/mod.rs",
            "pub fn size(name: &str) -> u8 {\n    \
             std::fs::read(format!(\"tests/data/{name}\")).unwrap().len() as u8\n}\n",
        ),
        ("course/tests/data/small.txt", "ab"),
        ("course/tests/data/large.txt", "MARKER"),
        (
            "course/tests/public.rs",
            "mod common;\n\
             #[test]\nfn small() { assert_eq!(twice::double(common::size(\"small.txt\")), 4); }\n\
             #[test]\nfn edge_large() { assert_eq!(twice::double(common::size(\"large.txt\")), 12); }\n",
        ),
        ("course/benches/speed.rs", "fn main() {}"),
    ]);
    import(&workspace, &["--hide", "edge_*"])
        .exits(0)
        .says("2 public tests, 2 hidden tests")
        .says("Not carried over: benches/speed.rs");
    let problem: toml::Table = workspace.read("made/problem.toml").parse().unwrap();
    assert_eq!(problem["title"].as_str(), Some("Twice"));
    assert_eq!(problem["hints"].as_array().unwrap().len(), 2);
    workspace.run(&["start", "made", "--out", "given"]).exits(0);
    let given = workspace.read_all("given") + &workspace.read_all("made/starter");
    assert!(given.contains("is_one") && given.contains("small.txt"));
    assert!(
        !given.contains("MARKER") && !given.contains("edge_"),
        "{given}"
    );
    let partly = "mod inner { fn one() -> u8 { 1 } }\npub fn double(_n: u8) -> u8 { 4 }";
    assert_eq!(judge(&workspace, "made", partly)["score"], 50.0);
}

#[test]
fn tests_get_their_features_and_a_scratch_folder() {
    let workspace = exercise(&[
        (
            "course/Cargo.toml",
            &format!("{MANIFEST}[features]\nextra = []\n"),
        ),
        (
            "course/src/lib.rs",
            &format!("/// ```\n/// assert_eq!(twice::double(3), 6);\n/// ```\n{STUB}"),
        ),
        (
            "course/tests/public.rs",
            "#[test]\n#[cfg(feature = \"extra\")]\nfn gated() { assert_eq!(twice::double(1), 2); }\n\
             #[test]\nfn writes() { std::fs::write(\"note\", [twice::double(1)]).unwrap(); }\n",
        ),
        ("course/tests/empty.rs", "pub fn unused() {}\n"),
    ]);
    import(&workspace, &[]).exits(0).says("3 public tests");
    assert_eq!(judge(&workspace, "made", DOUBLE)["verdict"], "accepted");
}

#[test]
fn a_workspace_keeps_its_order_and_helpers_and_goes_past_a_bad_exercise() {
    let member = "[package]\nname = \"twice\"\nedition.workspace = true\n\
                  [dependencies]\nfactor.workspace = true\n";
    let solved = "pub fn double(n: u8) -> u8 { n * factor::TWO }";
    let workspace = workspace(&[
        (
            "course/Cargo.toml",
            "[workspace]\nmembers = [\"work/z\", \"work/*\", \"shared/*\"]\n\
             package.edition = \"2021\"\ndependencies.factor.path = \"shared/factor\"\n",
        ),
        (
            "course/shared/factor/Cargo.toml",
            "[package]\nname = \"factor\"\nedition.workspace = true\n\
             [dependencies]\nunit.path = \"../unit\"\n",
        ),
        (
            "course/shared/factor/src/lib.rs",
            "pub const TWO: u8 = 2 * unit::ONE;",
        ),
        (
            "course/shared/unit/Cargo.toml",
            "[package]\nname = \"unit\"\n",
        ),
        ("course/shared/unit/src/lib.rs", "pub const ONE: u8 = 1;"),
        ("course/work/z/Cargo.toml", member),
        ("course/work/z/src/lib.rs", STUB),
        ("course/work/z/tests/it.rs", TEST),
        ("solved/work/z/src/lib.rs", solved),
        // Here the student completes the test, and nothing else.
        ("course/work/a/Cargo.toml", MANIFEST),
        ("course/work/a/src/lib.rs", DOUBLE),
        ("course/work/a/tests/it.rs", &TEST.replace('4', "todo!()")),
        ("solved/work/a/src/lib.rs", DOUBLE),
        ("solved/work/a/tests/it.rs", TEST),
        ("course/work/bad/Cargo.toml", MANIFEST),
        ("course/work/bad/src/lib.rs", STUB),
        ("course/work/bad/tests/it.rs", TEST),
        (
            "solved/work/bad/src/lib.rs",
            "pub fn double(n: u8) -> u8 { n }",
        ),
    ]);
    import(&workspace, &["--solution", "solved"])
        .exits(0)
        .says("Not imported: bad: the solution gets wrong-answer on `doubles` of tests/it.rs")
        .says("2 of 3 exercises")
        .never_says("starter passes");
    assert_eq!(assigned(&workspace), ["z", "a"]);
    assert!(!workspace.path("made/bad").exists());
    assert_eq!(judge(&workspace, "made/z", solved)["verdict"], "accepted");
    assert!(
        workspace
            .read("made/a/problem.toml")
            .contains("own-tests = true")
    );
}

#[test]
fn an_exercism_track_is_read_from_a_zip() {
    let track = json!({"language": "Rust", "exercises": {"practice": [
        {"slug": "twice", "name": "Twice Over", "difficulty": 4},
        {"slug": "gone"},
    ]}});
    let tests = format!("#[ignore]\n{TEST}#[test]\n#[cfg(feature = \"bonus\")]\nfn bonus() {{}}\n");
    let manifest = format!("{MANIFEST}[features]\nbonus = []\n");
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut add = |name: &str, text: &str| {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(format!("track/{name}"), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    add("config.json", &track.to_string());
    for (name, text) in [
        ("Cargo.toml", manifest.as_str()),
        ("src/lib.rs", STUB),
        ("tests/twice.rs", &tests),
        (".meta/example.rs", DOUBLE),
        (
            ".docs/instructions.md",
            "\u{feff}# Instructions\r\n\r\nDouble it.\r\n",
        ),
        (".docs/hints.md", "## General\n\n- Multiply.\n"),
    ] {
        add(&format!("exercises/practice/twice/{name}"), text);
    }
    let workspace = Workspace::new();
    workspace.write("course", zip.finish().unwrap().into_inner());
    let report = import(&workspace, &["--format=json"]).exits(0).json();
    assert_eq!(report["problems"][0]["examples"], 1);
    assert_eq!(report["problems"][0]["starter"], "runtime-error");
    assert!(
        report["problems"][0]["left_out"]
            .to_string()
            .contains("bonus")
    );
    assert_eq!(report["failed"][0]["id"], "gone");
    let problem: toml::Table = workspace.read("made/twice/problem.toml").parse().unwrap();
    let about = ["title", "difficulty", "statement"].map(|key| problem[key].as_str().unwrap());
    assert_eq!(about, ["Twice Over", "medium", "Double it."]);
    assert_eq!(assigned(&workspace), ["twice"]);
}

#[test]
fn a_rustlings_set_keeps_programs_tests_to_mend_and_lints() {
    let mend = |expected: &str, double: &str| {
        format!(
            "{double}fn main() {{}}\n#[cfg(test)]\nmod tests {{\n    use super::*;\n    \
             #[test]\n    fn given() {{ assert_eq!(double(1), 2); }}\n    \
             #[test]\n    fn mended() {{ assert_eq!(double(2), {expected}); }}\n}}\n"
        )
    };
    let workspace = workspace(&[
        (
            "course/info.toml",
            "[[exercises]]\nname = \"run\"\ntest = false\nhint = \"Spell it.\"\n\
             [[exercises]]\nname = \"mend\"\ndir = \"01_tests\"\n\
             [[exercises]]\nname = \"lint\"\ntest = false\nstrict_clippy = true\n",
        ),
        ("course/exercises/run.rs", "fn main() { print_line!(); }"),
        ("course/solutions/run.rs", "fn main() { println!(); }"),
        (
            "course/exercises/01_tests/mend.rs",
            &mend("todo!()", DOUBLE),
        ),
        ("course/solutions/01_tests/mend.rs", &mend("4", DOUBLE)),
        ("course/exercises/lint.rs", "fn main() { return; }"),
        ("course/solutions/lint.rs", "fn main() {}"),
    ]);
    let report = import(&workspace, &["--format=json"]).exits(0).json();
    let starters = [0, 1, 2].map(|it| report["problems"][it]["starter"].clone());
    assert_eq!(
        starters,
        ["compile-error", "runtime-error", "rule-violation"]
    );
    assert_eq!(assigned(&workspace), ["run", "mend", "lint"]);
    assert!(
        workspace
            .read("made/run/problem.toml")
            .contains("Spell it.")
    );
    // The test that needs no mending is the problem's, so changing it gains nothing.
    let cheat = mend("2", "fn double(n: u8) -> u8 { n }\n").replace("(1), 2", "(1), 1");
    assert_eq!(judge(&workspace, "made/mend", &cheat)["score"], 50.0);
}

#[test]
fn a_failure_says_why_and_writes_nothing() {
    let refused = |workspace: &Workspace, flags: &[&str], why: &str| {
        import(workspace, flags).exits(2).says(why);
        let left = workspace.path("").read_dir().unwrap().flatten();
        let mut names = left.map(|entry| entry.file_name().into_string().unwrap());
        assert!(!names.any(|name| name == "made" || name.starts_with(".import")));
    };
    refused(&exercise(&[]), &["--hide", "dubles"], "matches no test");
    refused(
        &exercise(&[]),
        &["--solution", "nowhere"],
        "no solution was found",
    );
    refused(
        &exercise(&[("course/Cargo.toml", "[package")]),
        &[],
        "Cargo.toml",
    );
    let broken = exercise(&[("course/solution/src/lib.rs", "pub fn double(")]);
    refused(&broken, &[], "does not compile");
}

#[test]
fn the_pictures_that_a_readme_or_a_hint_shows_are_kept() {
    let readme = "# Twice\n\n![One](./img/a%20b.svg \"A\") <img src=\"a b.svg\">\n\
                  ![Far](../outside.svg) ![Web](https://example.org/c.png)\n";
    let workspace = exercise(&[
        ("course/README.md", readme),
        ("course/HINTS.md", "- See ![it][x].\n\n[x]: hint.png\n"),
        ("course/img/a b.svg", "first"),
        ("course/a b.svg", "second"),
        ("course/hint.png", "third"),
        ("course/unused.png", "MARKER"),
        ("outside.svg", "MARKER"),
    ]);
    import(&workspace, &[]).exits(0);
    let problem: toml::Table = workspace.read("made/problem.toml").parse().unwrap();
    assert_eq!(
        problem["statement"].as_str().unwrap(),
        "![One](pictures/a-b.svg \"A\") <img src=\"pictures/2-a-b.svg\">\n\
         ![Far](../outside.svg) ![Web](https://example.org/c.png)\n"
    );
    let listed = problem["pictures"].as_array().unwrap().iter();
    let copies = listed.map(|it| workspace.read(&format!("made/{}", it.as_str().unwrap())));
    assert_eq!(Vec::from_iter(copies), ["second", "first", "third"]);
    assert!(!workspace.read_all("made").contains("MARKER"));
}
