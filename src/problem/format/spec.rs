//! The problem file as it is written. The comments here become the JSON Schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::compare::{Mode, Order, Tolerance};
use crate::model::text::Text;
use crate::model::verdict::Verdict;
use crate::submission::shared_code::SharedFunction;

/// The newest format that this judge reads.
pub const FORMAT: i64 = 1;

/// A value and its place in the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct At<T>(toml::Spanned<T>);

impl<T> At<T> {
    pub fn place(&self) -> Place {
        Place(self.0.span())
    }
}

impl<T> std::ops::Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

/// An rjudge problem.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "rjudge problem")]
pub struct Spec {
    /// The version of this file's format.
    #[schemars(range(min = 1, max = 1))]
    pub format: i64,
    pub title: Text,
    /// Markdown, with maths between dollar signs.
    pub statement: Text,
    /// How to solve it; shown on request.
    pub editorial: Option<Text>,
    /// Shown one at a time, on request.
    #[serde(default)]
    pub hints: Vec<Text>,
    /// The picture files that the statement, the hints and the editorial may show.
    #[serde(default)]
    pub pictures: Vec<At<String>>,
    /// Other names for the problem.
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub difficulty: Option<Difficulty>,
    /// The function to write, or `impl Name { fn new() -> Self; … }`. Without it, a solution is a program.
    pub signature: Option<At<String>>,
    /// A program's typed inputs, such as "k: i32, piles: Vec<i32>".
    pub inputs: Option<At<String>>,
    /// How the inputs stand on stdin: lines of `name`, `name.len()` and `name[0].len()`.
    pub layout: Option<At<String>>,
    /// Structs and enums, in Rust, that the signature or the inputs name. A solution gets those that it lacks.
    pub types: Option<At<String>>,
    /// Makes a program's stdin a count, and then that many inputs.
    pub cases: Option<At<Cases>>,
    /// Makes a solution a crate, which is judged by `#[test]` functions.
    #[serde(rename = "crate")]
    pub crate_table: Option<At<CrateTable>>,
    /// The code that a student starts from. Its `file` may be a folder or a Cargo project.
    pub starter: Option<At<Code>>,
    /// Files, folders or patterns that every test may read, by these same paths. Students get them.
    #[serde(default)]
    pub fixtures: Vec<At<String>>,
    /// A program's command-line arguments.
    pub arguments: Option<At<Vec<String>>>,
    /// Every input has the same answer, on purpose.
    #[serde(default)]
    pub constant_answer: bool,
    /// Set to false to show students no counterexamples.
    pub counterexamples: Option<bool>,
    /// Set to true to open the problem on a server although it is in no assignment, and to false to
    /// close it there.
    pub practice: Option<bool>,
    /// Set in a student's copy, so that reports say that the hidden tests were not run.
    #[serde(default)]
    pub examples_only: bool,
    /// For each parameter a range such as "1..=100", a list of choices, or a table of `len`, `each`, `sorted`,
    /// `distinct`, `rectangular` and `graph`. `where` lists conditions in Rust.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
    pub limits: Option<LimitsTable>,
    pub build: Option<Build>,
    /// What a solution may not use, and whether Clippy and rustfmt have a say.
    pub rules: Option<RulesTable>,
    pub reference: Option<At<Reference>>,
    pub compare: Option<At<Compare>>,
    /// Makes the problem interactive. In Rust, it defines `fn interact(inputs…, player: &mut Player)`.
    pub interactor: Option<At<Code>>,
    #[serde(default)]
    pub groups: Vec<At<Group>>,
    /// Public tests.
    #[serde(default)]
    pub examples: Vec<At<Test>>,
    /// Hidden tests.
    #[serde(default)]
    pub tests: Vec<At<Test>>,
    /// Generated hidden tests; 100 by default when there are constraints.
    pub generate: Option<Vec<At<Generate>>>,
    /// Known right and wrong solutions, for `rjudge verify`.
    #[serde(default)]
    pub solutions: Vec<At<Solution>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesTable {
    /// "unsafe", "loops", "recursion", or the path of a function, method, type or macro.
    #[serde(default)]
    pub forbid: Vec<At<String>>,
    /// With "unsafe", a solution to a crate problem may have unsafe code although the problem has none.
    #[serde(default)]
    pub allow: Vec<At<String>>,
    #[serde(default)]
    pub clippy: Strictness,
    #[serde(default)]
    pub rustfmt: Strictness,
}

/// What a tool's complaints count for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strictness {
    /// The tool does not run.
    #[default]
    Off,
    /// They are shown, and change nothing.
    Advise,
    /// Each breaks a rule.
    Require,
}

pub type Constraints = At<BTreeMap<String, At<toml::Value>>>;

/// The bounds on several cases in one input. The constraints describe one case.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cases {
    /// A range, such as "1..=100".
    #[schemars(with = "serde_json::Value")]
    pub count: toml::Value,
    /// The most that each quantity may add up to over the cases, such as `{ "a.len()" = 2000 }`.
    #[serde(default)]
    pub total: BTreeMap<String, usize>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Difficulty {
    Easy,
    Medium,
    Hard,
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What one test may use.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Limits")]
pub struct LimitsTable {
    /// CPU time, such as "1s" (the default) or "500ms".
    #[schemars(with = "Option<String>")]
    pub time: Option<At<toml::Value>>,
    /// Peak resident memory; "256MiB" by default.
    #[schemars(with = "Option<String>")]
    pub memory: Option<At<toml::Value>>,
    /// The size of the answer; "64MiB" by default.
    #[schemars(with = "Option<String>")]
    pub output: Option<At<toml::Value>>,
    /// "30s" by default.
    #[schemars(with = "Option<String>")]
    pub compile_time: Option<At<toml::Value>>,
    /// The stack of a `#[test]`. It is "2MiB" by default, as under Cargo.
    #[schemars(with = "Option<String>")]
    pub stack: Option<At<toml::Value>>,
    /// Gives each test an empty folder of this size to write in, such as "1MiB".
    #[schemars(with = "Option<String>")]
    pub scratch: Option<At<toml::Value>>,
    /// The most processes that a test may have at once. Above 1, it may start the crate's programs.
    pub processes: Option<At<u32>>,
    #[serde(default)]
    pub network: Network,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Network {
    #[default]
    None,
    /// Each test gets a loopback of its own, for TCP and UDP.
    Loopback,
}

/// What replaces the problem's limits for the tests of one group.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupLimits {
    #[schemars(with = "Option<String>")]
    pub time: Option<At<toml::Value>>,
    #[schemars(with = "Option<String>")]
    pub memory: Option<At<toml::Value>>,
}

/// How solutions are compiled.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Build {
    /// By default 2024, and failing that 2021.
    #[schemars(with = "Option<Edition>")]
    pub edition: Option<At<toml::Value>>,
    /// True by default, except for a crate problem.
    pub optimize: Option<bool>,
    /// True by default.
    pub overflow_checks: Option<bool>,
    /// Makes a memory error, or a leak in a `#[test]`, a runtime error.
    pub sanitize: Option<At<bool>>,
    /// The crates that a solution may use, each with an exact version.
    #[serde(default)]
    pub crates: BTreeMap<String, At<Crate>>,
    /// The crates that only the tests of a crate problem may use.
    #[serde(default)]
    pub dev_crates: BTreeMap<String, At<Crate>>,
}

/// What a crate problem says of the crate.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrateTable {
    /// What tests import. By default it is the problem's id, with underscores.
    pub name: Option<At<String>>,
    /// A function of the problem's `signature`, written against the crate.
    pub driver: Option<At<Driver>>,
    /// The Cargo features that are on, for the solution and the tests.
    #[serde(default)]
    pub features: Vec<At<String>>,
    /// Files of the starter, such as "src/api.rs", that replace the student's copies.
    #[serde(default)]
    pub fixed: Vec<At<String>>,
    /// The main file of each program by its name, such as `{ server = "src/server.rs" }`. By default
    /// these are the programs that Cargo finds in the reference.
    pub programs: Option<BTreeMap<String, At<String>>>,
    /// Keys of Cargo's `[package]`, such as `version`, which code reads as `CARGO_PKG_…` variables.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub package: Option<At<toml::Table>>,
    /// What a solution must keep of `main` and of each test to complete, by the function's path.
    /// `pack` writes it, because a student's copy has no reference.
    #[serde(default)]
    pub keeps: BTreeMap<String, SharedFunction>,
}

/// The code of a crate's driver. Give `file` or `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Driver {
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// Puts the driver in the crate, where it reaches private items: `true`, or a module's path.
    pub inside: Option<At<Switch>>,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `true`, or a name in quotes")]
pub enum Switch {
    Flag(bool),
    Named(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a pattern in quotes, or a list of them"
)]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Edition {
    #[schemars(rename = "2018")]
    Rust2018,
    #[schemars(rename = "2021")]
    Rust2021,
    #[schemars(rename = "2024")]
    Rust2024,
}

impl Edition {
    pub const ALL: [Self; 3] = [Self::Rust2018, Self::Rust2021, Self::Rust2024];

    pub fn year(self) -> &'static str {
        match self {
            Self::Rust2018 => "2018",
            Self::Rust2021 => "2021",
            Self::Rust2024 => "2024",
        }
    }
}

/// An allowed crate. A version in quotes stands for a table that has only `version`.
#[derive(JsonSchema)]
pub struct Crate(#[schemars(with = "WrittenCrate")] pub CrateDetails);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CrateDetails {
    /// An exact version, such as "0.14.0".
    pub version: Option<String>,
    /// Instead of `version`: the folder of a crate of the problem's own. Students get it.
    pub path: Option<At<String>>,
    #[serde(default)]
    pub features: Vec<String>,
    pub default_features: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
enum WrittenCrate {
    Version(String),
    Detailed(CrateDetails),
}

/// An untagged enum would lose the place of `path`.
impl<'de> Deserialize<'de> for Crate {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = CrateDetails;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a version such as \"0.14.0\", or { version = \"…\", features = […] }")
            }

            fn visit_str<E>(self, version: &str) -> Result<CrateDetails, E> {
                Ok(CrateDetails {
                    version: Some(version.to_owned()),
                    ..CrateDetails::default()
                })
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(
                self,
                map: M,
            ) -> Result<CrateDetails, M::Error> {
                CrateDetails::deserialize(serde::de::value::MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Visitor).map(Self)
    }
}

/// The solver whose answers count as right. Give one of `builtin`, `file` and `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub builtin: Option<At<String>>,
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// Defines `fn explain(inputs…) -> String`, which says why the answer is what it is.
    pub explain: Option<At<Code>>,
}

/// A program that belongs to the problem. Give `file` or `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Code {
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// For a checker or an interactor in C, C++ or Python, whose `file` may be a folder.
    pub protocol: Option<Protocol>,
    /// More arguments for such a program.
    #[serde(default)]
    pub args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Icpc,
    Testlib,
}

/// When an answer is right.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Compare {
    #[serde(default)]
    pub mode: Mode,
    #[serde(default)]
    pub order: Order,
    /// The absolute or relative error allowed in a float.
    pub tolerance: Option<At<WrittenTolerance>>,
    /// Takes ASCII letters in either case.
    #[serde(default)]
    pub ignore_case: bool,
    /// The function returns a length, and only that much of its `&mut` vector is judged.
    #[serde(default)]
    pub prefix: bool,
    /// Decides instead. In Rust, it defines `fn check(inputs…, expected, actual)`.
    pub checker: Option<At<Code>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number such as 1e-6, or a table of `absolute`, `relative` and `integers`"
)]
pub enum WrittenTolerance {
    Both(f64),
    Detailed(Tolerance),
}

/// Tests that earn points together.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: At<String>,
    pub points: At<f64>,
    #[serde(default)]
    pub scoring: Scoring,
    /// How many of a checker's points are full credit on one test. A test may then earn more than that,
    /// but the group never earns more than its `points`.
    #[serde(rename = "test-points")]
    pub test_points: Option<At<f64>>,
    /// Earlier groups, or "examples", that must be passed for this one to count.
    #[serde(default)]
    pub requires: Vec<At<String>>,
    #[serde(default)]
    pub limits: GroupLimits,
    /// Narrows the problem's constraints.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// All the points or none.
    #[default]
    AllOrNothing,
    /// An equal share for each test, times its credit.
    PerTest,
    /// The points times the lowest credit of any test.
    Lowest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Test {
    /// A table of arguments, or "nums = [1,2]". For a program, its stdin.
    #[schemars(with = "Option<serde_json::Value>")]
    pub input: Option<At<toml::Value>>,
    /// Must agree with the reference.
    #[schemars(with = "Option<serde_json::Value>")]
    pub output: Option<At<toml::Value>>,
    /// Instead of `input`: a pattern such as "data/*.in". `X.ans` or `X.out` is the output of `X.in`.
    pub files: Option<At<String>>,
    /// Where the outputs of `files` are, such as "data/*.a" or "out/". Each `*` repeats what it matched there.
    pub answers: Option<At<String>>,
    /// Keeps an example's input out of the statement and of reports, as when only an interactor reads it.
    #[serde(default)]
    pub hide_input: bool,
    pub group: Option<At<String>>,
    /// Shown with an example.
    pub note: Option<Text>,
    /// Replaces the problem's `[compare]` for these tests. It cannot name a checker.
    pub compare: Option<At<Compare>>,
    /// Replaces the `args` of a checker or an interactor for these tests.
    pub args: Option<Vec<String>>,
    /// Replaces the program's command-line arguments for these tests.
    pub arguments: Option<At<Vec<String>>>,
    /// More files that these tests may read. Those of a hidden test stay hidden.
    #[serde(default)]
    pub fixtures: Vec<At<String>>,
    /// Instead of `input`, in a crate problem: Rust in which each `#[test]` is one test.
    pub rust: Option<At<Code>>,
    /// Which of the file's tests are meant, such as "pop_*".
    pub only: Option<At<OneOrMany>>,
    /// Which of the file's tests are not meant.
    pub except: Option<At<OneOrMany>>,
    /// The full names of the tests. It is needed only where macros make them and there is no reference.
    pub names: Option<Vec<String>>,
    /// Lets students see the names of these hidden tests.
    #[serde(default)]
    pub show_names: bool,
    /// Puts the tests in the crate, where they reach private items: `true`, or a module's path.
    pub inside: Option<At<Switch>>,
    /// Makes `rust` one test, which the compiler must refuse: with an error such as "E0382", or
    /// with any if this is `true`.
    pub compile_fail: Option<At<Switch>>,
    /// Takes the tests from the documentation comments of `rust`, or else of the reference.
    #[serde(default)]
    pub doctests: bool,
    /// Runs the solution's own tests, for an exercise in which students complete them.
    #[serde(default)]
    pub own_tests: bool,
    /// Makes one test, in which the crate's `main` must run and succeed.
    #[serde(default)]
    pub runs: bool,
    /// Makes one test, in which the student's own tests must fail on this wrong solution. With
    /// "mutants", there is one for each mutant that the reference's own tests catch.
    pub catches: Option<At<Catches>>,
    /// How many runs each test must pass, with threads that switch at different places in each.
    pub repeat: Option<At<u32>>,
    /// The full names of the tests that leak on purpose. It is needed only where there is no reference.
    #[serde(default)]
    pub may_leak: Vec<String>,
    /// The name of its file in a student's project, without `.rs`. By default it is that of `rust.file`.
    pub saved_as: Option<At<String>>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Catches {
    Mutants(Mutants),
    Solution(Code),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mutants {
    Mutants,
}

/// An untagged enum would lose the places of `file` and `source`.
impl<'de> Deserialize<'de> for Catches {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Catches;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("\"mutants\", or { file = \"…\" }")
            }

            fn visit_str<E: serde::de::Error>(self, word: &str) -> Result<Catches, E> {
                Mutants::deserialize(serde::de::value::StrDeserializer::new(word))
                    .map(Catches::Mutants)
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(self, map: M) -> Result<Catches, M::Error> {
                Code::deserialize(serde::de::value::MapAccessDeserializer::new(map))
                    .map(Catches::Solution)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// That many distinct tests, or the whole domain if it is smaller; 100 by default, or 30 adversarial ones.
    pub count: Option<At<usize>>,
    pub seed: Option<u64>,
    pub group: Option<At<String>>,
    /// Narrows the constraints for these tests.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
    /// Defines `fn generate(rng: &mut Rng, index: usize)`, which returns the inputs.
    pub generator: Option<At<Code>>,
    /// A range such as "1..=1000". The generator then gets a size from it instead of an index, and the
    /// search for counterexamples calls it too.
    #[schemars(with = "Option<String>")]
    pub size: Option<At<toml::Value>>,
    pub style: Option<At<Style>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Boundaries, then inputs of every size. This is the default.
    Mixed,
    /// The largest inputs, in the shapes on which careless solutions are slow.
    Adversarial,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Solution {
    pub name: Option<String>,
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// The verdict that it must get, or a list of those that it may.
    #[schemars(with = "OneOrMore")]
    pub verdict: At<toml::Value>,
    /// The score that it must get.
    pub score: Option<f64>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
enum OneOrMore {
    One(Verdict),
    More(Vec<Verdict>),
}
