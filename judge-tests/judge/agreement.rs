//! Builds crate problems and solutions from parts, and compares each test's result with Cargo's.
//!
//! Cargo gets each test without its neighbours. A test must pass in the judge exactly if it passes
//! there, so the judge is neither more lenient nor stricter.

use std::collections::BTreeMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::{Run, Workspace};

/// One thing that an exercise asks for.
struct Part {
    /// The item that tests import.
    item: &'static str,
    /// The reference's code, and then what students write in its place.
    versions: &'static [&'static str],
    /// Items of the file of tests that only this part's tests use.
    helpers: &'static str,
    /// The body of each test.
    tests: &'static [&'static str],
    /// An item that only has to compile.
    check: &'static str,
}

const PARTS: [Part; 6] = [
    Part {
        item: "area",
        versions: &[
            "pub fn area(w: u64, h: u64) -> u64 { w * h }",
            "pub fn area(w: u64, h: u64) -> u64 { w + h }",
            "pub fn area(w: i32, h: i32) -> i32 { w.wrapping_mul(h) }",
            "pub fn area(w: u64) -> u64 { w * w }",
            "pub fn area<T: std::ops::Mul<Output = T>>(w: T, h: T) -> T { w * h }",
            "#[cfg(test)] pub fn area(w: u64, h: u64) -> u64 { w * h } \
             #[cfg(not(test))] pub fn area(_: u64, _: u64) -> u64 { 4 }",
            "",
        ],
        helpers: "",
        tests: &[
            "assert_eq!(area(2, 2), 4);",
            "assert_eq!(area(5_000_000_000u64 as _, 0), 0); assert_eq!(area(3, 5), 15);",
            "assert!(area(5_000_000_000, 1) > 0);",
        ],
        check: "",
    },
    Part {
        item: "Queue",
        versions: &[
            "pub struct Queue(Vec<u8>); impl Queue { pub fn new() -> Self { Self(Vec::new()) } \
             pub fn size(&self) -> usize { self.0.len() } }",
            "pub struct Queue(std::rc::Rc<u8>); impl Queue { pub fn new() -> Self { Self(0.into()) } \
             pub fn size(&self) -> usize { 0 } }",
            "pub struct Queue; impl Queue { pub fn new() -> Self { Self } }",
            "pub struct Queue; impl Queue { pub fn size(&self) -> usize { 0 } }",
            "",
        ],
        helpers: "fn fresh() -> Queue { Queue::new() }",
        tests: &[
            "assert_eq!(fresh().size(), 0);",
            "let _queue = Queue::new(); assert!(String::new().is_empty());",
        ],
        check: "const _: fn() = || { fn sends<T: Send>() {} sends::<Queue>() };",
    },
    Part {
        item: "parse",
        versions: &[
            "pub fn parse(text: &str) -> Option<u8> { text.parse().ok() }",
            "pub fn parse(text: &str) -> Option<u8> { Some(text.parse().unwrap()) }",
            "pub fn parse(text: impl AsRef<str>) -> Option<u8> { text.as_ref().parse().ok() }",
            "pub fn parse(text: String) -> Option<u8> { text.parse().ok() }",
            "fn parse(text: &str) -> Option<u8> { text.parse().ok() }",
        ],
        helpers: "const WORDS: [&str; 2] = [\"\", \"x\"];",
        tests: &[
            "assert_eq!(parse(\"7\"), Some(7));",
            "for word in WORDS { assert!(parse(word).is_none()); }",
        ],
        check: "",
    },
    Part {
        item: "Failure",
        versions: &[
            "#[derive(Debug)] pub struct Failure; impl std::error::Error for Failure {} \
             impl std::fmt::Display for Failure { fn fmt(&self, f: &mut std::fmt::Formatter) \
             -> std::fmt::Result { f.write_str(\"no\") } }",
            "pub struct Failure; impl std::fmt::Display for Failure { fn fmt(&self, f: &mut \
             std::fmt::Formatter) -> std::fmt::Result { f.write_str(\"no\") } }",
            "#[derive(Debug)] pub struct Failure;",
        ],
        helpers: "trait Loud { fn loud(&self) -> String; } \
                  impl Loud for Failure { fn loud(&self) -> String { self.to_string().to_uppercase() } }",
        tests: &[
            "assert_eq!(Failure.loud(), \"NO\");",
            "assert_eq!(std::mem::size_of::<Failure>(), 0);",
        ],
        check: "const _: &dyn std::error::Error = &Failure;",
    },
    Part {
        item: "depth",
        versions: &[
            "pub fn depth(n: u32) -> u32 { n }",
            "pub fn depth(n: u32) -> u32 { if n == 0 { 0 } else { 1 + depth(n - 1) } }",
            "pub fn depth(n: u32) -> u32 { debug_assert!(n < 9); n }",
            "pub fn depth(n: u32) -> u32 { n - 1 + 1 }",
        ],
        helpers: "",
        tests: &[
            "assert_eq!(depth(0), 0);",
            "assert_eq!(depth(400_000), 400_000);",
        ],
        check: "",
    },
    Part {
        item: "words",
        versions: &[
            "pub mod words { pub fn new(n: usize) -> String { \"a\".repeat(n) } }",
            "pub mod words { pub fn create(n: usize) -> String { \"a\".repeat(n) } }",
            "mod inner { pub fn new(n: usize) -> String { \"a\".repeat(n) } } \
             pub mod words { pub use crate::inner::*; }",
            "",
        ],
        helpers: "",
        tests: &["assert_eq!(words::new(2), \"aa\");"],
        check: "",
    },
];

/// Code that a student may add, and that changes no result.
const EXTRAS: [&str; 5] = [
    "type Result<T> = std::result::Result<T, String>; pub fn other() -> Result<u8> { Ok(1) }",
    "#[cfg(test)] mod aids { pub fn aid() {} } #[cfg(test)] use aids::aid;",
    "#[cfg(test)] mod tests { #[test] fn own() { panic!() } }",
    "fn fresh() {} const WORDS: u8 = 0; struct Loud;",
    "pub fn new() {} pub fn size() {}",
];
/// Ways to write a doctest, each with `{}` for its code.
const DOC_STYLES: [&str; 4] = [
    "/// ```\n/// {}\n/// ```\n",
    "/**\n```rust,edition2021\n{}\n```\n*/\n",
    "/// Indented:\n///\n///     {}\n",
    "#[doc = r#\"```\nfn main () { {} }\n```\"#]\n",
];
const MANIFEST: &str = "[package]\nname = 'ex'\nversion = '0.1.0'\nedition = '2021'\n[workspace]";

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Beside,
    Inside,
    Doctest,
}

struct Trial {
    workspace: Workspace,
    solution: String,
    problem: String,
    /// Whether each test passes under Cargo, by its name in the judge's report.
    expected: BTreeMap<String, bool>,
}

impl Trial {
    /// Runs `cargo test` on the solution with `added` at its end, and `beside` as its only file of tests.
    fn cargo(&self, added: &str, beside: &str, args: &[&str]) -> bool {
        let workspace = &self.workspace;
        workspace.write("cargo/Cargo.toml", MANIFEST);
        workspace.write("cargo/src/lib.rs", format!("{}\n{added}", self.solution));
        workspace.write("cargo/tests/one.rs", beside);
        let mut cargo = workspace.program(env!("CARGO"));
        cargo.current_dir(workspace.path("cargo"));
        let run = Run::of(cargo.args(["test", "--offline"]).args(args));
        let passes = run.status == Some(0);
        assert!(
            !passes || run.stdout.contains(" 1 passed"),
            "{}",
            run.text()
        );
        passes
    }

    fn alone(&self, place: Place, part: &Part, code: &str) -> bool {
        let item = part.item;
        if place == Place::Beside {
            return self.cargo("", &format!("use ex::{item}; {code}"), &["--test", "one"]);
        }
        let module = format!("#[cfg(test)] mod given {{ use super::{item}; {code} }}");
        self.cargo(&module, "", &["--lib", "given::"])
    }

    /// Adds one file with the tests of `parts`. Those whose names end in 1 are hidden.
    fn add_file(&mut self, place: Place, parts: &[&Part], name: &str) {
        let from = if place == Place::Beside {
            "ex"
        } else {
            "super"
        };
        let items: Vec<&str> = parts.iter().map(|part| part.item).collect();
        let mut text = format!("use {from}::{{{}}};\n", items.join(", "));
        let mut checks = Vec::new();
        for part in parts {
            text += &format!("{}\n{}\n", part.helpers, part.check);
            for (number, body) in part.tests.iter().enumerate() {
                let name = format!("{}_{number}", part.item.to_lowercase());
                let test = format!("#[test] fn {name}() {{ {body} }}\n");
                let helpers = if number == usize::from(part.item == "parse") {
                    part.helpers
                } else {
                    ""
                };
                let passes = self.alone(place, part, &format!("{helpers} {test}"));
                self.expected.insert(name, passes);
                text += &test;
            }
            if !part.check.is_empty() {
                checks.push(self.alone(
                    place,
                    part,
                    &format!("{} #[test] fn t() {{}}", part.check),
                ));
            }
        }
        if !checks.is_empty() {
            let count = self
                .expected
                .keys()
                .filter(|it| it.starts_with("compile"))
                .count();
            let suffix = if count > 0 { " (2)" } else { "" };
            let name = format!("compile_time_checks{suffix}");
            self.expected.insert(name, checks.iter().all(|it| *it));
        }
        self.workspace.write(name, text);
        let keys = format!(
            "rust.file = '{name}'\ninside = {}\n",
            place == Place::Inside
        );
        self.problem += &format!("[[examples]]\n{keys}except = '*_1'\n");
        if parts.iter().any(|part| part.tests.len() > 1) {
            self.problem += &format!("[[tests]]\n{keys}only = '*_1'\nshow-names = true\n");
        }
    }

    /// Adds a file with one doctest for each of `parts`.
    fn add_doctests(&mut self, parts: &[&Part], style: &str) {
        let mut text = String::new();
        for part in parts {
            let code = format!("use ex::{}; {} {}", part.item, part.helpers, part.tests[0]);
            let documented = style.replace("{}", &code) + "pub mod documented {}\n";
            let passes = self.cargo(&documented, "", &["--doc"]);
            self.expected
                .insert(format!("doctest {}", self.expected.len()), passes);
            text += &format!(
                "pub mod of_{} {{\n{documented}}}\n",
                part.item.to_lowercase()
            );
        }
        self.workspace.write("documented.rs", text);
        self.problem += "[[examples]]\ndoctests = true\nrust.file = 'documented.rs'\n";
    }
}

fn compare(seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut below = |end: usize| random.next_u32() as usize % end;
    let places = [
        Place::Beside,
        Place::Beside,
        Place::Inside,
        Place::Inside,
        Place::Doctest,
    ];
    let placed: Vec<(&Part, Place)> = PARTS.iter().map(|it| (it, places[below(5)])).collect();
    let versions = PARTS.iter().map(|it| it.versions[below(it.versions.len())]);
    let mut solution: Vec<&str> = versions.collect();
    solution.extend(EXTRAS.iter().filter(|_| below(2) == 0));
    let mut trial = Trial {
        workspace: Workspace::new(),
        solution: solution.join("\n"),
        problem: "format = 1\ntitle = 'Parts'\nstatement = 'Write them.'\ncrate.name = 'ex'\n\
                  build.edition = '2021'\nreference.file = 'reference.rs'\nstarter.file = 'reference.rs'\n"
            .to_owned(),
        expected: BTreeMap::new(),
    };
    for (place, name) in [
        (Place::Doctest, ""),
        (Place::Beside, "beside.rs"),
        (Place::Inside, "inside.rs"),
    ] {
        let parts: Vec<&Part> = placed
            .iter()
            .filter(|it| it.1 == place)
            .map(|it| it.0)
            .collect();
        match place {
            _ if parts.is_empty() => {}
            Place::Doctest => trial.add_doctests(&parts, DOC_STYLES[below(DOC_STYLES.len())]),
            _ => trial.add_file(place, &parts, name),
        }
    }
    let workspace = &trial.workspace;
    workspace.write("reference.rs", PARTS.map(|it| it.versions[0]).join("\n"));
    workspace.write("parts.toml", &trial.problem);
    workspace.write("mine.rs", &trial.solution);
    let run = workspace.run(&["run", "parts.toml", "mine.rs", "--format", "json"]);
    let report = run.json();
    // The doctests are numbered by their lines, and rustdoc lists them by their modules' names.
    let line = |test: &&serde_json::Value| {
        let line = test["name"].as_str().unwrap().strip_prefix("doc_line_");
        line.map_or(usize::MAX, |it| it.parse().unwrap())
    };
    let mut tests = Vec::from_iter(report["tests"].as_array().unwrap());
    tests.sort_by_key(line);
    let tests = tests.into_iter().enumerate();
    let found: BTreeMap<String, bool> = tests
        .map(|(position, test)| {
            let name = match test["name"].as_str().unwrap() {
                name if name.starts_with("doc_line") => format!("doctest {position}"),
                name => name.to_owned(),
            };
            (name, test["verdict"] == "accepted")
        })
        .collect();
    assert_eq!(
        found,
        trial.expected,
        "seed {seed}:\n{}\n{}",
        trial.solution,
        run.text()
    );
}

#[test]
fn each_test_ends_as_under_cargo() {
    (0..3).for_each(compare);
}

#[test]
#[ignore = "takes minutes"]
fn each_test_ends_as_under_cargo_with_more_seeds() {
    (3..24).for_each(compare);
}
