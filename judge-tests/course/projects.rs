//! Cargo projects with more than modules, and those that the judge cannot build as Cargo would.

use crate::class::*;

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}")
}

#[test]
fn run_and_grade_both_build_a_workspaces_helper_crates() {
    let course = course();
    let root = "[workspace]\nmembers = ['crates/*']\n\
        dependencies.my-base = { path = 'crates/base' }";
    let solution = "[dependencies]\ntools = { path = '../common', package = 'common' }\n\
        broken = { path = '../broken' }";
    course.write_all(
        "class/one",
        &[
            ("Cargo.toml", root),
            ("crates/base/Cargo.toml", &package("my-base", "")),
            ("crates/base/src/lib.rs", "mod inner; pub use inner::Count;"),
            (
                "crates/base/src/inner/mod.rs",
                "pub struct Count(pub usize);",
            ),
            ("crates/broken/Cargo.toml", &package("broken", "")),
            ("crates/broken/src/lib.rs", "not Rust"),
            (
                "crates/common/Cargo.toml",
                &package("common", "[dependencies]\nmy-base.workspace = true"),
            ),
            (
                "crates/common/src/lib.rs",
                "pub fn count(word: &str) -> my_base::Count { my_base::Count(word.len()) }",
            ),
            ("crates/mine/Cargo.toml", &package("mine", solution)),
            (
                "crates/mine/src/lib.rs",
                "pub fn size(word: String) -> usize { tools::count(&word).0 }",
            ),
        ],
    );
    course.grade(&[]).exits(0);
    assert_eq!(course.grades(), ["one,4,0,4"]);
    for path in ["", "/crates/mine", "/crates/mine/src/lib.rs"] {
        course
            .run(&["run", "word-size.toml", &format!("class/one{path}")])
            .exits(0);
    }
    course.write(
        "class/one/crates/base/src/inner/mod.rs",
        "pub struct Count(pub u8);",
    );
    course
        .run(&["run", "word-size.toml", "class/one"])
        .exits(1)
        .says("common/src/lib.rs:1");
}

#[test]
fn a_helper_crate_cannot_be_a_classmates() {
    let course = course();
    course.write_all(
        "class",
        &[
            (
                "one/Cargo.toml",
                &package("mine", "[dependencies]\ntwo = { path = '../two' }")[..],
            ),
            (
                "one/src/lib.rs",
                "pub fn size(word: String) -> usize { two::size(word) }",
            ),
            ("two/Cargo.toml", &package("two", "")),
            ("two/src/lib.rs", RIGHT_SIZE),
        ],
    );
    course.grade(&[]).exits(0);
    assert_eq!(course.grades(), ["one,0,0,0", "two,4,0,4"]);
    course.run(&["run", "word-size.toml", "class/one"]).exits(1);
}

#[test]
fn a_solution_may_include_its_own_text_files_but_no_hidden_test() {
    let course = course();
    let library = "#![doc = include_str!(\"../README.md\")]\n\
        pub fn size(word: String) -> usize { word.len() * include!(\"one.in\") }";
    course.write(
        "class/one/work.zip",
        zip([
            ("README.md", "# Mine"),
            ("src/lib.rs", library),
            ("src/one.in", "1"),
        ]),
    );
    course.grade(&[]).exits(0);
    assert_eq!(course.grades(), ["one,4,0,4"]);

    let problem = ECHO.replace(
        &format!("{{ input = \"{MARKER}\", output = \"{MARKER}\" }}"),
        "{ files = \"data/*.in\" }",
    );
    course
        .write("echo.toml", problem)
        .write_all("data", &[("1.in", MARKER), ("1.ans", MARKER)]);
    course.write(
        "echo.rs",
        "fn main() { print!(\"{}\", include_str!(\"data/1.ans\")) }",
    );
    course
        .run(&["check", "week.toml", "."])
        .exits(1)
        .says("compile error")
        .never_says(MARKER);
}

#[test]
fn a_zero_that_the_judges_limits_may_have_caused_is_flagged() {
    let course = course();
    let body = |body: &str| format!("pub fn size(word: String) -> usize {{ {body} }}");
    let nested = format!(
        "{} {RIGHT_SIZE} {}",
        "pub mod a { ".repeat(200),
        "}".repeat(200)
    );
    course.write_all(
        "class",
        &[
            (
                "crate/p1.rs",
                format!("use itertools::Itertools;\n{RIGHT_SIZE}"),
            ),
            (
                "dependency/Cargo.toml",
                package("mine", "[dependencies]\nrand = '0.9'"),
            ),
            ("dependency/src/lib.rs", body("rand::random()")),
            ("document/echo.rs", RIGHT_ECHO.to_owned()),
            ("document/answers.docx", String::new()),
            ("generated/build.rs", "fn main() {}".to_owned()),
            (
                "generated/src/lib.rs",
                body("include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\"))"),
            ),
            ("mistaken/p1.rs", body("word")),
            ("nested/p1.rs", nested),
            ("wrong/p1.rs", WRONG_SIZE.to_owned()),
        ],
    );
    course.grade(&[]).exits(0);
    course
        .has_note(&[
            "crate,review",
            "imports a crate or a file that the judge does not have",
        ])
        .has_note(&["dependency,review", "has dependencies"])
        .has_note(&["document,review,answers.docx", "is not read"])
        .has_note(&["generated,review", "includes a file or a variable"])
        .has_note(&["nested,review", "past a limit"]);
    let notes = course.read("out/notes.csv");
    assert!(
        !notes.contains("mistaken,review") && !notes.contains("wrong,review"),
        "{notes}"
    );
}
